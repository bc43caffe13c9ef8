/** Routes a bearer token to its issuer for verification, as a JWT or by introspection. */
import { hash } from "node:crypto";
import type { JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import type { Session } from "../session.js";
import type { CredentialCheck } from "./cache.js";
import { tokenSession } from "./claims.js";
import type { IssuerConfig } from "./config.js";
import { TokenRejected, unauthenticated } from "./errors.js";
import type { IssuerClient } from "./issuer.js";
import { checkAudience, expiredError, malformedError, verifyJwt } from "./jwt.js";
import { findProvider } from "./providers.js";
import { decodeClaims } from "./read-claims.js";
import { ISSUER_FAILURES, LOCAL_FAILURES, throttleFailures } from "./throttle.js";

/** How many recently verified callers to remember. Their new tokens skip throttling. */
const MAX_RECENT_CALLERS = 50_000;

/** Matches three parts, of which the first starts with `{` and a quote, space or line break in base64url. */
export const isJwt = (token: string) => /^e[wy][\w-]+\.[\w-]+\.[\w-]*$/.test(token);

/**
 * A token skips throttling if it names a caller whose last token was valid. A failure removes that caller from the list
 * until its next valid token, so forging the name gains only one unthrottled check.
 */
export function jwtVerifier(issuers: readonly IssuerClient[]): CredentialCheck {
  // One throttle per issuer, so that a slow issuer delays only its own callers.
  const throttledIssuers = issuers.map((issuer) => ({ issuer, throttle: throttleFailures(LOCAL_FAILURES) }));
  const recentCallers = new LRUCache<string, true>({ max: MAX_RECENT_CALLERS });
  return async (token, known) => {
    // The unverified claims only select the issuer's keys and decide whether to throttle.
    const { iss, sub, client_id, azp } = decodeUnverified(token);
    const match =
      throttledIssuers.find(({ issuer }) => issuer.config.issuer === iss) ??
      throttledIssuers.find(({ issuer }) => matchesOtherIssuer(issuer.config, { iss, sub }));
    if (!match) throw untrusted();
    const { issuer, throttle } = match;
    const names = [iss, sub, client_id, azp].filter((claim) => typeof claim === "string");
    const name = hash("sha256", names.join("\n"), "base64url");
    const check = () => verifyJwt(token, issuer);
    try {
      const session = await (known || recentCallers.has(name) ? check() : throttle(check));
      recentCallers.set(name, true);
      return session;
    } catch (error) {
      recentCallers.delete(name);
      throw error;
    }
  };
}

/** Whether a token belongs to this issuer although its `iss` differs from the configured one. */
function matchesOtherIssuer(config: IssuerConfig, { iss, sub }: JWTPayload): boolean {
  const { otherIssuers, svid } = findProvider(config);
  if (svid) return typeof sub === "string" && sub.startsWith(`${config.issuer}/`);
  return otherIssuers?.(config.issuer).includes(iss as string) ?? false;
}

const untrusted = () =>
  new TokenRejected(
    "The token's issuer is not trusted",
    "Add an entry to auth.issuers whose issuer is exactly the token's iss. For a JWT-SVID, set provider to spiffe and issuer to its trust domain",
  );

/** Rejects an expired token early, so that its caller stays on the list of recently verified callers. */
function decodeUnverified(token: string): JWTPayload {
  const claims = decodeClaims(token);
  if (!claims) throw malformedError();
  if (typeof claims.exp === "number" && claims.exp * 1000 <= Date.now()) throw expiredError();
  return claims;
}

/** Verifies opaque tokens by introspection. Returns undefined if no issuer has it configured. */
export function opaqueVerifier(issuers: readonly IssuerClient[]): CredentialCheck | undefined {
  const { config, introspect } = issuers.find((issuer) => issuer.introspect) ?? {};
  if (!config || !introspect) return undefined;
  const throttle = throttleFailures(ISSUER_FAILURES);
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
    return known ? check() : throttle(check);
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
