/** Remembers single-use values. Backed by the store, it holds across restarts and nodes. */
export interface ReplayCache {
  /** Gives true to exactly one claim of a key, until `expiresAt` (milliseconds since the epoch) has passed. */
  claim(key: string, expiresAt: number): Promise<boolean>;
}

/** A replay cache for one process's lifetime. */
export function memoryReplayCache(): ReplayCache {
  const claimed = new Map<string, number>();
  let sweepAt = 0;
  return {
    async claim(key, expiresAt) {
      const now = Date.now();
      if (now >= sweepAt) {
        sweepAt = now + 30_000;
        for (const [old, expiry] of claimed) if (expiry < now) claimed.delete(old);
      }
      if ((claimed.get(key) ?? 0) >= now) return false;
      claimed.set(key, expiresAt);
      return true;
    },
  };
}
