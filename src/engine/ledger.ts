import { fail } from "node:assert";
import type { Secret } from "../keys/secret.js";
import type { AuditRecord } from "../store/audit-record.js";
import type { Change } from "../store/database.js";
import type { AuditedWrite, Committer } from "../store/group-commit.js";
import type { Store } from "../store/store.js";
import type { LogEntry, TaskRecord } from "../store/task-record.js";
import { appendLog, putChangedColumns, putTask } from "../store/task-rows.js";
import type { Clock } from "./clock.js";
import { withDecisionEntries } from "./decision-entries.js";
import { isUnavailable, taskNotFound } from "./errors.js";
import { HighChurnMap } from "./high-churn-map.js";
import { revised } from "./machine/revise.js";
import type { RefreshableChange, Transition } from "./machine/update.js";

/** A task after a commit, with the log entries that the commit appended. */
export interface Commit {
  task: TaskRecord;
  entries: LogEntry[];
  /** The log offset at which `entries` begin. */
  from: number;
}

/** The store rejected a conditional change that a transition returned, such as a claim on a key that is already held. */
export class WriteConflict extends Error {
  constructor(readonly change: RefreshableChange) {
    super("The store rejected a conditional change");
  }
}

/** Queues webhook deliveries in the transaction that changes the task. Called only for tasks that have webhooks. */
export interface WebhookOutbox {
  /** Returns the rows to add to the transaction. The commit's events are already numbered. */
  outbox(commit: Commit, now: number): Change[];
  /** Called once those rows are durable. */
  committed(commit: Commit): void;
}

export interface LedgerOptions {
  store: Store;
  clock: Clock;
  secret: Secret;
  push: WebhookOutbox;
  observe?(task: TaskRecord, audit: readonly AuditRecord[]): void;
  committed(commit: Commit): void;
}

interface PendingTransition {
  transition: Transition;
  /** Whether to keep retrying while the store is unavailable. Runs do; a caller's request fails instead. */
  retriesOnOutage: boolean;
  changes?: readonly Change[] | undefined;
  error?: unknown;
  resolve(commit: Commit): void;
  reject(error: unknown): void;
}

const RETRY_MS = 250;

/**
 * The only writer of tasks. A task's queued transitions are applied in order and stored in one write, conditional on
 * the task's version. If another node wrote first, the task is reloaded and the transitions are applied again.
 */
export class Ledger {
  private readonly queues = new HighChurnMap<string, TaskWriteQueue>();
  private closed = false;

  constructor(private readonly options: LedgerOptions) {}

  /** Applies and commits a transition. `task` is the latest record known to the caller, with version 0 if it is new. */
  change(task: TaskRecord, transition: Transition, retriesOnOutage = false): Promise<Commit> {
    return new Promise((resolve, reject) => {
      let writes = this.queues.get(task.id);
      if (!writes) {
        const remove = () => this.queues.delete(task.id);
        writes = new TaskWriteQueue(task, this.options, () => this.closed, remove);
        this.queues.set(task.id, writes);
        this.options.store.commits.enqueue(writes);
      }
      writes.queue.push({ transition, retriesOnOutage, resolve, reject });
    });
  }

  /** Stops retrying writes during an outage, so that shutdown can finish. */
  close(): void {
    this.closed = true;
  }
}

/** The pending transitions of one task. Removed from the ledger as soon as it is empty. */
class TaskWriteQueue implements Committer {
  queue: PendingTransition[] = [];
  private jobs: PendingTransition[] = [];
  private commit: Commit;
  private put: Change | undefined;
  private audit: AuditRecord[] = [];

  constructor(
    private task: TaskRecord,
    private readonly options: LedgerOptions,
    private readonly isClosed: () => boolean,
    private readonly remove: () => void,
  ) {
    this.commit = { task, entries: [], from: task.logSize };
  }

  prepare(): AuditedWrite | undefined {
    const now = this.options.clock.now();
    const [entries, changes, audit]: [LogEntry[], Change[], AuditRecord[]] = [[], [], []];
    let task = this.task;
    let changed = false;
    this.jobs = this.queue;
    this.queue = [];
    for (const job of this.jobs) {
      job.error = job.changes = undefined;
      try {
        const made = job.transition(task, now);
        if (!made) continue;
        const update = withDecisionEntries(made, task, this.options.secret);
        changed = true;
        task = update.task;
        job.changes = update.changes;
        if (update.entries) for (const entry of update.entries) entries.push(entry);
        if (update.changes) changes.push(...update.changes);
        if (update.audit) audit.push(...update.audit);
      } catch (error) {
        job.error = error;
      }
    }
    this.commit = { task: changed ? revised(task, { version: task.version + 1 }) : task, entries, from: task.logSize };
    if (!changed) return void this.settle();
    try {
      const log = appendLog(this.commit.task, entries, now);
      if (task.webhooks) log.push(...this.options.push.outbox(this.commit, now));
      const { reindexesUnchanged } = this.options.store.database;
      this.put = reindexesUnchanged ? putChangedColumns(this.commit.task, this.task) : putTask(this.commit.task);
      this.audit = audit;
      return { changes: [this.put, ...changes, ...log], audit };
    } catch (error) {
      return void this.failed(error);
    }
  }

  done(rejected: Change | undefined): void {
    if (!rejected) {
      this.task = this.commit.task;
      this.options.observe?.(this.task, this.audit);
      this.options.committed(this.commit);
      if (this.task.webhooks) this.options.push.committed(this.commit);
      this.settle();
    } else if (rejected === this.put) {
      this.reload().catch((error) => this.failed(error));
    } else {
      const conflicting = this.jobs.find((job) => job.changes?.includes(rejected));
      const conflict = new WriteConflict(rejected);
      // It may have lost to an earlier transition in the same write. It is told once that one is stored, since trying
      // again any sooner would meet the same conflict, and keep the other from ever being stored.
      if (conflicting) conflicting.transition = () => fail(conflict);
      this.retry(() => conflicting !== undefined, conflict);
      this.next();
    }
  }

  failed(error: unknown): void {
    const outage = isUnavailable(error) && !this.isClosed();
    this.retry((job) => outage && job.retriesOnOutage, error);
    if (outage) setTimeout(() => this.next(), RETRY_MS);
    else this.next();
  }

  private async reload(): Promise<void> {
    const task = await this.options.store.log.record(this.task.id);
    if (!task) throw taskNotFound();
    this.task = task;
    this.retry(() => true);
    this.next();
  }

  /** A transition's error is reported only after the write, since it may depend on an earlier transition in the batch. */
  private settle(): void {
    for (const job of this.jobs) {
      if (job.error === undefined) job.resolve(this.commit);
      else job.reject(job.error);
    }
    this.next();
  }

  /** Requeues, at the front, the jobs for which `again` is true, and rejects the others with `error`. */
  private retry(again: (job: PendingTransition) => boolean, error?: unknown): void {
    for (const job of this.jobs) if (!again(job)) job.reject(error);
    this.queue = [...this.jobs.filter(again), ...this.queue];
  }

  private next(): void {
    this.jobs = [];
    if (this.queue.length > 0) this.options.store.commits.enqueue(this);
    else this.remove();
  }
}
