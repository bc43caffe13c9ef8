import type { Attempt } from "./attempt.js";
import { amended, ClientError, type Delivery, messageOf, unsent } from "./errors.js";
import { retryAfter } from "./http-times.js";
import { retryDelay, sleep } from "./time.js";

export interface RetryPolicy {
  retries: number;
  /** Whether the request may be made again when an earlier attempt may have arrived. */
  repeatable(): boolean;
}

/** An agent that asks for a longer pause is not waited for. */
export const LONGEST_PAUSE = 60_000;

/** Runs attempts until one succeeds. An error's `delivery` speaks for all of them, not only for the last. */
export async function retrying<T>(attempt: Attempt, policy: RetryPolicy, run: () => Promise<T>): Promise<T> {
  let delivery: Delivery = "unsent";
  let pause = 0;
  let renewed = false;
  for (let failures = 0; ; ) {
    try {
      if (pause) await sleep(pause, attempt);
      return await run();
    } catch (thrown) {
      // Whatever a binding does not classify arose while the request was being written.
      const last = thrown instanceof ClientError ? thrown : unsent("INVALID_OPTION", messageOf(thrown), thrown);
      if (delivery !== "unknown" && last.delivery !== "unsent") delivery = last.delivery;
      const error = amended(last, { delivery });
      if (error.code === "UNAUTHENTICATED" && !renewed) {
        renewed = attempt.credentials.filter((credentials) => credentials.renew?.(error)).length > 0;
        if (!renewed) throw error;
        pause = 0;
        continue;
      }
      if (!error.transient || failures >= policy.retries) throw error;
      if (delivery === "unknown" && !policy.repeatable()) throw error;
      pause = Math.max(retryDelay(failures++), retryAfter(error.headers));
      if (pause > LONGEST_PAUSE || Date.now() + pause >= attempt.deadline) throw error;
    }
  }
}
