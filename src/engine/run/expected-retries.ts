/** An SDK's own pause before it repeats a request is at most about this long, beyond what the server asked for. */
const SDK_PAUSE_MS = 10_000;
/** SDKs ignore a longer `Retry-After`. */
const MAX_REQUESTED_MS = 60_000;

/**
 * After a failed `task.fetch`, an SDK pauses on a timer that the engine cannot see. If the task parked meanwhile for
 * another branch's wait, the request would not be repeated until that wait ended. This keeps the run from parking
 * until the same item of a `task.map`, or the handler itself, makes its next call.
 */
export class ExpectedRetries {
  private readonly timers = new Map<string | undefined, NodeJS.Timeout>();

  /** `expired` asks the run to look again at whether it can park. */
  constructor(private readonly expired: () => void) {}

  get any(): boolean {
    return this.timers.size > 0;
  }

  add(item: string | undefined, requestedMs: number): void {
    const expire = () => {
      this.clear(item);
      this.expired();
    };
    this.clear(item);
    this.timers.set(item, setTimeout(expire, Math.min(requestedMs, MAX_REQUESTED_MS) + SDK_PAUSE_MS).unref());
  }

  clear(item: string | undefined): void {
    clearTimeout(this.timers.get(item));
    this.timers.delete(item);
  }

  clearAll(): void {
    for (const item of this.timers.keys()) this.clear(item);
  }
}
