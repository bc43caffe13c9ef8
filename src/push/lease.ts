import type { Change } from "../store/database.js";
import type { PushContext } from "./context.js";
import { advanceWebhook, type Progress, type WebhookRow, type Webhooks } from "./webhook-rows.js";

/** The process that holds leases. */
export interface Holder {
  context: PushContext;
  webhooks: Webhooks;
  node: string;
  /** The database's time, which every node shares. */
  now(): number;
}

/** One node's lease on one webhook. Writes are versioned, so a node that has lost it cannot move the cursor. */
export class Lease {
  /** Set once the lease is released or taken by another node, or the webhook is deleted. */
  ended = false;
  private seenAt = performance.now();
  private last: Promise<unknown> = Promise.resolve();

  /** `row` is as it was last stored, apart from the progress made since. */
  constructor(
    private readonly holder: Holder,
    readonly row: WebhookRow,
  ) {}

  /** Milliseconds until another node may take over. */
  get left(): number {
    return this.row.node === this.holder.node ? (this.row.due_at ?? 0) - this.holder.now() : 0;
  }

  /** Whether the row was last checked over a poll interval ago. An erasure sends no signal and waits only that long. */
  get unconfirmed(): boolean {
    return performance.now() - this.seenAt > this.holder.context.cluster.poll;
  }

  /** Takes or extends the lease, and stores the progress so far. */
  renew(): Promise<boolean> {
    const { node, context } = this.holder;
    return this.write({ node, due_at: this.holder.now() + context.cluster.lease });
  }

  /** Returns false if the row has changed since it was read. The lease is then still held, unless `ended` is set. */
  release(progress: Partial<Progress>, ...beside: Change[]): Promise<boolean> {
    return this.write({ ...progress, node: "" }, beside);
  }

  /** Reloads the row, to pick up a replacement or a deletion. */
  reread(): Promise<void> {
    return this.inTurn(() => this.read());
  }

  private write(progress: Partial<Progress>, beside: Change[] = []): Promise<boolean> {
    return this.inTurn(async () => {
      if (this.ended) return false;
      const version = this.row.version + 1;
      const change = advanceWebhook({ ...this.row, ...progress, version });
      if (await this.holder.context.store.commits.commit([change, ...beside])) {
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
    const stored = await this.holder.webhooks.inSlot(row.task_id, row.slot);
    if (stored?.serial !== row.serial || stored.node !== this.holder.node) this.ended = true;
    else Object.assign(row, stored, { delivered: row.delivered, position: row.position });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const next = this.last.then(work, work);
    this.last = next;
    return next;
  }
}
