/** Who has signed in at the console's OpenID Connect provider, and with which scopes. */
import * as oauth from "oauth4webapi";
import type { Egress } from "../../egress/index.js";
import { DEFAULT_TENANT } from "../../gate/identity/sessions.js";
import { A2AError } from "../../protocol/errors.js";
import type { OidcConfig } from "../config/console.js";
import { type Attempt, openCodeFlow } from "../oauth-flow.js";
import type { Person } from "./session.js";

export type Oidc = Awaited<ReturnType<typeof openOidc>>;

export async function openOidc(config: OidcConfig, egress: Egress) {
  const flow = await openCodeFlow(config, egress);
  const scope = [...new Set(["openid", ...config.request])].join(" ");
  return {
    authorizationUrl: (attempt: Required<Attempt>): Promise<string> => flow.authorizationUrl(attempt, { scope }),

    async redeem(attempt: Required<Attempt>, answer: URLSearchParams): Promise<Person> {
      if (answer.has("error") || answer.get("state") !== attempt.state)
        throw refusal("The provider did not sign you in");
      const tokens = await flow.redeem(attempt, answer);
      return personOf(oauth.getValidatedIdTokenClaims(tokens) as oauth.IDToken, config);
    },
  };
}

function personOf(claims: oauth.IDToken, config: OidcConfig): Person {
  const claim = (name: string) => {
    const value = claims[name];
    if (typeof value === "string" || Number.isSafeInteger(value)) return String(value);
    throw refusal(`The ID token has no ${name} claim`);
  };
  if (config.userClaim === "email" && claims.email_verified !== true)
    throw refusal("The email address is not verified");
  const held = ["*", claims[config.rolesClaim]].flat();
  const scopes = Object.entries(config.roles).flatMap(([role, scopes]) => (held.includes(role) ? scopes : []));
  if (scopes.length === 0) throw refusal("You have none of the roles in console.oidc.roles");
  const name = claims.name ?? claims.email;
  return {
    issuer: claims.iss,
    tenant: config.tenantClaim ? claim(config.tenantClaim) : (config.tenant ?? DEFAULT_TENANT),
    user: claim(config.userClaim),
    scopes: [...new Set(scopes)],
    name: typeof name === "string" ? name.slice(0, 100) : undefined,
  };
}

const refusal = (message: string) => new A2AError("PERMISSION_DENIED", message);
