import type { TaskRecord } from "../store/task-record.js";
import { HighChurnMap } from "./high-churn-map.js";
import type { TaskUpdate, Transition } from "./machine/update.js";
import { type Commit, type LedgerOptions, type PendingTransition, TaskWriteQueue } from "./write-queue.js";

export { type Commit, type WebhookOutbox, WriteConflict } from "./write-queue.js";

/**
 * The only writer of tasks. A task's queued transitions are applied in order and stored in one write, conditional on
 * the task's version. If another node wrote first, the task is reloaded and the transitions are applied again.
 */
export class Ledger {
  private readonly queues = new HighChurnMap<string, TaskWriteQueue>();
  private readonly owner = { isClosed: false, remove: (id: string) => this.queues.delete(id) };

  constructor(private readonly options: LedgerOptions) {}

  /** Applies and commits a transition. `task` is the latest record known to the caller, with version 0 if it is new. */
  change(task: TaskRecord, transition: Transition, retriesOnOutage = false): Promise<Commit> {
    return new Promise((resolve, reject) => this.submit(task, { transition, retriesOnOutage, resolve, reject }));
  }

  /** Like `change`, with callbacks. */
  submit(task: TaskRecord, pending: PendingTransition): void {
    let writes = this.queues.get(task.id);
    if (!writes) {
      writes = new TaskWriteQueue(task, this.options, this.owner);
      this.queues.set(task.id, writes);
    }
    writes.queue.push(pending);
    writes.start();
  }

  /**
   * Queues the first update of a new task, without writing it yet. It is written with the task's next change, or when the
   * returned function is called.
   */
  hold(task: TaskRecord, update: TaskUpdate, result: Pick<PendingTransition, "resolve" | "reject">): () => void {
    const writes = new TaskWriteQueue(task, this.options, this.owner);
    this.queues.set(task.id, writes);
    writes.queue.push({
      transition: () => update,
      retriesOnOutage: false,
      resolve: result.resolve,
      reject: result.reject,
    });
    return () => writes.start();
  }

  /** Lets this node buffer the chunks of the tasks that it leases under this id. */
  bufferChunks(node: string): void {
    const flush: Transition = (task) => (task.buffering ? { task } : undefined);
    // After a failure the buffer is still there, and asks again.
    this.options.store.chunks.open(node, (task) => void this.change(task, flush).catch(() => {}));
  }

  /** Stops retrying writes during an outage, so that shutdown can finish. */
  close(): void {
    this.owner.isClosed = true;
    this.options.store.chunks.own?.close();
  }
}
