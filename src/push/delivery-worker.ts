import { EgressError, type Reply } from "../egress/index.js";
import type { TaskRecord } from "../store/task-record.js";
import { type EventPage, nextPage } from "./feed.js";
import { deliveryFormat } from "./formats.js";
import { type LeaseHolder, WebhookLease } from "./lease.js";
import { isObsolete, postNotification } from "./notifications.js";
import type { OriginRateLimiter } from "./origin-rate-limiter.js";
import { post } from "./post.js";
import { afterFailure, type DeliveryFailure, toDeliveryFailure } from "./retry.js";
import { type NotificationTarget, openTarget, type WebhookTarget } from "./target.js";
import { addOutboxRow, isNotification, removeWebhook, type WebhookRow } from "./webhook-rows.js";

/** How long a worker that has caught up waits for a running task's next event before it releases the webhook. */
const LINGER_MS = 250;
/** How often progress is stored. This bounds how much is delivered twice after a crash. */
const CHECKPOINT_MS = 200;

const REVOKED: DeliveryFailure = {
  problem: "The credential that made it was revoked, or its owner blocked",
  final: true,
};

async function failureOf(reply: Promise<Reply>): Promise<DeliveryFailure | undefined> {
  try {
    return toDeliveryFailure(await reply);
  } catch (error) {
    if (error instanceof EgressError) return { problem: error.message };
    throw error;
  }
}

/** Delivers one webhook's events, one at a time, until it has caught up or an attempt fails. Or delivers one notification. */
export class DeliveryWorker {
  readonly lease: WebhookLease;
  private decrypted: { sealed: string; target: WebhookTarget; origin: string } | undefined;
  private storedAt = performance.now();
  private storing = false;
  private stopping = false;
  /** Set when the store may hold events that `task` does not. */
  private stale: boolean;
  private wake: (() => void) | undefined;
  private interrupt: (() => void) | undefined;

  constructor(
    private readonly holder: LeaseHolder,
    private readonly rateLimiter: OriginRateLimiter,
    row: WebhookRow,
    private task: TaskRecord | undefined,
  ) {
    this.lease = new WebhookLease(holder, row);
    this.stale = !task;
  }

  /** Whether new events arrived just as the worker marked the webhook idle. */
  get missedEvents(): boolean {
    const { due_at, dead_at, delivered } = this.lease.row;
    return due_at === null && !dead_at && (this.stale || delivered < (this.task?.events ?? 0));
  }

  /** Notifies the worker of a change to its task. `task` is omitted if the change was committed on another node. */
  onTaskChanged(task?: TaskRecord): void {
    if (!task) this.stale = true;
    else if (task.version > (this.task?.version ?? 0)) this.task = task;
    this.wake?.();
  }

  /** Stores the progress and extends the lease, without holding up a delivery. */
  checkpoint(atMostEvery = CHECKPOINT_MS): void {
    if (this.storing || performance.now() - this.storedAt < atMostEvery) return;
    this.storing = true;
    const done = () => {
      this.storing = false;
      this.storedAt = performance.now();
    };
    // A failed renewal needs no handling: deliveries stop when the lease expires.
    this.lease.renew().then(done, done);
  }

  /** Stops after the current attempt, and then releases the webhook to other nodes. */
  stop(): void {
    this.stopping = true;
    this.wake?.();
    this.interrupt?.();
  }

  /** Releases the webhook without waiting for the current attempt. */
  abandon(): Promise<unknown> {
    return this.lease.release({ due_at: 0 });
  }

  async run(): Promise<void> {
    const { lease } = this;
    const { row } = lease;
    const { store } = this.holder.context;
    while (await this.ensureLease()) {
      if (isNotification(row)) {
        await this.deliverNotification();
        continue;
      }
      if (this.stale) {
        this.stale = false;
        const stored = await store.log.record(row.task_id);
        if (!stored) return;
        this.onTaskChanged(stored);
      }
      const task = this.task as TaskRecord;
      if (row.delivered < task.events) {
        const page = await nextPage(store, task, row);
        // The log ends before the task's last event only if the task was erased.
        if (page.events.length === 0 && page.end >= task.logSize) return;
        await this.deliverPage(page);
      } else if (task.outcome) await lease.release({ due_at: null });
      else {
        if (!this.stale) await this.pause("wake", LINGER_MS);
        // Add an outbox row: an event committed during this lease may have had its own row trimmed already.
        if (task === this.task && !this.stale) await lease.release({ due_at: null }, addOutboxRow(task.id));
      }
    }
    while (!lease.ended) await this.abandon();
  }

