/** How long a store must have taken writes again before it counts as well. A full disk still takes small ones. */
const RECOVERY_MS = 1000;

/** What this process knows of its store's state, and the requests that are to be told when it fails. */
export class StoreHealth {
  /** Set while the driver waits to learn what became of a commit. Nothing else can be committed meanwhile. */
  stalled: Error | undefined;
  /** Whether the driver should go on waiting. A process that is ending leaves the answer to whoever takes over. */
  patient = true;
  private failedAt = Number.NEGATIVE_INFINITY;
  private committedSince = true;
  /** Slots are reused, so that a request costs no entry in a growing table. */
  private readonly waiting: (((error: Error) => void) | undefined)[] = [];
  private readonly free: number[] = [];

  get well(): boolean {
    return this.committedSince && performance.now() - this.failedAt > RECOVERY_MS;
  }

  committed(): void {
    this.committedSince = true;
  }

  /** The store cannot be written to. Every request that waits is told. */
  failed(error: Error): void {
    this.failedAt = performance.now();
    this.committedSince = false;
    for (const reject of this.waiting) reject?.(error);
  }

  /**
   * Gives the result of `work`, or the store's error as soon as it fails. The work itself goes on, since its commit
   * may have been made; `discard` gets a result that came too late.
   */
  promptly<Result>(work: () => Promise<Result>, discard?: (late: Result) => void): Promise<Result> {
    if (this.stalled) return Promise.reject(this.stalled);
    return new Promise((resolve, reject) => {
      const working = work();
      const slot = this.free.pop() ?? this.waiting.length;
      let told = false;
      this.waiting[slot] = (error) => {
        told = true;
        reject(error);
      };
      working.then(
        (result) => {
          this.release(slot);
          if (told) discard?.(result);
          else resolve(result);
        },
        (error) => {
          this.release(slot);
          reject(error);
        },
      );
    });
  }

  private release(slot: number): void {
    this.waiting[slot] = undefined;
    this.free.push(slot);
  }
}
