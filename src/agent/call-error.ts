import type { Untrusted } from "./untrusted.js";

/** A peer or a tool returned no usable result. Unless the handler catches this, the caller sees its message. */
export abstract class CallError<Code extends string = string> extends Error {
  readonly code: Code;
  /** Whether the peer or tool changed something despite the error. */
  readonly happened: boolean;
  /** What the peer or tool said, or why that was invalid. `message` never includes any of this text. */
  readonly detail: Untrusted | undefined;

  constructor(message: string, about: Pick<CallError<Code>, "code" | "happened" | "detail">) {
    super(message);
    this.code = about.code;
    this.happened = about.happened;
    this.detail = about.detail;
  }
}
