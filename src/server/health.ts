import type { Route } from "../bindings/routes.js";
import type { Engine } from "../engine/engine.js";
import { A2AError } from "../protocol/errors.js";
import { OUTAGE_REASONS } from "../store/outage.js";

/** Returns the reason why this node should not be sent work, or `undefined` if it is ready. */
export function whyNotReady({ accepting, health, context: { lease } }: Engine): string | undefined {
  if (!accepting) return "This node is starting or shutting down";
  if (health.trouble) return `This node cannot use the store: ${OUTAGE_REASONS[health.trouble]}`;
  return lease.holds(lease.node) ? undefined : "This node could not renew its lease";
}

/** `/healthz` is the liveness check, and `/readyz` the readiness check. */
export function healthRoutes(engine: Engine): Route[] {
  return [
    { method: "GET", path: "/healthz", public: true, handle: () => ({ status: "ok" }) },
    {
      method: "GET",
      path: "/readyz",
      public: true,
      handle() {
        const problem = whyNotReady(engine);
        if (problem) throw new A2AError("UNAVAILABLE", problem);
        // Still ready: all nodes share one file storage, so sending work to another node would not help.
        return engine.health.filesFailing
          ? { status: "degraded", problem: "Files cannot be stored" }
          : { status: "ok" };
      },
    },
  ];
}
