import type { Slip } from "../protocol/descriptive.js";
import type { Credentials, HeaderMap } from "./credentials/credentials.js";
import type { DiscoveryOptions } from "./discovery/discover.js";

/** Settings of a client that one call can override. Times are in milliseconds. */
export interface SharedOptions {
  /** Applied in order, to every attempt. */
  credentials?: Credentials | readonly Credentials[];
  /** A call's headers are added to the client's. */
  headers?: HeaderMap;
  /** The URIs of the extensions to ask for. */
  extensions?: readonly string[];
  /** The media types that artifacts may have, such as `text/*`. Sent with a message, and enforced on responses. */
  accept?: readonly string[];
  /** For the whole call, retries included. By default an hour if the call waits for a task, and otherwise 30 s. */
  timeout?: number;
  /** How many times a transient failure is retried, where that is safe. 3 by default. */
  retries?: number;
  /** The maximum size of a whole stream. 256 MiB by default. */
  maxStreamBytes?: number;
}

export interface ConnectOptions extends SharedOptions, DiscoveryOptions {
  /** Short for `credentials: bearer(token)`. */
  token?: string;
  /** The maximum size of one response or event. 16 MiB by default. */
  maxBytes?: number;
  /** If `false`, the client never streams, whatever the card offers. It sends plain requests and polls tasks. */
  streaming?: boolean;
  /**
   * Called for each invalid field of a response that was repaired or dropped. Only descriptive fields are: timestamps,
   * a message's role and id, names, descriptions, filenames, metadata, extensions, references, a list's sizes, and the
   * history of a task that has artifacts. Any other invalid field fails the call with `INVALID_ANSWER`.
   */
  onSlip?(slip: Slip): void;
  /** Aborts `connect` itself. */
  signal?: AbortSignal;
}

export interface CallOptions extends SharedOptions {
  /** When the call must end, as a date or in milliseconds since the epoch. It replaces the client's `timeout`. */
  deadline?: number | Date;
  /** Aborts the call. The task keeps running: use `cancel` to stop it. */
  signal?: AbortSignal;
  /** A Legate agent treats sends with the same key as one send, even if their message ids differ. */
  idempotencyKey?: string;
  /** Resumes a subscription after this event. */
  lastEventId?: number;
}

export const CALL_TIMEOUT = 30_000;
export const TASK_TIMEOUT = 3_600_000;

export function resolveDeadline({ deadline, timeout }: CallOptions, defaultTimeout: number): number {
  if (deadline === undefined) return Date.now() + (timeout ?? defaultTimeout);
  return Math.min(Number(deadline), Date.now() + (timeout ?? Infinity));
}
