/** Throttles a repeated job of unknown cost: after each execution, the job waits `restFactor` times as long as it took. */
export class DutyCycle {
  private began = 0;
  private restsUntil = 0;

  constructor(private readonly restFactor: number) {}

  get isReady(): boolean {
    return performance.now() >= this.restsUntil;
  }

  begin(): void {
    this.began = performance.now();
  }

  end(): void {
    const now = performance.now();
    this.restsUntil = now + this.restFactor * (now - this.began);
  }
}
