/**
 * Starts due tasks fairly. It finds their owners by reading forward in time, a page in each round, and then reads only
 * as many of each owner's tasks as may start. So a round costs the same however many tasks are due.
 */
import type { TaskRecord } from "../../store/task-record.js";
import type { Capability, Share } from "../../store/work.js";
import { expire } from "../machine/lease.js";
import type { RunContext } from "../options.js";
import type { Runner } from "../runner.js";
import { DutyCycle } from "./duty-cycle.js";
import { type DueOwner, FairQueue } from "./fair-queue.js";

/** Tasks started in one round. Requests wait behind a round, so it is short. */
const ROUND = 64;
/** Due tasks looked through for their owners in one round. */
const SCAN = 2000;
/** How long a due task is left to the node in whose share it falls, before any other takes it. */
const FIRST_PICK_MS = 100;
const START = Number.MIN_SAFE_INTEGER;

interface Page {
  entry: DueOwner;
  tasks: TaskRecord[];
  full: boolean;
}

export class DueTasks {
  share: Share | undefined;
  private readonly queue = new FairQueue();
  /** The owners of the tasks that were due by this time have been queued. */
  private scannedTo = START;
  private readonly fullScans = new DutyCycle(20);
  private scanning = false;

  constructor(
    private readonly engine: RunContext,
    private readonly runner: Runner,
    private readonly capability: Capability,
  ) {}

  /** Whether due tasks may be waiting for their turn, or for something to be freed. */
  get hasBacklog(): boolean {
    return !this.queue.isEmpty;
  }

  /** A commit on this node has made the task due. */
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
    const turns = this.queue.divide(Math.min(runner.freeSlots, ROUND), this.allowed);
    const pages = await Promise.all(turns.map(({ entry, limit }) => this.read(entry, now, limit)));
    for (const { entry } of pages) this.queue.moveToBack(entry);
    await Promise.all(pages.map((page) => this.start(page)));
    return moreOwners || this.queue.divide(Math.min(runner.freeSlots, 1), this.allowed).length > 0;
  }

  private readonly allowed = ({ principal }: DueOwner): number =>
    principal ? this.runner.counts.left(principal) : ROUND;

  /** Another node can commit a task that was due before `scannedTo`, so the scan starts over as often as is cheap. */
  private async findOwners(now: number): Promise<boolean> {
    const { agent, store } = this.engine;
    if (now < this.scannedTo || (!this.scanning && this.fullScans.isRested)) this.scannedTo = START;
    const fromStart = this.scannedTo === START;
    if (fromStart) this.fullScans.begin();
    const { owners, through, count } = await store.work.dueOwners(agent.name, this.scannedTo, now, SCAN);
    for (const { tenant, owner } of owners) this.queue.add(tenant, owner);
    const more = count === SCAN;
    if (this.scanning && !more) this.fullScans.end();
    this.scanning = more && (fromStart || this.scanning);
    this.scannedTo = through;
    return more;
  }

  private async read(entry: DueOwner, now: number, limit: number): Promise<Page> {
    const { scheduler, store } = this.engine;
    const { owner, after } = entry;
    const share = after ? undefined : this.share;
    entry.hasNew = false;
    const own = share ? await store.work.due(this.capability, now, { owner, limit, share }) : [];
    if (own.length === limit) return { entry, tasks: own, full: true };
    const all = await store.work.due(this.capability, now, { owner, limit, after });
    if (!share) return { entry, tasks: all, full: all.length === limit };

    // Those in the shares of nodes that are full, gone or without the skill.
    const others = all.filter((task) => !own.some(({ id }) => id === task.id));
    const freeAt = (task: TaskRecord) => (task.dueAt ?? task.updatedAt) + FIRST_PICK_MS;
    for (const task of others) if (freeAt(task) > now) scheduler.wakeAt(freeAt(task));
    const tasks = [...own, ...others.filter((task) => freeAt(task) <= now)].slice(0, limit);
    return { entry, tasks, full: tasks.length === limit };
  }

  private async start({ entry, tasks, full }: Page): Promise<void> {
    const commits = await Promise.all(tasks.map((task) => this.runner.startDue(task, expire)));
    const declined = commits.filter(({ task }, at) => task.version === tasks[at]?.version).length;
    // Whoever got something goes behind those who did not.
    if (declined < tasks.length) this.queue.moveToBack(entry);
    const last = tasks.at(-1);
    entry.principal ??= last?.principal;

    const wasSearching = entry.after !== undefined;
    const atQuota = this.allowed(entry) <= 0;
    const searches = full && !atQuota && (wasSearching || (declined > 0 && entry.searches.isRested));
    entry.after = searches && last ? { dueAt: last.dueAt ?? 0, id: last.id } : undefined;
    if (searches && !wasSearching) entry.searches.begin();
    if (wasSearching && !searches) entry.searches.end();
    if (searches || entry.hasNew) return;
    if (declined > 0 || wasSearching) entry.blocked = true;
    else if (!full) this.queue.remove(entry);
  }
}
