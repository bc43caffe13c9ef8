import type { Operation } from "../../protocol/operations.js";
import type { Attempt } from "../attempt.js";

/** One event of a stream. */
export interface StreamEvent<Response = unknown> {
  /** The event's number within the task, if the agent numbers events. */
  id: number | undefined;
  response: Response;
  /** The event's size on the wire. */
  bytes: number;
  /** The reconnection delay that the stream has asked for, in milliseconds. */
  retry?: number | undefined;
}

/** Makes one attempt at an operation over one protocol. Returns unvalidated JSON, and throws ClientError. */
export interface Binding {
  call(operation: Operation, request: object, attempt: Attempt): Promise<unknown>;
  stream(operation: Operation, request: object, attempt: Attempt): AsyncGenerator<StreamEvent>;
  close?(): void;
}

export const eventNumber = (text: unknown) => (/^\d{1,15}$/.test(String(text)) ? Number(text) : undefined);
