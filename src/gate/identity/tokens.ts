/** Routes a bearer token to its issuer for verification, as a JWT or by introspection. */
import { hash } from "node:crypto";
import { decodeJwt, type JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import type { Session } from "../session.js";
import type { Check } from "./cache.js";
import { tokenSession } from "./claims.js";
import type { IssuerConfig } from "./config.js";
import type { Issuer } from "./issuer.js";
import { checkAudience, expired, malformed, verifyJwt } from "./jwt.js";
import { ISSUER_FAILURES, LOCAL_FAILURES, pace } from "./pace.js";
import { findProvider } from "./providers.js";
import { TokenRefusal, unauthenticated } from "./refusal.js";

/** How many recently verified callers to remember. Their new tokens skip throttling. */
const MAX_FAMILIAR = 50_000;

/** Matches three parts, of which the first starts with `{` and a quote, space or line break in base64url. */
export const isJwt = (token: string) => /^e[wy][\w-]+\.[\w-]+\.[\w-]*$/.test(token);

/**
 * A token skips throttling if it names a caller whose last token was valid. A failure removes that caller from the list
 * until its next valid token, so forging the name gains only one unthrottled check.
 */
export function jwtVerifier(issuers: readonly Issuer[]): Check {
  // One throttle per issuer, so that a slow issuer delays only its own callers.
  const lines = issuers.map((issuer) => ({ issuer, inTurn: pace(LOCAL_FAILURES) }));
  const familiar = new LRUCache<string, true>({ max: MAX_FAMILIAR });
  return async (token, known) => {
    // The unverified claims only select the issuer's keys and decide whether to throttle.
    const { iss, sub, client_id, azp } = claimsOf(token);
    const line =
      lines.find(({ issuer }) => issuer.config.issuer === iss) ??
      lines.find(({ issuer }) => alsoIssues(issuer.config, { iss, sub }));
    if (!line) throw untrusted();
    const { issuer, inTurn } = line;
    const names = [iss, sub, client_id, azp].filter((claim) => typeof claim === "string");
    const name = hash("sha256", names.join("\n"), "base64url");
    const check = () => verifyJwt(token, issuer);
    try {
      const session = await (known || familiar.has(name) ? check() : inTurn(check));
      familiar.set(name, true);
      return session;
    } catch (error) {
      familiar.delete(name);
      throw error;
    }
  };
}

/** Whether a token belongs to this issuer although its `iss` differs from the configured one. */
function alsoIssues(config: IssuerConfig, { iss, sub }: JWTPayload): boolean {
  const { otherIssuers, svid } = findProvider(config);
  if (svid) return typeof sub === "string" && sub.startsWith(`${config.issuer}/`);
  return otherIssuers?.(config.issuer).includes(iss as string) ?? false;
}

const untrusted = () =>
  new TokenRefusal(
    "The token's issuer is not trusted",
    "Add an entry to auth.issuers whose issuer is exactly the token's iss. For a JWT-SVID, set provider to spiffe and issuer to its trust domain",
  );

/** Rejects an expired token early, so that its caller stays on the list of recently verified callers. */
function claimsOf(token: string): JWTPayload {
  let claims: JWTPayload;
  try {
    claims = decodeJwt(token);
  } catch {
    throw malformed();
  }
  if (typeof claims.exp === "number" && claims.exp * 1000 <= Date.now()) throw expired();
  return claims;
}

/** Verifies opaque tokens by introspection. Returns undefined if no issuer has it configured. */
export function opaqueVerifier(issuers: readonly Issuer[]): Check | undefined {
  const { config, introspect } = issuers.find((issuer) => issuer.introspect) ?? {};
  if (!config || !introspect) return undefined;
  const inTurn = pace(ISSUER_FAILURES);
  // Cache rejections, so that a client that retries an inactive token does not reach the issuer each time.
  const inactive = new LRUCache<string, true>({ max: 4096, ttl: 10_000 });
  return async (token, known) => {
    const digest = hash("sha256", token, "base64url");
    if (inactive.has(digest)) throw unauthenticated("The token is not active");
    const check = async () => {
      const claims = await introspect(token);
      if (claims) return opaqueSession(token, claims, config);
      inactive.set(digest, true);
      throw unauthenticated("The token is not active");
    };
    return known ? check() : inTurn(check);
  };
}

function opaqueSession(token: string, claims: JWTPayload, config: IssuerConfig): Session {
  if ((claims.iss ?? config.issuer) !== config.issuer) throw untrusted();
  checkAudience({ aud: [], ...claims }, config);
  const isAccessType = /^(bearer|dpop|access_token)$/i.test(String(claims.token_type ?? "bearer"));
  if (!isAccessType || /refresh/i.test(String(claims.token_use)))
    throw unauthenticated("The token is not an access token");
  const session = tokenSession(token, claims, config);
  // RFC 9449, section 6.2. Without a key to check, the token would pass as a bearer token.
  if (/^dpop$/i.test(String(claims.token_type)) && !session.boundTo?.key) {
    throw unauthenticated("The issuer says that the token is bound to a key, but does not name the key");
  }
  return session;
}
