import { setTimeout as sleep } from "node:timers/promises";
import { ChurnMap } from "../engine/churn-map.js";
import { newId } from "../store/ids.js";
import type { TaskRecord } from "../store/task-record.js";
import { NEW_EVENTS, type PushContext, RECONFIGURED } from "./context.js";
import { Courier } from "./courier.js";
import { type Holder, Lease } from "./lease.js";
import type { Pace } from "./pace.js";
import { Room } from "./room.js";
import { type WebhookRow, Webhooks } from "./webhook-rows.js";

const BATCH = 256;
/** The delay between polls of the store while webhooks are waiting for a free worker. */
const BACKLOG_MS = 20;

/** How long a stop waits for the attempts that are under way. */
const GRACE_MS = 1000;

/** A read of one task's webhooks that is in progress. `again` is set if the task changed during the read. */
type Look = { task: TaskRecord | undefined; again: boolean };

const serves = (couriers: readonly Courier[], { serial }: WebhookRow) =>
  couriers.some(({ lease }) => lease.row.serial === serial);

/** Finds webhooks with events to deliver, from this node's commits and by polling, and starts a worker for each. */
export class Sender implements Holder {
  readonly node = newId();
  readonly webhooks: Webhooks;
  private readonly room: Room;
  private readonly byTask = new ChurnMap<string, Courier[]>();
  private readonly looks = new ChurnMap<string, Look>();
  private readonly runs = new ChurnMap<Courier, Promise<void>>();
  /** The database's clock minus the monotonic clock. */
  private offset = Date.now() - performance.now();
  private running = false;
  /** Whether a webhook may be waiting for a free worker. */
  private backlog = false;
  private passes = Promise.resolve();
  private next: { at: number; timer: NodeJS.Timeout } | undefined;
  private heartbeat: NodeJS.Timeout | undefined;

  constructor(
    readonly context: PushContext,
    private readonly pace: Pace,
  ) {
    this.webhooks = new Webhooks(context.store.database, context.agent);
    this.room = new Room(context.settings.concurrency);
  }

  now(): number {
    return Math.round(this.offset + performance.now());
  }

  /** A process that is `alone` on its store releases its predecessor's leases instead of waiting for them to expire. */
  async start({ alone }: { alone: boolean }): Promise<void> {
    const { store, cluster } = this.context;
    if (alone) await store.commits.commit([this.webhooks.releaseAll()]);
    this.running = true;
    store.database.signals.subscribe(NEW_EVENTS, (taskId) => this.changed(taskId));
    store.database.signals.subscribe(RECONFIGURED, (taskId) => void this.reconfigured(taskId));
    const beat = cluster.lease / 4;
    this.heartbeat = setInterval(() => {
      for (const courier of this.runs.keys()) courier.checkpoint(beat);
    }, beat).unref();
    this.passes = this.pass();
    await this.passes;
  }

  async stop(): Promise<void> {
    this.running = false;
    clearTimeout(this.next?.timer);
    for (const courier of this.runs.keys()) courier.stop();
    const grace = () => sleep(GRACE_MS, undefined, { ref: false });
    await Promise.race([Promise.all([this.passes, ...this.runs.values()]), grace()]);
    clearInterval(this.heartbeat);
    await Promise.race([Promise.allSettled(this.runs.keys().map((courier) => courier.abandon())), grace()]);
  }

  /** Returns a lease to store with a new webhook if this node can deliver it now. That saves a commit. */
  offer(row: Pick<WebhookRow, "destination" | "owner">): Pick<WebhookRow, "node" | "due_at"> | undefined {
    if (!this.running || !this.room.has(row)) return undefined;
    return { node: this.node, due_at: this.now() + this.context.cluster.lease };
  }

  /**
   * Notifies the workers of a task's new events. `task` is its record, if they were committed on this node. Returns
   * false unless all the task's webhooks have a worker here, in which case other nodes need no signal.
   */
  changed(taskId: string, task?: TaskRecord): boolean {
    const couriers = this.byTask.get(taskId) ?? [];
    for (const courier of couriers) courier.changed(task);
    if (couriers.length === task?.webhooks?.length) return true;
    const look = this.looks.get(taskId);
    if (look) Object.assign(look, { task, again: true });
    else if (this.running) this.look(taskId, { task, again: false }).catch(this.warn);
    return false;
  }

