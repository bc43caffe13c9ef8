/** A token bucket, kept as the one time at which it will be full again. */
export class Rate {
  private fullAt = 0;
  private readonly interval: number;
  private readonly slack: number;

  constructor({
    rate,
    per = 1000,
    burst = rate,
  }: { rate: number; per?: number | undefined; burst?: number | undefined }) {
    this.interval = per / rate;
    // The fraction absorbs rounding in a sum of intervals.
    this.slack = (burst - 0.999) * this.interval;
  }

  /** Takes one and gives 0, or gives the milliseconds until there is one. `now` is from `performance.now()`. */
  take(now: number): number {
    const wait = this.wait(now);
    if (wait === 0) this.charge(1, now);
    return wait;
  }

  /** The milliseconds until there is one to take. */
  wait(now: number): number {
    return Math.max(0, this.fullAt - this.slack - now);
  }

  /** Takes these, into debt if need be, so that the rate holds over time. A negative count gives some back. */
  charge(count: number, now: number): void {
    this.fullAt = Math.max(this.fullAt, now) + count * this.interval;
  }

  isFull(now: number): boolean {
    return this.fullAt <= now;
  }
}
