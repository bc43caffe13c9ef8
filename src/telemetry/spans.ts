/** What all of Legate's spans have in common. */
import {
  type Context,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanStatusCode,
} from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import type { TraceContext } from "../store/task-record.js";

// Never the application's own propagator: that may carry baggage, which would be stored and passed to peers.
const W3C = new W3CTraceContextPropagator();

/** Headers that are absent or malformed give a context with no parent. */
export const contextFrom = (headers: object = {}): Context => W3C.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);

export function headersOf(context: Context): TraceContext {
  const headers: TraceContext = {};
  W3C.inject(context, headers, defaultTextMapSetter);
  if (headers.tracestate === "") delete headers.tracestate;
  return headers;
}

/** Only the kind of a failure is recorded. An error's text can quote a payload. */
export function fail(span: Span, type: string): void {
  span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR });
}
