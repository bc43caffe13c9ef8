/** Enforces the quotas of callers, tenants and skills. Most requests are checked in memory, synchronously. */
import { LRUCache } from "lru-cache";
import { A2AError } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import type { Principal } from "../../store/audit-record.js";
import { type Holder, SpendingBoard } from "../../store/usage.js";
import { Rate } from "../../timing/token-bucket.js";
import { Behaviour, type Counts, noCounts, type Risk } from "./behaviour.js";
import { isCounted, type Quota, type QuotaConfig, quotasOf } from "./config.js";
import { type Reached, Room, type RoomOptions } from "./room.js";

interface Meter extends Holder {
  /** The agent, tenant or skill whose entry in the configuration applies. */
  name: string;
  quota: Quota;
  rate: Rate | undefined;
  room: Room | undefined;
  behaviour: Behaviour;
  /** Usage that has not yet been reported to the other nodes. */
  untold: Counts | undefined;
}

type Spent = Holder & Counts & { name: string };

/** Per kind. Beyond this, the least recently used meter is evicted, losing its rate state and risk counts. */
const MAX_METERS = 100_000;

const REACHED: Record<Reached, [what: string, retryMs: number]> = {
  running: ["running tasks", 1000],
  waiting: ["waiting tasks", 10_000],
  storedBytes: ["stored bytes", 60_000],
};

export class Quotas {
  private readonly meters: Record<Holder["kind"], LRUCache<string, Meter>>;
  private readonly board: SpendingBoard<Spent> | undefined;
  /** Tenants and skills get meters only if they have a configured quota. */
  private readonly limits: { tenant: boolean; skill: boolean };
  private readonly quotaOf: ReturnType<typeof quotasOf>;
  private untold: Meter[] = [];

  constructor(
    private readonly config: QuotaConfig,
    private readonly options: RoomOptions,
  ) {
    // Use `maxSize`, because `max` would allocate the whole cache up front.
    const meters = () => new LRUCache<string, Meter>({ maxSize: MAX_METERS, sizeCalculation: () => 1 });
    this.meters = { caller: meters(), anonymous: meters(), tenant: meters(), skill: meters() };
    this.quotaOf = quotasOf(config);
    this.board = options.shared ? new SpendingBoard(options.storage, options.agent) : undefined;
    const any = (...sections: object[]) => sections.some((section) => Object.keys(section).length > 0);
    this.limits = { tenant: any(config.tenant, config.tenants), skill: any(config.skill, config.skills) };
  }

  /** Counts a request, or throws RATE_LIMITED. One that exceeds the caller's rate is not charged to the tenant. */
  request(principal: Principal): void {
    const now = performance.now();
    this.spend(this.callerOf(principal), now);
    if (this.limits.tenant) this.spend(this.meter("tenant", principal.caller.tenant), now);
  }

  /** Counts a message to a skill, or throws RATE_LIMITED. */
  message(skill: string): void {
    if (this.limits.skill) this.spend(this.meter("skill", skill), performance.now());
  }

  /** Reserves quota for a new task. Returns a promise if it must query the store, with the error if a quota is full. */
  reserve(principal: Principal, skill: string, message: Message): Promise<A2AError | undefined> | undefined {
    const meters = [this.callerOf(principal)];
    if (this.limits.tenant) meters.push(this.meter("tenant", principal.caller.tenant));
    if (this.limits.skill) meters.push(this.meter("skill", skill));
    const now = performance.now();
    let weighed = false;
    for (const meter of meters) {
      weighed ||= meter.quota.storedBytes !== undefined;
      if (!meter.room || meter.room.fits(now)) continue;
      return meter.room.count().then((reached) => {
        if (!reached) return this.reserve(principal, skill, message);
        const [what, retryMs] = REACHED[reached];
        return exhausted(meter, reached, `${meter.quota[reached]} ${what}`, retryMs);
      });
    }
    const bytes = weighed ? Buffer.byteLength(JSON.stringify(message)) : 0;
    for (const { room } of meters) room?.take(bytes);
    return undefined;
  }

