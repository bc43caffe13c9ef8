/** Enforces the quotas of callers, tenants and skills. Most requests are checked in memory, synchronously. */
import { LRUCache } from "lru-cache";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import type { Principal } from "../../store/audit-record.js";
import { dropEndedPeriods, type Spent } from "../../store/budgets.js";
import type { TaskRecord } from "../../store/task-record.js";
import { UsageExchange, type UsageScope } from "../../store/usage.js";
import { TokenBucket } from "../../timing/token-bucket.js";
import { type AllowanceOptions, QuotaAllowance, type QuotaHold, type StoreLimit } from "./allowance.js";
import { type BudgetCharge, currentPeriod, hasBudget, prepareCharge } from "./budgets.js";
import { createQuotaLookup, isCounted, type Quota, type QuotaConfig } from "./config.js";
import { type ActivityCounts, noCounts, type Risk, RiskCounter } from "./risk.js";

interface Meter extends UsageScope {
  /** The agent, tenant or skill whose entry in the configuration applies. */
  name: string;
  quota: Quota;
  rate: TokenBucket | undefined;
  allowance: QuotaAllowance | undefined;
  riskCounter: RiskCounter;
  /** Usage that has not yet been reported to the other nodes. */
  unreported: ActivityCounts | undefined;
}

type NodeUsage = UsageScope & ActivityCounts & { name: string };

/** Per kind. Beyond this, the least recently used meter is evicted, losing its rate state and risk counts. */
const MAX_METERS = 100_000;

/** A budget has no fixed time to retry after, since that is the rest of its period. */
const LIMIT_MESSAGES: Record<StoreLimit, [what: string, retryMs?: number]> = {
  running: ["running tasks", 1000],
  waiting: ["waiting tasks", 10_000],
  storedBytes: ["stored bytes", 60_000],
  tokens: ["tokens"],
  cents: ["cents"],
};

export class Quotas {
  private readonly meters: Record<UsageScope["kind"], LRUCache<string, Meter>>;
  private readonly board: UsageExchange<NodeUsage> | undefined;
  /** Tenants and skills get meters only if they have a configured quota. */
  private readonly limits: { tenant: boolean; skill: boolean };
  private readonly findQuota: ReturnType<typeof createQuotaLookup>;
  private unreported: Meter[] = [];

  constructor(
    private readonly config: QuotaConfig,
    private readonly options: AllowanceOptions,
  ) {
    // Use `maxSize`, because `max` would allocate the whole cache up front.
    const meters = () => new LRUCache<string, Meter>({ maxSize: MAX_METERS, sizeCalculation: () => 1 });
    this.meters = { caller: meters(), anonymous: meters(), tenant: meters(), skill: meters() };
    this.findQuota = createQuotaLookup(config);
    this.board = options.shared ? new UsageExchange(options.storage, options.agent) : undefined;
    const any = (...sections: object[]) => sections.some((section) => Object.keys(section).length > 0);
    this.limits = { tenant: any(config.tenant, config.tenants), skill: any(config.skill, config.skills) };
  }

  /** Counts a request, or throws RATE_LIMITED. One that exceeds the caller's rate is not charged to the tenant. */
  countRequest(principal: Principal): void {
    const now = performance.now();
    this.spend(this.callerMeter(principal), now);
    if (this.limits.tenant) this.spend(this.meter("tenant", principal.caller.tenant), now);
  }

  /** Counts a message to a skill, or throws RATE_LIMITED. */
  countMessage(skill: string): void {
    if (this.limits.skill) this.spend(this.meter("skill", skill), performance.now());
  }

  /** Reserves quota for a new task. Returns a promise if it must query the store, with the error if a quota is full. */
  reserve(
    principal: Principal,
    skill: string,
    message: Message,
    hold: QuotaHold,
  ): Promise<A2AError | undefined> | undefined {
    const meters = this.metersOfTask(principal, skill);
    const now = performance.now();
    let limitsBytes = false;
    for (const meter of meters) {
      limitsBytes ||= meter.quota.storedBytes !== undefined;
      if (!meter.allowance || meter.allowance.fits(now)) continue;
      return meter.allowance.count().then((reached) => {
        if (!reached) return this.reserve(principal, skill, message, hold);
        const [what, retryMs = this.period(meter).endsAt - this.options.now()] = LIMIT_MESSAGES[reached];
        return quotaExceeded(meter, reached, `${meter.quota[reached]} ${what}`, retryMs);
      });
    }
    const bytes = limitsBytes ? Buffer.byteLength(JSON.stringify(message)) : 0;
    for (const { allowance } of meters) allowance?.take(bytes, hold);
    return undefined;
  }

  /** The most tasks that may run at once for this agent, tenant or skill. */
  runningLimit(kind: UsageScope["kind"], name: string): number {
    return this.findQuota(kind, name).running ?? Number.POSITIVE_INFINITY;
  }

