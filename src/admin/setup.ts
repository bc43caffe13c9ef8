/** Sets up an agent's operator API, its console, and the OAuth sign-in pages of `task.credential`. */
import type { Route } from "../bindings/routes.js";
import type { Config } from "../config/index.js";
import type { HostContext } from "../deployment/host-context.js";
import type { EngineContext } from "../engine/context.js";
import { DEFAULT_TENANT } from "../gate/identity/sessions.js";
import type { Push } from "../push/push.js";
import { consoleFileRoutes } from "./console/files.js";
import { createSignInLinks } from "./console/link.js";
import { createConsoleSessions } from "./console/session.js";
import { signInRoutes as consoleSignInRoutes } from "./console/sign-in.js";
import { OAuthProviders } from "./credentials/oauth-providers.js";
import { signInRoutes as credentialSignInRoutes } from "./credentials/sign-in.js";
import { deadLetterRoutes } from "./dead-letters.js";
import { decisionRoutes } from "./decisions.js";
import { failedReplyRoutes } from "./failed-replies.js";
import { downloadRoute } from "./files.js";
import { meRoute } from "./me.js";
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
      ...(sessions ? [...consoleFileRoutes(host), ...consoleSignInRoutes(host, sessions, links)] : []),
    ],
  };
}

/**
 * Peers are shared by all tenants, so only the admins of `registry.operators` may manage them. When that is not set,
 * admins may do so only if `auth` can produce no more than one tenant.
 */
function matchOperatorTenants({ auth, registry: { operators } }: Config): (tenant: string) => boolean {
  if (operators) return (tenant) => operators.includes(tenant);
  const { issuers = [], apiKeys = [], basic = [], certificates = [], authenticate } = auth ?? {};
  if (authenticate || issuers.some(({ tenantClaim, tenants }) => tenantClaim && !tenants)) return () => false;
  const tenants = [...issuers, ...apiKeys, ...basic, ...certificates].flatMap(
    (grant) => ("tenants" in grant && grant.tenants) || (grant.tenant ?? DEFAULT_TENANT),
  );
  const [only = DEFAULT_TENANT, ...others] = new Set(tenants);
  return (tenant) => others.length === 0 && tenant === only;
}
