/** The time by which tasks sleep, expire and run out. A test can move it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Milliseconds that no setting of the time of day disturbs, which limit how long a handler runs. `now` by default. */
  steady?(): number;
}

export const systemClock: Clock = { now: () => Date.now(), steady: () => performance.now() };

export const steadyTime = (clock: Clock): number => clock.steady?.() ?? clock.now();