  /** Returns an error message if a task's `count`th call of this kind exceeds its budget. */
  overBudget(kind: string, count: number): string | undefined {
    const budget = kind === "effect" ? "effects" : kind === "delegate" ? "delegations" : "steps";
    const most = this.config.task[budget];
    return count > most
      ? `The task has used its budget of ${most} ${budget}, which quotas.task.${budget} sets`
      : undefined;
  }

  /** Prepares the commit of an amount that a running task has spent. */
  chargeBudgets({ principal, skill, node = "" }: TaskRecord, amount: Spent): Promise<BudgetCharge> {
    const shared = this.metersOfTask(principal, skill)
      .filter(({ quota }) => hasBudget(quota))
      .map((meter) => ({ period: this.period(meter), budget: meter.quota, usedUp: () => meter.allowance?.expire() }));
    return prepareCharge(this.options.storage.database, { node, amount, own: this.config.task, shared });
  }

  dropEndedBudgets(): Promise<void> {
    return dropEndedPeriods(this.options.storage, this.options.now());
  }

  recordEvent(principal: Principal, event: "denials" | "probes"): void {
    const meter = this.callerMeter(principal);
    meter.riskCounter.current[event]++;
    if (this.board) this.unreportedCounts(meter)[event]++;
  }

  readonly getRisk = (principal: Principal): Risk => this.callerMeter(principal).riskCounter.risk;

  /** Reports this node's usage to the other nodes, and charges theirs here. */
  async reconcile(): Promise<void> {
    const spent = this.unreported.splice(0).map((meter) => {
      const { kind, key, name, unreported } = meter;
      meter.unreported = undefined;
      return { kind, key, name, ...(unreported as ActivityCounts) };
    });
    for (const { kind, key, name, requests, denials, probes } of (await this.board?.exchange(spent)) ?? []) {
      const { rate, riskCounter } = this.meter(kind, key, name);
      rate?.charge(requests, performance.now());
      riskCounter.current.requests += requests;
      riskCounter.current.denials += denials;
      riskCounter.current.probes += probes;
    }
  }

  /** Call once a minute. Ages the risk counts and drops the meters of idle callers. */
  rotateWindow(): void {
    const now = performance.now();
    for (const meters of Object.values(this.meters)) {
      const idle: string[] = [];
      meters.forEach(({ riskCounter, rate }, key) => {
        if (!riskCounter.rotateWindow() && rate?.isFull(now) !== false) idle.push(key);
      });
      for (const key of idle) meters.delete(key);
    }
  }

  private spend(meter: Meter, now: number): void {
    meter.riskCounter.current.requests++;
    const wait = meter.rate?.take(now);
    if (wait) throw quotaExceeded(meter, "rate", `${meter.quota.rate} requests in ${meter.quota.per ?? 1000} ms`, wait);
    if (this.board) this.unreportedCounts(meter).requests++;
  }

  private unreportedCounts(meter: Meter): ActivityCounts {
    if (!meter.unreported) this.unreported.push(meter);
    meter.unreported ??= noCounts();
    return meter.unreported;
  }

  private period(meter: Meter) {
    return currentPeriod(this.options.agent, meter, meter.quota, this.options.now());
  }

  private metersOfTask(principal: Principal, skill: string): Meter[] {
    const meters = [this.callerMeter(principal)];
    if (this.limits.tenant) meters.push(this.meter("tenant", principal.caller.tenant));
    if (this.limits.skill) meters.push(this.meter("skill", skill));
    return meters;
  }

  private callerMeter({ anonymous, owner, caller }: Principal): Meter {
    return anonymous ? this.meter("anonymous", "") : this.meter("caller", owner, caller.agent);
  }

  private meter(kind: UsageScope["kind"], key: string, name = key): Meter {
    const meters = this.meters[kind];
    const known = meters.get(key);
    if (known) return known;
    const quota = this.findQuota(kind, name);
    const rate = quota.rate === undefined ? undefined : new TokenBucket({ ...quota, rate: quota.rate });
    const allowance =
      isCounted(quota) || hasBudget(quota) ? new QuotaAllowance({ kind, key }, quota, this.options) : undefined;
    const meter: Meter = {
      kind,
      key,
      name,
      quota,
      rate,
      allowance,
      riskCounter: new RiskCounter(),
      unreported: undefined,
    };
    meters.set(key, meter);
    return meter;
  }
}

function quotaExceeded({ kind }: UsageScope, limit: string, amount: string, waitMs: number): A2AError {
  const seconds = String(Math.ceil(waitMs / 1000));
  const whose = kind === "anonymous" ? "Anonymous callers have reached their" : `This ${kind} has reached its`;
  return new A2AError("RATE_LIMITED", `${whose} quota of ${amount}`, {
    metadata: { quota: `${kind}.${limit}`, retryAfter: seconds },
    headers: { "retry-after": seconds },
  });
}
