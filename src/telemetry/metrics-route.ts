import { createHash, timingSafeEqual } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Route, RouteResponse } from "../bindings/routes.js";
import { A2AError } from "../protocol/errors.js";
import type { Metrics } from "./metrics.js";

const digest = (text: string) => createHash("sha256").update(text).digest();

/** How long a scrape waits for the store. Metrics matter most during an outage, so it then uses the last values. */
const STORE_TIMEOUT_MS = 500;

/** Serves `/metrics`. The figures cover all tenants, so the scraper has its own token and callers have no access. */
export function metricsRoute(metrics: Metrics, token: string | undefined): Route {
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
      await Promise.race([refreshing, sleep(STORE_TIMEOUT_MS, undefined, { ref: false })]);
      const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8", "cache-control": "no-store" };
      return new RouteResponse({ headers, body: metrics.text() });
    },
  };
}
