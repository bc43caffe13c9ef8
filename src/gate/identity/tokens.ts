import { hash } from "node:crypto";
import { decodeJwt, errors, type JWTPayload, type JWTVerifyOptions, type JWTVerifyResult, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import { A2AError } from "../../protocol/errors.js";
import type { Session } from "../session.js";
import type { Check } from "./cache.js";
import { tokenSession } from "./claims.js";
import type { IssuerConfig } from "./config.js";
import type { Issuer } from "./issuer.js";
import { ISSUER_FAILURES, LOCAL_FAILURES, pace } from "./pace.js";
import { unauthenticated } from "./refusal.js";

/** How far ahead, in seconds, another machine's clock may run. Expiry gets no such grace. */
export const CLOCK_SKEW = 30;

const EXPIRED = "The credential has expired";

/** Callers whose next token is checked ahead of strangers'. */
const MAX_FAMILIAR = 50_000;

/** `{` and then a quote, a space or a line break, in base64url, begins one of three parts. */
export const isJwt = (token: string) => /^e[wy][\w-]+\.[\w-]+\.[\w-]*$/.test(token);

/**
 * A token that names a caller whose last one was good is checked at once, however many bad ones are arriving. A forgery
 * in that name costs the caller this favour until its next good token, so it buys the forger no stream of checks.
 */
export function jwtVerifier(issuers: readonly Issuer[]): Check {
  // A line for each, so that an issuer whose keys are slow to come holds up only its own callers.
  const lines = issuers.map((issuer) => ({ issuer, inTurn: pace(LOCAL_FAILURES) }));
  const familiar = new LRUCache<string, true>({ max: MAX_FAMILIAR });
  return async (token, known) => {
    // The unverified claims only choose whose keys to check with, and how soon.
    const { iss, sub, client_id, azp } = claimsOf(token);
    const line = lines.find(({ issuer }) => issuer.config.issuer === iss);
    if (!line) throw unauthenticated("The token's issuer is not trusted");
    const { issuer, inTurn } = line;
    const name = hash(
      "sha256",
      [iss, sub, client_id, azp].filter((claim) => typeof claim === "string").join("\n"),
      "base64url",
    );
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

/** An expired token is refused here, at no cost to its caller's next one. */
function claimsOf(token: string): JWTPayload {
  let claims: JWTPayload;
  try {
    claims = decodeJwt(token);
  } catch (error) {
    throw unauthenticated(explain(error));
  }
  if (typeof claims.exp === "number" && claims.exp * 1000 <= Date.now()) throw unauthenticated(EXPIRED);
  return claims;
}

async function verifyJwt(token: string, issuer: Issuer): Promise<Session> {
  try {
    const { audience, algorithms, requireType } = issuer.config;
    const options = { audience, algorithms, requiredClaims: ["exp"], clockTolerance: CLOCK_SKEW };
    const { payload, protectedHeader } = await withAnyKey(token, issuer, options);
    const type = String(protectedHeader.typ ?? "jwt")
      .toLowerCase()
      .replace(/^application\//, "");
    if (type !== "at+jwt" && (requireType || type !== "jwt")) {
      throw unauthenticated(`The token's typ must be ${requireType ? "" : "JWT or "}at+jwt`);
    }
    return tokenSession(token, payload, issuer.config);
  } catch (error) {
    throw error instanceof A2AError ? error : unauthenticated(explain(error));
  }
}

/** A token without a `kid` may fit several keys, as it does during a rotation. */
async function withAnyKey(token: string, { getKey }: Issuer, options: JWTVerifyOptions): Promise<JWTVerifyResult> {
  try {
    return await jwtVerify(token, getKey, options);
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      try {
        return await jwtVerify(token, key, options);
      } catch (failure) {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

/** In Legate's own words, because some of jose's messages quote the token. */
function explain(error: unknown): string {
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.reason === "missing") return `The token has no ${error.claim} claim`;
    return error.claim === "aud"
      ? "The token is for another audience"
      : `The token's ${error.claim} claim is not valid`;
  }
  if (error instanceof errors.JOSEAlgNotAllowed) return "The token's algorithm is not allowed";
  if (error instanceof errors.JWKSNoMatchingKey) return "The token was signed with an unknown key";
  if (error instanceof errors.JWSSignatureVerificationFailed) return "The token's signature is wrong";
  return "The token is malformed, or its key is too weak";
}

/** Verifies opaque tokens with the one issuer that introspects, if there is one. */
export function opaqueVerifier(issuers: readonly Issuer[]): Check | undefined {
  const { config, introspect } = issuers.find((issuer) => issuer.introspect) ?? {};
  if (!config || !introspect) return undefined;
  const inTurn = pace(ISSUER_FAILURES);
  // A client that keeps retrying a dead token does not reach the issuer each time.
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
  if ((claims.iss ?? config.issuer) !== config.issuer) throw unauthenticated("The token's issuer is not trusted");
  if (![claims.aud ?? []].flat().some((audience) => config.audience.includes(audience))) {
    throw unauthenticated("The token is for another audience");
  }
  if (
    !/^(bearer|dpop|access_token)$/i.test(String(claims.token_type ?? "bearer")) ||
    /refresh/i.test(String(claims.token_use))
  ) {
    throw unauthenticated("The token is not an access token");
  }
  const session = tokenSession(token, claims, config);
  // RFC 9449, section 6.2. Without its key it would pass as a bearer token.
  if (/^dpop$/i.test(String(claims.token_type)) && !session.boundTo?.key) {
    throw unauthenticated("The issuer says that the token is bound to a key, and not to which");
  }
  return session;
}
