import { LRUCache } from "lru-cache";
import type { Session } from "../session.js";
import { lasts, type Period, periodOf } from "./period.js";

export type Verify = (credential: string) => Session | Promise<Session>;

interface Entry {
  credential: string;
  session: Session;
  trusted: Period;
}

/** Hashing a whole JWT for every lookup is slow. Its tail is signature, and tells tokens apart as well. */
const slot = (credential: string) => (credential.length > 256 ? credential.slice(-32) : credential);

/**
 * Remembers verified credentials until they expire, or for `recheck` ms if that is sooner. Concurrent first uses share
 * one verification. Refusals are not kept, so strangers cannot push callers out.
 */
export function cached(verify: (credential: string) => Promise<Session>, recheck: number): Verify {
  const entries = new LRUCache<string, Entry>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ credential }) => credential.length + 512,
  });
  const pending = new Map<string, Promise<Session>>();

  async function admit(credential: string): Promise<Session> {
    try {
      const session = await verify(credential);
      const trusted = periodOf(recheck);
      trusted.until = Math.min(trusted.until, session.expiresAt ?? Number.POSITIVE_INFINITY);
      entries.set(slot(credential), { credential, session, trusted });
      return session;
    } finally {
      pending.delete(credential);
    }
  }

  return (credential) => {
    const entry = entries.get(slot(credential));
    if (entry?.credential === credential && lasts(entry.trusted)) return entry.session;
    const session = pending.get(credential) ?? admit(credential);
    pending.set(credential, session);
    return session;
  };
}
