import { fail } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { Secret } from "../keys/secret.js";
import type { AuditRecord } from "../store/audit-record.js";
import { countAppendedBytes, FoldingList } from "../store/chunks/fold.js";
import type { Appender } from "../store/chunks/node-buffer.js";
import type { TaskBuffer } from "../store/chunks/task-buffer.js";
import type { Change } from "../store/database.js";
import type { AuditedWrite, Committer } from "../store/group-commit.js";
import type { Store } from "../store/store.js";
import type { ArtifactEntry, LogEntry, TaskRecord } from "../store/task-record.js";
import { appendLog, putChangedColumns, putTask } from "../store/task-rows.js";
import type { Clock } from "./clock.js";
import { withDecisionEntries } from "./decision-entries.js";
import { isUnavailable, taskNotFound } from "./errors.js";
import { revised } from "./machine/revise.js";
import type { RefreshableChange, Transition } from "./machine/update.js";

/** A task after a commit, with the log entries that the commit appended. */
export interface Commit {
  task: TaskRecord;
  entries: readonly LogEntry[];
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

export interface PendingTransition {
  transition: Transition;
  /** Whether to keep retrying while the store is unavailable. Runs do; a caller's request fails instead. */
  retriesOnOutage: boolean;
  changes?: readonly Change[] | undefined;
  error?: unknown;
  resolve(commit: Commit): void;
  reject(error: unknown): void;
}

const RETRY_MS = 250;
/** How often a task is reloaded while another process has its turn to write. */
const YIELD_POLL_MS = 20;
const NO_CHUNKS: readonly ArtifactEntry[] = [];

/** What a batch of transitions returned, as one update. */
interface CombinedUpdate {
  task: TaskRecord;
  entries: LogEntry[];
  changes: Change[];
  audit: AuditRecord[];
}

/** The pending transitions of one task. Removed from the ledger as soon as it is empty. */
export class TaskWriteQueue implements Committer, Appender {
  queue: PendingTransition[] = [];
  private jobs: PendingTransition[] = [];
  private isStarted = false;
  private commit: Commit | undefined;
  private put: Change | undefined;
  private audit: AuditRecord[] | undefined;
  /** The chunks that another node had buffered for this version of the task when its buffer was sealed. */
  private sealed: readonly ArtifactEntry[] | undefined;

  constructor(
    private task: TaskRecord,
    private readonly options: LedgerOptions,
    private readonly ledger: { isClosed: boolean; remove(id: string): void },
  ) {}

  /** Asks for the first write. The queue asks for later ones itself, until it is empty. */
  start(): void {
    if (this.isStarted) return;
    this.isStarted = true;
    this.enqueue();
  }

  private enqueue(): void {
    const { chunks, commits } = this.options.store;
    (chunks.own?.get(this.task.id) ? chunks.own : commits).enqueue(this);
  }

  prepare(): AuditedWrite | undefined {
    const { own } = this.options.store.chunks;
    const buffer = this.findBuffer();
    const { task } = this;
    const now = this.options.clock.now();
    const update = this.applyQueued(now);
    this.commit = undefined;
    if (!update) return void this.settle();
    try {
      if (buffer?.isYielding) return void this.retryAfter(sleep(YIELD_POLL_MS).then(() => this.reload()));
      const addsOnlyEntries = update.task === task && update.changes.length + update.audit.length === 0;
      if (addsOnlyEntries && buffer?.reserve(update.entries)) return void own?.append(buffer, update.entries, this);
      const buffered = task.buffering && task.node !== own?.node ? this.sealed : (buffer?.chunks.entries ?? NO_CHUNKS);
      return buffered ? this.toWrite(update, buffered, now) : void this.retryAfter(this.seal());
    } catch (error) {
      return void this.failed(error);
    }
  }

  /** Returns this node's buffer for the task. If the buffer's version of the task is the later one, it is adopted. */
  private findBuffer(): TaskBuffer | undefined {
    const { own } = this.options.store.chunks;
    const buffer = own?.get(this.task.id);
    if (buffer && buffer.task.version < this.task.version) return void own?.forget(this.task.id);
    if (buffer) this.task = buffer.task;
    return buffer;
  }

