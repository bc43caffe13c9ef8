import { setImmediate } from "node:timers/promises";
import type { Storage } from "../../store/store.js";
import { countBytes, countTasks, type UsageScope } from "../../store/usage.js";
import type { Quota } from "./config.js";

export interface AllowanceOptions {
  storage: Storage;
  agent: string;
  /** Whether other nodes use the same store, and so the same quotas. */
  shared: boolean;
}

export type StoreLimit = "running" | "waiting" | "storedBytes";

const UNLIMITED = Number.POSITIVE_INFINITY;
/** With several nodes, each uses one part in this many of the remaining quota before it counts again. */
const SHARES = 8;
/** A count is cached for at least this many times its duration, which bounds the load that a caller can cause. */
const CACHE_FACTOR = 20;

/** Caches how much more a caller, tenant or skill may store. Counts again when that is used up or stale. */
export class QuotaAllowance {
  private tasks = 0;
  private bytes = 0;
  private staleAt = 0;
  private reached: StoreLimit | undefined;
  private counting: Promise<StoreLimit | undefined> | undefined;

  constructor(
    private readonly holder: UsageScope,
    private readonly quota: Quota,
    private readonly options: AllowanceOptions,
  ) {}

  /** Whether one more task is known to fit without counting again. */
  fits(now: number): boolean {
    return this.tasks > 0 && this.bytes > 0 && now < this.staleAt;
  }

  take(bytes: number): void {
    this.tasks--;
    this.bytes -= bytes;
  }

  /** Counts usage in the store and returns the exceeded limit, if any. Concurrent calls share one query. */
  async count(): Promise<StoreLimit | undefined> {
    if (this.reached && performance.now() < this.staleAt) return this.reached;
    this.counting ??= this.countInStore().finally(() => {
      this.counting = undefined;
    });
    return this.counting;
  }

  private async countInStore(): Promise<StoreLimit | undefined> {
    const { storage, agent, shared } = this.options;
    const { running = UNLIMITED, waiting = UNLIMITED, storedBytes = UNLIMITED } = this.quota;
    if (this.staleAt > 0) {
      // Admitted tasks join a commit batch in this tick. Wait for a later commit, so that the count includes them.
      await setImmediate();
      await storage.commits.commit([]);
    }
    const started = performance.now();
    const usage = await countTasks(storage.database, agent, this.holder);
    const bytes =
      storedBytes - (storedBytes === UNLIMITED ? 0 : await countBytes(storage.database, agent, this.holder));
    const now = performance.now();

    const left = { running: running - usage.running, waiting: waiting - usage.waiting, storedBytes: bytes };
    this.reached = (Object.keys(left) as StoreLimit[]).find((name) => left[name] <= 0);
    const shares = shared ? SHARES : 1;
    // Any running task may become a waiting one.
    const tasks = Math.floor(Math.min(left.running, left.waiting - usage.running) / shares);
    this.tasks = this.reached ? 0 : Math.max(1, tasks);
    this.bytes = bytes / shares;
    // Artifacts and other nodes use up quota without this node knowing, so those counts expire sooner.
    const cacheMs = storedBytes < UNLIMITED ? 1000 : shared ? 5000 : 30_000;
    this.staleAt = now + Math.max(this.reached ? 0 : cacheMs, CACHE_FACTOR * (now - started));
    return this.reached;
  }
}
