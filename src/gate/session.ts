import type { X509Certificate } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { ProtocolBinding } from "../protocol/card.js";
import type { Principal } from "../store/audit-record.js";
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
export interface Session extends Principal {
  /** Set for an API key created through the API. The key cannot decide an approval that a maker could not. */
  readonly makers?: readonly KeyMaker[] | undefined;
  /** The key or certificate, by thumbprint, that a token is bound to. */
  readonly boundTo?: { readonly key?: string; readonly certificate?: string };
  /** Set when a person who signed in to the console is using Legate's own API. */
  readonly console?: true;
  /** The secret itself. Not enumerable, so it is left out of logs, JSON and copies. */
  readonly credential?: Credential;
}

/** Verifies a request's credentials or throws UNAUTHENTICATED. Returns synchronously on a cache hit. */
export type Authenticate = (incoming: Incoming) => Session | Promise<Session>;
