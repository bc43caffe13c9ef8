/** Builds the routes of the operator API, each behind its scope check. */
import type { Caller } from "../agent/caller.js";
import type { Route, RouteRequest } from "../bindings/routes.js";
import { requireScopes } from "../gate/scopes.js";
import { ACTIONS, type ActionGroup, type ActionName, PERMISSIONS, type Permission } from "./actions.js";

export interface OperatorRequest extends RouteRequest {
  /** The operator's tenant. A handler must not read or change any other. */
  tenant: string;
  /** The path's `:id` parameter, or "" if it has none. */
  id: string;
}

type Handler = (request: OperatorRequest) => unknown;

export const hasPermission = (caller: Caller, permission: Permission): boolean =>
  PERMISSIONS[permission].some((scope) => caller.scopes.includes(scope));

function operatorRoute(
  { method, path, needs }: Pick<Route, "method" | "path"> & { needs: Permission },
  handle: Handler,
): Route {
  return {
    method,
    path: `/_legate${path}`,
    handle(request: RouteRequest) {
      const { caller } = request.session;
      if (!hasPermission(caller, needs)) requireScopes(caller, [PERMISSIONS[needs][0]]);
      return handle({ ...request, tenant: caller.tenant, id: request.params.id ?? "" });
    },
  };
}

/** A GET route. `path` is relative to `/_legate`. */
export const readRoute = (path: string, handle: Handler, needs: Permission = "view"): Route =>
  operatorRoute({ method: "GET", path, needs }, handle);

/** The routes of one group in `ACTIONS`. The call does not compile unless every action of the group has a handler. */
export function actionRoutes<Group extends ActionGroup = ActionGroup>(
  handlers: Record<Extract<ActionName, `${Group}.${string}`>, Handler>,
): Route[] {
  return Object.entries<Handler>(handlers).map(([name, handle]) => operatorRoute(ACTIONS[name as ActionName], handle));
}
