import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { TokenBucket } from "../../timing/token-bucket.js";
import { tooManyChecks } from "./errors.js";

/** Failed checks allowed per second and in a burst: for local checks, and for requests to an issuer. */
export const LOCAL_FAILURES = { rate: 500, burst: 2000 };
export const ISSUER_FAILURES = { rate: 50, burst: 500 };
/** The longest that a check waits: when throttled by failures, and when only queued behind other checks. */
const MAX_WAIT_MS = 5000;
const MAX_QUEUED_MS = 30_000;
/** A running check holds a bucket token. `running` is far below `burst`, so valid checks never empty the bucket. */
const CONCURRENCY = { running: 64, waiting: 10_000 };

/** Runs a credential check, which throws if the credential is invalid. */
export type Throttle = <T>(check: () => Promise<T>) => Promise<T>;

/**
 * Limits the rate of failed credential checks, since anyone can trigger a check. The result is not known in advance, so
 * every check takes a token from the bucket, waiting if it is empty, and a successful check returns its token.
 */
export function throttleFailures(failures: { rate: number; burst: number }): Throttle {
  const bucket = new TokenBucket(failures);
  const enqueue = limitConcurrency(CONCURRENCY);
  return (check) => {
    const arrived = performance.now();
    return enqueue(async () => {
      const now = performance.now();
      const wait = bucket.wait(now);
      if (now - arrived + wait > (wait > 0 ? MAX_WAIT_MS : MAX_QUEUED_MS)) throw tooManyChecks();
      bucket.charge(1, now);
      if (wait > 0) await sleep(wait);
      const result = await check();
      bucket.charge(-1, performance.now());
      return result;
    });
  };
}

/** Limits how many costly checks run at once. Rejects when the queue is full, since anyone can trigger a check. */
export function limitConcurrency({ running, waiting }: { running: number; waiting: number }) {
  const limit = pLimit(running);
  return async <T>(check: () => Promise<T>): Promise<T> => {
    if (limit.pendingCount >= waiting) throw tooManyChecks();
    return limit(check);
  };
}
