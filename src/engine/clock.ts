/** The time by which tasks sleep, expire and run out. A test can move it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
}
