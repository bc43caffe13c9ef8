import type { Principal } from "../../store/audit-record.js";
import type { TaskRecord } from "../../store/task-record.js";
import { ANONYMOUS_OWNER } from "../../store/usage.js";
import { ChurnMap } from "../churn-map.js";
import type { RunContext } from "../options.js";
import { DutyCycle } from "./duty-cycle.js";
import { callerKey } from "./memory.js";

const NO_LIMIT = Number.POSITIVE_INFINITY;

/** The running tasks of each caller, of each tenant or of each skill. */
class Counts {
  private readonly here = new ChurnMap<string, number>();
  /** Those on other nodes: as last read, and as many again on each of them as this node has started since. */
  readonly elsewhere = new Map<string, number>();

  left(key: string, limit: number, { cluster }: { cluster: boolean }): number {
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

/** Holds the tasks that a node starts to their `running` quotas. The gate does so only for new ones. */
export class RunningCounts {
  otherNodes = 0;
  private readonly counts = { caller: new Counts(), tenant: new Counts(), skill: new Counts() };
  private readonly reads = new DutyCycle(20);
  private reading: Promise<void> | undefined;

  constructor(private readonly engine: RunContext) {}

  /** How many more of its tasks may start. A new task leaves the other nodes out, since the gate has counted them. */
  left(principal: Principal, skill?: string, isNew = false): number {
    const { gate } = this.engine;
    const { counts } = this;
    const { agent, tenant } = principal.caller;
    const scope = { cluster: !isNew && this.otherNodes > 0 };
    const own = gate.runningQuota(principal.anonymous ? "anonymous" : "caller", agent);
    return Math.min(
      counts.caller.left(callerKey(principal), own, scope),
      counts.tenant.left(tenant, gate.runningQuota("tenant", tenant), scope),
      skill === undefined ? NO_LIMIT : counts.skill.left(skill, gate.runningQuota("skill", skill), scope),
    );
  }

  /** Counts a task that starts or, with -1, one that has stopped. */
  add({ principal, skill, epoch }: TaskRecord, count: 1 | -1): void {
    const { gate } = this.engine;
    const { counts } = this;
    const { tenant } = principal.caller;
    const others = count > 0 && epoch > 1 ? this.otherNodes : 0;
    counts.caller.add(callerKey(principal), count, others);
    if (gate.runningQuota("tenant", tenant) < NO_LIMIT) counts.tenant.add(tenant, count, others);
    if (gate.runningQuota("skill", skill) < NO_LIMIT) counts.skill.add(skill, count, others);
  }

  /** Reads what the other nodes run, unless that was done a moment ago. If it fails, the last counts stand. */
  refresh(): Promise<void> | undefined {
    if (this.otherNodes === 0 || !this.reads.isRested) return undefined;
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
