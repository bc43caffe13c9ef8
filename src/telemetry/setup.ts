import type { Logger } from "pino";
import type { Route } from "../bindings/routes.js";
import type { Egress } from "../egress/index.js";
import type { CommitObserver } from "../engine/ports.js";
import type { Metrics } from "./metrics.js";
import type { OtlpSettings } from "./otlp.js";
import type { Tracing } from "./tracing.js";

/** A process's metrics and traces. Each is absent, and its code is not loaded, unless it is turned on. */
export interface Telemetry {
  metrics?: Metrics | undefined;
  tracing?: Tracing | undefined;
  /** Exports the remaining spans. */
  close?: (() => Promise<void>) | undefined;
}

export async function openTelemetry(
  { otlp, traces = otlp !== undefined, metrics }: { otlp?: OtlpSettings; traces?: boolean; metrics?: object },
  dependencies: { egress: Egress; log: Logger },
): Promise<Telemetry> {
  const sdk = traces && otlp ? (await import("./otlp.js")).startOtlp(otlp, dependencies) : undefined;
  return {
    metrics: metrics && new (await import("./metrics.js")).Metrics(),
    tracing: traces ? new (await import("./tracing.js")).Tracing(sdk?.provider) : undefined,
    close: sdk?.close,
  };
}

export const createMetricsRoutes = async ({ metrics }: Telemetry, token: string | undefined): Promise<Route[]> =>
  metrics ? [(await import("./metrics-route.js")).metricsRoute(metrics, token)] : [];

/** Counts each change to an agent's tasks, and logs it at debug level without the caller or any detail. */
export function observeTasks(agent: string, { metrics }: Telemetry, log: Logger): CommitObserver | undefined {
  const count = metrics?.countTasks(agent);
  if (!log.isLevelEnabled?.("debug")) return count;
  return (task, records) => {
    const { id, skill, state, outcome, trace } = task;
    const fields = { task: id, trace_id: trace?.traceparent?.split("-")[1], agent, skill, state, outcome };
    for (const { action } of records) log.debug({ action, ...fields }, "a task changed");
    count?.(task, records);
  };
}
