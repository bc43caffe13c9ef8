import type { Egress } from "../../egress/index.js";
import type { Credential } from "../session.js";
import { API_KEY_PREFIX, apiKeySession, type FindApiKey, hashApiKey, isDevelopmentKey } from "./api-keys.js";
import { basicVerifier } from "./basic.js";
import { type CachedVerifier, type CredentialCheck, cacheVerifier } from "./cache.js";
import type { AuthConfig } from "./config.js";
import { TokenRejected } from "./errors.js";
import { openIssuer } from "./issuer.js";
import { LOCAL_FAILURES, throttleFailures } from "./throttle.js";
import { isJwt, jwtVerifier, opaqueVerifier } from "./tokens.js";

export interface VerifierOptions {
  egress: Egress;
  /** Finds API keys that are in the store rather than the configuration. */
  findApiKey?: FindApiKey;
  production?: boolean;
  /** Called once per outage of an issuer or a key set. Callers get UNAVAILABLE without the detail. */
  onError?(error: Error): void;
}

/** Creates a caching verifier for each kind of credential that comes in a header. `token` also accepts API keys. */
export async function createVerifiers(
  auth: AuthConfig,
  { egress, findApiKey, production, onError }: VerifierOptions,
): Promise<Record<Exclude<Credential["kind"], "anonymous">, CachedVerifier>> {
  const issuers = await Promise.all(auth.issuers.map((config) => openIssuer(config, { egress, onError })));
  const verifyJwt = jwtVerifier(issuers);
  const verifyOpaque = opaqueVerifier(issuers);
  const configured = new Map(auth.apiKeys.map((key) => [key.hash, key]));
  const throttle = throttleFailures(LOCAL_FAILURES);

  async function findStoredKey(hash: string) {
    const key = await findApiKey?.(hash);
    if (!key)
      throw new TokenRejected(
        "The API key is not known",
        "Make one with legate keys create, or list its hash in auth.apiKeys",
      );
    return key;
  }

  const verifyKey: CredentialCheck = async (value, known) => {
    if (production && isDevelopmentKey(value))
      throw new TokenRejected("The API key was made for development", "The configuration has environment: production");
    const hash = hashApiKey(value);
    const key = configured.get(hash) ?? (await (known ? findStoredKey(hash) : throttle(() => findStoredKey(hash))));
    return apiKeySession(value, key);
  };

  const verifyToken: CredentialCheck = async (value, known) => {
    if (isJwt(value)) return verifyJwt(value, known);
    if (value.startsWith(API_KEY_PREFIX) || configured.has(hashApiKey(value))) return verifyKey(value, known);
    if (verifyOpaque) return verifyOpaque(value, known);
    throw new TokenRejected(
      "The credential is neither a known API key nor a token from a trusted issuer",
      "It is not a JWT. Set introspection on its issuer, or ask the provider for a JWT for this agent's audience",
    );
  };

  return {
    token: cacheVerifier(verifyToken, auth.recheck),
    apiKey: cacheVerifier(verifyKey, auth.recheck),
    // Passwords come from the configuration, so a cached result never goes stale.
    basic: cacheVerifier(basicVerifier(auth.basic), Number.POSITIVE_INFINITY),
  };
}
