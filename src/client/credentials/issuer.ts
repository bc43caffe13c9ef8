/** The OAuth grants. The issuer always comes from the user's options, so a card cannot redirect a client secret. */
import * as oauth from "oauth4webapi";
import { toCryptoKey } from "../../keys/signing-key.js";
import { openNetwork, secureUrl } from "../network.js";
import { sleep } from "../time.js";
import { isEgressError } from "../transport.js";
import { clientAuthentication } from "./client-auth.js";
import type { AuthorizationCodeOptions, DeviceFlowOptions, OAuthOptions } from "./oauth-options.js";
import { lazyKey } from "./proofs.js";

export type Tokens = oauth.TokenEndpointResponse;
export type IssuerClient = Awaited<ReturnType<typeof openIssuer>>;

const LIMITS = { timeout: 10_000, maxBytes: 2 ** 20 };
const TOKEN_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";

/** Slack's `token_type` is "bot" or "user", although the tokens are bearer tokens. */
export const TOKEN_TYPES = { recognizedTokenTypes: { bot() {}, user() {} } };

export async function openIssuer(options: OAuthOptions) {
  const { clientId, scopes, parameters } = options;
  const client = { client_id: clientId };
  const asked = { ...(scopes && { scope: scopes.join(" ") }), ...parameters };
  const http = { ...requestOptions(options), DPoP: await proofHandle(options) };
  const server = typeof options.issuer === "string" ? await discover(new URL(options.issuer), http) : options.issuer;
  const common = [server, client, await clientAuthentication(server, options)] as const;
  // RFC 8707: unless the resource is repeated here, an issuer may return a token whose audience is itself.
  const resource = parameters?.resource;
  const redeeming = { ...http, additionalParameters: resource ? { resource } : undefined };

  /** Requests a token. Retries once if the issuer rejects the request in order to supply a DPoP nonce. */
  async function grant(send: () => Promise<Response>): Promise<Tokens> {
    const attempt = async () => oauth.processGenericTokenEndpointResponse(server, client, await send(), TOKEN_TYPES);
    return attempt().catch((error) => (oauth.isDPoPNonceError(error) ? attempt() : Promise.reject(error)));
  }

  return {
    clientCredentials: () => grant(() => oauth.clientCredentialsGrantRequest(...common, asked, http)),

    refresh: (token: string) => grant(() => oauth.refreshTokenGrantRequest(...common, token, redeeming)),

    /** Exchanges an access token for another (RFC 8693). */
    exchange(token: string, scopes: readonly string[]): Promise<Tokens> {
      const types = { subject_token_type: ACCESS_TOKEN, requested_token_type: ACCESS_TOKEN };
      const scope = scopes.length > 0 && { scope: scopes.join(" ") };
      const request = { ...asked, ...types, subject_token: token, ...scope };
      return grant(() => oauth.genericTokenEndpointRequest(...common, TOKEN_EXCHANGE, request, http));
    },

    /** Entra's variant of token exchange. The scopes also identify the API that the token is for. */
    onBehalfOf(token: string, scopes: readonly string[]): Promise<Tokens> {
      const request = { assertion: token, scope: scopes.join(" "), requested_token_use: "on_behalf_of" };
      return grant(() => oauth.genericTokenEndpointRequest(...common, JWT_BEARER, request, http));
    },

    async authorizationCode({ redirectUri, authorize }: AuthorizationCodeOptions): Promise<Tokens> {
      const verifier = oauth.generateRandomCodeVerifier();
      const state = oauth.generateRandomState();
      const url = secureUrl(server.authorization_endpoint ?? "", options);
      const digest = await oauth.calculatePKCECodeChallenge(verifier);
      const challenge = { code_challenge: digest, code_challenge_method: "S256" };
      const query = { ...asked, ...client, ...challenge, response_type: "code", redirect_uri: redirectUri, state };
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
      const callback = oauth.validateAuthResponse(server, client, new URL(await authorize(url)), state);
      return grant(() => oauth.authorizationCodeGrantRequest(...common, callback, redirectUri, verifier, redeeming));
    },

    async deviceFlow({ prompt, signal }: DeviceFlowOptions): Promise<Tokens> {
      const response = await oauth.deviceAuthorizationRequest(...common, asked, http);
      const device = await oauth.processDeviceAuthorizationResponse(server, client, response);
      const deadline = Date.now() + device.expires_in * 1000;
      const { verification_uri: url, user_code: code, verification_uri_complete: urlWithCode } = device;
      await prompt({ url, code, urlWithCode });
      for (let seconds = device.interval ?? 5; ; await sleep(seconds * 1000, { deadline, signal })) {
        try {
          return await grant(() => oauth.deviceCodeGrantRequest(...common, device.device_code, redeeming));
        } catch (error) {
          const reason = oauthErrorCode(error);
          if (reason === "slow_down") seconds += 5;
          // RFC 8628, 3.5: the user may be signing in, so a failed connection only slows the polling.
          else if (isEgressError(error) && ["TIMED_OUT", "UNREACHABLE"].includes(error.code)) seconds *= 2;
          else if (reason !== "authorization_pending") throw error;
        }
        if (Date.now() + seconds * 1000 >= deadline)
          throw new Error("the user did not sign in before the code expired");
      }
    },
  };
}

/** Returns the OAuth error code, such as `invalid_grant`, if the error is a rejection by the issuer. */
export function oauthErrorCode(error: unknown): string | undefined {
  if (error instanceof oauth.WWWAuthenticateChallengeError) return error.cause[0]?.parameters.error;
  const refused = error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError;
  if (refused) return error.error;
  // Slack and GitHub refuse with status 200.
  const code = error instanceof oauth.OperationProcessingError && Object(error.cause).body?.error;
  return typeof code === "string" ? code : undefined;
}

function requestOptions(options: OAuthOptions) {
  const network = openNetwork(options);
  return {
    // secureUrl checks the address instead, and allows plain HTTP on loopback.
    [oauth.allowInsecureRequests]: true,
    [oauth.customFetch](address: string, { method, headers, body }: oauth.CustomFetchOptions<string, unknown>) {
      const { origin, href } = secureUrl(address, options);
      return network.transport(origin).fetch(href, { method, headers, body: body?.toString(), ...LIMITS });
    },
  };
}

async function proofHandle({ dpop }: OAuthOptions) {
  if (!dpop) return undefined;
  const { privateKey, publicJwk, algorithm } = await lazyKey(dpop)();
  return oauth.DPoP({}, { privateKey, publicKey: await toCryptoKey(publicJwk, algorithm) });
}

/** Fetches an issuer's metadata from the OpenID Connect path, or else from the RFC 8414 path. */
export async function discover(issuer: URL, http: oauth.DiscoveryRequestOptions) {
  let response = await oauth.discoveryRequest(issuer, http);
  if (response.status === 404) {
    await response.body?.cancel();
    response = await oauth.discoveryRequest(issuer, { ...http, algorithm: "oauth2" });
  }
  return oauth.processDiscoveryResponse(issuer, response);
}
