import { OAuthProviders } from "../../admin/credentials/oauth-providers.js";
import { signInRoutes } from "../../admin/credentials/sign-in.js";
import type { Feature, Site } from "../feature.js";

/** The sign-in links of `task.credential`, and the refreshing of their tokens. */
export function signInFeature(site: Site): Feature {
  const providers = new OAuthProviders(site.deployment, site.clock);
  return {
    provides: { providers: Object.keys(site.deployment.config.oauth), refreshTokens: providers.refresh },
    routes: (engine) => signInRoutes(engine, site, providers),
  };
}
