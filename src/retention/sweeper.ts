import { setTimeout as sleep } from "node:timers/promises";
import type { Deployment } from "../deployment/deployment.js";
import type { Clock } from "../engine/clock.js";
import { dropAuditBlocks } from "./audit.js";
import { scanDeadLetters } from "./dead-letters.js";
import { dropOldPseudonyms } from "./erase-names.js";
import { SweepLease, type SweepPosition } from "./lease.js";
import { type RetentionRules, readOtherAgentsRules, storeRules, toRetentionRules } from "./rules.js";
import { TABLE_SCANS, type TableScan } from "./table-scans.js";

/**
 * After each step, a sweep sleeps for this multiple of the step's duration, so it slows down when the node is busy. It
 * sleeps less while deleting, since it must outpace a node that adds rows at full load.
 */
const SLEEP_FACTOR = { removing: 1, looking: 4 };
const MAX_SLEEP_MS = 1000;
const RENEW_MS = 10_000;

/** Deletes one agent's expired data, and also that of agents which no node is sweeping for any more. */
export class Sweeper {
  private readonly stopping = new AbortController();
  private recorded = false;

  constructor(
    private readonly deployment: Deployment,
    private readonly options: { agent: string; clock: Clock },
  ) {}

  async sweep(): Promise<void> {
    const { deployment } = this;
    const { agent, clock } = this.options;
    const { signal } = this.stopping;
    const own = toRetentionRules(deployment.config, agent);
    if (!this.recorded) await storeRules(deployment, own);
    this.recorded = true;
    await new SweepRun(deployment, { rules: own, clock, signal }).runIfDue(own.retention.every, { audit: true });
    for (const rules of await readOtherAgentsRules(deployment, agent)) {
      if (signal.aborted) return;
      await new SweepRun(deployment, { rules, clock, signal }).runIfDue(2 * rules.retention.every, { audit: false });
    }
  }

  /** Stops a running sweep after its current step. */
  stop(): void {
    this.stopping.abort();
  }
}

/** One sweep for one agent. */
class SweepRun {
  private readonly lease: SweepLease;
  private place: SweepPosition = { after: "" };
  private renewedAt = 0;
  private resumedAt = 0;

  constructor(
    private readonly deployment: Deployment,
    private readonly options: { rules: RetentionRules; clock: Clock; signal: AbortSignal },
  ) {
    this.lease = new SweepLease(deployment, options.rules.agent);
  }

  /** Sweeps if the last sweep ended `pause` ms ago and no other node holds the lease. Resumes an interrupted sweep. */
  async runIfDue(pause: number, { audit }: { audit: boolean }): Promise<void> {
    const { log } = this.deployment;
    const start = await this.lease.acquire(pause);
    if (!start) return;
    this.renewedAt = this.resumedAt = performance.now();
    const scans = Object.entries({ ...TABLE_SCANS, deadLetters: scanDeadLetters, ...(audit && { audit: this.audit }) });
    const resumeAt = scans.findIndex(([name]) => name === start.walk);
    const removed: Record<string, number> = {};
    for (const [name, scan] of scans.slice(Math.max(resumeAt, 0))) {
      try {
        await this.runScan(scan, name === start.walk ? start : { walk: name, after: "" }, removed);
      } catch (err) {
        if (this.options.signal.aborted || err instanceof SweepLeaseLost) return this.lease.release(this.place);
        // One scan that keeps failing must not block the others.
        log.warn({ err, walk: name }, "a table scan of the retention sweep failed");
      }
    }
    await this.lease.release();
    if (Object.keys(removed).length > 0) log.info({ of: this.options.rules.agent, removed }, "deleted expired data");
  }

  private async runScan(scan: TableScan, start: SweepPosition, totals: Record<string, number>): Promise<void> {
    const { database, commits } = this.deployment;
    const { rules, clock } = this.options;
    const name = start.walk as string;
    let factor = SLEEP_FACTOR.looking;
    for (let after: string | undefined = start.after; after !== undefined; ) {
      this.place = { walk: name, after };
      await this.throttle(factor);
      const sweep = { database, commits, ...rules, now: clock.now() };
      const { removed, next } = await scan(sweep, after);
      if (removed > 0) totals[name] = (totals[name] ?? 0) + removed;
      factor = removed > 0 ? SLEEP_FACTOR.removing : SLEEP_FACTOR.looking;
      after = next;
    }
  }

  private readonly audit: TableScan = async ({ now, retention }) => {
    const before = Math.max(now - retention.audit, 0);
    const throttle = () => this.throttle(SLEEP_FACTOR.removing);
    const removed = await dropAuditBlocks(this.deployment, before, throttle);
    await dropOldPseudonyms(this.deployment, { rules: this.options.rules, now, rest: throttle });
    return { removed, next: undefined };
  };

  private async throttle(factor: number): Promise<void> {
    const now = performance.now();
    await sleep(Math.min(factor * (now - this.resumedAt), MAX_SLEEP_MS), undefined, { signal: this.options.signal });
    if (now - this.renewedAt > RENEW_MS) {
      if (!(await this.lease.renew(this.place))) throw new SweepLeaseLost();
      this.renewedAt = now;
    }
    this.resumedAt = performance.now();
  }
}

class SweepLeaseLost extends Error {}
