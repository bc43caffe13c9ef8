import { hash } from "node:crypto";
import { decodeJwt, errors, type JWTVerifyOptions, type JWTVerifyResult, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import { A2AError } from "../../protocol/errors.js";
import type { Session } from "../session.js";
import { tokenSession } from "./claims.js";
import type { Issuer } from "./issuer.js";
import { unauthenticated } from "./refusal.js";

/** How far ahead, in seconds, another machine's clock may run. Expiry gets no such grace. */
export const CLOCK_SKEW = 30;

export const isJwt = (token: string) => /^ey[\w-]+\.[\w-]+\.[\w-]*$/.test(token);

export async function verifyJwt(token: string, issuers: readonly Issuer[]): Promise<Session> {
  try {
    // The unverified claim only chooses whose keys to check with.
    const { iss } = decodeJwt(token);
    const issuer = issuers.find(({ config }) => config.issuer === iss);
    if (!issuer) throw unauthenticated("The token's issuer is not trusted");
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
  if (error instanceof errors.JWTExpired) return "The credential has expired";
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
export function opaqueVerifier(issuers: readonly Issuer[]): ((token: string) => Promise<Session>) | undefined {
  const { config, introspect } = issuers.find((issuer) => issuer.introspect) ?? {};
  if (!config || !introspect) return undefined;
  // A client that keeps retrying a dead token does not reach the issuer each time.
  const inactive = new LRUCache<string, true>({ max: 4096, ttl: 10_000 });
  return async (token) => {
    const digest = hash("sha256", token, "base64url");
    if (inactive.has(digest)) throw unauthenticated("The token is not active");
    const claims = await introspect(token);
    if (!claims) {
      inactive.set(digest, true);
      throw unauthenticated("The token is not active");
    }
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
    return tokenSession(token, claims, config);
  };
}