  /** Resolves once this process will start no request with a configuration that was replaced or deleted. */
  async reconfigured(taskId: string): Promise<void> {
    const couriers = this.byTask.get(taskId) ?? [];
    await Promise.all(couriers.map(({ lease }) => lease.reread().catch(this.warn)));
    this.changed(taskId);
  }

  /** Schedules a poll within `ms`. */
  wake(ms = 0): void {
    const at = performance.now() + ms;
    if (!this.running || (this.next && this.next.at <= at)) return;
    clearTimeout(this.next?.timer);
    const queue = () => {
      this.passes = this.passes.then(() => {
        this.next = undefined;
        return this.running ? this.pass() : undefined;
      });
    };
    this.next = { at, timer: setTimeout(queue, ms).unref() };
  }

  /** Starts workers for a task's webhooks that have work. Changes that arrive during the read share one more read. */
  private async look(taskId: string, look: Look): Promise<void> {
    this.looks.set(taskId, look);
    try {
      do {
        look.again = false;
        // Note the workers before the read: one may finish during it, and its row would then show an outdated cursor.
        const served = this.byTask.get(taskId) ?? [];
        const rows = await this.webhooks.ofTask(taskId);
        for (const row of rows) {
          if (this.hasWork(row, look.task) && !serves(served, row)) this.dispatch(row, look.task);
        }
      } while (look.again && this.byTask.get(taskId)?.length !== (look.task?.webhooks?.length ?? -1));
    } finally {
      this.looks.delete(taskId);
    }
  }

  private hasWork({ node, due_at, dead_at, delivered }: WebhookRow, task: TaskRecord | undefined): boolean {
    if (due_at !== null) return node === this.node || due_at <= this.now();
    return !dead_at && (!task || delivered < task.events);
  }

  private async pass(): Promise<void> {
    const { store, cluster } = this.context;
    try {
      const { now, next } = await this.webhooks.times();
      this.offset = now - performance.now();
      const crowded = this.room.crowded();
      const rows = this.room.free > 0 ? await this.webhooks.waiting(now, crowded, BATCH) : [];
      this.backlog = this.room.free <= 0 || crowded.destinations.length + crowded.owners.length > 0;
      for (const row of rows) this.dispatch(row);
      if (rows.length >= BATCH) this.wake(BACKLOG_MS);
      if (next) this.wake(Math.min(Math.max(next - this.now(), BACKLOG_MS), cluster.poll));

      const trim = await this.webhooks.trim();
      if (trim) await store.commits.commit([trim.change]);
      if (trim?.more) this.wake(BACKLOG_MS);
    } catch (err) {
      this.warn(err);
    }
    this.wake(cluster.poll);
  }

  private dispatch(row: WebhookRow, task?: TaskRecord): void {
    const { task_id: taskId } = row;
    const others = this.byTask.get(taskId) ?? [];
    if (!this.running || serves(others, row)) return;
    if (!this.room.has(row)) {
      this.backlog = true;
      // Webhooks created together are all offered the same free slot. Those that did not get it release their lease.
      const queued = () => this.wake(BACKLOG_MS);
      if (row.node === this.node) new Lease(this, row).release({ due_at: this.now() }).then(queued, this.warn);
      return;
    }
    const courier = new Courier(this, this.pace, row, task);
    const leave = this.room.take(row);
    const end = () => {
      leave();
      this.runs.delete(courier);
      const rest = (this.byTask.get(taskId) ?? []).filter((other) => other !== courier);
      if (rest.length > 0) this.byTask.set(taskId, rest);
      else this.byTask.delete(taskId);
      if (this.backlog || courier.missedEvents) this.wake(BACKLOG_MS);
      else if (row.due_at)
        this.wake(Math.min(Math.max(row.due_at - this.now(), BACKLOG_MS), this.context.cluster.poll));
    };
    this.byTask.set(taskId, [...others, courier]);
    // After an unexpected error the lease expires, and a later poll picks the webhook up again.
    this.runs.set(courier, courier.run().catch(this.warn).then(end));
  }

  private readonly warn = (err: unknown) =>
    this.context.log.warn({ err }, "webhook delivery hit an unexpected error, and will resume");
}
