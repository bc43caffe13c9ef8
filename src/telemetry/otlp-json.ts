/** Spans as an OTLP export request in JSON: ids in hex, enums as numbers and 64-bit integers as text. */
import type { Attributes, AttributeValue, HrTime, SpanContext } from "@opentelemetry/api";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";

/** The spans are one provider's, and so have one resource. */
export function exportRequest(spans: readonly ReadableSpan[]): string {
  const scopes = new Map<ReadableSpan["instrumentationScope"], object[]>();
  for (const span of spans) {
    const listed = scopes.get(span.instrumentationScope) ?? [];
    listed.push(spanOf(span));
    scopes.set(span.instrumentationScope, listed);
  }
  const scopeSpans = [...scopes].map(([{ name, version }, spans]) => ({ scope: { name, version }, spans }));
  const resource = { attributes: pairsOf(spans[0]?.resource.attributes) };
  return JSON.stringify({ resourceSpans: [{ resource, scopeSpans }] });
}

function spanOf(span: ReadableSpan): object {
  return Object.assign(idsOf(span.spanContext()), {
    parentSpanId: span.parentSpanContext?.spanId,
    name: span.name,
    // The protocol keeps 0 for an unspecified kind.
    kind: span.kind + 1,
    startTimeUnixNano: nanosOf(span.startTime),
    endTimeUnixNano: nanosOf(span.endTime),
    attributes: pairsOf(span.attributes),
    events: span.events.map(({ name, time, attributes }) => ({
      name,
      timeUnixNano: nanosOf(time),
      attributes: pairsOf(attributes),
    })),
    links: span.links.map(({ context, attributes }) => ({ attributes: pairsOf(attributes), ...idsOf(context) })),
    status: span.status,
  });
}

const idsOf = ({ traceId, spanId, traceState }: SpanContext) => ({
  traceId,
  spanId,
  traceState: traceState?.serialize(),
});

const nanosOf = ([seconds, nanos]: HrTime) => String(BigInt(seconds) * 1_000_000_000n + BigInt(Math.trunc(nanos)));

const pairsOf = (attributes: Attributes = {}) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) }));

function anyValue(value: AttributeValue | null | undefined): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value !== "number") return {};
  if (Number.isSafeInteger(value)) return { intValue: String(value) };
  return { doubleValue: Number.isFinite(value) ? value : String(value) };
}
