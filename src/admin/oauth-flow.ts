/** The OAuth authorization code flow with PKCE. It keeps no state, so any node can finish a sign-in. */
import * as oauth from "oauth4webapi";
import { clientAuthentication } from "../client/credentials/client-auth.js";
import { discover, TOKEN_TYPES } from "../client/credentials/issuer.js";
import type { OAuthProvider } from "../config/oauth.js";
import type { Egress } from "../egress/index.js";
import { type ClientAuthConfig, loadClientAuth } from "../keys/client-key.js";

type CodeFlowProvider = Pick<OAuthProvider, "issuer" | "clientId" | "authorizationUrl" | "tokenUrl"> & ClientAuthConfig;

/** What the redirect and the callback share. With a nonce, the provider must return a signed ID token. */
export interface SignInAttempt {
  state: string;
  verifier: string;
  redirectUri: string;
  nonce?: string;
}

const LIMITS = { timeout: 10_000, maxBytes: 2 ** 20 };

export async function openCodeFlow(provider: CodeFlowProvider, egress: Egress) {
  const { issuer, clientId, authorizationUrl, tokenUrl } = provider;
  const client = { client_id: clientId };
  const http = {
    // Allow plain HTTP only if the provider's own URL uses it. Egress restricts that to loopback.
    [oauth.allowInsecureRequests]: (tokenUrl ?? issuer).startsWith("http:"),
    [oauth.customFetch]: (
      url: string,
      { method, headers, body }: oauth.CustomFetchOptions<string, URLSearchParams | undefined>,
    ) => egress.configured(url, LIMITS).fetch(url, { method, headers, body }),
  };
  const server: oauth.AuthorizationServer = tokenUrl
    ? { issuer, authorization_endpoint: authorizationUrl, token_endpoint: tokenUrl }
    : await discover(new URL(issuer), http);
  const authentication = await clientAuthentication(server, loadClientAuth(provider));

  return {
    metadata: server,

    async authorizationUrl(attempt: SignInAttempt, parameters: Record<string, string>): Promise<string> {
      const { state, verifier, redirectUri, nonce } = attempt;
      const url = new URL(server.authorization_endpoint as string);
      const query = {
        ...parameters,
        ...client,
        response_type: "code",
        redirect_uri: redirectUri,
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
        state,
        ...(nonce && { nonce }),
      };
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
      return url.href;
    },

    async redeem(attempt: SignInAttempt, answer: URLSearchParams, additionalParameters: Record<string, string> = {}) {
      const { state, verifier, redirectUri, nonce } = attempt;
      const code = oauth.validateAuthResponse(server, client, answer, state);
      const grant = [server, client, authentication, code, redirectUri, verifier] as const;
      const response = await oauth.authorizationCodeGrantRequest(...grant, { ...http, additionalParameters });
      const checks = nonce ? { expectedNonce: nonce, requireIdToken: true } : TOKEN_TYPES;
      const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, checks);
      if (nonce) await oauth.validateApplicationLevelSignature(server, response, http);
      return tokens;
    },

    async refresh(token: string, additionalParameters: Record<string, string>) {
      const options = { ...http, additionalParameters };
      const response = await oauth.refreshTokenGrantRequest(server, client, authentication, token, options);
      return oauth.processRefreshTokenResponse(server, client, response, TOKEN_TYPES);
    },
  };
}
