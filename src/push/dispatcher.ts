import { setTimeout as sleep } from "node:timers/promises";
import { HighChurnMap } from "../engine/high-churn-map.js";
import { newId } from "../store/ids.js";
import type { TaskRecord } from "../store/task-record.js";
import { ConcurrencyLimiter } from "./concurrency-limiter.js";
import { NEW_EVENTS, type PushContext, RECONFIGURED } from "./context.js";
import { DeliveryWorker } from "./delivery-worker.js";
import { type LeaseHolder, WebhookLease } from "./lease.js";
import type { OriginRateLimiter } from "./origin-rate-limiter.js";
import { isNotification, type WebhookRow, WebhookTable } from "./webhook-rows.js";

const BATCH = 256;
/** The delay between polls of the store while webhooks are waiting for a free worker. */
const BACKLOG_MS = 20;

/** How long a stop waits for the attempts that are under way. */
const GRACE_MS = 1000;

/** A read of one task's webhooks that is in progress. `again` is set if the task changed during the read. */
type TaskScan = { task: TaskRecord | undefined; again: boolean };

const hasWorker = (workers: readonly DeliveryWorker[], { serial }: WebhookRow) =>
  workers.some(({ lease }) => lease.row.serial === serial);

/** Finds webhooks with events to deliver, from this node's commits and by polling, and starts a worker for each. */
export class WebhookDispatcher implements LeaseHolder {
  readonly node = newId();
  readonly webhooks: WebhookTable;
  private readonly concurrency: ConcurrencyLimiter;
  private readonly byTask = new HighChurnMap<string, DeliveryWorker[]>();
  private readonly scans = new HighChurnMap<string, TaskScan>();
  private readonly runs = new HighChurnMap<DeliveryWorker, Promise<void>>();
  /** The database's clock minus the monotonic clock. */
  private offset = Date.now() - performance.now();
  private running = false;
  /** Whether a webhook may be waiting for a free worker. */
  private backlog = false;
  private polls = Promise.resolve();
  private next: { at: number; timer: NodeJS.Timeout } | undefined;
  private heartbeat: NodeJS.Timeout | undefined;

  constructor(
    readonly context: PushContext,
    private readonly rateLimiter: OriginRateLimiter,
  ) {
    this.webhooks = new WebhookTable(context.store.database, context.agent);
    this.concurrency = new ConcurrencyLimiter(context.settings.concurrency);
  }

  now(): number {
    return Math.round(this.offset + performance.now());
  }

  /** A process that is `alone` on its store releases its predecessor's leases instead of waiting for them to expire. */
  async start({ alone }: { alone: boolean }): Promise<void> {
    const { store, cluster } = this.context;
    if (alone) await store.commits.commit([this.webhooks.releaseAll()]);
    this.running = true;
    store.database.signals.subscribe(NEW_EVENTS, (taskId) => this.onTaskChanged(taskId));
    store.database.signals.subscribe(RECONFIGURED, (taskId) => void this.reconfigured(taskId));
    const beat = cluster.lease / 4;
    this.heartbeat = setInterval(() => {
      for (const worker of this.runs.keys()) worker.checkpoint(beat);
    }, beat).unref();
    this.polls = this.poll();
    await this.polls;
  }

  async stop(): Promise<void> {
    this.running = false;
    clearTimeout(this.next?.timer);
    for (const worker of this.runs.keys()) worker.stop();
    const grace = () => sleep(GRACE_MS, undefined, { ref: false });
    await Promise.race([Promise.all([this.polls, ...this.runs.values()]), grace()]);
    clearInterval(this.heartbeat);
    await Promise.race([Promise.allSettled(this.runs.keys().map((worker) => worker.abandon())), grace()]);
  }

  /** Returns a lease to store with a new webhook if this node can deliver it now. That saves a commit. */
  offerLease(row: Pick<WebhookRow, "destination" | "owner">): Pick<WebhookRow, "node" | "due_at"> | undefined {
    if (!this.running || !this.concurrency.hasSlot(row)) return undefined;
    return { node: this.node, due_at: this.now() + this.context.cluster.lease };
  }

  /**
   * Notifies the workers of a task's new events. `task` is its record, if they were committed on this node. Returns
   * false unless all the task's webhooks have a worker here, in which case other nodes need no signal.
   */
  onTaskChanged(taskId: string, task?: TaskRecord): boolean {
    const workers = this.byTask.get(taskId) ?? [];
    for (const worker of workers) worker.onTaskChanged(task);
    if (workers.length === task?.webhooks?.length) return true;
    const scan = this.scans.get(taskId);
    if (scan) Object.assign(scan, { task, again: true });
    else if (this.running) this.scanTask(taskId, { task, again: false }).catch(this.warn);
    return false;
  }

