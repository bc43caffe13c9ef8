import type { Attempt } from "./attempt.js";
import { ClientError, type Delivery, errorMessage, unsent, withDelivery } from "./errors.js";
import { retryAfter } from "./http-times.js";
import { retryDelay, sleep } from "./time.js";

export interface RetryPolicy {
  retries: number;
  /** Whether it is safe to repeat the request when an earlier attempt may have arrived. */
  repeatable(): boolean;
}

/** If an agent asks for a longer delay than this, the request fails instead. */
export const MAX_DELAY_MS = 60_000;

/** Retries a request where that is safe, and renews rejected credentials once. `delivery` covers all attempts. */
export async function retryRequest<T>(attempt: Attempt, policy: RetryPolicy, run: () => Promise<T>): Promise<T> {
  let delivery: Delivery = "unsent";
  let delay = 0;
  let renewed = false;
  for (let failures = 0; ; ) {
    try {
      if (delay) await sleep(delay, attempt);
      return await run();
    } catch (thrown) {
      // Bindings wrap all their I/O errors, so any other error was thrown while encoding the request.
      const last = thrown instanceof ClientError ? thrown : unsent("INVALID_OPTION", errorMessage(thrown), thrown);
      if (delivery !== "unknown" && last.delivery !== "unsent") delivery = last.delivery;
      const error = withDelivery(last, { delivery });
      if (error.code === "UNAUTHENTICATED" && !renewed) {
        renewed = attempt.credentials.filter((credentials) => credentials.renew?.(error)).length > 0;
        if (!renewed) throw error;
        delay = 0;
        continue;
      }
      if (!error.transient || failures >= policy.retries) throw error;
      if (delivery === "unknown" && !policy.repeatable()) throw error;
      delay = Math.max(retryDelay(failures++), retryAfter(error.headers));
      if (delay > MAX_DELAY_MS || Date.now() + delay >= attempt.deadline) throw error;
    }
  }
}
