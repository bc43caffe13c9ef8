import type { AuditRecord } from "../store/audit-record.js";
import type { Change } from "../store/database.js";
import type { AuditedWrite, Committer } from "../store/group-commit.js";
import type { Store } from "../store/store.js";
import type { Entry, TaskRecord } from "../store/task-record.js";
import { appendLog, putChangedColumns, putTask } from "../store/task-rows.js";
import { ChurnMap } from "./churn-map.js";
import type { Clock } from "./clock.js";
import { isUnavailable, taskNotFound } from "./errors.js";
import { revised } from "./machine/revise.js";
import type { Transition } from "./machine/step.js";

/** A task after a commit, with the log entries that the commit appended. */
export interface Commit {
  task: TaskRecord;
  entries: Entry[];
  /** The log offset at which `entries` begin. */
  from: number;
}

/** The store rejected a conditional change that a transition returned, such as a claim on a key that is already held. */
export class Refused extends Error {
  constructor(readonly change: Change) {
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
  push: WebhookOutbox;
  observe?(task: TaskRecord, audit: readonly AuditRecord[]): void;
  committed(commit: Commit): void;
}

interface Job {
  transition: Transition;
  /** Whether to keep retrying while the store is unavailable. Runs do; a caller's request fails instead. */
  patient: boolean;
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
  private readonly cells = new ChurnMap<string, Cell>();
  private closed = false;

  constructor(private readonly options: LedgerOptions) {}

  /** Applies and commits a transition. `task` is the latest record known to the caller, with version 0 if it is new. */
  change(task: TaskRecord, transition: Transition, patient = false): Promise<Commit> {
    return new Promise((resolve, reject) => {
      let cell = this.cells.get(task.id);
      if (!cell) {
        const remove = () => this.cells.delete(task.id);
        cell = new Cell(task, this.options, () => this.closed, remove);
        this.cells.set(task.id, cell);
        this.options.store.commits.enqueue(cell);
      }
      cell.queue.push({ transition, patient, resolve, reject });
    });
  }

  /** Stops retrying writes during an outage, so that shutdown can finish. */
  close(): void {
    this.closed = true;
  }
}

/** The pending transitions of one task. Removed from the ledger as soon as it is empty. */
class Cell implements Committer {
  queue: Job[] = [];
  private jobs: Job[] = [];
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
    const [entries, changes, audit]: [Entry[], Change[], AuditRecord[]] = [[], [], []];
    let task = this.task;
    let changed = false;
    this.jobs = this.queue;
    this.queue = [];
    for (const job of this.jobs) {
      job.error = job.changes = undefined;
      try {
        const step = job.transition(task, now);
        if (!step) continue;
        changed = true;
        task = step.task;
        job.changes = step.changes;
        if (step.entries) for (const entry of step.entries) entries.push(entry);
        if (step.changes) changes.push(...step.changes);
        if (step.audit) audit.push(...step.audit);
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

  done(refused: Change | undefined): void {
    if (!refused) {
      this.task = this.commit.task;
      this.options.observe?.(this.task, this.audit);
      this.options.committed(this.commit);
      if (this.task.webhooks) this.options.push.committed(this.commit);
      this.settle();
    } else if (refused === this.put) {
      this.reload().catch((error) => this.failed(error));
    } else {
      const loser = this.jobs.find((job) => job.changes?.includes(refused));
      this.retry(loser ? (job) => job !== loser : () => false, new Refused(refused));
      this.next();
    }
  }

  failed(error: unknown): void {
    const outage = isUnavailable(error) && !this.isClosed();
    this.retry((job) => outage && job.patient, error);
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
  private retry(again: (job: Job) => boolean, error?: unknown): void {
    for (const job of this.jobs) if (!again(job)) job.reject(error);
    this.queue = [...this.jobs.filter(again), ...this.queue];
  }

  private next(): void {
    this.jobs = [];
    if (this.queue.length > 0) this.options.store.commits.enqueue(this);
    else this.remove();
  }
}
