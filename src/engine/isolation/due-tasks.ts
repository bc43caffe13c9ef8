/**
 * Starts due tasks fairly across owners. Each round scans one page of due tasks to find their owners, then reads only
 * as many of each owner's tasks as can start. So a round's cost does not depend on the size of the backlog.
 */

import type { NodeCapability, NodeShare } from "../../store/scheduler-store.js";
import type { TaskRecord } from "../../store/task-record.js";
import { expire } from "../machine/lease.js";
import type { NodeContext } from "../options.js";
import type { Runner } from "../runner.js";
import { DutyCycle } from "./duty-cycle.js";
import { type DueOwner, FairQueue } from "./fair-queue.js";

/** The most tasks started in one round. Kept small, since requests wait for a round to finish. */
const MAX_STARTS = 32;
/** The most due tasks scanned for their owners in one round. */
const SCAN_PAGE = 2000;
/** Due tasks are partitioned between the nodes. For this long, a task is left to the node whose share it is in. */
const SHARE_PRIORITY_MS = 100;
const START = Number.MIN_SAFE_INTEGER;

interface OwnerPage {
  entry: DueOwner;
  tasks: TaskRecord[];
  full: boolean;
}

export class DueTasks {
  share: NodeShare | undefined;
  private readonly queue = new FairQueue();
  /** The scan's cursor: the owners of all tasks due by this time have been queued. */
  private scannedTo = START;
  private readonly fullScans = new DutyCycle(20);
  private scanning = false;

  constructor(
    private readonly engine: NodeContext,
    private readonly runner: Runner,
    private readonly capability: NodeCapability,
  ) {}

  /** Whether any due task may be waiting for its turn or for capacity. */
  get hasBacklog(): boolean {
    return !this.queue.isEmpty;
  }

  /** Queues the owner of a task that a commit on this node has made due. */
  add({ principal }: TaskRecord): void {
    const entry = this.queue.add(principal.caller.tenant, principal.owner);
    entry.hasNew = true;
    entry.blocked = false;
  }

  retryBlocked(): void {
    this.queue.unblockAll();
  }

  /** Returns whether another round should follow at once. */
  async startRound(): Promise<boolean> {
    const { runner } = this;
    const now = this.engine.clock.now();
    const moreOwners = await this.findOwners(now);
    if (this.hasBacklog) await runner.counts.refresh();
    const allotments = this.queue.divide(Math.min(runner.freeSlots, MAX_STARTS), this.allowed);
    const pages = await Promise.all(allotments.map(({ entry, limit }) => this.read(entry, now, limit)));
    for (const { entry } of pages) this.queue.moveToBack(entry);
    await Promise.all(pages.map((page) => this.start(page)));
    return moreOwners || this.queue.divide(Math.min(runner.freeSlots, 1), this.allowed).length > 0;
  }

  private readonly allowed = ({ principal }: DueOwner): number =>
    principal ? this.runner.counts.remaining(principal) : MAX_STARTS;

  /** Returns whether there is more to scan. Other nodes can add tasks behind the cursor, so the scan restarts regularly. */
  private async findOwners(now: number): Promise<boolean> {
    const { agent, store } = this.engine;
    if (now < this.scannedTo || (!this.scanning && this.fullScans.isReady)) this.scannedTo = START;
    const fromStart = this.scannedTo === START;
    if (fromStart) this.fullScans.begin();
    const { owners, through, count } = await store.work.dueOwners(agent.name, this.scannedTo, now, SCAN_PAGE);
    for (const { tenant, owner } of owners) this.queue.add(tenant, owner);
    const more = count === SCAN_PAGE;
    if (this.scanning && !more) this.fullScans.end();
    this.scanning = more && (fromStart || this.scanning);
    this.scannedTo = through;
    return more;
  }

  private async read(entry: DueOwner, now: number, limit: number): Promise<OwnerPage> {
    const { scheduler, store } = this.engine;
    const { owner, after } = entry;
    const share = after ? undefined : this.share;
    entry.hasNew = false;
    const own = share ? await store.work.due(this.capability, now, { owner, limit, share }) : [];
    if (own.length === limit) return { entry, tasks: own, full: true };
    const all = await store.work.due(this.capability, now, { owner, limit, after });
    if (!share) return { entry, tasks: all, full: all.length === limit };

    // Fill up from the shares of other nodes, which may be full, dead or without the skill.
    const others = all.filter((task) => !own.some(({ id }) => id === task.id));
    const freeAt = (task: TaskRecord) => (task.dueAt ?? task.updatedAt) + SHARE_PRIORITY_MS;
    for (const task of others) if (freeAt(task) > now) scheduler.wakeAt(freeAt(task));
    const tasks = [...own, ...others.filter((task) => freeAt(task) <= now)].slice(0, limit);
    return { entry, tasks, full: tasks.length === limit };
  }

  private async start({ entry, tasks, full }: OwnerPage): Promise<void> {
    const commits = await Promise.all(tasks.map((task) => this.runner.startDue(task, expire)));
    const declined = commits.filter(({ task }, at) => task.version === tasks[at]?.version).length;
    // An owner who had a task started goes behind those who did not.
    if (declined < tasks.length) this.queue.moveToBack(entry);
    const last = tasks.at(-1);
    entry.principal ??= last?.principal;

    // If the oldest tasks cannot start (a skill's quota is full, say), later rounds page past them to find some that
    // can.
    const wasSearching = entry.after !== undefined;
    const atQuota = this.allowed(entry) <= 0;
    const searches = full && !atQuota && (wasSearching || (declined > 0 && entry.searches.isReady));
    entry.after = searches && last ? { dueAt: last.dueAt ?? 0, id: last.id } : undefined;
    if (searches && !wasSearching) entry.searches.begin();
    if (wasSearching && !searches) entry.searches.end();
    if (searches || entry.hasNew) return;
    if (declined > 0 || wasSearching) entry.blocked = true;
    else if (!full) this.queue.remove(entry);
  }
}
