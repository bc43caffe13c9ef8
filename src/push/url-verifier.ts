/** Checks a webhook URL when it is registered. Unless its origin is listed, the receiver must echo a challenge. */
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { EgressError } from "../egress/index.js";
import { A2AError, invalid } from "../protocol/errors.js";
import type { PushContext } from "./context.js";
import type { OriginRateLimiter } from "./origin-rate-limiter.js";
import { post } from "./post.js";
import type { WebhookTarget } from "./target.js";

const CHALLENGE_TTL_MS = 3_600_000;
const MAX_WAIT_MS = 2000;

const HOW_TO_PASS =
  "did not echo the challenge. A receiver must answer a POST that has a Legate-Challenge header with status 200 and " +
  "that header's value as the whole body, as webhookReceiver in legate/client does. Or an operator can list its " +
  "origin in egress.allow, or admit every public origin with push.challenge: false";

export class WebhookUrlVerifier {
  /** Passed challenges, by owner and URL, since unrelated callers may share an origin. */
  private readonly passedChallenges = new LRUCache<string, true>({ max: 4096, ttl: CHALLENGE_TTL_MS });

  constructor(
    private readonly context: PushContext,
    private readonly rateLimiter: OriginRateLimiter,
  ) {}

  /** Returns the URL's origin. Throws an error that names `field` if the URL is not allowed. */
  async admit(target: WebhookTarget, field: string): Promise<string> {
    const { egress, settings } = this.context;
    const { origin, href } = await egress.check(target.url).catch((error) => {
      throw error instanceof EgressError ? invalid(field, `is refused. ${error.message}`) : error;
    });
    if (!settings.challenge || egress.isListed(origin)) return origin;
    const cacheKey = `${target.by.owner} ${href}`;
    if (this.passedChallenges.has(cacheKey)) return origin;

    const wait = this.rateLimiter.take(origin, MAX_WAIT_MS);
    if (wait > MAX_WAIT_MS) {
      const headers = { "retry-after": String(Math.ceil(wait / 1000)) };
      throw new A2AError("RATE_LIMITED", `Too many requests are waiting to go to ${origin} (push.rate)`, { headers });
    }
    await sleep(wait);
    // One error for every failure, so that the challenge tells a caller nothing else about a host.
    if (!(await this.echoes(target))) throw invalid(field, HOW_TO_PASS);
    this.passedChallenges.set(cacheKey, true);
    return origin;
  }

  private async echoes(target: WebhookTarget): Promise<boolean> {
    const challenge = randomBytes(24).toString("base64url");
    const headers = { "content-type": "application/json", "legate-challenge": challenge };
    try {
      const { status, body } = await post(this.context, target, headers, JSON.stringify({ challenge }));
      return status === 200 && body.toString().trim() === challenge;
    } catch (error) {
      if (error instanceof EgressError) return false;
      throw error;
    }
  }
}
