/** Loads an OAuth client's credentials from its configuration, including its key for `private_key_jwt` assertions. */
import { createPrivateKey, hash, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { JWK } from "jose";
import { KeyError } from "./errors.js";

export const CLIENT_AUTH_METHODS = ["client_secret_basic", "client_secret_post", "private_key_jwt"] as const;

export interface ClientKeyConfig {
  /** A private key, as PEM or as a JWK. */
  file: string;
  /** The `kid` under which the key is registered with the issuer. */
  id?: string | undefined;
  /** The key's certificate in PEM, for issuers that identify keys by certificate. */
  certificate?: string | undefined;
  /** The assertion's `aud`. */
  audience?: string | undefined;
}

export interface ClientAuthConfig {
  clientSecret?: string | undefined;
  clientKey?: ClientKeyConfig | undefined;
  clientAuth?: (typeof CLIENT_AUTH_METHODS)[number] | undefined;
}

/** Reads the files that a client's settings name, and returns the options that `legate/client` takes. */
export function loadClientAuth({ clientSecret, clientKey, clientAuth }: ClientAuthConfig) {
  return {
    clientSecret,
    clientAuth,
    clientKey: clientKey && readKey(clientKey),
    assertionAudience: clientKey?.audience,
  };
}

function readKey({ file, id, certificate }: ClientKeyConfig): JWK {
  const { key, members } = parseFile(file, "an unencrypted private key, as PEM or as a JWK", (text) => {
    const members = text.startsWith("{") ? JSON.parse(text) : undefined;
    return { members, key: createPrivateKey(members ? { key: members, format: "jwk" } : text) };
  });
  const jwk: JWK = { ...key.export({ format: "jwk" }), alg: members?.alg, kid: id ?? members?.kid };
  if (!certificate) return jwk;
  const parsed = parseFile(certificate, "a certificate in PEM", (text) => new X509Certificate(text));
  if (!parsed.checkPrivateKey(key))
    throw new KeyError("INVALID_KEY", `clientKey: ${certificate} is not the certificate of ${file}`);
  return { ...jwk, "x5t#S256": hash("sha256", parsed.raw, "base64url") };
}

function parseFile<T>(path: string, expected: string, parse: (text: string) => T): T {
  try {
    return parse(readFileSync(path, "utf8").trim());
  } catch (error) {
    // Only the error code is reported, since a parser's message can quote the key.
    const { syscall, code } = error as NodeJS.ErrnoException;
    throw new KeyError(
      "INVALID_KEY",
      `clientKey: ${path} ${syscall ? `cannot be read (${code})` : `must hold ${expected}`}`,
    );
  }
}
