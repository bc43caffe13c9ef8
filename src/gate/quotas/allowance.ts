import { readSpent } from "../../store/budgets.js";
import type { Storage } from "../../store/store.js";
import { countBytes, countTasks, type UsageScope } from "../../store/usage.js";
import { currentPeriod, hasBudget } from "./budgets.js";
import { isCounted, type Quota } from "./config.js";

export interface AllowanceOptions {
  storage: Storage;
  agent: string;
  /** Whether other nodes use the same store, and so the same quotas. */
  shared: boolean;
  /** The time by which budgets are renewed. */
  now(): number;
}

export type StoreLimit = "running" | "waiting" | "storedBytes" | "tokens" | "cents";

const UNLIMITED = Number.POSITIVE_INFINITY;
/** With several nodes, each uses one part in this many of the remaining quota before it counts again. */
const SHARES = 8;
/** A count is cached for at least this many times its duration, which bounds the load that a caller can cause. */
const CACHE_FACTOR = 20;

/** What one new task has taken from its quotas. Release it once the task is stored or refused. */
export class QuotaHold {
  readonly allowances: QuotaAllowance[] = [];

  release(): void {
    for (const allowance of this.allowances.splice(0)) allowance.released();
  }
}

/** Caches how many more tasks a caller, tenant or skill may start. Counts again when that is used up or stale. */
export class QuotaAllowance {
  private tasks = 0;
  private bytes = 0;
  private staleAt = 0;
  /** When the budget that was counted is renewed. */
  private renewedAt = 0;
  private reached: StoreLimit | undefined;
  /** How many admitted tasks a count would miss, because they are not stored yet. */
  private holds = 0;
  private allReleased: (() => void) | undefined;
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

  take(bytes: number, hold: QuotaHold): void {
    this.tasks--;
    this.bytes -= bytes;
    this.holds++;
    hold.allowances.push(this);
  }

  released(): void {
    if (--this.holds === 0) this.allReleased?.();
  }

  /** Makes the next task count again. */
  expire(): void {
    this.staleAt = Math.min(this.staleAt, performance.now());
  }

  /** Counts usage in the store and returns the exceeded limit, if any. Concurrent calls share one query. */
  async count(): Promise<StoreLimit | undefined> {
    const isRenewed = this.options.now() >= this.renewedAt;
    if (this.reached && performance.now() < this.staleAt && !isRenewed) return this.reached;
    this.counting ??= this.countInStore().finally(() => {
      this.counting = undefined;
    });
    return this.counting;
  }

  private async countInStore(): Promise<StoreLimit | undefined> {
    const { storage, agent, shared } = this.options;
    const { running = UNLIMITED, waiting = UNLIMITED, storedBytes = UNLIMITED } = this.quota;
    const { tokens = UNLIMITED, cents = UNLIMITED } = this.quota;
    // Nothing is admitted during a count, so the holds run out.
    this.tasks = 0;
    if (this.holds > 0) await new Promise<void>((resolve) => (this.allReleased = resolve));
    const started = performance.now();
    const usage = isCounted(this.quota)
      ? await countTasks(storage.database, agent, this.holder)
      : { running: 0, waiting: 0 };
    const bytes =
      storedBytes - (storedBytes === UNLIMITED ? 0 : await countBytes(storage.database, agent, this.holder));
    const period = currentPeriod(agent, this.holder, this.quota, this.options.now());
    this.renewedAt = period.endsAt;
    const spent = hasBudget(this.quota) ? await readSpent(storage.database, period) : { tokens: 0, cents: 0 };
    const now = performance.now();

    const left = {
      running: running - usage.running,
      waiting: waiting - usage.waiting,
      storedBytes: bytes,
      tokens: tokens - spent.tokens,
      cents: cents - spent.cents,
    };
    this.reached = (Object.keys(left) as StoreLimit[]).find((name) => left[name] <= 0);
    const shares = shared ? SHARES : 1;
    // Any running task may become a waiting one.
    const tasks = Math.floor(Math.min(left.running, left.waiting - usage.running) / shares);
    this.tasks = this.reached ? 0 : Math.max(1, tasks);
    this.bytes = bytes / shares;
    // Artifacts and other nodes use up quota without this node knowing, so those counts expire sooner.
    const cacheMs = storedBytes < UNLIMITED || hasBudget(this.quota) ? 1000 : shared ? 5000 : 30_000;
    this.staleAt = now + Math.max(this.reached ? 0 : cacheMs, CACHE_FACTOR * (now - started));
    return this.reached;
  }
}
