/**
 * Signs a delivery (RFC 9421) in the form that `verifyRequest` reads. The client's `signRequest` is not used because it
 * runs on WebCrypto, whose thread pool calls would take a third of a delivery's time.
 */
import { hash, KeyObject, randomUUID, sign, type webcrypto } from "node:crypto";
import { SIGNING_ALGORITHMS, type SigningKey } from "../keys/signing-key.js";

const LIFETIME_S = 60;

/** Signs a POST's URL, body and `headers`, and adds the signature to `headers`. */
export function signPost(url: URL, headers: Record<string, string>, body: string, key: SigningKey): void {
  headers["content-digest"] = `sha-256=:${hash("sha256", body, "base64")}:`;
  let names = `"@method" "@authority" "@path" "@query"`;
  let base = `"@method": POST\n"@authority": ${url.host}\n"@path": ${url.pathname}\n"@query": ${url.search || "?"}\n`;
  for (const name in headers) {
    names += ` "${name}"`;
    base += `"${name}": ${headers[name]}\n`;
  }
  const created = Math.floor(Date.now() / 1000);
  const input =
    `(${names});created=${created};keyid="${key.thumbprint}";alg="${SIGNING_ALGORITHMS.EdDSA.http}"` +
    `;expires=${created + LIFETIME_S};nonce="${randomUUID()}";tag="web-bot-auth"`;
  // A deployment's own keys are all Ed25519.
  const privateKey = KeyObject.from(key.privateKey as webcrypto.CryptoKey);
  const signature = sign(null, Buffer.from(`${base}"@signature-params": ${input}`), privateKey);
  headers["signature-input"] = `sig1=${input}`;
  headers.signature = `sig1=:${signature.toString("base64")}:`;
}
