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

/** What one commit did to one task. */
export interface Commit {
  task: TaskRecord;
  entries: Entry[];
  /** The position in the log at which the entries begin. */
  from: number;
}

/** One of a transition's own changes was refused, such as a claim on a key that is held. */
export class Refused extends Error {
  constructor(readonly change: Change) {
    super("The store refused a change");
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
  /** Waits out an outage of the store, where a caller's request would fail. */
  patient: boolean;
  changes?: readonly Change[] | undefined;
  error?: unknown;
  resolve(commit: Commit): void;
  reject(error: unknown): void;
}

const RETRY_MS = 250;

/**
 * The one way in which a task changes. Transitions on a task are applied in order, and all that are waiting go into
 * one versioned write. If another node got there first, they are applied again to what it wrote.
 */
export class Ledger {
  private readonly cells = new ChurnMap<string, Cell>();
  private closed = false;

  constructor(private readonly options: LedgerOptions) {}

  /** `task` is the latest record that the caller knows; version 0 is a task that is not stored yet. */
  change(task: TaskRecord, transition: Transition, patient = false): Promise<Commit> {
    return new Promise((resolve, reject) => {
      let cell = this.cells.get(task.id);
      if (!cell) {
        cell = new Cell(
          task,
          this.options,
          () => this.closed,
          () => this.cells.delete(task.id),
        );
        this.cells.set(task.id, cell);
        this.options.store.commits.enqueue(cell);
      }
      cell.queue.push({ transition, patient, resolve, reject });
    });
  }

  /** Stops waiting out outages. */
  close(): void {
    this.closed = true;
  }
}

/** A task with transitions under way. It exists only for that long. */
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

  /** A refusal is told only now, since it may rest on an earlier transition in the same write. */
  private settle(): void {
    for (const job of this.jobs) {
      if (job.error === undefined) job.resolve(this.commit);
      else job.reject(job.error);
    }
    this.next();
  }

  /** Puts the jobs that pass `again` back at the head of the queue, and fails the others. */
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
