/** Sets up an agent's operator API, its console, and the OAuth sign-in pages of `task.credential`. */
import type { Route } from "../bindings/routes.js";
import type { HostContext } from "../deployment/host-context.js";
import type { EngineContext } from "../engine/context.js";
import type { Push } from "../push/push.js";
import { consoleFileRoutes } from "./console/files.js";
import { createSignInLinks } from "./console/link.js";
import { chatRepliesRoute } from "./console/replies.js";
import { createConsoleSessions } from "./console/session.js";
import { signInRoutes as consoleSignInRoutes } from "./console/sign-in.js";
import { OAuthProviders } from "./credentials/oauth-providers.js";
import { signInRoutes as credentialSignInRoutes } from "./credentials/sign-in.js";
import { deadLetterRoutes } from "./dead-letters.js";
import { decisionRoutes } from "./decisions.js";
import { failedReplyRoutes } from "./failed-replies.js";
import { downloadRoute } from "./files.js";
import { meRoute } from "./me.js";
import { matchOperatorTenants } from "./operator-tenants.js";
import { overviewRoute } from "./overview.js";
import { peerRoutes } from "./peers.js";
import { taskRoutes } from "./tasks.js";

export function setUpAdmin(host: HostContext, push: Push) {
  const { deployment } = host;
  const { config } = deployment;
  const providers = new OAuthProviders(deployment, host.clock);
  const sessions = config.console.enabled ? createConsoleSessions(host) : undefined;
  const links = sessions && createSignInLinks(host);
  return {
    refreshTokens: providers.refresh,
    authenticateCookie: sessions?.authenticate,
    consoleLink: () => links?.make(),
    routes: (engine: EngineContext): Route[] => [
      ...decisionRoutes(engine),
      ...deadLetterRoutes(deployment, () => push.dispatcher.wake()),
      downloadRoute(engine, { audited: config.audit.reads }),
      ...peerRoutes(deployment.registry, matchOperatorTenants(config)),
      ...credentialSignInRoutes(engine, host, providers),
      ...failedReplyRoutes(engine),
      meRoute(engine),
      overviewRoute(engine),
      ...taskRoutes(engine),
      ...(sessions
        ? [
            ...consoleFileRoutes(host),
            ...consoleSignInRoutes(host, sessions, links),
            chatRepliesRoute(engine, sessions),
          ]
        : []),
    ],
  };
}
