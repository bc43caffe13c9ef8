/** Generates and imports signing keys. Uses only WebCrypto, so it also works in a browser. */
import { type CryptoKey, calculateJwkThumbprint, exportJWK, generateKeyPair, importJWK, type JWK } from "jose";
import { KeyError } from "./errors.js";

/** The supported algorithms by JOSE name, with their names in RFC 9421 and WebCrypto. */
export const SIGNING_ALGORITHMS = {
  EdDSA: { http: "ed25519", web: { name: "Ed25519" } },
  ES256: { http: "ecdsa-p256-sha256", web: { name: "ECDSA", hash: "SHA-256" } },
  PS512: { http: "rsa-pss-sha512", web: { name: "RSA-PSS", saltLength: 64 } },
} as const;

export type SigningAlgorithm = keyof typeof SIGNING_ALGORITHMS;

export interface SigningKey {
  readonly algorithm: SigningAlgorithm;
  /** The JWK's `kid`, or else its thumbprint. */
  readonly kid: string;
  /** RFC 7638. */
  readonly thumbprint: string;
  readonly privateKey: CryptoKey;
  /** Safe to publish. */
  readonly publicJwk: JWK;
}

/** A published key may carry its validity period, in seconds since the epoch, and a revocation flag. */
export type PublicJwk = JWK & { exp?: number; nbf?: number; revoked?: unknown };

export function isInForce({ exp = Number.POSITIVE_INFINITY, nbf = 0, revoked }: PublicJwk): boolean {
  const now = Date.now() / 1000;
  // Some key directories publish milliseconds. No date in seconds is that large.
  const seconds = (time: number) => (time > 1e11 ? time / 1000 : time);
  return !revoked && seconds(nbf) <= now && now < seconds(exp);
}

/** Derives the algorithm from the key, never the message. Returns undefined if `use`, `key_ops` or `alg` disagrees. */
export function findAlgorithm(jwk: JWK): SigningAlgorithm | undefined {
  const { alg, use = "sig", key_ops: operations = ["verify"] } = jwk;
  const algorithm = algorithmForKeyType(jwk);
  if (!algorithm || use !== "sig" || ![operations].flat().some((one) => one === "sign" || one === "verify"))
    return undefined;
  const { http, web } = SIGNING_ALGORITHMS[algorithm];
  return alg === undefined || [algorithm, http, web.name].some((name) => name === alg) ? algorithm : undefined;
}

export const SUPPORTED_KEYS = "Ed25519, P-256, or RSA of 2,048 bits or more for PS512, with no other use or alg";

function algorithmForKeyType({ kty, crv, n = "" }: JWK): SigningAlgorithm | undefined {
  if (kty === "OKP" && crv === "Ed25519") return "EdDSA";
  if (kty === "EC" && crv === "P-256") return "ES256";
  return kty === "RSA" && n.length >= 342 ? "PS512" : undefined;
}

/** Generates a private JWK, to be stored encrypted and passed to `importSigningKey`. */
export async function generateSigningJwk(algorithm: SigningAlgorithm = "EdDSA"): Promise<JWK> {
  const { privateKey } = await generateKeyPair(algorithm, { extractable: true });
  return exportJWK(privateKey);
}

export async function importSigningKey(jwk: JWK): Promise<SigningKey> {
  const algorithm = findAlgorithm(jwk);
  if (!algorithm || !jwk.d) {
    throw new KeyError("INVALID_KEY", `A signing key must be a private JWK: ${SUPPORTED_KEYS}`);
  }
  const privateKey = await toCryptoKey(jwk, algorithm);
  // A thumbprint is computed over unpadded base64url, whichever encoding the file used.
  const members: JWK = { kty: jwk.kty, ...(jwk.crv && { crv: jwk.crv }) };
  for (const name of ["x", "y", "n", "e"] as const) {
    const value = jwk[name];
    if (value) members[name] = value.replace(/=+$/, "").replaceAll("+", "-").replaceAll("/", "_");
  }
  const thumbprint = await calculateJwkThumbprint(members);
  const kid = jwk.kid ?? thumbprint;
  return { algorithm, kid, thumbprint, publicJwk: { ...members, kid, alg: algorithm, use: "sig" }, privateKey };
}

export async function toCryptoKey(jwk: JWK, algorithm: SigningAlgorithm): Promise<CryptoKey> {
  return (await importJWK({ ...jwk, alg: algorithm }, algorithm)) as CryptoKey;
}
