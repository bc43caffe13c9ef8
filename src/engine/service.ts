/** What the engine offers a binding: one function for each row of the operation table. */
import type { Incoming, Session } from "../gate/session.js";
import type { OperationName, RequestOf, ResponseOf, StreamingOperationName } from "../protocol/operations.js";
import type { StreamResponse } from "../protocol/types.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { TraceContext } from "../store/task-record.js";

/** What a request carries outside its body. */
export interface Call {
  session: Session;
  /** The version that the caller speaks, and so the form in which its webhooks are delivered. 1.0 when absent. */
  version?: ProtocolVersion | undefined;
  /** The extensions that the caller asked for. */
  extensions: readonly string[];
  idempotencyKey?: string | undefined;
  lastEventId?: number | undefined;
  /** Registers a function to call if the caller disconnects before it is answered. */
  onLeave?: ((listener: () => void) => void) | undefined;
  /** How it arrived, for telemetry. */
  incoming?: Incoming | undefined;
  /** The span of this request, which a new task stores. Set only with traces on. */
  trace?: TraceContext | undefined;
}

export interface StreamEvent {
  /** The event's number within its task. A Message, and the bare Task that opens a resumed stream, have none. */
  id?: number;
  response: StreamResponse;
}

/** A stream that is read at the reader's pace: one that is not asking for events holds none. */
export interface EventStream {
  /** The number of the event that the opening Task reflects. Each later event is one higher. */
  readonly position: number;
  /** The next events in order, or `undefined` at the end. Call it again only when the last ones are flushed. */
  next(): Promise<StreamEvent[] | undefined>;
  /** Releases the stream and ends a pending `next()`. The task is not affected. */
  close(): void;
}

export type Service = {
  [Name in OperationName]: (
    request: RequestOf<Name>,
    call: Call,
  ) => Promise<Name extends StreamingOperationName ? EventStream : ResponseOf<Name>>;
};
