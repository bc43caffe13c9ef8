/** The clock for sleeps, expiry and deadlines. Tests replace it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Monotonic milliseconds, for limiting how long a handler runs. Defaults to `now`. */
  steady?(): number;
}

export const systemClock: Clock = { now: () => Date.now(), steady: () => performance.now() };

export const monotonicTime = (clock: Clock): number => clock.steady?.() ?? clock.now();
