/** The authorization-code flow with PKCE, against one configured provider. */
import * as oauth from "oauth4webapi";
import type { Egress } from "../../egress/index.js";
import { A2AError } from "../../protocol/errors.js";
import type { CredentialWait } from "../../store/task-record.js";
import type { OAuthProvider } from "../config/oauth.js";

export interface Grant extends Pick<CredentialWait, "resource" | "scopes"> {
  redirectUri: string;
  verifier: string;
}

export type OAuthClient = Awaited<ReturnType<typeof openOAuthClient>>;

const LIMITS = { timeout: 10_000, maxBytes: 2 ** 20 };

export async function openOAuthClient(provider: OAuthProvider, egress: Egress) {
  const { issuer, clientId, clientSecret, authorizationUrl, tokenUrl, sendResource, parameters } = provider;
  const client = { client_id: clientId };
  const authentication = clientSecret ? oauth.ClientSecretBasic(clientSecret) : oauth.None();
  const http = {
    // Only a provider that is itself on loopback may name plain HTTP, and egress keeps that to loopback.
    [oauth.allowInsecureRequests]: (tokenUrl ?? issuer).startsWith("http:"),
    [oauth.customFetch]: (
      url: string,
      { method, headers, body }: oauth.CustomFetchOptions<string, URLSearchParams | undefined>,
    ) => egress.configured(url, LIMITS).fetch(url, { method, headers, body }),
  };

  async function discover(url: URL) {
    let response = await oauth.discoveryRequest(url, http);
    if (response.status === 404) {
      await response.body?.cancel();
      response = await oauth.discoveryRequest(url, { ...http, algorithm: "oauth2" });
    }
    return oauth.processDiscoveryResponse(url, response);
  }

  const server: oauth.AuthorizationServer = tokenUrl
    ? { issuer, authorization_endpoint: authorizationUrl, token_endpoint: tokenUrl }
    : await discover(new URL(issuer));
  const indicator = ({ resource }: Grant): Record<string, string> => (sendResource && resource ? { resource } : {});

  return {
    async authorizationUrl(grant: Grant, state: string): Promise<string> {
      const url = new URL(server.authorization_endpoint as string);
      const query = {
        ...parameters,
        ...indicator(grant),
        ...(grant.scopes.length > 0 && { scope: grant.scopes.join(" ") }),
        ...client,
        response_type: "code",
        redirect_uri: grant.redirectUri,
        code_challenge: await oauth.calculatePKCECodeChallenge(grant.verifier),
        code_challenge_method: "S256",
        state,
      };
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
      return url.href;
    },

    /** Trades the provider's answer for an access token that has every scope asked for. The state is already checked. */
    async redeem(grant: Grant, answer: URLSearchParams): Promise<string> {
      const tokens = await exchange(grant, answer).catch((error) => {
        if (error instanceof oauth.AuthorizationResponseError || error instanceof oauth.ResponseBodyError) {
          throw refusal(`The provider refused the sign-in (${error.error.replace(/\W/g, "").slice(0, 64)})`);
        }
        throw error;
      });
      // RFC 6749, section 5.1: the scope is left out when it is the one that was asked for.
      const granted = tokens.scope?.split(/[ ,]/) ?? grant.scopes;
      const missing = grant.scopes.filter((scope) => !granted.includes(scope));
      if (missing.length > 0) throw refusal(`The sign-in did not grant ${missing.join(" ")}`);
      return tokens.access_token;
    },
  };

  async function exchange(grant: Grant, answer: URLSearchParams) {
    const { redirectUri, verifier } = grant;
    const code = oauth.validateAuthResponse(server, client, answer, oauth.skipStateCheck);
    const options = { ...http, additionalParameters: indicator(grant) };
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      authentication,
      code,
      redirectUri,
      verifier,
      options,
    );
    return oauth.processAuthorizationCodeResponse(server, client, response);
  }
}

const refusal = (problem: string) =>
  new A2AError("PERMISSION_DENIED", `${problem}. Open the sign-in link to try again`);
