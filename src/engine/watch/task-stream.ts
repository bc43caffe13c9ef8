import type { Session } from "../../gate/session.js";
import type { TaskState } from "../../protocol/types.js";
import type { Chunks } from "../../store/chunks/chunks.js";
import type { TaskLog } from "../../store/task-log.js";
import type { ArtifactEntry, LogEntry, TaskRecord } from "../../store/task-record.js";
import { type FileLinks, withFileLinks } from "../files/links.js";
import type { Commit } from "../ledger.js";
import type { EventStream, StreamEvent } from "../service.js";
import { toStreamEvents } from "../wire-task.js";
import type { Watcher } from "./watchers.js";

/** Where a stream begins. */
export interface StreamStart {
  task: TaskRecord;
  /** The Task, and any later events that are already in memory. */
  events: StreamEvent[];
  /** The sequence number of the last event that the Task includes. */
  after: number;
  /** The log offset from which to continue. */
  position: number;
}

export interface StreamSource extends Pick<TaskLog, "page"> {
  chunks: Pick<Chunks, "after">;
  links: FileLinks;
  /** Called before a stream sends a question that the task's owner has not seen yet. */
  shown(task: TaskRecord): Promise<void>;
}

/** How many characters of the log a lagging reader loads at a time. */
const PAGE = 256 * 1024;

/** A cursor on a task's log. A waiting reader gets each commit from memory; a lagging one reads from the store. */
export class TaskStream implements EventStream, Watcher {
  task: TaskRecord;
  readonly position: number;
  private firstEvents: StreamEvent[] | undefined;
  private cursor: number;
  /** The number of the last event sent. Buffered chunks are sent before they are in the log, and skipped there. */
  private sent: number;
  /** Whether the task's buffer may hold chunks that were not handed to this stream. */
  private missesChunks = true;
  private wake: ((entries?: readonly LogEntry[]) => void) | undefined;
  private error: Error | undefined;
  private closed = false;

  constructor(
    readonly session: Session,
    { task, events, after, position }: StreamStart,
    private readonly endsAt: (state: TaskState) => boolean,
    private readonly source: StreamSource,
    private readonly release: () => void,
  ) {
    this.task = task;
    this.firstEvents = events;
    this.position = after;
    this.cursor = position;
    this.sent = events.at(-1)?.id ?? after;
  }

  async next(): Promise<StreamEvent[] | undefined> {
    const { source } = this;
    let events = this.firstEvents ?? [];
    this.firstEvents = undefined;
    while (events.length === 0 && !this.closed) {
      if (this.error) throw this.error;
      let entries: readonly LogEntry[] | undefined;
      if (this.cursor < this.task.logSize) {
        const page = await source.page(this.task.id, this.cursor, Math.min(this.cursor + PAGE, this.task.logSize));
        entries = page.entries;
        this.cursor = page.end;
      } else if (this.endsAt(this.task.state)) this.close();
      else if (this.missesChunks && this.task.buffering) {
        this.missesChunks = false;
        entries = await source.chunks.after(this.task);
      } else entries = await new Promise((wake) => (this.wake = wake));
      if (entries) events = toStreamEvents(this.task, entries, this.sent);
      this.sent = events.at(-1)?.id ?? this.sent;
    }
    if (this.closed) return undefined;
    if (this.task.asked?.unseen && this.cursor >= this.task.logSize) await source.shown(this.task);
    if (!this.task.fileBytes) return events;
    return events.map((event) => ({ ...event, response: withFileLinks(event.response, source.links) }));
  }

  changed(commit: Commit | undefined): void {
    const direct = this.wake && commit?.from === this.cursor && this.task.logSize - commit.from <= PAGE;
    if (direct) this.cursor = this.task.logSize;
    this.missesChunks = true;
    this.resume(direct ? commit.entries : undefined);
  }

  appended(chunks: readonly ArtifactEntry[]): void {
    const follows = (chunks[0]?.event ?? Number.POSITIVE_INFINITY) <= this.sent + 1;
    if (!this.wake) this.missesChunks = true;
    // Chunks that do not follow belong to a later version of the task, and `changed` is yet to be called.
    else if (follows) this.resume(chunks);
  }

  /** If the task is already in a state that ends the stream, the remaining events are still sent. */
  dismissed(error: Error): void {
    if (!this.endsAt(this.task.state)) this.cutOff(error);
  }

  cutOff(error: Error): void {
    this.error = error;
    this.release();
    this.resume();
  }

  close(): void {
    this.closed = true;
    this.release();
    this.resume();
  }

  private resume(entries?: readonly LogEntry[]): void {
    this.wake?.(entries);
    this.wake = undefined;
  }
}
