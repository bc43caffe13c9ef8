import { constants, hash, subtle, verify } from "node:crypto";
import { invalidSignature } from "../../keys/errors.js";
import {
  checkSignatureParams,
  covers,
  type HttpMessage,
  MAX_SKEW,
  type PresentedSignature,
  parseContentDigest,
  signatureBase,
} from "../../keys/signature-base.js";
import { SIGNING_ALGORITHMS } from "../../keys/signing-key.js";
import type { VerifyingKey } from "./keys.js";

const PARAMETERS = {
  EdDSA: { digest: null, options: {} },
  ES256: { digest: "sha256", options: { dsaEncoding: "ieee-p1363" } },
  PS512: { digest: "sha512", options: { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 64 } },
} as const;

/** A larger body is hashed off the event loop. */
const INLINE_BYTES = 256 * 1024;

/** Verifies the signature and the body's digest. Returns the key for the replay cache, and its expiry. */
export async function verifyProof(
  { input, bytes }: PresentedSignature,
  signer: VerifyingKey,
  request: { message: HttpMessage; body: Uint8Array },
): Promise<{ use: string; until: number }> {
  const { message, body } = request;
  const expiresAt = checkSignatureParams(input, {
    algorithm: SIGNING_ALGORITHMS[signer.algorithm].http,
    url: message.url,
    hasBody: body.length > 0,
  });
  const base = signatureBase(message, input);
  if (!(await isSignedBy(signer, base, bytes))) {
    throw invalidSignature("The signature does not match the request. It must be made for the server's public URL");
  }
  if (covers(input, "content-digest")) {
    const { algorithm, bytes: claimed } = parseContentDigest(message);
    const actual =
      body.length > INLINE_BYTES ? Buffer.from(await subtle.digest(algorithm, body)) : hash(algorithm, body, "buffer");
    if (!actual.equals(claimed)) throw invalidSignature("The body does not match Content-Digest");
  }
  // Do not key on the signature's bytes: an ECDSA signature can be altered without the private key.
  const nonce = input[1].get("nonce");
  const use = hash("sha256", `${signer.thumbprint} ${typeof nonce === "string" ? nonce : base}`, "base64url");
  return { use, until: expiresAt + MAX_SKEW * 1000 };
}

/** With a callback, Node verifies on its thread pool. */
function isSignedBy({ key, algorithm }: VerifyingKey, base: string, signature: Uint8Array): Promise<boolean> {
  const { digest, options } = PARAMETERS[algorithm];
  return new Promise((resolve) => {
    verify(digest, Buffer.from(base), { key, ...options }, signature, (error, valid) => resolve(!error && valid));
  });
}
