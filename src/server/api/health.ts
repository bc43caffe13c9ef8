import type { Route } from "../../bindings/routes.js";
import type { Engine } from "../../engine/engine.js";
import { A2AError } from "../../protocol/errors.js";
import { TROUBLES } from "../../store/outage.js";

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
        const { trouble, filesFailing } = engine.health;
        if (trouble) throw new A2AError("UNAVAILABLE", `This node cannot use the store: ${TROUBLES[trouble]}`);
        if (!lease.holds(lease.node)) throw new A2AError("UNAVAILABLE", "This node could not renew its lease");
        // All nodes share one place for files, so sending work elsewhere would not help.
        return filesFailing ? { status: "degraded", problem: "Files cannot be stored" } : { status: "ok" };
      },
    },
  ];
}
