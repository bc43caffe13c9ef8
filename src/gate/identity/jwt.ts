import { errors, type JWTPayload, type JWTVerifyOptions, type JWTVerifyResult, jwtVerify } from "jose";
import { A2AError } from "../../protocol/errors.js";
import type { Session } from "../session.js";
import { tokenSession } from "./claims.js";
import type { IssuerConfig } from "./config.js";
import { TokenRejected, unauthenticated } from "./errors.js";
import type { IssuerClient } from "./issuer.js";
import { findProvider } from "./providers.js";

/** How many seconds another machine's clock may be ahead. Expiry has no such tolerance. */
export const CLOCK_SKEW = 30;

export const expiredError = (): A2AError => unauthenticated("The credential has expired");
export const malformedError = (): A2AError => unauthenticated("The token is malformed, or its key is too weak");

export async function verifyJwt(token: string, issuer: IssuerClient): Promise<Session> {
  const { config } = issuer;
  try {
    const options = { algorithms: config.algorithms, requiredClaims: ["exp"], clockTolerance: CLOCK_SKEW };
    const { payload, protectedHeader } = await verifyWithAnyKey(token, issuer, options);
    checkAudience(payload, config);
    checkType(protectedHeader.typ, config);
    return tokenSession(token, payload, config);
  } catch (error) {
    throw error instanceof A2AError ? error : toTokenError(error, config);
  }
}

export function checkAudience(claims: JWTPayload, config: IssuerConfig): void {
  const { audienceFallback } = findProvider(config);
  const claimed = claims.aud ?? (audienceFallback && claims[audienceFallback]);
  if (config.audience.some((audience) => [claimed].flat().includes(audience))) return;
  if (claimed === undefined) {
    const advice = "Have the provider add one. For Amazon Cognito, set the issuer's provider to cognito";
    throw new TokenRejected("The token has no aud claim", advice);
  }
  const claim = claims.aud === undefined ? audienceFallback : "aud";
  const advice = `The issuer's audience is ${config.audience.join(", ")}. Ask for a token for that, or add the token's ${claim} if it stands for this agent`;
  throw new TokenRejected("The token is for another audience", advice);
}

function checkType(header: unknown, config: IssuerConfig): void {
  const type = String(header ?? "jwt")
    .toLowerCase()
    .replace(/^application\//, "");
  if (type === "at+jwt") return;
  if (config.requireType) throw new TokenRejected("The token's typ must be at+jwt", "The issuer has requireType set");
  if (type === "jwt" || (type === "jose" && findProvider(config).svid)) return;
  throw new TokenRejected(
    "The token's typ must be JWT or at+jwt",
    "For a JWT-SVID, set the issuer's provider to spiffe",
  );
}

/** Tries each matching key: a token without a `kid` can match several during a key rotation. */
async function verifyWithAnyKey(
  token: string,
  { getKey }: IssuerClient,
  options: JWTVerifyOptions,
): Promise<JWTVerifyResult> {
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

/** Replaces jose's error messages, because some of them quote the token. */
function toTokenError(error: unknown, { algorithms }: IssuerConfig): A2AError {
  if (error instanceof errors.JWTExpired) return expiredError();
  if (error instanceof errors.JWTClaimValidationFailed) {
    const { claim, reason } = error;
    return unauthenticated(
      reason === "missing" ? `The token has no ${claim} claim` : `The token's ${claim} claim is not valid`,
    );
  }
  if (error instanceof errors.JOSEAlgNotAllowed) {
    const advice = `The issuer's algorithms are ${algorithms.join(", ")}. HMAC and none cannot be added`;
    return new TokenRejected("The token's algorithm is not allowed", advice);
  }
  const keyAdvice = "The issuer's jwks must hold the key that signed it. For a SPIFFE bundle, set provider to spiffe";
  if (error instanceof errors.JWKSNoMatchingKey) {
    return new TokenRejected("The token was signed with an unknown key", keyAdvice);
  }
  if (error instanceof errors.JWSSignatureVerificationFailed) return unauthenticated("The token's signature is wrong");
  return malformedError();
}
