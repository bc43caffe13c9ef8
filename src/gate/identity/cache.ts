import { LRUCache } from "lru-cache";
import type { Session } from "../session.js";
import { isUnauthenticated } from "./errors.js";
import { isCurrent, type Period, periodFromNow } from "./period.js";

/** Verifies a credential without the cache. `known` means that it passed last time, and so may skip throttling. */
export type CredentialCheck = (credential: string, known: boolean) => Promise<Session>;

export type CachedVerifier = (credential: string) => Session | Promise<Session>;

/** The cache key. Hashing a whole JWT on every lookup is slow, and the end of its signature is distinctive enough. */
const cacheKey = (credential: string) => (credential.length > 256 ? credential.slice(-32) : credential);

/**
 * Caches a verified credential until it expires, for at most `recheck` ms. Concurrent first uses share one
 * verification. Failures are not cached, so invalid credentials cannot evict valid ones.
 */
export function cacheVerifier(verify: CredentialCheck, recheck: number): CachedVerifier {
  const entries = new LRUCache<string, { credential: string; session: Session; validity: Period }>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ credential }) => credential.length + 512,
  });
  const pending = new Map<string, Promise<Session>>();

  async function verifyAndCache(credential: string, known: boolean): Promise<Session> {
    try {
      const session = await verify(credential, known);
      const validity = periodFromNow(recheck);
      validity.until = Math.min(validity.until, session.expiresAt ?? Number.POSITIVE_INFINITY);
      entries.set(cacheKey(credential), { credential, session, validity });
      return session;
    } catch (error) {
      if (known && isUnauthenticated(error)) entries.delete(cacheKey(credential));
      throw error;
    } finally {
      pending.delete(credential);
    }
  }

  return (credential) => {
    const entry = entries.get(cacheKey(credential));
    const known = entry?.credential === credential;
    if (known && isCurrent(entry.validity)) return entry.session;
    const session = pending.get(credential) ?? verifyAndCache(credential, known);
    pending.set(credential, session);
    return session;
  };
}
