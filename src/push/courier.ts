import { EgressError } from "../egress/index.js";
import type { TaskRecord } from "../store/task-record.js";
import { nextPage, type Page } from "./feed.js";
import { deliveryFormat } from "./formats.js";
import { type Holder, Lease } from "./lease.js";
import type { Pace } from "./pace.js";
import { post } from "./post.js";
import { afterFailure, type Failure, failureOf } from "./retry.js";
import { openTarget, type Target } from "./target.js";
import { noteEvents, type WebhookRow } from "./webhook-rows.js";

/** How long a courier that has caught up waits for a running task's next event. */
const LINGER_MS = 250;
/** How often progress is stored. It bounds what is sent twice after a crash. */
const CHECKPOINT_MS = 200;

const REVOKED: Failure = { problem: "The credential that made it was revoked, or its owner blocked", final: true };

/** Delivers one webhook's events, one at a time, until it has caught up or an attempt fails. */
export class Courier {
  readonly lease: Lease;
  private opened: { sealed: string; target: Target; origin: string } | undefined;
  private storedAt = performance.now();
  private storing = false;
  private stopping = false;
  /** Set when the store may hold events that `task` does not. */
  private stale: boolean;
  private wake: (() => void) | undefined;
  private interrupt: (() => void) | undefined;

  constructor(
    private readonly holder: Holder,
    private readonly pace: Pace,
    row: WebhookRow,
    private task: TaskRecord | undefined,
  ) {
    this.lease = new Lease(holder, row);
    this.stale = !task;
  }

  /** Whether it went idle just as more events came. */
  get missedEvents(): boolean {
    const { due_at, dead_at, delivered } = this.lease.row;
    return due_at === null && !dead_at && (this.stale || delivered < (this.task?.events ?? 0));
  }

  /** The task has changed: to this record, or on another node. */
  changed(task?: TaskRecord): void {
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
    // A failure shows when the lease runs out, which stops the deliveries.
    this.lease.renew().then(done, done);
  }

  /** Lets an attempt that is under way finish, and hands the rest over. */
  stop(): void {
    this.stopping = true;
    this.wake?.();
    this.interrupt?.();
  }

  /** Hands over without waiting for the attempt. */
  abandon(): Promise<unknown> {
    return this.lease.release({ due_at: 0 });
  }

  async run(): Promise<void> {
    const { lease } = this;
    const { row } = lease;
    const { store } = this.holder.context;
    while (await this.mayDeliver()) {
      if (this.stale) {
        this.stale = false;
        const stored = await store.log.record(row.task_id);
        if (!stored) return;
        this.changed(stored);
      }
      const task = this.task as TaskRecord;
      if (row.delivered < task.events) {
        const page = await nextPage(store, task, row);
        // The log has no more to give only if the task was erased.
        if (page.events.length === 0 && page.end >= task.logSize) return;
        await this.deliverPage(page);
      } else if (task.outcome) await lease.release({ due_at: null });
      else {
        if (!this.stale) await this.pause("wake", LINGER_MS);
        // The note covers an event that was committed while this webhook was not idle, and so left no trace.
        if (task === this.task && !this.stale) await lease.release({ due_at: null }, noteEvents(task.id));
      }
    }
    while (!lease.ended) await this.abandon();
  }

  private async mayDeliver(): Promise<boolean> {
    const { lease } = this;
    while (!lease.ended && !this.stopping && (lease.left <= 0 || lease.unconfirmed)) await lease.renew();
    return !lease.ended && !this.stopping;
  }

  private async deliverPage({ events, end }: Page): Promise<void> {
    const { row } = this.lease;
    for (const event of events) {
      if (event.response.artifactUpdate && !deliveryFormat(this.open().target).hasArtifactEvents) {
        row.delivered = event.id;
        continue;
      }
      const wait = this.pace.take(this.open().origin);
      if (wait > 0) await this.pause("interrupt", wait);
      if (!(await this.mayDeliver())) return;
      const { sealed, target } = this.open();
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

  private async attempt(target: Target, event: Page["events"][number]): Promise<Failure | undefined> {
    const { context } = this.holder;
    if (!(await context.isValid(target.by))) return REVOKED;
    const { mediaType, writeBody } = deliveryFormat(target);
    const headers = { "content-type": mediaType, "legate-delivery": `${this.lease.row.serial}.${event.id}` };
    const body = await writeBody(context, this.task as TaskRecord, event);
    try {
      return failureOf(await post(context, target, headers, body));
    } catch (error) {
      if (error instanceof EgressError) return { problem: error.message };
      throw error;
    }
  }

  private async fail(failure: Failure): Promise<void> {
    const { log, settings } = this.holder.context;
    const { row } = this.lease;
    if (!(await this.lease.release(afterFailure(row, failure, this.holder.now(), settings)))) return;
    const about = { task: row.task_id, webhook: row.serial, origin: this.open().origin, problem: failure.problem };
    if (row.dead_at) log.warn(about, "a webhook became a dead letter. See legate push list");
    else if (row.failures === 1) log.info(about, "a delivery failed, and will be tried again");
  }

  private open(): { sealed: string; target: Target; origin: string } {
    const { row } = this.lease;
    if (this.opened?.sealed !== row.sealed) {
      const target = openTarget(this.holder.context.secret, row);
      this.opened = { sealed: row.sealed, target, origin: new URL(target.url).origin };
    }
    return this.opened;
  }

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
