/** Helpers for propagating trace context and marking spans. */
import {
  type Context,
  context,
  createContextKey,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanStatusCode,
  type Tracer,
} from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import type { TraceContext } from "../store/task-record.js";

// The application's global propagator is not used: it may carry baggage, which would be stored and sent to peers.
const W3C = new W3CTraceContextPropagator();

/** Missing or malformed headers result in a context with no parent. */
export const extractContext = (headers: object = {}): Context =>
  W3C.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);

export function toTraceHeaders(context: Context): TraceContext {
  const headers: TraceContext = {};
  W3C.inject(context, headers, defaultTextMapSetter);
  if (headers.tracestate === "") delete headers.tracestate;
  return headers;
}

const TRACER = createContextKey("legate.tracer");

export const withTracer = (parent: Context, tracer: Tracer): Context => parent.setValue(TRACER, tracer);

/** The tracer of the run whose handler is executing, or `undefined` if its server has tracing off. */
export const currentTracer = () => context.active().getValue(TRACER) as Tracer | undefined;

/** Records only the type of a failure, because an error's message can quote a payload. */
export function markFailed(span: Span, type: string): void {
  span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR });
}
