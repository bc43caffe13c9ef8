import type { Logger } from "pino";
import type { Config } from "../config/index.js";
import type { Egress } from "../egress/index.js";
import type { Metrics } from "../telemetry/metrics.js";
import type { Tracing } from "../telemetry/tracing.js";

/** A process's traces and metrics. What is off is absent, and its code is not loaded. */
export interface Telemetry {
  metrics?: Metrics | undefined;
  tracing?: Tracing | undefined;
  /** Exports the spans that are left. */
  close?: (() => Promise<void>) | undefined;
}

export async function openTelemetry(
  { otlp, traces = otlp !== undefined, metrics }: Config["telemetry"],
  surroundings: { egress: Egress; log: Logger },
): Promise<Telemetry> {
  const sdk = traces && otlp ? (await import("../telemetry/otlp.js")).startOtlp(otlp, surroundings) : undefined;
  return {
    metrics: metrics && new (await import("../telemetry/metrics.js")).Metrics(),
    tracing: traces ? new (await import("../telemetry/tracing.js")).Tracing(sdk?.provider) : undefined,
    close: sdk?.close,
  };
}
