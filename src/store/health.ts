import type { Outage, OutageKind } from "./outage.js";

/** How long after a failure the store is still reported as unhealthy. A full disk still accepts small writes. */
const RECOVERY_MS = 1000;
/** The least interval between reports of the same kind of outage. */
const REPORT_MS = 10_000;

/** `marked` resolves when the restored store's unfinished tasks have been marked and commits are accepted again. */
type RestoreListener = (outage: Outage, marked: Promise<void>) => void;

const always = () => true;
const isUnreachable = ({ trouble }: Outage) => trouble === "unreachable";

/** Tracks whether the store is available, and fails waiting requests as soon as it is not. */
export class StoreHealth {
  /** Set while the driver is finding out whether a commit succeeded. Nothing else can be committed meanwhile. */
  stalled: Outage | undefined;
  /** Whether the driver should keep waiting for that result. Cleared on shutdown, which leaves it to recovery. */
  keepWaiting = true;
  /** Whether the latest write to file storage failed. Tasks without files are still served. */
  filesFailing = false;
  private latest: OutageKind | undefined;
  private damaged = false;
  private failedAt = Number.NEGATIVE_INFINITY;
  private committedSince = true;
  private readonly reportedAt = new Map<OutageKind, number>();
  /** Callbacks of waiting requests. Indexes are reused through `free`, which is cheaper than a Set. */
  private readonly waiting: (((outage: Outage) => void) | undefined)[] = [];
  private readonly free: number[] = [];
  private readonly restoreListeners: RestoreListener[] = [];

  constructor(private readonly report?: (outage: Outage) => void) {}

  /** The current outage, if any. Damage is permanent, even if later commits succeed. */
  get trouble(): OutageKind | undefined {
    if (this.damaged) return "damaged";
    return this.committedSince && performance.now() - this.failedAt > RECOVERY_MS ? undefined : this.latest;
  }

  committed(): void {
    this.committedSince = true;
  }

  /** Records a failed write, and fails every waiting request. */
  failed(outage: Outage): void {
    this.latest = outage.trouble;
    this.failedAt = performance.now();
    this.committedSince = false;
    this.reportOutage(outage);
    for (const reject of this.waiting) reject?.(outage);
  }

  /** Calls `listener` when a restore from a backup is detected, so that it can clear its caches. */
  onRestore(listener: RestoreListener): void {
    this.restoreListeners.push(listener);
  }

  restored(outage: Outage, marked: Promise<void>): void {
    for (const listener of this.restoreListeners) listener(outage, marked);
  }

  /** Reports an outage without failing other requests, as is right for a failed read. */
  reportOutage(outage: Outage): void {
    const { trouble } = outage;
    this.damaged ||= trouble === "damaged";
    // Restores are logged separately, in more detail.
    if (trouble === "restored") return;
    if (performance.now() - (this.reportedAt.get(trouble) ?? -REPORT_MS) < REPORT_MS) return;
    this.reportedAt.set(trouble, performance.now());
    this.report?.(outage);
  }

  /**
   * Returns the result of `work`, or rejects as soon as the store fails. The work is not canceled, since its commit may
   * have succeeded. If it finishes after the rejection, its result is passed to `discard`.
   */
  failFast<Result>(work: () => Promise<Result>, discard?: (late: Result) => void): Promise<Result> {
    return this.raceWithOutage(always, work, discard);
  }

  /** Like `failFast`, for reads: it rejects only if the store is unreachable, not if it merely refuses writes. */
  failFastRead<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.raceWithOutage(isUnreachable, work);
  }

  private raceWithOutage<Result>(
    stops: (outage: Outage) => boolean,
    work: () => Promise<Result>,
    discard?: (late: Result) => void,
  ): Promise<Result> {
    if (this.stalled && stops(this.stalled)) return Promise.reject(this.stalled);
    return new Promise((resolve, reject) => {
      const working = work();
      const slot = this.free.pop() ?? this.waiting.length;
      let rejected = false;
      this.waiting[slot] = (outage) => {
        if (!stops(outage)) return;
        rejected = true;
        reject(outage);
      };
      working.then(
        (result) => {
          this.release(slot);
          if (rejected) discard?.(result);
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
