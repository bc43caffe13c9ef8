export interface RetryOptions {
  /** Whether an error is worth another attempt. */
  when(error: unknown): boolean;
  /** The milliseconds to wait before the next attempt, given the number of retries so far. */
  delay(retries: number): number;
  /** The most attempts, including the first. */
  attempts?: number;
  /** A failure at or after this time, in milliseconds since the epoch, is not retried. */
  until?: number;
  /** Stops the retries. It does not interrupt an attempt. */
  signal?: AbortSignal;
}

/** Calls `attempt` until it succeeds. If the options allow no further attempt, throws the last attempt's error. */
export async function retry<T>(attempt: (retries: number) => Promise<T>, options: RetryOptions): Promise<T> {
  const { when, delay, attempts = Infinity, until = Infinity, signal } = options;
  for (let retries = 0; ; retries++) {
    try {
      return await attempt(retries);
    } catch (error) {
      if (!when(error) || retries + 1 >= attempts || Date.now() >= until || signal?.aborted) throw error;
      await sleep(delay(retries), signal);
      if (signal?.aborted) throw error;
    }
  }
}

/** Resolves early if the signal aborts. Browsers have no node:timers/promises. */
function sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, milliseconds);
    signal?.addEventListener("abort", wake);
  });
}
