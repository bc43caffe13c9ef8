import { LRUCache } from "lru-cache";
import type { PushContext } from "./context.js";

/** An origin that has been quiet may take this much of its rate at once. */
const BURST_MS = 100;

/** The rate limit of each origin. */
export class Pace {
  /** When each origin's next turn comes, on the monotonic clock. */
  private readonly turns = new LRUCache<string, number>({ max: 16_384 });

  constructor(private readonly context: Pick<PushContext, "egress" | "settings">) {}

  /** Takes an origin's next turn and gives the milliseconds until it. Takes none that is more than `atMost` away. */
  take(origin: string, atMost = Number.POSITIVE_INFINITY): number {
    const { egress, settings } = this.context;
    const now = performance.now();
    const turn = Math.max(this.turns.get(origin) ?? Number.NEGATIVE_INFINITY, now - BURST_MS);
    const rate = egress.isListed(origin) ? settings.listedRate : settings.rate;
    if (turn - now <= atMost) this.turns.set(origin, turn + 1000 / rate);
    return Math.max(turn - now, 0);
  }
}
