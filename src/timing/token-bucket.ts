/** A token bucket. Its only state is the time at which it will be full again. */
export class TokenBucket {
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

  /** Takes a token and returns 0, or returns the milliseconds until there is one. `now` is from `performance.now()`. */
  take(now: number): number {
    const wait = this.wait(now);
    if (wait === 0) this.charge(1, now);
    return wait;
  }

  /** Returns the milliseconds until a token is available. */
  wait(now: number): number {
    return Math.max(0, this.fullAt - this.slack - now);
  }

  /** Takes `count` tokens, even if that overdraws the bucket. A negative count refunds tokens. */
  charge(count: number, now: number): void {
    this.fullAt = Math.max(this.fullAt, now) + count * this.interval;
  }

  isFull(now: number): boolean {
    return this.fullAt <= now;
  }
}