  /** Resolves once this process will start no request with a configuration that was replaced or deleted. */
  async reconfigured(taskId: string): Promise<void> {
    const workers = this.byTask.get(taskId) ?? [];
    await Promise.all(workers.map(({ lease }) => lease.reread().catch(this.warn)));
    this.onTaskChanged(taskId);
  }

  /** Schedules a poll within `ms`. */
  wake(ms = 0): void {
    const at = performance.now() + ms;
    if (!this.running || (this.next && this.next.at <= at)) return;
    clearTimeout(this.next?.timer);
    const queue = () => {
      this.polls = this.polls.then(() => {
        this.next = undefined;
        return this.running ? this.poll() : undefined;
      });
    };
    this.next = { at, timer: setTimeout(queue, ms).unref() };
  }

  /** Starts workers for a task's webhooks that have work. Changes that arrive during the read share one more read. */
  private async scanTask(taskId: string, scan: TaskScan): Promise<void> {
    this.scans.set(taskId, scan);
    try {
      do {
        scan.again = false;
        // Note the workers before the read: one may finish during it, and its row would then show an outdated cursor.
        const served = this.byTask.get(taskId) ?? [];
        const rows = await this.webhooks.listForTask(taskId);
        for (const row of rows) {
          if (this.hasWork(row, scan.task) && !hasWorker(served, row)) this.dispatch(row, scan.task);
        }
      } while (scan.again && this.byTask.get(taskId)?.length !== (scan.task?.webhooks?.length ?? -1));
    } finally {
      this.scans.delete(taskId);
    }
  }

  private hasWork({ node, due_at, dead_at, delivered }: WebhookRow, task: TaskRecord | undefined): boolean {
    if (due_at !== null) return node === this.node || due_at <= this.now();
    return !dead_at && (!task || delivered < task.events);
  }

  private async poll(): Promise<void> {
    const { store, cluster } = this.context;
    try {
      const { now, next } = await this.webhooks.times();
      this.offset = now - performance.now();
      const saturated = this.concurrency.saturated();
      const rows = this.concurrency.freeSlots > 0 ? await this.webhooks.findWithWork(now, saturated, BATCH) : [];
      this.backlog = this.concurrency.freeSlots <= 0 || saturated.destinations.length + saturated.owners.length > 0;
      for (const row of rows) this.dispatch(row);
      if (rows.length >= BATCH) this.wake(BACKLOG_MS);
      if (next) this.wake(Math.min(Math.max(next - this.now(), BACKLOG_MS), cluster.poll));

      const trim = await this.webhooks.trimOutbox();
      if (trim) await store.commits.commit([trim.change]);
      if (trim?.more) this.wake(BACKLOG_MS);
    } catch (err) {
      this.warn(err);
    }
    this.wake(cluster.poll);
  }

  private dispatch(row: WebhookRow, task?: TaskRecord): void {
    // A notification does not follow its task's events, so it must not be counted among the task's workers.
    const taskId = isNotification(row) ? row.serial : row.task_id;
    const others = this.byTask.get(taskId) ?? [];
    if (!this.running || hasWorker(others, row)) return;
    if (!this.concurrency.hasSlot(row)) {
      this.backlog = true;
      // Webhooks created together are all offered the same free slot. Those that did not get it release their lease.
      const queued = () => this.wake(BACKLOG_MS);
      if (row.node === this.node) new WebhookLease(this, row).release({ due_at: this.now() }).then(queued, this.warn);
      return;
    }
    const worker = new DeliveryWorker(this, this.rateLimiter, row, task);
    const freeSlot = this.concurrency.acquire(row);
    const end = () => {
      freeSlot();
      this.runs.delete(worker);
      const rest = (this.byTask.get(taskId) ?? []).filter((other) => other !== worker);
      if (rest.length > 0) this.byTask.set(taskId, rest);
      else this.byTask.delete(taskId);
      if (this.backlog || worker.missedEvents) this.wake(BACKLOG_MS);
      else if (row.due_at)
        this.wake(Math.min(Math.max(row.due_at - this.now(), BACKLOG_MS), this.context.cluster.poll));
    };
    this.byTask.set(taskId, [...others, worker]);
    // After an unexpected error the lease expires, and a later poll picks the webhook up again.
    this.runs.set(worker, worker.run().catch(this.warn).then(end));
  }

  private readonly warn = (err: unknown) =>
    this.context.log.warn({ err }, "webhook delivery hit an unexpected error, and will resume");
}
