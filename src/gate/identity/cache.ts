import { LRUCache } from "lru-cache";
import type { Session } from "../session.js";
import { lasts, type Period, periodOf } from "./period.js";
import { isUnauthenticated } from "./refusal.js";

/** Verifies a credential without the cache. `known` means that it passed last time, and so may skip throttling. */
export type Check = (credential: string, known: boolean) => Promise<Session>;

export type Verify = (credential: string) => Session | Promise<Session>;

interface Entry {
  credential: string;
  session: Session;
  trusted: Period;
}

/** The cache key. Hashing a whole JWT on every lookup is slow, and the end of its signature is distinctive enough. */
const slot = (credential: string) => (credential.length > 256 ? credential.slice(-32) : credential);

/**
 * Caches a verified credential until it expires, for at most `recheck` ms. Concurrent first uses share one
 * verification. Failures are not cached, so invalid credentials cannot evict valid ones.
 */
export function cached(verify: Check, recheck: number): Verify {
  const entries = new LRUCache<string, Entry>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ credential }) => credential.length + 512,
  });
  const pending = new Map<string, Promise<Session>>();

  async function admit(credential: string, known: boolean): Promise<Session> {
    try {
      const session = await verify(credential, known);
      const trusted = periodOf(recheck);
      trusted.until = Math.min(trusted.until, session.expiresAt ?? Number.POSITIVE_INFINITY);
      entries.set(slot(credential), { credential, session, trusted });
      return session;
    } catch (error) {
      if (known && isUnauthenticated(error)) entries.delete(slot(credential));
      throw error;
    } finally {
      pending.delete(credential);
    }
  }

  return (credential) => {
    const entry = entries.get(slot(credential));
    const known = entry?.credential === credential;
    if (known && lasts(entry.trusted)) return entry.session;
    const session = pending.get(credential) ?? admit(credential, known);
    pending.set(credential, session);
    return session;
  };
}
