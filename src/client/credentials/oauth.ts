/** Credentials from an OAuth issuer. A token is fetched when first needed, shared, and renewed before it expires. */
import { errorMessage, quote, unsent } from "../errors.js";
import { bearer, type Credentials } from "./credentials.js";
import type { IssuerClient, Tokens } from "./issuer.js";
import type { AuthorizationCodeOptions, DeviceFlowOptions, OAuthOptions } from "./oauth-options.js";
import { dpop } from "./proofs.js";

export const clientCredentials = (options: OAuthOptions) => fromGrant(options, (issuer) => issuer.clientCredentials());

/** The authorization code flow, always with PKCE. */
export const authorizationCode = (options: AuthorizationCodeOptions) =>
  fromGrant(options, (issuer) => issuer.authorizationCode(options));

export const deviceFlow = (options: DeviceFlowOptions) => fromGrant(options, (issuer) => issuer.deviceFlow(options));

const RENEW_EARLY_SECONDS = 30;
/** If an early renewal fails, the current token is used for this long before the next attempt. */
const RETRY_MS = 2000;
/** A token that is rejected this soon after issue is not renewed: it has not expired, so a new one would fail too. */
const FRESH_MS = 5000;

function fromGrant(options: OAuthOptions, grant: (issuer: IssuerClient) => Promise<Tokens>): Credentials {
  let issuer: IssuerClient | undefined;
  let cached: { token: string; issuedAt: number; renewAt: number; expiresAt: number } | undefined;
  let refreshToken: string | undefined;
  let pending: Promise<string> | undefined;

  async function obtain(): Promise<string> {
    const { openIssuer, oauthErrorCode } = await import("./issuer.js");
    try {
      issuer ??= await openIssuer(options);
      let tokens: Tokens | undefined;
      try {
        if (refreshToken) tokens = await issuer.refresh(refreshToken);
      } catch (error) {
        if (oauthErrorCode(error) !== "invalid_grant") throw error;
        refreshToken = undefined;
      }
      tokens ??= await grant(issuer);
      if (options.dpop && tokens.token_type !== "dpop") throw new Error("it did not bind the token to the DPoP key");
      const life = tokens.expires_in ?? Infinity;
      const renewAt = Date.now() + Math.max(life - RENEW_EARLY_SECONDS, life / 2) * 1000;
      cached = { token: tokens.access_token, issuedAt: Date.now(), renewAt, expiresAt: Date.now() + life * 1000 };
      refreshToken = tokens.refresh_token ?? refreshToken;
      return cached.token;
    } catch (error) {
      if (cached && Date.now() + RETRY_MS < cached.expiresAt) {
        cached.renewAt = Date.now() + RETRY_MS;
        return cached.token;
      }
      // Omit the cause: the library's errors can contain a whole token response.
      const refusal = oauthErrorCode(error);
      const reason = refusal ? quote(refusal) : errorMessage(error);
      throw unsent("CREDENTIALS_FAILED", `The issuer gave no usable token: ${reason}`);
    }
  }

  function token(): string | Promise<string> {
    if (cached && Date.now() < cached.renewAt) return cached.token;
    pending ??= obtain().finally(() => (pending = undefined));
    return pending;
  }

  const present = options.dpop ? dpop(token, options.dpop) : bearer(token);
  const credentials: Credentials = (request) => present(request);
  credentials.renew = (refusal) => {
    if (!present.renew?.(refusal) && cached && Date.now() - cached.issuedAt > FRESH_MS) cached = undefined;
    return true;
  };
  return credentials;
}
