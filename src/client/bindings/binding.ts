import type { Operation } from "../../protocol/operations.js";
import type { Attempt } from "../attempt.js";

/** One event of a stream. */
export interface StreamEvent<Response = unknown> {
  /** Its number within the task, where the agent numbers events. */
  id: number | undefined;
  response: Response;
  /** Its size on the wire. */
  bytes: number;
  /** The pause that the stream has asked for before a reconnection, in milliseconds. */
  retry?: number | undefined;
}

/** Carries one attempt at any operation. Answers are JSON that is not yet validated, and errors are ClientErrors. */
export interface Binding {
  call(operation: Operation, request: object, attempt: Attempt): Promise<unknown>;
  stream(operation: Operation, request: object, attempt: Attempt): AsyncGenerator<StreamEvent>;
  close?(): void;
}

export const eventNumber = (text: unknown) => (/^\d{1,15}$/.test(String(text)) ? Number(text) : undefined);
