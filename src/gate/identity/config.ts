import type { JWK } from "jose";
import type { Caller } from "../../agent/caller.js";
import type { Directories } from "../people.js";
import type { Incoming, KeyMaker } from "../session.js";
import type { ProviderName } from "./providers.js";

/** Only asymmetric algorithms: with a shared secret, anyone who can verify a token can also forge one. */
export const ALGORITHMS = [
  "RS256",
  "RS384",
  "RS512",
  "PS256",
  "PS384",
  "PS512",
  "ES256",
  "ES384",
  "ES512",
  "EdDSA",
  "Ed25519",
] as const;

/** A JWK set, or the URL or path of one. */
export type KeySource = string | { keys: JWK[] };

/** The caller that a key, password or certificate stands for. */
export interface CallerGrant {
  tenant: string;
  agent: string;
  user?: string;
  scopes: readonly string[];
}

export interface ApiKey extends CallerGrant {
  /** The SHA-256 of the key, in lower-case hex. */
  hash: string;
  expiresAt?: number;
  /** Set on a key that was created or rotated through the API. */
  makers?: readonly KeyMaker[] | undefined;
}

export interface BasicUser extends Omit<CallerGrant, "agent"> {
  username: string;
  hash: string;
  agent?: string;
}

export interface CertificateRule extends Omit<CallerGrant, "agent"> {
  /** A SPIFFE id, a SPIFFE prefix ending in `/*`, or a DNS name. */
  id: string;
  agent?: string;
}

/** Grants scopes to one subject of an issuer's tokens. A final `*` matches every subject with that prefix. */
export interface SubjectGrant {
  subject: string;
  scopes: readonly string[];
}

export interface IssuerConfig {
  provider?: ProviderName;
  issuer: string;
  audience: string[];
  /** Found by discovery when absent. */
  jwks?: KeySource;
  algorithms: string[];
  /** Each claim setting is a name or a dotted path, and overrides the provider's default. */
  agentClaim?: string;
  userClaim?: string;
  scopesClaim?: string[];
  tenantClaim?: string;
  tenant?: string;
  tenants?: string[];
  grants: SubjectGrant[];
  requireGrant: boolean;
  /** Refuses a JWT whose `typ` is not `at+jwt`. */
  requireType: boolean;
  requireBinding: boolean;
  introspection?: { url?: string; clientId: string; clientSecret: string };
  /** The OAuth flows to list on the Agent Card. */
  flows: { tokenUrl: string; authorizationUrl?: string; deviceAuthorizationUrl?: string }[];
  plaintext: boolean;
}

export type CustomCaller = Partial<Caller> & { agent: string; expiresAt?: number };

/** Returns the request's caller, or `undefined` to try the other schemes. */
export type CustomAuthenticator = (request: Incoming) => CustomCaller | undefined | Promise<CustomCaller | undefined>;

export interface SignaturesConfig {
  required: boolean;
  keys?: KeySource;
  /** Agents whose key directories are trusted. `agent` and `tenant` bind their keys to that caller. */
  agents: { url: string; agent?: string; tenant?: string; plaintext: boolean }[];
}

export interface AuthConfig {
  issuers: IssuerConfig[];
  directories?: Directories;
  apiKeys: ApiKey[];
  basic: BasicUser[];
  certificates: CertificateRule[];
  authenticate?: CustomAuthenticator;
  signatures?: SignaturesConfig;
  /** How long a verified credential is cached before it is verified again, in milliseconds. */
  recheck: number;
}
