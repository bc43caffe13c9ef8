import { LRUCache } from "lru-cache";
import { TokenBucket } from "../timing/token-bucket.js";
import type { PushContext } from "./context.js";

/** An idle origin may be sent this many milliseconds' worth of requests in one burst. */
const BURST_MS = 100;

export class OriginRateLimiter {
  private readonly buckets = new LRUCache<string, TokenBucket>({ max: 16_384 });

  constructor(private readonly context: Pick<PushContext, "egress" | "settings">) {}

  /** Returns the milliseconds until the origin's next token, and reserves that token unless it is over `maxWait` away. */
  take(origin: string, maxWait = Number.POSITIVE_INFINITY): number {
    const bucket = this.buckets.get(origin) ?? this.addBucket(origin);
    const now = performance.now();
    const wait = bucket.wait(now);
    if (wait <= maxWait) bucket.charge(1, now);
    return wait;
  }

  private addBucket(origin: string): TokenBucket {
    const { egress, settings } = this.context;
    const rate = egress.isListed(origin) ? settings.listedRate : settings.rate;
    const bucket = new TokenBucket({ rate, burst: 1 + (rate * BURST_MS) / 1000 });
    this.buckets.set(origin, bucket);
    return bucket;
  }
}
