import type { X509Certificate } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Caller } from "../agent/caller.js";
import type { ProtocolBinding } from "../protocol/card.js";
import type { Person } from "./people.js";

/** What is known of a request before its body is read. */
export interface Incoming {
  binding: ProtocolBinding;
  method: string;
  /** The path and query, as sent. */
  url: string;
  /** HTTP headers or gRPC metadata, with lower-case names. */
  headers: IncomingHttpHeaders;
  /** The request itself, on the HTTP bindings. An app that mounts Legate may have put its user there. */
  request?: IncomingMessage;
  /** The certificate that the client presented, if it chains to the configured `clientCa`. */
  peerCertificate?(): X509Certificate | undefined;
}

export interface Credential {
  readonly kind: "token" | "apiKey" | "basic" | "anonymous";
  readonly value: string;
}

/** A caller who created or rotated an API key, and so has seen its secret. */
export interface KeyMaker {
  /** The hash of the calling agent's name. */
  readonly agent: string;
  readonly person: Person;
  readonly delegated: boolean;
  /** Whether this caller may decide approvals only if its agent is in `approvals.clients`. */
  readonly needsListing: boolean;
}

/** A verified credential. One object serves every request that presents the same credential. */
export interface Session {
  readonly caller: Caller;
  /** The token's issuer, or a fixed name for each other kind of credential. */
  readonly issuer: string;
  /** A hash of the issuer, tenant, agent and user. Tasks belong to it. */
  readonly owner: string;
  /** Hashes of the other names that a token has for its subject, such as an email address. */
  readonly aliases?: readonly string[] | undefined;
  /** Set when the user's id is one that the provider uses for the console alone. */
  readonly pairwise?: true | undefined;
  /** Set when the user's id is one that the provider uses for this API alone. */
  readonly idPerApi?: true | undefined;
  /** Set for an API key created through the API. The key cannot decide an approval that a maker could not. */
  readonly makers?: readonly KeyMaker[] | undefined;
  /** Whether the credential is a token with an `act` claim, which means that an agent acts for someone else. */
  readonly delegated: boolean;
  /** From a delegated token: how many more `hops` it allows, and the Legate servers that it came `via`. */
  readonly delegation?: { readonly hops?: number | undefined; readonly via?: readonly string[] | undefined };
  /** When the credential stops being valid, in milliseconds since the epoch. */
  readonly expiresAt?: number;
  /** When the token was issued, in milliseconds since the epoch. */
  readonly issuedAt?: number;
  /** Identifies the credential for revocation and audit: a key's hash, a token's `jti`, a certificate's thumbprint. */
  readonly credentialId?: string;
  /** The key or certificate, by thumbprint, that a token is bound to. */
  readonly boundTo?: { readonly key?: string; readonly certificate?: string };
  /** The thumbprint of the key that signed this request. */
  readonly signedBy?: string;
  /** Set when no credential was presented. Such a session may use only skills that are open to anyone. */
  readonly anonymous?: true;
  /** Set when a person who signed in to the console is using Legate's own API. */
  readonly console?: true;
  /** The secret itself. Not enumerable, so it is left out of logs, JSON and copies. */
  readonly credential?: Credential;
}

/** Verifies a request's credentials or throws UNAUTHENTICATED. Returns synchronously on a cache hit. */
export type Authenticate = (incoming: Incoming) => Session | Promise<Session>;
