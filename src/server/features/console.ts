import { fileRoutes } from "../../admin/console/files.js";
import { createLinks } from "../../admin/console/link.js";
import { createSessions } from "../../admin/console/session.js";
import { signInRoutes } from "../../admin/console/sign-in.js";
import { meRoute } from "../../admin/me.js";
import { overviewRoute } from "../../admin/overview.js";
import { taskRoutes } from "../../admin/tasks.js";
import type { EngineContext } from "../../engine/context.js";
import type { Feature, Site } from "../feature.js";

/** The API for a tenant's operators, and unless it is switched off the console that they use it through. */
export function consoleFeature(site: Site): Feature {
  const api = (engine: EngineContext) => [meRoute(engine), overviewRoute(engine), ...taskRoutes(engine)];
  if (!site.deployment.config.console.enabled) return { routes: api };
  const sessions = createSessions(site);
  const links = createLinks(site);
  return {
    routes: (engine) => [...api(engine), ...fileRoutes(site), ...signInRoutes(site, sessions, links)],
    authenticate: sessions.authenticate,
    signInLink: links?.make,
  };
}
