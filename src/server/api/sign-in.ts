import type { Route } from "../../bindings/routes.js";
import type { EngineContext } from "../../engine/context.js";
import type { Deployment } from "../deployment.js";

export function signInRoutes(_engine: EngineContext, _deployment: Deployment): Route[] {
  return [];
}
