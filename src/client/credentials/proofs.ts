/** Credentials that prove possession of a key on every request. The cryptography is loaded on first use. */

import type { JWK } from "jose";
import { encode as toBase64url } from "jose/base64url";
import type { SignOptions } from "../../keys/request-signature.js";
import type { SigningKey } from "../../keys/signing-key.js";
import type { Credentials, TokenSource } from "./credentials.js";

/** A private JWK (Ed25519, P-256 or RSA), or one that is already imported. */
export type PrivateKey = JWK | SigningKey;

/** Imports the key once, when it is first needed. */
export function lazyKey(key: PrivateKey): () => Promise<SigningKey> {
  let imported: Promise<SigningKey> | undefined;
  return async () => {
    if ("privateKey" in key) return key;
    imported ??= import("../../keys/signing-key.js").then(({ importSigningKey }) => importSigningKey(key));
    return imported;
  };
}

/** Signs each request (RFC 9421). List it last, so that it covers the other credentials. */
export function signedRequests(key: PrivateKey, options: SignOptions = {}): Credentials {
  const signingKey = lazyKey(key);
  return async (request) => {
    const { signRequest } = await import("../../keys/request-signature.js");
    return signRequest(request, await signingKey(), options);
  };
}

/** Presents a token that is bound to `key`, with a DPoP proof (RFC 9449). */
export function dpop(token: TokenSource, key: PrivateKey): Credentials {
  const signingKey = lazyKey(key);
  let nonce: string | undefined;

  const credentials: Credentials = async ({ method, url }) => {
    const { SignJWT } = await import("jose/jwt/sign");
    const { algorithm, privateKey, publicJwk } = await signingKey();
    const value = typeof token === "string" ? token : await token();
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(value));
    const ath = toBase64url(new Uint8Array(digest));
    const { origin, pathname } = new URL(url);
    const proof = await new SignJWT({ jti: crypto.randomUUID(), htm: method, htu: origin + pathname, ath, nonce })
      .setProtectedHeader({ typ: "dpop+jwt", alg: algorithm, jwk: publicJwk })
      .setIssuedAt()
      .sign(privateKey);
    return { authorization: `DPoP ${value}`, dpop: proof };
  };
  credentials.renew = ({ headers }) => {
    nonce = headers["dpop-nonce"]?.toString() ?? nonce;
    return String(headers["www-authenticate"]).includes("use_dpop_nonce");
  };
  return credentials;
}
