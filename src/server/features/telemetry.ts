import { createHash, timingSafeEqual } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { type Route, RouteResponse } from "../../bindings/routes.js";
import type { Deployment } from "../../deployment/deployment.js";
import type { EngineOptions } from "../../engine/context.js";
import type { Observe } from "../../engine/ports.js";
import { A2AError } from "../../protocol/errors.js";
import type { Metrics } from "../../telemetry/metrics.js";
import type { Feature, Site } from "../feature.js";
import type { Guard } from "../gate.js";

export function telemetryFeature({ agent, deployment: { config, log, telemetry } }: Site): Feature {
  const { metrics, tracing } = telemetry;
  const provides: Partial<EngineOptions> = {};
  const count = metrics?.tasksOf(agent.name);
  const observe = log.isLevelEnabled?.("debug") ? logging(log, count) : count;
  if (observe) provides.observe = observe;
  if (tracing) provides.traceRun = tracing.run;
  return {
    provides,
    routes: () => (metrics ? [metricsRoute(metrics, config.telemetry.metrics?.token)] : []),
    start: (engine) => metrics?.watch(engine),
  };
}

/** Every way in, MCP included, gets its service from the guard and tells the guard of its errors. */
export function observed(guard: Guard, agent: string, { telemetry: { metrics, tracing } }: Deployment): Guard {
  if (!metrics && !tracing) return guard;
  return {
    ...guard,
    protect(service) {
      const guarded = guard.protect(service);
      const traced = tracing?.requests(guarded, agent) ?? guarded;
      return metrics?.requests(traced, agent) ?? traced;
    },
    endpoint: {
      ...guard.endpoint,
      refused(error, incoming, session, operation) {
        metrics?.refused({ agent, operation: operation?.name, incoming, result: error.code });
        guard.endpoint.refused?.(error, incoming, session, operation);
      },
    },
  };
}

/** A line for each thing that is put on a task's record. It leaves out who did it, and the details. */
function logging(log: Logger, next: Observe | undefined): Observe {
  return (task, records) => {
    const { id, agent, skill, state, outcome, trace } = task;
    const about = { task: id, trace_id: trace?.traceparent?.split("-")[1], agent, skill, state, outcome };
    for (const { action } of records) log.debug({ action, ...about }, "a task changed");
    next?.(task, records);
  };
}

const digest = (text: string) => createHash("sha256").update(text).digest();

/** How long a scrape waits for the store. It matters most while the store is away, so it then goes on without it. */
const STORE_WAIT_MS = 500;

/** The figures span all tenants, so no caller's credential opens them: the scraper has a token of its own. */
function metricsRoute(metrics: Metrics, token: string | undefined): Route {
  let refreshing: Promise<void> | undefined;
  return {
    method: "GET",
    path: "/metrics",
    public: true,
    async handle({ incoming }) {
      const [, given = ""] = /^Bearer +(\S+)$/i.exec(incoming.headers.authorization ?? "") ?? [];
      if (token !== undefined && !timingSafeEqual(digest(given), digest(token))) {
        throw new A2AError("UNAUTHENTICATED", "Send telemetry.metrics.token as a bearer token", {
          headers: { "www-authenticate": 'Bearer realm="metrics"' },
        });
      }
      refreshing ??= metrics.refresh().then(() => (refreshing = undefined));
      await Promise.race([refreshing, sleep(STORE_WAIT_MS, undefined, { ref: false })]);
      const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8", "cache-control": "no-store" };
      return new RouteResponse({ headers, body: metrics.text() });
    },
  };
}