  /** Returns undefined if no transition had anything to do. */
  private applyQueued(now: number): CombinedUpdate | undefined {
    let all: CombinedUpdate | undefined;
    this.jobs = this.queue;
    this.queue = [];
    for (const job of this.jobs) {
      job.error = job.changes = undefined;
      try {
        const task = all?.task ?? this.task;
        const made = job.transition(task, now);
        if (!made) continue;
        const update = withDecisionEntries(made, task, this.options.secret);
        all ??= { task, entries: [], changes: [], audit: [] };
        all.task = update.task;
        job.changes = update.changes;
        if (update.entries) for (const entry of update.entries) all.entries.push(entry);
        if (update.changes) all.changes.push(...update.changes);
        if (update.audit) all.audit.push(...update.audit);
      } catch (error) {
        job.error = error;
      }
    }
    return all;
  }

  /** Returns the write of the task's next version, whose log gets the buffered chunks before the new entries. */
  private toWrite(update: CombinedUpdate, buffered: readonly ArtifactEntry[], now: number): AuditedWrite {
    const { push, store } = this.options;
    const folding = new FoldingList<LogEntry>();
    for (const entry of buffered) folding.add(entry);
    for (const entry of update.entries) folding.add(entry);
    const { entries } = folding;
    const task = revised(update.task, {
      version: update.task.version + 1,
      outputBytes: update.task.outputBytes + countAppendedBytes(entries),
      buffering: (update.task.node === store.chunks.own?.node && expectsChunks(update)) || undefined,
    });
    this.commit = { task, entries, from: task.logSize };
    const log = appendLog(task, entries, now);
    if (task.webhooks) log.push(...push.outbox(this.commit, now));
    this.put = store.database.reindexesUnchanged ? putChangedColumns(task, this.task) : putTask(task);
    this.audit = update.audit;
    return { changes: [this.put, ...update.changes, ...log], audit: update.audit };
  }

  done(rejected: Change | undefined): void {
    if (!rejected) {
      const commit = this.commit as Commit;
      if (this.task.buffering || commit.task.buffering) this.options.store.chunks.own?.update(commit.task);
      this.task = commit.task;
      this.sealed = undefined;
      this.options.observe?.(this.task, this.audit ?? []);
      this.options.committed(commit);
      if (this.task.webhooks) this.options.push.committed(commit);
      this.settle();
    } else if (rejected === this.put) {
      this.retryAfter(this.reload());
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

  appended(stored: boolean): void {
    if (stored) this.settle();
    else this.retryAll();
  }

  failed(error: unknown): void {
    const outage = isUnavailable(error) && !this.ledger.isClosed;
    this.retry((job) => outage && job.retriesOnOutage, error);
    if (outage) setTimeout(() => this.next(), RETRY_MS);
    else this.next();
  }

  private async reload(): Promise<void> {
    const { chunks, log } = this.options.store;
    const task = await log.record(this.task.id);
    if (!task) chunks.own?.forget(this.task.id);
    if (!task) throw taskNotFound();
    this.task = task;
    this.sealed = undefined;
  }

  private async seal(): Promise<void> {
    this.sealed = await this.options.store.chunks.seal(this.task);
  }

  /** Applies the transitions again once `work` is done. */
  private retryAfter(work: Promise<void>): void {
    work.then(
      () => this.retryAll(),
      (error) => this.failed(error),
    );
  }

  private retryAll(): void {
    this.retry(() => true);
    this.next();
  }

  /** A transition's error is reported only after the write, since it may depend on an earlier transition in the batch. */
  private settle(): void {
    const commit = this.commit ?? { task: this.task, entries: [], from: this.task.logSize };
    for (const job of this.jobs) {
      if (job.error === undefined) job.resolve(commit);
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
    if (this.queue.length > 0) this.enqueue();
    else this.ledger.remove(this.task.id);
  }
}

/** Whether an update leaves an artifact unfinished. A task with webhooks never buffers, since they read its log. */
function expectsChunks({ task, entries }: CombinedUpdate): boolean {
  const last = entries.findLast((entry) => "artifact" in entry);
  return last !== undefined && !last.lastChunk && task.node !== undefined && !task.outcome && !task.webhooks;
}
