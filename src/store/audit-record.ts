import type { Caller } from "../agent/caller.js";
import type { Write } from "./database.js";

/** A verified identity, without the credential that proved it. */
export interface Principal {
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
  /** The thumbprint of the key that signed this request. */
  readonly signedBy?: string;
  /** Set when no credential was presented. Such a session may use only skills that are open to anyone. */
  readonly anonymous?: true;
}

/** The caller or the credential that an action was done to. */
export interface AuditTarget {
  agent?: string | undefined;
  user?: string | undefined;
  /** A credential's id, never its secret. */
  credential?: string | undefined;
}

/** One event in the audit log. It never holds a payload or a credential. */
export interface AuditRecord {
  action: string;
  /** The actor, who is stored as a pseudonym. Absent for the runtime's own actions. */
  by?: Principal | undefined;
  /** Also stored as a pseudonym, so that an erasure can remove its names. Needs `by` or `tenant`. */
  target?: AuditTarget | undefined;
  /** The tenant that the record belongs to, if it differs from the actor's. */
  tenant?: string | undefined;
  task?: string | undefined;
  detail?: Record<string, string | number | boolean | undefined>;
}

/** Converts a batch's audit records to rows that are written in the same transaction. */
export interface AuditRecorder {
  /** The chain advances only when `committed` is called. Otherwise the next block reuses the same position. */
  block(records: readonly AuditRecord[]): { changes: Write; committed(): void };
}
