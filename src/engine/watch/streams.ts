import type { Session } from "../../gate/session.js";
import { A2AError } from "../../protocol/errors.js";
import type { TaskState } from "../../protocol/types.js";
import type { LogPage, TaskLog } from "../../store/task-log.js";
import type { LogEntry, TaskRecord } from "../../store/task-record.js";
import { type FileLinks, withFileLinks } from "../files/links.js";
import { HighChurnMap } from "../high-churn-map.js";
import type { Commit } from "../ledger.js";
import type { EventStream, StreamEvent } from "../service.js";
import { toStreamEvents } from "../wire-task.js";
import type { Watcher, Watchers } from "./watchers.js";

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

export interface StreamsOptions {
  watchers: Watchers;
  log: TaskLog;
  links: FileLinks;
  limits: { streams: number; streamsPerOwner: number };
  /** Called before a stream sends a question that the task's owner has not seen yet. */
  shown(task: TaskRecord): Promise<void>;
}

type StreamSource = Pick<StreamsOptions, "links" | "shown"> & Pick<TaskLog, "page">;

/** How many characters of the log a lagging reader loads at a time. */
const PAGE = 256 * 1024;

/** Tracks this node's open event streams, enforces the limits on their number, and rechecks their credentials. */
export class Streams {
  private readonly open = new Set<TaskStream>();
  private readonly byOwner = new Map<string, number>();
  private readonly source: StreamSource;
  private total = 0;
  private isAskingIssuers = false;

  constructor(private readonly options: StreamsOptions) {
    this.source = { ...options, page: sharePageReads(options.log) };
  }

  get size(): number {
    return this.open.size;
  }

  /** Reserves a slot while `open` creates the stream. Over a limit, it throws without calling `open`. */
  async reserve({ owner }: Session, open: () => Promise<EventStream>): Promise<EventStream> {
    const { streams, streamsPerOwner } = this.options.limits;
    if (this.total >= streams) throw tooManyStreams(`${streams} on this node (limits.streams)`);
    if ((this.byOwner.get(owner) ?? 0) >= streamsPerOwner)
      throw tooManyStreams(`${streamsPerOwner} for one caller (limits.streamsPerOwner)`);
    this.count(owner, 1);
    try {
      return await open();
    } finally {
      this.count(owner, -1);
    }
  }

  /** Returns a stream that ends once it has sent every event and the task's state satisfies `endsAt`. */
  follow(session: Session, start: StreamStart, endsAt: (state: TaskState) => boolean): EventStream {
    const { watchers } = this.options;
    const stream = new TaskStream(session, start, endsAt, this.source, () => {
      watchers.remove(stream);
      if (this.open.delete(stream)) this.count(session.owner, -1);
    });
    this.count(session.owner, 1);
    this.open.add(stream);
    watchers.add(stream);
    void watchers.refresh(start.task.id);
    return stream;
  }

  /** Ends the streams whose credential has expired or was revoked. */
  async recheckCredentials(isValid: (session: Session) => Promise<boolean>): Promise<void> {
    // A copied session has no credential, so it is checked without the issuer, whose slowness cannot delay a
    // revocation.
    await this.endUnless((session) => isValid({ ...session }));
    if (this.isAskingIssuers) return;
    this.isAskingIssuers = true;
    await this.endUnless(isValid).finally(() => {
      this.isAskingIssuers = false;
    });
  }

  private async endUnless(isValid: (session: Session) => Promise<boolean>): Promise<void> {
    const validity = new Map<Session, boolean>();
    for (const stream of this.open) {
      if (!validity.has(stream.session)) validity.set(stream.session, await isValid(stream.session));
      if (validity.get(stream.session)) continue;
      stream.cutOff(new A2AError("UNAUTHENTICATED", "The credential that opened this stream is no longer valid"));
    }
  }

  private count(owner: string, by: number): void {
    const open = (this.byOwner.get(owner) ?? 0) + by;
    if (open > 0) this.byOwner.set(owner, open);
    else this.byOwner.delete(owner);
    this.total += by;
  }
}

const tooManyStreams = (limit: string) =>
  new A2AError("RATE_LIMITED", `Too many open streams: the limit is ${limit}`, { headers: { "retry-after": "1" } });

/** Shares concurrent reads of an immutable log page, which all of a task's streams need after another node's commit. */
function sharePageReads(log: TaskLog): TaskLog["page"] {
  const reading = new HighChurnMap<string, Promise<LogPage>>();
  return (id, from, to) => {
    const key = `${id} ${from} ${to}`;
    const page = reading.get(key) ?? log.page(id, from, to).finally(() => reading.delete(key));
    reading.set(key, page);
    return page;
  };
}

/** A cursor on a task's log. A waiting reader gets each commit from memory; a lagging one reads from the store. */
class TaskStream implements EventStream, Watcher {
  task: TaskRecord;
  readonly position: number;
  private firstEvents: StreamEvent[] | undefined;
  private cursor: number;
  private wake: ((entries?: LogEntry[]) => void) | undefined;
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
  }

  async next(): Promise<StreamEvent[] | undefined> {
    const { source } = this;
    let events = this.firstEvents ?? [];
    this.firstEvents = undefined;
    while (events.length === 0 && !this.closed) {
      if (this.error) throw this.error;
      let entries: LogEntry[] | undefined;
      if (this.cursor < this.task.logSize) {
        const page = await source.page(this.task.id, this.cursor, Math.min(this.cursor + PAGE, this.task.logSize));
        entries = page.entries;
        this.cursor = page.end;
      } else if (this.endsAt(this.task.state)) this.close();
      else entries = await new Promise((wake) => (this.wake = wake));
      if (entries) events = toStreamEvents(this.task, entries, this.position);
    }
    if (this.closed) return undefined;
    if (this.task.asked?.unseen && this.cursor >= this.task.logSize) await source.shown(this.task);
    if (!this.task.fileBytes) return events;
    return events.map((event) => ({ ...event, response: withFileLinks(event.response, source.links) }));
  }

  changed(commit: Commit | undefined): void {
    const direct = this.wake && commit?.from === this.cursor && this.task.logSize - commit.from <= PAGE;
    if (direct) this.cursor = this.task.logSize;
    this.resume(direct ? commit.entries : undefined);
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

  private resume(entries?: LogEntry[]): void {
    this.wake?.(entries);
    this.wake = undefined;
  }
}
