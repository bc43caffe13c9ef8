/** `task.delegate`, and how a peer's words are kept apart from an agent's own. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { CallError } from "./call-error.js";

export interface DelegateOptions<Schema extends StandardSchemaV1> {
  /** One of the skill's `peers`. */
  peer: string;
  /** The peer's skill. Needed where the peer has several, or its entry allows only some. */
  skill?: string;
  /** A string is sent as text, and other JSON as data. */
  input: unknown;
  /**
   * Validates the answer's first data part, or else its text. If an artifact has the id `result`, only that one is
   * read.
   */
  output: Schema;
  /** For the peer's token: some of the skill's own scopes. None by default. */
  scopes?: readonly string[];
  /** Milliseconds that the peer may take, questions included. Defaults to `deadlines.waiting`. */
  timeout?: number;
  /** False forbids the peer to delegate further. */
  redelegate?: boolean;
}

/** An answer that is only text arrives marked. */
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
  | "PEER_UNTRUSTED"
  | "PEER_UNAVAILABLE"
  | "PEER_REFUSED"
  | "PEER_REJECTED"
  | "PEER_FAILED"
  | "INVALID_OUTPUT"
  | "TIMED_OUT";

/** A delegation gave no usable answer. */
export class DelegationError extends CallError<DelegationErrorCode> {
  override readonly name = "DelegationError";
  readonly peer: string;

  constructor(message: string, about: Pick<DelegationError, "code" | "peer" | "happened" | "detail">) {
    super(message, about);
    this.peer = about.peer;
  }
}

/** Text that another party wrote. In a template string it is quoted; `text` gives it bare. */
export class Untrusted<Text extends string = string> {
  constructor(
    readonly text: Text,
    readonly from?: string,
  ) {}

  toString(): string {
    return quote(this);
  }

  toJSON(): { untrusted: Text; from?: string } {
    return { untrusted: this.text, ...(this.from !== undefined && { from: this.from }) };
  }
}

/** Marks a field of an answer: `z.object({ summary: z.string().transform(untrusted) })`. */
export const untrusted = (text: string): Untrusted => new Untrusted(text);

/** What could end the quotation, start a line, or hide text from a reader. */
const UNSAFE = /[<>\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** JSON on one line, in which every character can be seen. */
export const visibleJson = (value: unknown): string =>
  JSON.stringify(value ?? null).replace(UNSAFE, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

/** Quotes text or JSON for a prompt, as one line of JSON between tags that nothing inside it can close. */
export function quote(value: unknown): string {
  const marked = value instanceof Untrusted ? value : undefined;
  const from = marked?.from === undefined ? "" : ` from=${visibleJson(marked.from)}`;
  return `<untrusted-data${from}>${visibleJson(marked ? marked.text : value)}</untrusted-data>`;
}
