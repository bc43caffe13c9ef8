import { createPublicKey, type KeyObject } from "node:crypto";
import { calculateJwkThumbprint, type JWK } from "jose";
import type { Egress } from "../../egress/index.js";
import { KeyError } from "../../keys/errors.js";
import { findAlgorithm, type PublicJwk, type SigningAlgorithm, SUPPORTED_KEYS } from "../../keys/signing-key.js";
import type { CachedDocument } from "../identity/cached-document.js";
import type { SignaturesConfig } from "../identity/config.js";
import { openKeySet } from "../identity/key-sets.js";

const DIRECTORY = "/.well-known/http-message-signatures-directory";

/** Restricts a key to one calling agent or tenant. */
interface KeyOwner {
  agent?: string;
  tenant?: string;
}

export interface VerifyingKey extends KeyOwner {
  jwk: PublicJwk;
  key: KeyObject;
  algorithm: SigningAlgorithm;
  thumbprint: string;
}

type KeyIndex = Map<string, VerifyingKey>;

/** Finds a key by kid or thumbprint: among the configured keys, then in the signing agent's key directory. */
export type FindKey = (keyId: string, agentUrl: () => string | undefined) => Promise<VerifyingKey | undefined>;

export async function openVerifyingKeys(
  config: SignaturesConfig,
  context: { egress: Egress; onError?(error: Error): void },
): Promise<FindKey> {
  const listed = config.keys
    ? await openKeySet(config.keys, { ...context, name: "The request-signing keys", prepare: indexListed })
    : undefined;
  const directories = new Map<string | undefined, CachedDocument<KeyIndex>>();
  for (const { url, plaintext, ...owner } of config.agents) {
    // A third party controls the directory, so skip unsupported keys and ignore the agent and tenant in its keys.
    const prepare = (keys: JWK[]) => indexKeys(keys.filter(findAlgorithm), () => owner);
    const options = { ...context, name: `The keys of ${url}`, plaintext, prepare };
    directories.set(url, await openKeySet(url + DIRECTORY, options));
  }

  return async (keyId, agentUrl) => {
    const known = (await listed?.current())?.get(keyId);
    if (known) return known;
    const source = directories.get(URL.parse(agentUrl() ?? "")?.origin) ?? listed;
    return (await source?.current())?.get(keyId) ?? (await source?.reloadNow())?.get(keyId);
  };
}

const indexListed = (keys: JWK[]) => indexKeys(keys, (jwk) => jwk as KeyOwner);

async function indexKeys(keys: JWK[], findOwner: (jwk: JWK) => KeyOwner): Promise<KeyIndex> {
  const byName: KeyIndex = new Map();
  for (const [position, jwk] of keys.entries()) {
    const algorithm = findAlgorithm(jwk);
    if (!algorithm) {
      throw new KeyError("INVALID_KEY", `Signing key ${position + 1} must be ${SUPPORTED_KEYS}`);
    }
    const { agent, tenant } = findOwner(jwk);
    const key = createPublicKey({ key: { ...jwk }, format: "jwk" });
    const entry = { jwk, key, algorithm, agent, tenant, thumbprint: await calculateJwkThumbprint(jwk) };
    for (const name of new Set([entry.thumbprint, jwk.kid ?? entry.thumbprint])) {
      if (byName.has(name))
        throw new KeyError("INVALID_KEY", `Signing key ${position + 1} repeats another, or its kid`);
      byName.set(name, entry);
    }
  }
  return byName;
}
