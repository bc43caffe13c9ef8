import type { ArtifactEntry, LogEntry, TaskRecord } from "../task-record.js";
import { countAppendedBytes, countEvents, FoldingList } from "./fold.js";

export const BUFFER_LIMITS = {
  /** A buffer takes chunks until it is this old or this large. The next chunk is then committed with the task. */
  ms: 8000,
  bytes: 256 * 1024,
  /** After a seal, how long this node leaves the task alone, so that the process that sealed it can write. */
  yieldMs: 500,
  /** How often quiet buffers are moved to their logs, and the rows that no task needs are deleted. */
  tidyMs: 1000,
};

/** The durable chunks that follow one version of a task that this node runs. */
export class TaskBuffer {
  readonly chunks = new FoldingList();
  readonly openedAt = performance.now();
  /** The number of the task's latest event, the chunks included. */
  events: number;
  /** The number of the first row of `chunk_buffer` that holds any of the chunks. */
  firstRow = Number.POSITIVE_INFINITY;
  isSealed = false;
  private bytes = 0;
  private yieldsUntil = 0;

  constructor(readonly task: TaskRecord) {
    this.events = task.events;
  }

  get isYielding(): boolean {
    return this.isSealed && performance.now() < this.yieldsUntil;
  }

  /** Whether the entries are chunks that fit. If they are, this numbers them, and they must be appended next. */
  reserve(entries: readonly LogEntry[]): entries is ArtifactEntry[] {
    if (this.isSealed || entries.length === 0 || performance.now() - this.openedAt > BUFFER_LIMITS.ms) return false;
    const bytes = this.bytes + countAppendedBytes(entries);
    if (bytes > BUFFER_LIMITS.bytes) return false;
    let { events } = this;
    for (const entry of entries) {
      if (!("artifact" in entry && entry.append) || entry.lastChunk) return false;
      entry.event = events + 1;
      events += countEvents(entry);
    }
    this.bytes = bytes;
    return true;
  }

  /** Called when the chunks are durable. */
  add(chunks: readonly ArtifactEntry[], row: number): void {
    for (const chunk of chunks) {
      this.chunks.add(chunk);
      this.events += countEvents(chunk);
    }
    this.firstRow = Math.min(this.firstRow, row);
  }

  seal({ yields }: { yields: boolean }): void {
    if (yields && !this.isSealed) this.yieldsUntil = performance.now() + BUFFER_LIMITS.yieldMs;
    this.isSealed = true;
  }
}
