import type { Change, Database } from "../database.js";
import type { AuditedWrite, Committer, GroupCommit } from "../group-commit.js";
import type { ArtifactEntry, TaskRecord } from "../task-record.js";
import { pack } from "./fold.js";
import { Pace } from "./pace.js";
import { appendLines, dropRowsBefore, encodeLine, readSeals, type Seal } from "./rows.js";
import { BUFFER_LIMITS, TaskBuffer } from "./task-buffer.js";

/** Is told the result of an append. */
export interface Appender {
  /** `stored` is false if another process got in first. The task's writer must then try again. */
  appended(stored: boolean): void;
  failed(error: unknown): void;
}

export interface NodeBufferOptions {
  database: Database;
  commits: GroupCommit;
  node: string;
  /** Called with chunks that have just become durable. */
  appended(id: string, chunks: readonly ArtifactEntry[]): void;
  /** Asks for a commit of a task whose stream has gone quiet, which moves its chunks to its log. */
  flush(task: TaskRecord): void;
}

interface Append {
  buffer: TaskBuffer;
  chunks: readonly ArtifactEntry[];
  appender: Appender;
}

/** Writes the ready chunks of all of a node's tasks as one row, and deletes the rows that no task needs any more. */
export class NodeBuffer implements Committer {
  private readonly buffers = new Map<string, TaskBuffer>();
  private readonly waiting: Committer[] = [];
  private writing: Append[] = [];
  private isBusy = false;
  private readonly pace = new Pace();
  /** The version of the node's row in `nodes`. Each write advances it, and numbers its row with it. */
  private version = 0;
  /** The seals that have been read, and that the next write acknowledges. */
  private seals: Seal[] = [];
  /** By task, the version that another process has replaced since the last write. Its seal has done its work. */
  private readonly replaced = new Map<string, number>();
  private newestRow = 0;
  /** Rows below this number are needed by no task. `dropping` is what the write in progress deletes below. */
  private readonly unneeded = { below: 1, dropping: 1, dropped: 1 };
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(private readonly options: NodeBufferOptions) {}

  get node(): string {
    return this.options.node;
  }

  /** The number of tasks that are streaming. */
  get size(): number {
    return this.buffers.size;
  }

  get(id: string): TaskBuffer | undefined {
    return this.buffers.get(id);
  }

  /** Called with a stored version of a task. The commit that made it has moved any earlier chunks to the task's log. */
  update(task: TaskRecord): void {
    if (!task.buffering || task.node !== this.node) return void this.buffers.delete(task.id);
    this.buffers.set(task.id, new TaskBuffer(task));
    if (!this.isClosed) this.timer ??= setInterval(() => this.tidy(), BUFFER_LIMITS.tidyMs).unref();
  }

  /** Called when another process has changed or deleted the task. */
  forget(id: string): void {
    const buffer = this.buffers.get(id);
    if (buffer) this.replaced.set(id, buffer.task.version);
    this.buffers.delete(id);
  }

  /** For the writer of a task that has a buffer. It is prepared just before the next row, to include all its chunks. */
  enqueue(writer: Committer): void {
    this.waiting.push(writer);
    this.schedule();
  }

  /** Called by a writer that is being prepared, in place of returning a write. */
  append(buffer: TaskBuffer, chunks: readonly ArtifactEntry[], appender: Appender): void {
    this.writing.push({ buffer, chunks, appender });
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
  }

  prepare(): AuditedWrite | undefined {
    const { node, unneeded, waiting } = this;
    this.applySeals();
    for (const writer of waiting.splice(0, this.pace.beginRow(waiting.length))) this.options.commits.prepareNow(writer);
    if (this.writing.length + this.seals.length === 0 && unneeded.dropped >= unneeded.below)
      return void this.finishWrite();
    const lines = this.writing.map(({ buffer, chunks }) => {
      const { last } = buffer.chunks;
      return encodeLine(buffer.task.id, pack(last, chunks), { begins: !last });
    });
    const changes = appendLines(node, this.version + 1, lines);
    unneeded.dropping = unneeded.below;
    if (unneeded.dropped < unneeded.below) changes.push(dropRowsBefore(node, unneeded.below));
    return { changes, audit: [] };
  }

  done(rejected: Change | undefined): void {
    if (rejected) return void this.catchUp().catch((error) => this.failed(error));
    this.version++;
    // A commit that was in flight when the seals were read may have opened a buffer that they cover.
    this.applySeals();
    this.seals = [];
    this.replaced.clear();
    this.unneeded.dropped = this.unneeded.dropping;
    if (this.writing.length > 0) this.newestRow = this.version;
    for (const { buffer, chunks, appender } of this.finishWrite()) {
      buffer.add(chunks, this.version);
      this.options.appended(buffer.task.id, chunks);
      appender.appended(true);
    }
  }

  failed(error: unknown): void {
    for (const { appender } of this.finishWrite()) appender.failed(error);
  }

  /** Learns why a write was rejected: another process has sealed a buffer, or has evicted this node. */
  private async catchUp(): Promise<void> {
    const stored = await readSeals(this.options.database, this.node);
    this.version = stored?.version ?? this.version;
    this.seals = stored?.seals ?? [];
    if (!stored) for (const buffer of this.buffers.values()) buffer.seal({ yields: false });
    for (const { appender } of this.finishWrite()) appender.appended(false);
  }

  /** A seal also stops a later buffer of its task. Otherwise a task that commits often would never let the other write. */
  private applySeals(): void {
    for (const { id, version } of this.seals)
      if (version > (this.replaced.get(id) ?? 0)) this.buffers.get(id)?.seal({ yields: true });
  }

  private finishWrite(): Append[] {
    const { writing } = this;
    this.writing = [];
    this.isBusy = false;
    if (this.waiting.length > 0) this.schedule();
    return writing;
  }

  private schedule(): void {
    if (this.isBusy) return;
    this.isBusy = true;
    const { delay } = this.pace;
    if (delay >= 1) setTimeout(() => this.options.commits.enqueue(this), delay);
    else this.options.commits.enqueue(this);
  }

  private tidy(): void {
    const { buffers, unneeded } = this;
    const quiet = performance.now() - BUFFER_LIMITS.ms - BUFFER_LIMITS.tidyMs;
    unneeded.below = this.newestRow + 1;
    for (const { firstRow, openedAt, task } of buffers.values()) {
      unneeded.below = Math.min(unneeded.below, firstRow);
      if (openedAt < quiet) this.options.flush(task);
    }
    if (unneeded.dropped < unneeded.below) this.schedule();
    else if (buffers.size === 0) this.timer = void clearInterval(this.timer);
  }
}
