/** The types of `task.delegate`. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CallError } from "./call-error.js";
import type { Untrusted } from "./untrusted.js";

export interface DelegateOptions<Schema extends StandardSchemaV1> {
  /** One of the skill's `peers`. */
  peer: string;
  /** The peer's skill. Required if the peer has several skills, or its configuration allows only some. */
  skill?: string;
  /** A string is sent as text, and other JSON as data. */
  input: unknown;
  /** Validates the answer's first data part, or else its text. If there is an artifact `result`, only it is read. */
  output: Schema;
  /** The scopes of the token sent to the peer: a subset of this skill's scopes. None by default. */
  scopes?: readonly string[];
  /** Milliseconds that the peer may take, questions included. Defaults to `deadlines.waiting`. */
  timeout?: number;
  /** Set to false to forbid the peer to delegate further. */
  redelegate?: boolean;
  /** With `"throw"`, a denial throws `DelegationError` with the code `DENIED`, instead of ending the task. */
  onDenied?: "throw";
}

/** The result of a peer or a tool. A plain string is wrapped in `Untrusted`. */
export type Delegated<Output> = Output extends string ? Untrusted<Output> : Output;

export interface DelegateCalls {
  /**
   * Sends work to a peer and returns its validated answer, or throws `DelegationError`. An unlisted peer, a scope that
   * the skill lacks, or a credential in the input ends the task, whatever the handler catches.
   *
   * When the task ends first, the peer's task is canceled. The outcome is `unknown` if that task has not ended 5 s
   * later, or if a peer that can write stays unreachable for 30 s.
   */
  delegate<Schema extends StandardSchemaV1>(
    name: string,
    options: DelegateOptions<Schema>,
  ): Promise<Delegated<StandardSchemaV1.InferOutput<Schema>>>;
}

export type DelegationErrorCode =
  | "NOT_PERMITTED"
  | "DENIED"
  | "SUPERSEDED"
  | "PEER_UNTRUSTED"
  | "PEER_UNAVAILABLE"
  | "PEER_REFUSED"
  | "PEER_REJECTED"
  | "PEER_FAILED"
  | "INVALID_OUTPUT"
  | "TIMED_OUT";

/** Thrown by `task.delegate` when the peer returns no usable answer. */
export class DelegationError extends CallError<DelegationErrorCode> {
  override readonly name = "DelegationError";
  readonly peer: string;

  constructor(message: string, about: Pick<DelegationError, "code" | "peer" | "happened" | "detail">) {
    super(message, about);
    this.peer = about.peer;
  }
}
