import type { Route, RouteRequest } from "../bindings/routes.js";
import { requireScopes } from "../gate/scopes.js";

type Handle = (request: RouteRequest & { tenant: string }) => unknown;

/** A route for a tenant's operators. Reading needs `legate.view` or `legate.admin`, and a change needs `legate.admin`. */
export function operatorRoute(method: Route["method"], path: string, handle: Handle): Route {
  return {
    method,
    path: `/_legate${path}`,
    handle(request: RouteRequest) {
      const { caller } = request.session;
      if (!caller.scopes.includes("legate.admin"))
        requireScopes(caller, [method === "GET" ? "legate.view" : "legate.admin"]);
      return handle({ ...request, tenant: caller.tenant });
    },
  };
}
