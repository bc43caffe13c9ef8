/** The interface between the bindings and the engine: one function for each A2A operation. */
import type { Incoming, Session } from "../gate/session.js";
import type { OperationName, RequestOf, ResponseOf, StreamingOperationName } from "../protocol/operations.js";
import type { StreamResponse } from "../protocol/types.js";
import type { ProtocolVersion } from "../protocol/versions.js";
import type { TraceContext } from "../store/task-record.js";

/** What a request carries outside its body. */
export interface CallContext {
  session: Session;
  /** The caller's protocol version, which also sets the format of its webhooks. Defaults to 1.0. */
  version?: ProtocolVersion | undefined;
  extensions: readonly string[];
  idempotencyKey?: string | undefined;
  lastEventId?: number | undefined;
  /** Registers a listener for the caller disconnecting before the response. */
  onLeave?: ((listener: () => void) => void) | undefined;
  /** The transport's view of the request, for telemetry. */
  incoming?: Incoming | undefined;
  /** The span of this request, which a new task stores. Set only with traces on. */
  trace?: TraceContext | undefined;
}

export interface StreamEvent {
  /** The event's sequence number in its task. Absent on a Message, and on the Task that starts a resumed stream. */
  id?: number;
  response: StreamResponse;
}

/** A pull-based stream of events. Nothing is buffered for a reader that is not calling `next`. */
export interface EventStream {
  /** The sequence number of the last event that the first Task includes. Later events count up from it. */
  readonly position: number;
  /** Returns the next events in order, or undefined at the end. Call it again only once they have been flushed. */
  next(): Promise<StreamEvent[] | undefined>;
  /** Releases the stream and ends a pending `next()`. The task is not affected. */
  close(): void;
}

export type Service = {
  [Name in OperationName]: (
    request: RequestOf<Name>,
    call: CallContext,
  ) => Promise<Name extends StreamingOperationName ? EventStream : ResponseOf<Name>>;
};
