/** The published type of the configuration. `index.ts` checks at compile time that it agrees with the schema. */
import type { Logger } from "pino";
import type { EffectClass } from "../agent/effect.js";
import type { ALGORITHMS, CustomAuthenticator } from "../gate/identity/config.js";
import type { PROVIDER_NAMES } from "../gate/identity/providers.js";
import type { Decide, Mode, RuleConfig } from "../gate/policy.js";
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
/** Every key of `Optional` may be left out or undefined. */
type Section<Optional, Required = unknown> = Required & { [Key in keyof Optional]?: Optional[Key] | undefined };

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
  tls: Section<{ clientCa: string }, { cert: string; key: string }>;
  /** The addresses or CIDR ranges of the proxies in front of this server. */
  trustedProxies: string[];
  /** `sqlite:` and a path, or a `postgres://` URL. Defaults to `sqlite:.legate/legate.db`. */
  store:
    | string
    | { kind: "sqlite"; path: string }
    | Section<{ kind: "postgres"; password: string | PasswordProvider; passwordFile: string }, { url: string }>;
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
  limits: Section<
    Record<`${"body" | "inFlight" | "metadata" | "output" | "running"}Bytes`, Size> &
      Record<
        "depth" | "objects" | "parts" | "idLength" | "connections" | "streams" | "streamsPerOwner" | "running",
        Count
      >
  >;
  /** How long a handler may run, a task may wait, an approval stays open, and a stopping server waits for handlers. */
  deadlines: Section<Record<"running" | "waiting" | "approval" | "drain", Duration>>;
  /** How long an unresponsive node keeps its tasks, and how often a node polls for work. */
  cluster: Section<Record<"lease" | "poll", Duration>>;
  /** The OAuth clients from which a user may decide their own approvals. */
  approvals: Section<{ clients: string[] }>;
  /** The providers at which `task.credential` can have a user sign in, by name. */
  oauth: Record<
    string,
    OAuthClientEntry &
      Section<{
        authorizationUrl: string;
        tokenUrl: string;
        sendResource: Flag;
        confirm: "auto" | "code";
        parameters: Record<string, string | number | boolean>;
      }>
  >;
  /** A store records the environment that first opens it, and rejects any other. `production` requires `auth`. */
  environment: string;
  /** Rules that allow, deny or hold a request or an effect, and optionally an external decision point. */
  policy: Section<{
    mode: Mode;
    rules: (Omit<RuleConfig, "scopes"> & Section<{ scopes: string[] }>)[];
    file: string;
    decide: Decide;
    service: Section<{ headers: Record<string, string>; plaintext: Flag }, { url: string }>;
    timeout: Duration;
  }>;
  quotas: Section<
    Record<"caller" | "anonymous" | "tenant" | "skill", QuotaEntry> &
      Record<"agents" | "tenants" | "skills", Record<string, QuotaEntry>> & {
        task: Section<Record<"steps" | "effects" | "delegations", Count>>;
      }
  >;
  /** `reads` also records each read in the audit log. */
  audit: Section<{ reads: Flag }>;
  /** The agents that `task.delegate` and the gateway may call, by name. */
  peers: Record<string, PeerEntry>;
  /** Other registries to take peers from, and the tenants whose admins may manage peers. */
  registry: Section<{
    sources: Record<string, Section<PeerTransport & { auth: Section<FixedCredentials> }, { url: string }>>;
    operators: string[];
  }>;
  delegation: Section<{ issuer: string; maxDepth: Count }>;
  /** The peers to serve behind this server's gate, by name. */
  gateway: Record<string, GatewayEntry | null>;
  /** The `servers` that `task.tool` may call. `endpoint` offers the agent's own skills at `/mcp`. */
  mcp: Section<{ servers: Record<string, McpServerEntry>; endpoint: Flag; wait: Duration }>;
  telemetry: Section<{
    traces: Flag;
    otlp: Section<
      { headers: Record<string, string>; plaintext: Flag; service: string; sample: number | string; timeout: Duration },
      { endpoint: string }
    >;
    metrics: Section<{ token: string; public: Flag }>;
  }>;
  console: Section<{
    enabled: Flag;
    oidc: OAuthClientEntry &
      Section<
        Record<"userClaim" | "tenant" | "tenantClaim" | "rolesClaim", string> & {
          request: string[];
          roles: Record<string, string[]>;
        }
      >;
    link: Section<{ tenant: string; scopes: string[] }>;
    session: Duration;
    hosts: string[];
  }>;
  /** How long each kind of data is kept: a duration or "forever". `skills` and `tenants` override the defaults. */
  retention: SkillRetention & Section<{ audit: Duration; every: Duration; tenants: Record<string, SkillRetention> }>;
  /** Where large files are stored: by default beside a SQLite store, or inside a PostgreSQL one. */
  files: Section<{
    folder: string;
    s3: S3Entry;
    maxBytes: Size;
    linkLifetime: Duration;
    fetchBytes: Size;
    fetchTimeout: Duration;
  }>;
  /** Webhook delivery. */
  push: Section<
    Record<"deliver" | "challenge", Flag> &
      Record<"timeout" | "backoff" | "maxBackoff" | "giveUpAfter", Duration> &
      Record<"perTask" | "rate" | "listedRate" | "concurrency", Count>
  >;
}>;

