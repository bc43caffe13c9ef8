import { setTimeout as sleep } from "node:timers/promises";
import type { Deployment } from "../deployment/deployment.js";
import type { Clock } from "../engine/clock.js";
import { dropAuditBlocks } from "./audit.js";
import { deadLetters } from "./dead-letters.js";
import { type Place, SweepLease } from "./lease.js";
import { dropOldNames } from "./names.js";
import { type Rules, recordRules, rulesOf, rulesOfOthers } from "./rules.js";
import { WALKS, type Walk } from "./walks.js";

/**
 * After each step, a sweep sleeps for this multiple of the step's duration, so it slows down when the node is busy. It
 * sleeps less while deleting, since it must outpace a node that adds rows at full load.
 */
const REST = { removing: 1, looking: 4 };
const MAX_REST_MS = 1000;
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
    const own = rulesOf(deployment.config, agent);
    if (!this.recorded) await recordRules(deployment, own);
    this.recorded = true;
    await new Round(deployment, { rules: own, clock, signal }).runAfter(own.retention.every, { audit: true });
    for (const rules of await rulesOfOthers(deployment, agent)) {
      if (signal.aborted) return;
      await new Round(deployment, { rules, clock, signal }).runAfter(2 * rules.retention.every, { audit: false });
    }
  }

  /** Stops a running sweep after its current step. */
  stop(): void {
    this.stopping.abort();
  }
}

/** One sweep for one agent. */
class Round {
  private readonly lease: SweepLease;
  private place: Place = { after: "" };
  private renewedAt = 0;
  private restedAt = 0;

  constructor(
    private readonly deployment: Deployment,
    private readonly options: { rules: Rules; clock: Clock; signal: AbortSignal },
  ) {
    this.lease = new SweepLease(deployment, options.rules.agent);
  }

  /** Sweeps if the last sweep ended `pause` ms ago and no other node holds the lease. Resumes an interrupted sweep. */
  async runAfter(pause: number, { audit }: { audit: boolean }): Promise<void> {
    const { log } = this.deployment;
    const start = await this.lease.take(pause);
    if (!start) return;
    this.renewedAt = this.restedAt = performance.now();
    const walks = Object.entries({ ...WALKS, deadLetters, ...(audit && { audit: this.audit }) });
    const resumeAt = walks.findIndex(([name]) => name === start.walk);
    const removed: Record<string, number> = {};
    for (const [name, walk] of walks.slice(Math.max(resumeAt, 0))) {
      try {
        await this.walk(walk, name === start.walk ? start : { walk: name, after: "" }, removed);
      } catch (err) {
        if (this.options.signal.aborted || err instanceof TakenOver) return this.lease.release(this.place);
        // One scan that keeps failing must not block the others.
        log.warn({ err, walk: name }, "a table scan of the retention sweep failed");
      }
    }
    await this.lease.release();
    if (Object.keys(removed).length > 0) log.info({ of: this.options.rules.agent, removed }, "deleted expired data");
  }

  private async walk(walk: Walk, start: Place, totals: Record<string, number>): Promise<void> {
    const { database, commits } = this.deployment;
    const { rules, clock } = this.options;
    const name = start.walk as string;
    let pace = REST.looking;
    for (let after: string | undefined = start.after; after !== undefined; ) {
      this.place = { walk: name, after };
      await this.rest(pace);
      const sweep = { database, commits, ...rules, now: clock.now() };
      const { removed, next } = await walk(sweep, after);
      if (removed > 0) totals[name] = (totals[name] ?? 0) + removed;
      pace = removed > 0 ? REST.removing : REST.looking;
      after = next;
    }
  }

  private readonly audit: Walk = async ({ now, retention }) => {
    const before = Math.max(now - retention.audit, 0);
    const rest = () => this.rest(REST.removing);
    const removed = await dropAuditBlocks(this.deployment, before, rest);
    await dropOldNames(this.deployment, { rules: this.options.rules, now, rest });
    return { removed, next: undefined };
  };

  private async rest(pace: number): Promise<void> {
    const now = performance.now();
    await sleep(Math.min(pace * (now - this.restedAt), MAX_REST_MS), undefined, { signal: this.options.signal });
    if (now - this.renewedAt > RENEW_MS) {
      if (!(await this.lease.renew(this.place))) throw new TakenOver();
      this.renewedAt = now;
    }
    this.restedAt = performance.now();
  }
}

class TakenOver extends Error {}
