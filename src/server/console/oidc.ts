/** OpenID Connect's authorization-code flow, with PKCE and a nonce. It keeps no state, so any node can finish it. */
import * as oauth from "oauth4webapi";
import type { Egress } from "../../egress/index.js";
import { DEFAULT_TENANT } from "../../gate/identity/sessions.js";
import { A2AError } from "../../protocol/errors.js";
import type { OidcConfig } from "../config/console.js";
import type { Person } from "./session.js";

/** What the browser holds while it is at the provider. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
  redirectUri: string;
}

export type Oidc = Awaited<ReturnType<typeof discover>>;

export async function discover(config: OidcConfig, egress: Egress) {
  const issuer = new URL(config.issuer);
  const client = { client_id: config.clientId };
  const authentication = config.clientSecret ? oauth.ClientSecretBasic(config.clientSecret) : oauth.None();
  const http = {
    [oauth.allowInsecureRequests]: issuer.protocol === "http:",
    [oauth.customFetch]: (
      url: string,
      { method, headers, body }: oauth.CustomFetchOptions<string, URLSearchParams | undefined>,
    ) => egress.configured(url, { timeout: 10_000, maxBytes: 2 ** 20 }).fetch(url, { method, headers, body }),
  };
  const server = await oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, http));

  return {
    async authorizationUrl({ state, nonce, verifier, redirectUri }: Attempt): Promise<string> {
      const url = new URL(server.authorization_endpoint as string);
      const query = {
        ...client,
        response_type: "code",
        scope: [...new Set(["openid", ...config.request])].join(" "),
        redirect_uri: redirectUri,
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
        state,
        nonce,
      };
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
      return url.href;
    },

    async redeem({ state, nonce, verifier, redirectUri }: Attempt, answer: URLSearchParams): Promise<Person> {
      if (answer.has("error") || answer.get("state") !== state) throw refusal("The provider did not sign you in");
      const code = oauth.validateAuthResponse(server, client, answer, state);
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        client,
        authentication,
        code,
        redirectUri,
        verifier,
        http,
      );
      const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, {
        expectedNonce: nonce,
        requireIdToken: true,
      });
      await oauth.validateApplicationLevelSignature(server, response, http);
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
