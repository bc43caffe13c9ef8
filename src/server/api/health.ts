import type { Route } from "../../bindings/routes.js";
import type { Engine } from "../../engine/engine.js";
import { A2AError } from "../../protocol/errors.js";

/** `/healthz` says that the process answers, and `/readyz` that it should be sent work. */
export function healthRoutes(engine: Engine): Route[] {
  const { lease } = engine.context;
  return [
    { method: "GET", path: "/healthz", public: true, handle: () => ({ status: "ok" }) },
    {
      method: "GET",
      path: "/readyz",
      public: true,
      handle() {
        if (!engine.accepting) throw new A2AError("UNAVAILABLE", "This node is starting or shutting down");
        if (!engine.health.well || !lease.holds(lease.node)) {
          throw new A2AError("UNAVAILABLE", "This node cannot write to the store");
        }
        return { status: "ok" };
      },
    },
  ];
}
