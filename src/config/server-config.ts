/** The published type of the configuration. A type test checks that it agrees with the schema. */
import type { Logger } from "pino";
import type { EffectClass } from "../agent/effect.js";
import type { ALGORITHMS, CustomAuthenticator } from "../gate/identity/config.js";
import type { PROVIDER_NAMES } from "../gate/identity/providers.js";
import type { Decide, PolicyMode, RuleConfig } from "../gate/policy.js";
import type { ClientAuthConfig } from "../keys/client-key.js";
import type { TRUST_LEVELS } from "../peers/definition.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { S3CredentialsProvider } from "../store/blobs/s3-credentials.js";
import type { PasswordProvider } from "../store/postgres/location.js";

/** Milliseconds, or a number with a unit, such as "30s" or "7d". */
type Duration = number | string;
/** Bytes, or a number with a unit, such as "32MiB". */
type Size = number | string;
type Count = number | string;
/** A boolean, or text such as "true" from the environment. */
type Flag = boolean | string;
/** `host:port`, or a port on 127.0.0.1. Port 0 picks a free one. */
type ListenAddress = string | number | { host: string; port: number };
/** A JWK set, or its URL or path. */
type KeySetSource = string | Record<string, unknown>;
/** Every key but the `Required` ones may be left out or undefined. */
type Section<Keys, Required extends keyof Keys = never> = Pick<Keys, Required> & {
  [Key in keyof Keys]?: Keys[Key] | undefined;
};

/** The configuration that `serve` takes: the keys of legate.yaml, all optional. */
export type ServerConfig = Section<{
  /** The HTTP listener. Defaults to 127.0.0.1:4100. Beyond loopback it needs `auth`, and `tls` or a trusted proxy. */
  listen: ListenAddress;
  grpc: ListenAddress;
  /** The URL on the card. Set it behind a proxy. */
  publicUrl: string;
  /** The gRPC `host:port` on the card. */
  publicGrpc: string;
  /** Paths of PEM files, for both listeners. */
  tls: Section<{ cert: string; key: string; clientCa: string }, "cert" | "key">;
  /** The addresses or CIDR ranges of the proxies in front of this server. */
  trustedProxies: string[];
  /** `sqlite:` and a path, or a `postgres://` URL. Defaults to `sqlite:.legate/legate.db`. */
  store: string | { kind: "sqlite"; path: string } | PostgresStore;
  /** Unlocks the store's keys: 32 random bytes in base64url. Defaults to `LEGATE_SECRET`. */
  secret: string;
  /** The A2A versions to serve. By default all are served, and the card lists only 1.0. */
  protocols: ProtocolList;
  /** Who may call. Without it, only the generated development keys work. */
  auth: AuthSection;
  /** `allow` lists private origins that callers may name as webhooks or files. `proxy` follows HTTPS_PROXY. */
  egress: Section<{ allow: string[]; proxy: Flag }>;
  card: Section<Record<"securityRequirements" | "sign", Flag>>;
  cors: Section<{ origins: string[] }>;
  log: Section<{ level: "trace" | "debug" | "info" | "warn" | "error" | "fatal" | "silent" }>;
  /** A pino logger to use instead of `log`. */
  logger: Logger;
  /** How long a stream may be idle before it gets a keep-alive. 0 sends none. */
  streams: Section<{ heartbeat: Duration }>;
  limits: Section<Record<SizeLimit, Size> & Record<RequestLimit | NodeLimit, Count>>;
  /** How long a handler may run, a task may wait, an approval stays open, and a stopping server waits for handlers. */
  deadlines: Section<Record<"running" | "waiting" | "approval" | "drain", Duration>>;
  /** How long an unresponsive node keeps its tasks, and how often a node polls for work. */
  cluster: Section<Record<"lease" | "poll", Duration>>;
  /** The OAuth clients from which a user may decide approvals, and the webhooks that are told about them. */
  approvals: Section<{
    clients: string[];
    notify: Section<{ url: string; token: string; tenant: string; args: Flag; plaintext: Flag }, "url">[];
  }>;
  /** The providers at which `task.credential` can have a user sign in, by name. */
  oauth: Record<string, OAuthClient<ProviderKeys>>;
  /** A store records the environment that first opens it, and rejects any other. `production` requires `auth`. */
  environment: string;
  /** Rules that allow, deny or hold a request or an effect, and optionally an external decision point. */
  policy: Section<{
    mode: PolicyMode;
    rules: (Omit<RuleConfig, "scopes" | "approvers"> & Section<{ scopes: string[]; approvers: Count }>)[];
    file: string;
    /** Set by `loadConfig` for a file that has no `policy` yet, so that one added later is loaded. */
    watch: string;
    decide: Decide;
    service: Section<{ url: string; headers: Record<string, string>; plaintext: Flag }, "url">;
    timeout: Duration;
  }>;
  quotas: Section<
    QuotaKeys & { task: Section<Record<"steps" | "effects" | "delegations" | "tokens" | "cents", Count>> }
  >;
  /** `reads` also records each read in the audit log. */
  audit: Section<{ reads: Flag }>;
  /** The agents that `task.delegate` and the gateway may call, by name. */
  peers: Record<string, Section<PeerTransport & PeerFlags & PeerKeys, "effect">>;
  /** Other registries to take peers from, and the tenants whose admins may manage peers. */
  registry: Section<{ sources: Record<string, RegistrySource>; operators: string[] }>;
  delegation: Section<{ issuer: string; maxDepth: Count }>;
  /** The peers to serve behind this server's gate, by name. */
  gateway: Record<string, Section<GatewayFlags & GatewayKeys> | null>;
  /** The `servers` that `task.tool` may call. `endpoint` offers the agent's own skills at `/mcp`. */
  mcp: Section<{ servers: Record<string, McpServerEntry>; endpoint: Flag; wait: Duration }>;
  telemetry: Section<{ traces: Flag; otlp: OtlpEntry; metrics: Section<{ token: string; public: Flag }> }>;
  console: Section<{ enabled: Flag; oidc: OidcEntry; link: Section<TenantScopes>; session: Duration; hosts: string[] }>;
  /** How long each kind of data is kept: a duration or "forever". `skills` and `tenants` override the defaults. */
  retention: SkillRetention & Section<{ audit: Duration; every: Duration; tenants: Record<string, SkillRetention> }>;
  /** Where large files are stored: by default beside a SQLite store, or inside a PostgreSQL one. */
  files: Section<{ folder: string; s3: S3Entry; maxBytes: Size; linkLifetime: Duration } & FetchLimits>;
  /** Webhook delivery. */
  push: Section<Record<"deliver" | "challenge", Flag> & PushTimes & PushLimits>;
}>;

