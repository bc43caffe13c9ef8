import type { Route } from "../bindings/routes.js";
import type { Engine } from "../engine/engine.js";
import { A2AError } from "../protocol/errors.js";
import { TROUBLES } from "../store/outage.js";

/** Why this node should not be sent work, if it should not. */
export function whyNotReady({ accepting, health, context: { lease } }: Engine): string | undefined {
  if (!accepting) return "This node is starting or shutting down";
  if (health.trouble) return `This node cannot use the store: ${TROUBLES[health.trouble]}`;
  return lease.holds(lease.node) ? undefined : "This node could not renew its lease";
}

/** `/healthz` says that the process answers, and `/readyz` that it should be sent work. */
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
        // All nodes share one place for files, so sending work elsewhere would not help.
        return engine.health.filesFailing
          ? { status: "degraded", problem: "Files cannot be stored" }
          : { status: "ok" };
      },
    },
  ];
}
