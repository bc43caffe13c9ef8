/** Records single-use values, to detect replays. The store's implementation works across restarts and nodes. */
export interface ReplayCache {
  /** Returns true for the first claim of a key, then false until `expiresAt` (milliseconds since the epoch). */
  claim(key: string, expiresAt: number): Promise<boolean>;
}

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