type ProtocolList = (ProtocolVersion | number)[];
type GrantKeys = { tenant: string; user: string; scopes: string[] };

type AuthSection = Section<{
  issuers: IssuerEntry[];
  /** Groups of issuers that give a person the same id. */
  directories: Record<string, string[]>;
  apiKeys: Section<GrantKeys & { expiresAt: Date | number | string }, { hash: string; agent: string }>[];
  basic: Section<GrantKeys & { agent: string }, { username: string; hash: string }>[];
  certificates: Section<GrantKeys & { agent: string }, { id: string }>[];
  authenticate: CustomAuthenticator;
  signatures: Section<{
    required: Flag;
    keys: KeySetSource;
    agents: Section<{ agent: string; tenant: string; plaintext: Flag }, { url: string }>[];
  }>;
  recheck: Duration;
}>;

type IssuerEntry = { audience: string | string[] } & Section<
  Record<"issuer" | "agentClaim" | "userClaim" | "tenantClaim" | "tenant", string>
> &
  Section<Record<"requireGrant" | "requireType" | "requireBinding" | "plaintext", Flag>> &
  Section<{
    provider: (typeof PROVIDER_NAMES)[number];
    jwks: KeySetSource;
    algorithms: (typeof ALGORITHMS)[number][];
    scopesClaim: string | string[];
    tenants: string[];
    grants: Section<{ scopes: string[] }, { subject: string }>[];
    introspection: Section<{ url: string }, { clientId: string; clientSecret: string }>;
    flows: Section<{ authorizationUrl: string; deviceAuthorizationUrl: string }, { tokenUrl: string }>[];
  }>;

type OAuthClientEntry = { issuer: string; clientId: string } & Section<{
  clientSecret: string;
  clientKey: string | Section<Record<"id" | "certificate" | "audience", string>, { file: string }>;
  clientAuth: ClientAuthConfig["clientAuth"];
}>;

type QuotaEntry = Section<
  Record<"rate" | "burst" | "running" | "waiting", Count> & { per: Duration; storedBytes: Size }
>;

type TokenClient = OAuthClientEntry & Section<Record<"tokenUrl" | "audience" | "resource", string>>;
type PeerTransport = { plaintext: Flag; tls: Section<Record<"ca" | "cert" | "key", string>> };
type FixedCredentials = {
  bearer: string;
  apiKey: string | Section<{ header: string }, { key: string }>;
  clientCredentials: TokenClient & Section<{ scopes: string[] }>;
};

type PeerEntry = { effect: EffectClass } & Section<
  PeerTransport & Record<"url" | "registry" | "card" | "endpoint", string>
> &
  Section<Record<"unsigned" | "streaming" | "redelegate", Flag> & Record<"origins" | "skills", string[]>> &
  Section<{
    cardAuth: Flag | Section<FixedCredentials>;
    keys: KeySetSource;
    auth: Section<
      FixedCredentials & {
        mint: { audience: string };
        exchange: TokenClient & Section<{ grant: "token_exchange" | "on_behalf_of" }, { audience: string }>;
      }
    >;
    trust: (typeof TRUST_LEVELS)[number];
    protocols: ProtocolList;
    refresh: Duration;
    maxBytes: Size;
  }>;

type GatewayEntry = Section<
  Record<"scopes" | "inputModes" | "outputModes", string[]> &
    Record<"obeysSkillId" | "deduplicate" | "anonymous", Flag> & {
      skills: Record<string, Section<{ effect: EffectClass; scopes: string[] }>>;
      timeout: Duration;
      conversation: Section<{ answersByContext: Flag }>;
    }
>;

type McpServerEntry = Section<
  Record<"command" | "cwd" | "url" | "bearer", string> &
    Record<"env" | "headers", Record<string, string>> & {
      args: string[];
      plaintext: Flag;
      timeout: Duration;
      maxResult: Size;
    },
  { tools: Record<string, EffectClass | Section<Record<"idempotent" | "atomic", Flag>, { effect: EffectClass }>> }
>;

type RetentionPeriods = Section<
  Record<"tasks" | "unknown" | "replies" | "journals" | "files" | "deadLetters" | "retryKeys" | "once", Duration>
>;
type SkillRetention = RetentionPeriods & Section<{ skills: Record<string, RetentionPeriods> }>;

type S3Entry = Section<
  Record<
    "prefix" | "region" | "accessKeyId" | "secretAccessKey" | "sessionToken" | "credentialsFile" | "profile",
    string
  > & { credentials: S3CredentialsProvider; plaintext: Flag },
  { url: string }
>;
