import type { Principal } from "../../store/audit-record.js";
import type { TaskRecord } from "../../store/task-record.js";
import { ANONYMOUS_OWNER } from "../../store/usage.js";
import { HighChurnMap } from "../high-churn-map.js";
import type { NodeContext } from "../options.js";
import { DutyCycle } from "./duty-cycle.js";
import { callerKey } from "./memory.js";

const NO_LIMIT = Number.POSITIVE_INFINITY;

class CountsByKey {
  private readonly here = new HighChurnMap<string, number>();
  /** An estimate for the other nodes: the last count read, assuming that each has since started as many as this node. */
  readonly elsewhere = new Map<string, number>();

  remaining(key: string, limit: number, { cluster }: { cluster: boolean }): number {
    if (limit === NO_LIMIT) return limit;
    return limit - (this.here.get(key) ?? 0) - (cluster ? (this.elsewhere.get(key) ?? 0) : 0);
  }

  add(key: string, count: number, otherNodes: number): void {
    const total = (this.here.get(key) ?? 0) + count;
    if (total > 0) this.here.set(key, total);
    else this.here.delete(key);
    if (otherNodes > 0) this.addElsewhere(key, count * otherNodes);
  }

  addElsewhere(key: string, count: number): void {
    this.elsewhere.set(key, (this.elsewhere.get(key) ?? 0) + count);
  }
}

/** Enforces the `running` quotas whenever this node starts a task. The gate checks them only for new tasks. */
export class RunningCounts {
  otherNodes = 0;
  private readonly counts = { caller: new CountsByKey(), tenant: new CountsByKey(), skill: new CountsByKey() };
  private readonly reads = new DutyCycle(20);
  private reading: Promise<void> | undefined;

  constructor(private readonly engine: NodeContext) {}

  /** How many more of a caller's tasks may start. For a new task, the gate has already counted the other nodes. */
  remaining(principal: Principal, skill?: string, isNew = false): number {
    const { gate } = this.engine;
    const { counts } = this;
    const { agent, tenant } = principal.caller;
    const scope = { cluster: !isNew && this.otherNodes > 0 };
    const own = gate.runningQuota(principal.anonymous ? "anonymous" : "caller", agent);
    return Math.min(
      counts.caller.remaining(callerKey(principal), own, scope),
      counts.tenant.remaining(tenant, gate.runningQuota("tenant", tenant), scope),
      skill === undefined ? NO_LIMIT : counts.skill.remaining(skill, gate.runningQuota("skill", skill), scope),
    );
  }

  /** Pass 1 when a task starts, and -1 when it stops. */
  add({ principal, skill, epoch }: TaskRecord, count: 1 | -1): void {
    const { gate } = this.engine;
    const { counts } = this;
    const { tenant } = principal.caller;
    const others = count > 0 && epoch > 1 ? this.otherNodes : 0;
    counts.caller.add(callerKey(principal), count, others);
    if (gate.runningQuota("tenant", tenant) < NO_LIMIT) counts.tenant.add(tenant, count, others);
    if (gate.runningQuota("skill", skill) < NO_LIMIT) counts.skill.add(skill, count, others);
  }

  /** Reloads the other nodes' counts, unless they are recent. On failure, the previous counts stay in use. */
  refresh(): Promise<void> | undefined {
    if (this.otherNodes === 0 || !this.reads.isReady) return undefined;
    this.reading ??= this.read()
      .catch((err) => this.engine.log.debug({ err }, "could not count the other nodes' tasks"))
      .finally(() => {
        this.reading = undefined;
      });
    return this.reading;
  }

  private async read(): Promise<void> {
    const { agent, lease, store } = this.engine;
    const { counts } = this;
    this.reads.begin();
    const rows = await store.work.runningElsewhere(agent.name, lease.node);
    this.reads.end();
    for (const { elsewhere } of Object.values(counts)) elsewhere.clear();
    for (const { owner, tenant, skill, total } of rows) {
      counts.caller.addElsewhere(owner.startsWith(ANONYMOUS_OWNER) ? "" : owner, total);
      counts.tenant.addElsewhere(tenant, total);
      counts.skill.addElsewhere(skill, total);
    }
  }
}