  /** Renews the lease if needed. Returns false if it was lost or the worker is stopping. */
  private async ensureLease(): Promise<boolean> {
    const { lease } = this;
    while (!lease.ended && !this.stopping && (lease.remainingMs <= 0 || lease.isUnconfirmed)) await lease.renew();
    return !lease.ended && !this.stopping;
  }

  private async deliverPage({ events, end }: EventPage): Promise<void> {
    const { row } = this.lease;
    for (const event of events) {
      if (event.response.artifactUpdate && !deliveryFormat(this.decryptTarget().target).hasArtifactEvents) {
        row.delivered = event.id;
        continue;
      }
      const wait = this.rateLimiter.take(this.decryptTarget().origin);
      if (wait > 0) await this.pause("interrupt", wait);
      if (!(await this.ensureLease())) return;
      const { sealed, target } = this.decryptTarget();
      const failure = await this.attempt(target, event);
      this.holder.context.attempted?.(failure ? "failed" : "delivered");
      // A failure with credentials that have since been replaced does not count.
      if (failure) return sealed === row.sealed ? this.fail(failure) : undefined;
      row.delivered = event.id;
      row.failures = 0;
      row.failing_since = row.problem = null;
      this.checkpoint();
    }
    row.position = end;
  }

  private async deliverNotification(): Promise<void> {
    const { lease } = this;
    const { row } = lease;
    const { context } = this.holder;
    const target = openTarget<NotificationTarget>(context.secret, row);
    if (!isObsolete(target, await context.store.log.record(row.task_id))) {
      const wait = this.rateLimiter.take(this.decryptTarget().origin);
      if (wait > 0) await this.pause("interrupt", wait);
      if (!(await this.ensureLease())) return;
      const failure = await failureOf(postNotification(context, row, target));
      context.attempted?.(failure ? "failed" : "delivered");
      if (failure) return this.fail(failure);
    }
    await lease.release({ due_at: null }, removeWebhook(row.task_id, row.slot));
  }

  private async attempt(
    target: WebhookTarget,
    event: EventPage["events"][number],
  ): Promise<DeliveryFailure | undefined> {
    const { context } = this.holder;
    if (!(await context.isValid(target.by))) return REVOKED;
    const { mediaType, writeBody } = deliveryFormat(target);
    const headers = { "content-type": mediaType, "legate-delivery": `${this.lease.row.serial}.${event.id}` };
    const body = await writeBody(context, this.task as TaskRecord, event);
    return failureOf(post(context, target, headers, body));
  }

  private async fail(failure: DeliveryFailure): Promise<void> {
    const { log, settings } = this.holder.context;
    const { row } = this.lease;
    if (!(await this.lease.release(afterFailure(row, failure, this.holder.now(), settings)))) return;
    const { origin } = this.decryptTarget();
    const about = { task: row.task_id, webhook: row.serial, origin, problem: failure.problem };
    if (row.dead_at) log.warn(about, "a webhook became a dead letter. See legate push list");
    else if (row.failures === 1) log.info(about, "a delivery failed, and will be tried again");
  }

  /** Decrypts the webhook's configuration, and caches it until it is replaced. */
  private decryptTarget(): { sealed: string; target: WebhookTarget; origin: string } {
    const { row } = this.lease;
    if (this.decrypted?.sealed !== row.sealed) {
      const target = openTarget(this.holder.context.secret, row);
      this.decrypted = { sealed: row.sealed, target, origin: new URL(target.url).origin };
    }
    return this.decrypted;
  }

  /** Sleeps for `ms`, or until `this[endedBy]` is called. */
  private pause(endedBy: "wake" | "interrupt", ms: number): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this[endedBy] = undefined;
        resolve();
      };
      const timer = setTimeout(end, this.stopping ? 0 : ms);
      this[endedBy] = end;
    });
  }
}