  /** The most tasks that may run at once for this agent, tenant or skill. */
  running(kind: Holder["kind"], name: string): number {
    return this.quotaOf(kind, name).running ?? Number.POSITIVE_INFINITY;
  }

  /** Returns an error message if a task's `count`th call of this kind exceeds its budget. */
  overBudget(kind: string, count: number): string | undefined {
    const budget = kind === "effect" ? "effects" : kind === "delegate" ? "delegations" : "steps";
    const most = this.config.task[budget];
    return count > most
      ? `The task has used its budget of ${most} ${budget}, which quotas.task.${budget} sets`
      : undefined;
  }

  note(principal: Principal, event: "denials" | "probes"): void {
    const meter = this.callerOf(principal);
    meter.behaviour.current[event]++;
    if (this.board) this.toTell(meter)[event]++;
  }

  readonly riskOf = (principal: Principal): Risk => this.callerOf(principal).behaviour.risk;

  /** Reports this node's usage to the other nodes, and charges theirs here. */
  async reconcile(): Promise<void> {
    const spent = this.untold.splice(0).map((meter) => {
      const { kind, key, name, untold } = meter;
      meter.untold = undefined;
      return { kind, key, name, ...(untold as Counts) };
    });
    for (const { kind, key, name, requests, denials, probes } of (await this.board?.exchange(spent)) ?? []) {
      const { rate, behaviour } = this.meter(kind, key, name);
      rate?.charge(requests, performance.now());
      behaviour.current.requests += requests;
      behaviour.current.denials += denials;
      behaviour.current.probes += probes;
    }
  }

  /** Call once a minute. Ages the risk counts and drops the meters of idle callers. */
  turn(): void {
    const now = performance.now();
    for (const meters of Object.values(this.meters)) {
      const quiet: string[] = [];
      meters.forEach(({ behaviour, rate }, key) => {
        if (!behaviour.turn() && rate?.isFull(now) !== false) quiet.push(key);
      });
      for (const key of quiet) meters.delete(key);
    }
  }

  private spend(meter: Meter, now: number): void {
    meter.behaviour.current.requests++;
    const wait = meter.rate?.take(now);
    if (wait) throw exhausted(meter, "rate", `${meter.quota.rate} requests in ${meter.quota.per ?? 1000} ms`, wait);
    if (this.board) this.toTell(meter).requests++;
  }

  private toTell(meter: Meter): Counts {
    if (!meter.untold) this.untold.push(meter);
    meter.untold ??= noCounts();
    return meter.untold;
  }

  private callerOf({ anonymous, owner, caller }: Principal): Meter {
    return anonymous ? this.meter("anonymous", "") : this.meter("caller", owner, caller.agent);
  }

  private meter(kind: Holder["kind"], key: string, name = key): Meter {
    const meters = this.meters[kind];
    const known = meters.get(key);
    if (known) return known;
    const quota = this.quotaOf(kind, name);
    const rate = quota.rate === undefined ? undefined : new Rate({ ...quota, rate: quota.rate });
    const room = isCounted(quota) ? new Room({ kind, key }, quota, this.options) : undefined;
    const meter: Meter = { kind, key, name, quota, rate, room, behaviour: new Behaviour(), untold: undefined };
    meters.set(key, meter);
    return meter;
  }
}

function exhausted({ kind }: Holder, limit: string, amount: string, waitMs: number): A2AError {
  const seconds = String(Math.ceil(waitMs / 1000));
  const whose = kind === "anonymous" ? "Anonymous callers have reached their" : `This ${kind} has reached its`;
  return new A2AError("RATE_LIMITED", `${whose} quota of ${amount}`, {
    metadata: { quota: `${kind}.${limit}`, retryAfter: seconds },
    headers: { "retry-after": seconds },
  });
}
