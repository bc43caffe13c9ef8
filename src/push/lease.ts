import type { Change } from "../store/database.js";
import type { PushContext } from "./context.js";
import { advanceWebhook, type DeliveryProgress, type WebhookRow, type WebhookTable } from "./webhook-rows.js";

export interface LeaseHolder {
  context: PushContext;
  webhooks: WebhookTable;
  node: string;
  /** The database's time, which every node shares. */
  now(): number;
}

/** One node's lease on one webhook. Writes are versioned, so a node that has lost it cannot move the cursor. */
export class WebhookLease {
  /** Set once the lease is released or taken by another node, or the webhook is deleted. */
  ended = false;
  private seenAt = performance.now();
  private last: Promise<unknown> = Promise.resolve();

  /** `row` is as it was last stored, apart from the progress made since. */
  constructor(
    private readonly holder: LeaseHolder,
    readonly row: WebhookRow,
  ) {}

  /** Milliseconds until another node may take over. */
  get remainingMs(): number {
    return this.row.node === this.holder.node ? (this.row.due_at ?? 0) - this.holder.now() : 0;
  }

  /** Whether the row was last checked over a poll interval ago. An erasure sends no signal and waits only that long. */
  get isUnconfirmed(): boolean {
    return performance.now() - this.seenAt > this.holder.context.cluster.poll;
  }

  /** Takes or extends the lease, and stores the progress so far. */
  renew(): Promise<boolean> {
    const { node, context } = this.holder;
    return this.write({ node, due_at: this.holder.now() + context.cluster.lease });
  }

  /** Returns false if the row has changed since it was read. The lease is then still held, unless `ended` is set. */
  release(progress: Partial<DeliveryProgress>, ...otherChanges: Change[]): Promise<boolean> {
    return this.write({ ...progress, node: "" }, otherChanges);
  }

  /** Reloads the row, to pick up a replacement or a deletion. */
  reread(): Promise<void> {
    return this.enqueue(() => this.read());
  }

  private write(progress: Partial<DeliveryProgress>, otherChanges: Change[] = []): Promise<boolean> {
    return this.enqueue(async () => {
      if (this.ended) return false;
      const version = this.row.version + 1;
      const change = advanceWebhook({ ...this.row, ...progress, version });
      if (await this.holder.context.store.commits.commit([change, ...otherChanges])) {
        await this.read();
        return false;
      }
      Object.assign(this.row, progress, { version });
      this.seenAt = performance.now();
      this.ended ||= progress.node === "";
      return true;
    });
  }

  private async read(): Promise<void> {
    const { row } = this;
    const stored = await this.holder.webhooks.findBySlot(row.task_id, row.slot);
    if (stored?.serial !== row.serial || stored.node !== this.holder.node) this.ended = true;
    else Object.assign(row, stored, { delivered: row.delivered, position: row.position });
  }

  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    const next = this.last.then(work, work);
    this.last = next;
    return next;
  }
}
