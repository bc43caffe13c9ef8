import type { Untrusted } from "./delegate.js";

/** A peer or a tool gave nothing usable. A handler may catch this; if it does not, the caller sees the message. */
export abstract class CallError<Code extends string = string> extends Error {
  readonly code: Code;
  /** Whether it changed something all the same. */
  readonly happened: boolean;
  /** What it said, or what was wrong with that. The message holds none of its words. */
  readonly detail: Untrusted | undefined;

  constructor(message: string, about: Pick<CallError<Code>, "code" | "happened" | "detail">) {
    super(message);
    this.code = about.code;
    this.happened = about.happened;
    this.detail = about.detail;
  }
}
