import { countPartBytes } from "../../protocol/artifacts.js";
import type { ArtifactEntry, LogEntry, TaskRecord } from "../task-record.js";
import { type PackedChunk, unpackInto } from "./fold.js";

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
  /** The last chunk that differed from the one before it in more than its text. Absent while the buffer is empty. */
  model: ArtifactEntry | undefined;
  readonly openedAt = performance.now();
  /** The number of the task's latest event, the chunks included. */
  events: number;
  /** The number of the first row of `chunk_buffer` that holds any of the chunks. */
  firstRow = Number.POSITIVE_INFINITY;
  isSealed = false;
  private readonly folded: ArtifactEntry[] = [];
  /** The chunks that have not been folded yet. Most are only a string, which is cheaper to keep than an entry. */
  private readonly packed: PackedChunk[] = [];
  private bytes = 0;
  private yieldsUntil = 0;

  constructor(readonly task: TaskRecord) {
    this.events = task.events;
  }

  get chunks(): readonly ArtifactEntry[] {
    unpackInto(this.folded, this.packed.splice(0));
    return this.folded;
  }

  get isYielding(): boolean {
    return this.isSealed && performance.now() < this.yieldsUntil;
  }

  /** Whether the entries are chunks that fit. If they are, this numbers them, and they must be appended next. */
  reserve(entries: readonly LogEntry[]): entries is ArtifactEntry[] {
    if (this.isSealed || entries.length === 0 || performance.now() - this.openedAt > BUFFER_LIMITS.ms) return false;
    let { bytes, events } = this;
    for (const entry of entries) {
      if (!("artifact" in entry && entry.append) || entry.lastChunk) return false;
      bytes += countPartBytes(entry.artifact.parts);
      if (bytes > BUFFER_LIMITS.bytes) return false;
      entry.event = ++events;
    }
    this.bytes = bytes;
    return true;
  }

  /** Called when the chunks are durable. */
  add(chunks: readonly PackedChunk[], row: number): void {
    for (const chunk of chunks) {
      this.packed.push(chunk);
      if (typeof chunk !== "string") this.model = chunk;
    }
    this.events += chunks.length;
    this.firstRow = Math.min(this.firstRow, row);
  }

  seal({ yields }: { yields: boolean }): void {
    if (yields && !this.isSealed) this.yieldsUntil = performance.now() + BUFFER_LIMITS.yieldMs;
    this.isSealed = true;
  }
}
