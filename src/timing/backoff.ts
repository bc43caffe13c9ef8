export interface BackoffOptions {
  /** The first delay, in milliseconds. Each later delay is twice the one before. */
  base: number;
  /** The longest delay, before jitter. */
  max?: number;
  /** Each delay is multiplied by a random factor in this range, so that callers do not all retry at once. */
  jitter?: readonly [low: number, high: number];
}

/** Exponential backoff with jitter. Returns a function from the number of retries so far to the next delay. */
export function backoff({ base, max = Infinity, jitter: [low, high] = [0.5, 1] }: BackoffOptions) {
  return (retries: number): number => Math.min(base * 2 ** retries, max) * (high - (high - low) * Math.random());
}

/** The delay between polls of a remote task. It grows with the task's age, since extra latency then matters less. */
export const pollDelay = (elapsed: number, max = 60_000) => Math.ceil(Math.min(Math.max(elapsed / 4, 250), max));
