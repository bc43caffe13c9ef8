import { hash } from "node:crypto";
import { calculateJwkThumbprint, EmbeddedJWK, jwtVerify } from "jose";
import type { Incoming, Session } from "../session.js";
import { thumbprint } from "./certificates.js";
import { ALGORITHMS } from "./config.js";
import { unauthenticated } from "./errors.js";
import { CLOCK_SKEW } from "./jwt.js";
import { type BaseUrls, requestUrl } from "./request-url.js";

export const DPOP_CHALLENGE = `DPoP algs="${ALGORITHMS.join(" ")}"`;
const PROOF_LIFETIME = 60;

/** Records single-use values, to detect replays on any node and across restarts. */
export interface ReplayCache {
  /** Returns true for the first claim of a key, then false until `expiresAt` (milliseconds since the epoch). */
  claim(key: string, expiresAt: number): Promise<boolean>;
}

export interface PossessionOptions {
  baseUrls?: BaseUrls;
  replays: ReplayCache;
}

export const dpopError = (message: string, error = "invalid_dpop_proof") =>
  unauthenticated(message, `${DPOP_CHALLENGE}, error="${error}"`);

/** Verifies that a bound token comes with its client certificate (RFC 8705), its DPoP proof (RFC 9449), or both. */
export async function verifyPossession(
  session: Session,
  incoming: Incoming,
  options: PossessionOptions,
): Promise<Session> {
  const { key, certificate } = session.boundTo ?? {};
  if (certificate) {
    const presented = incoming.peerCertificate?.();
    if (!presented || thumbprint(presented) !== certificate) {
      throw unauthenticated("The token is bound to a client certificate that this connection did not present");
    }
  }
  const asDpop = /^dpop /i.test(incoming.headers.authorization ?? "");
  if (asDpop && !key) throw dpopError("The token is not bound to a key. Send it as a Bearer token", "invalid_token");
  if (key && !asDpop)
    throw dpopError("The token is bound to a key. Send it with the DPoP scheme and a proof", "invalid_token");
  if (key) await verifyProof(session, incoming, options);
  return session;
}

async function verifyProof(session: Session, incoming: Incoming, { baseUrls, replays }: PossessionOptions) {
  if (!baseUrls) throw dpopError("This server does not know its own URL, so it cannot check a DPoP proof");
  const { payload, protectedHeader } = await jwtVerify(String(incoming.headers.dpop), EmbeddedJWK, {
    typ: "dpop+jwt",
    algorithms: [...ALGORITHMS],
    requiredClaims: ["jti"],
    maxTokenAge: PROOF_LIFETIME,
    clockTolerance: CLOCK_SKEW,
  }).catch(() => {
    throw dpopError(`The DPoP header must hold one valid proof, made in the last ${PROOF_LIFETIME} s`);
  });
  const key = await calculateJwkThumbprint(protectedHeader.jwk ?? {});
  if (key !== session.boundTo?.key)
    throw dpopError("The DPoP proof was made with another key than the token's", "invalid_token");
  if (payload.ath !== hash("sha256", session.credential?.value ?? "", "base64url")) {
    throw dpopError("The DPoP proof's ath is not this token's hash");
  }
  const target = withoutQuery(requestUrl(incoming, baseUrls));
  if (payload.htm !== incoming.method || !target || withoutQuery(payload.htu) !== target) {
    throw dpopError("The DPoP proof's htm and htu must be this request's method and public URL");
  }
  // Remember the proof for one clock skew longer than any node would accept it.
  const expiresAt = Math.ceil((payload.iat ?? 0) + PROOF_LIFETIME + 2 * CLOCK_SKEW) * 1000;
  const proofId = hash("sha256", `dpop ${key} ${JSON.stringify(payload.jti)}`, "base64url");
  const fresh = await replays.claim(proofId, expiresAt);
  if (!fresh) throw dpopError("The DPoP proof was already used. Make one for each request");
}

function withoutQuery(address: unknown): string | undefined {
  const url = typeof address === "string" ? URL.parse(address) : null;
  return url ? url.origin + url.pathname : undefined;
}