type ProtocolList = (ProtocolVersion | number)[];
type PostgresStore = Section<{ kind: "postgres"; url: string } & PostgresPassword, "url">;
type PostgresPassword = { password: string | PasswordProvider; passwordFile: string };
type SizeLimit = "bodyBytes" | "inFlightBytes" | "metadataBytes" | "outputBytes" | "runningBytes";
type RequestLimit = "depth" | "objects" | "parts" | "idLength";
type NodeLimit = "connections" | "streams" | "streamsPerOwner" | "running";
type FetchLimits = { fetchBytes: Size; fetchTimeout: Duration };
type PushTimes = Record<"timeout" | "backoff" | "maxBackoff" | "giveUpAfter", Duration>;
type PushLimits = Record<"perTask" | "rate" | "listedRate" | "concurrency", Count>;
type HttpOptions = { headers: Record<string, string>; plaintext: Flag; timeout: Duration };
type OtlpEntry = Section<HttpOptions & { endpoint: string; service: string; sample: number | string }, "endpoint">;

type TenantScopes = { tenant: string; scopes: string[] };
type GrantKeys = TenantScopes & { agent: string; user: string };
type ClaimKeys = Record<"userClaim" | "tenantClaim" | "tenant", string>;
type AuthSection = Section<{
  issuers: Section<ClaimKeys & IssuerFlags & IssuerKeys, "audience">[];
  /** Groups of issuers that give a person the same id. */
  directories: Record<string, string[]>;
  apiKeys: Section<GrantKeys & { hash: string; expiresAt: Date | number | string }, "hash" | "agent">[];
  basic: Section<GrantKeys & { username: string; hash: string }, "username" | "hash">[];
  certificates: Section<GrantKeys & { id: string }, "id">[];
  authenticate: CustomAuthenticator;
  signatures: Section<{ required: Flag; keys: KeySetSource; agents: SigningAgent[] }>;
  recheck: Duration;
}>;
type SigningAgent = Section<{ url: string; agent: string; tenant: string; plaintext: Flag }, "url">;
type IssuerFlags = Record<"requireGrant" | "requireType" | "requireBinding" | "plaintext", Flag>;
type IssuerKeys = Record<"issuer" | "agentClaim", string> & {
  provider: (typeof PROVIDER_NAMES)[number];
  audience: string | string[];
  jwks: KeySetSource;
  algorithms: (typeof ALGORITHMS)[number][];
  scopesClaim: string | string[];
  tenants: string[];
  grants: Section<{ subject: string; scopes: string[] }, "subject">[];
  introspection: Section<Record<"url" | "clientId" | "clientSecret", string>, "clientId" | "clientSecret">;
  flows: Section<Record<"tokenUrl" | "authorizationUrl" | "deviceAuthorizationUrl", string>, "tokenUrl">[];
};

