/** Builds the routes of the operator API, each behind its scope check. */
import type { Caller } from "../agent/caller.js";
import type { Route, RouteRequest } from "../bindings/routes.js";
import { requireScopes } from "../gate/scopes.js";
import { ACTIONS, type ActionGroup, type ActionName, type OperatorPermission, PERMISSIONS } from "./actions.js";

export interface OperatorRequest extends RouteRequest {
  /** The operator's tenant. A handler must not read or change any other. */
  tenant: string;
  /** The path's `:id` parameter, or "" if it has none. */
  id: string;
}

type OperatorHandler = (request: OperatorRequest) => unknown;

export const hasPermission = (caller: Caller, permission: OperatorPermission): boolean =>
  PERMISSIONS[permission].some((scope) => caller.scopes.includes(scope));

export function operatorRoute(
  { method, path, needs }: Pick<Route, "method" | "path"> & { needs: OperatorPermission },
  handle: OperatorHandler,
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
export const readRoute = (path: string, handle: OperatorHandler, needs: OperatorPermission = "view"): Route =>
  operatorRoute({ method: "GET", path, needs }, handle);

/** The routes of one group in `ACTIONS`. The call does not compile unless every action of the group has a handler. */
export function actionRoutes<Group extends ActionGroup = ActionGroup>(
  handlers: Record<Extract<ActionName, `${Group}.${string}`>, OperatorHandler>,
): Route[] {
  return Object.entries<OperatorHandler>(handlers).map(([name, handle]) =>
    operatorRoute(ACTIONS[name as ActionName], handle),
  );
}