type OAuthClient<Keys> = { issuer: string; clientId: string } & Section<Keys & ClientCredentials>;
type ClientCredentials = { clientSecret: string; clientKey: ClientKeyFile; clientAuth: ClientAuthConfig["clientAuth"] };
type ClientKeyFile = string | Section<Record<"file" | "id" | "certificate" | "audience", string>, "file">;
type TokenRequestKeys = Record<"tokenUrl" | "audience" | "resource", string>;
type OidcEntry = OAuthClient<ClaimKeys & { rolesClaim: string; roles: Record<string, string[]>; request: string[] }>;
type ProviderKeys = Record<"authorizationUrl" | "tokenUrl", string> & {
  sendResource: Flag;
  confirm: "auto" | "code";
  parameters: Record<string, string | number | boolean>;
};

type QuotaCounts = Record<"rate" | "burst" | "running" | "waiting" | "tokens" | "cents", Count>;
type QuotaEntry = Section<QuotaCounts & { per: Duration; storedBytes: Size; budgetPeriod: Duration }>;
type QuotaKeys = Record<"caller" | "anonymous" | "tenant" | "skill", QuotaEntry> &
  Record<"agents" | "tenants" | "skills", Record<string, QuotaEntry>>;

type PeerTransport = { url: string; plaintext: Flag; tls: Section<Record<"ca" | "cert" | "key", string>> };
type RegistrySource = Section<PeerTransport & { auth: Section<FixedCredentials> }, "url">;
type FixedCredentials = {
  bearer: string;
  apiKey: string | Section<{ key: string; header: string }, "key">;
  clientCredentials: OAuthClient<TokenRequestKeys & { scopes: string[] }>;
};
type Exchange = OAuthClient<TokenRequestKeys & { grant: "token_exchange" | "on_behalf_of" }> & { audience: string };
type PeerFlags = Record<"unsigned" | "streaming" | "redelegate", Flag>;
type PeerKeys = Record<"registry" | "card" | "endpoint", string> & {
  effect: EffectClass;
  origins: string[];
  skills: string[];
  cardAuth: Flag | Section<FixedCredentials>;
  keys: KeySetSource;
  auth: Section<FixedCredentials & { mint: { audience: string }; exchange: Exchange }>;
  trust: (typeof TRUST_LEVELS)[number];
  protocols: ProtocolList;
  refresh: Duration;
  maxBytes: Size;
};

type GatewayFlags = Record<"obeysSkillId" | "deduplicate" | "anonymous", Flag>;
type GatewayKeys = Record<"scopes" | "inputModes" | "outputModes", string[]> & {
  skills: Record<string, Section<{ effect: EffectClass; scopes: string[] }>>;
  timeout: Duration;
  conversation: Section<{ answersByContext: Flag }>;
};

type McpCommand = { command: string; args: string[]; env: Record<string, string>; cwd: string };
type McpTool = EffectClass | Section<{ effect: EffectClass; idempotent: Flag; atomic: Flag }, "effect">;
type McpKeys = { url: string; bearer: string; maxResult: Size; tools: Record<string, McpTool> };
type McpServerEntry = Section<McpCommand & HttpOptions & McpKeys, "tools">;

type RetainedData = "tasks" | "unknown" | "replies" | "journals" | "files" | "deadLetters" | "retryKeys" | "once";
type RetentionPeriods = Section<Record<RetainedData, Duration>>;
type SkillRetention = RetentionPeriods & Section<{ skills: Record<string, RetentionPeriods> }>;

type S3Secrets = Record<"accessKeyId" | "secretAccessKey" | "sessionToken" | "credentialsFile" | "profile", string>;
type S3Bucket = { url: string; prefix: string; region: string; plaintext: Flag };
type S3Entry = Section<S3Bucket & S3Secrets & { credentials: S3CredentialsProvider }, "url">;
