import type { Session } from "../gate/session.js";
import { A2AError } from "../protocol/errors.js";
import type { TaskState } from "../protocol/types.js";
import type { LogPage, TaskLog } from "../store/task-log.js";
import type { Entry, TaskRecord } from "../store/task-record.js";
import { ChurnMap } from "./churn-map.js";
import { type Links, linked } from "./files/links.js";
import type { Commit } from "./ledger.js";
import type { EventStream, StreamEvent } from "./service.js";
import { eventsOf } from "./view.js";
import type { Watcher, Watchers } from "./watchers.js";

/** Where a stream begins. */
export interface Opening {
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
  links: Links;
  limits: { streams: number; streamsPerOwner: number };
  /** Called before a stream sends a question that the task's owner has not seen yet. */
  shown(task: TaskRecord): Promise<void>;
}

type Source = Pick<StreamsOptions, "links" | "shown"> & Pick<TaskLog, "page">;

/** How many characters of the log a lagging reader loads at a time. */
const PAGE = 256 * 1024;

/** Tracks this node's open event streams, enforces the limits on their number, and rechecks their credentials. */
export class Streams {
  private readonly open = new Set<TaskStream>();
  private readonly byOwner = new Map<string, number>();
  private readonly source: Source;
  private total = 0;
  private asking = false;

  constructor(private readonly options: StreamsOptions) {
    this.source = { ...options, page: sharedPages(options.log) };
  }

  get size(): number {
    return this.open.size;
  }

  /** Reserves a slot while `open` creates the stream. Over a limit, it throws without calling `open`. */
  async reserve({ owner }: Session, open: () => Promise<EventStream>): Promise<EventStream> {
    const { streams, streamsPerOwner } = this.options.limits;
    if (this.total >= streams) throw tooMany(`${streams} on this node (limits.streams)`);
    if ((this.byOwner.get(owner) ?? 0) >= streamsPerOwner)
      throw tooMany(`${streamsPerOwner} for one caller (limits.streamsPerOwner)`);
    this.count(owner, 1);
    try {
      return await open();
    } finally {
      this.count(owner, -1);
    }
  }

  /** Returns a stream that ends once it has sent every event and the task's state satisfies `endsAt`. */
  follow(session: Session, opening: Opening, endsAt: (state: TaskState) => boolean): EventStream {
    const { watchers } = this.options;
    const stream = new TaskStream(session, opening, endsAt, this.source, () => {
      watchers.remove(stream);
      if (this.open.delete(stream)) this.count(session.owner, -1);
    });
    this.count(session.owner, 1);
    this.open.add(stream);
    watchers.add(stream);
    void watchers.refresh(opening.task.id);
    return stream;
  }

  /** Ends the streams whose credential has expired or was revoked. */
  async recheck(isValid: (session: Session) => Promise<boolean>): Promise<void> {
    // A copied session has no credential, so it is checked without the issuer, whose slowness cannot delay a
    // revocation.
    await this.endUnless((session) => isValid({ ...session }));
    if (this.asking) return;
    this.asking = true;
    await this.endUnless(isValid).finally(() => {
      this.asking = false;
    });
  }

  private async endUnless(isValid: (session: Session) => Promise<boolean>): Promise<void> {
    const answers = new Map<Session, boolean>();
    for (const stream of this.open) {
      if (!answers.has(stream.session)) answers.set(stream.session, await isValid(stream.session));
      if (answers.get(stream.session)) continue;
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

const tooMany = (limit: string) =>
  new A2AError("RATE_LIMITED", `Too many open streams: the limit is ${limit}`, { headers: { "retry-after": "1" } });

/**
 * Shares concurrent reads of a log page, which is immutable. After another node's commit, all of a task's streams need
 * it.
 */
function sharedPages(log: TaskLog): TaskLog["page"] {
  const reading = new ChurnMap<string, Promise<LogPage>>();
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
  private opening: StreamEvent[] | undefined;
  private cursor: number;
  private wake: ((entries?: Entry[]) => void) | undefined;
  private error: Error | undefined;
  private closed = false;

  constructor(
    readonly session: Session,
    { task, events, after, position }: Opening,
    private readonly endsAt: (state: TaskState) => boolean,
    private readonly source: Source,
    private readonly release: () => void,
  ) {
    this.task = task;
    this.opening = events;
    this.position = after;
    this.cursor = position;
  }

  async next(): Promise<StreamEvent[] | undefined> {
    const { source } = this;
    let events = this.opening ?? [];
    this.opening = undefined;
    while (events.length === 0 && !this.closed) {
      if (this.error) throw this.error;
      let entries: Entry[] | undefined;
      if (this.cursor < this.task.logSize) {
        const page = await source.page(this.task.id, this.cursor, Math.min(this.cursor + PAGE, this.task.logSize));
        entries = page.entries;
        this.cursor = page.end;
      } else if (this.endsAt(this.task.state)) this.close();
      else entries = await new Promise((wake) => (this.wake = wake));
      if (entries) events = eventsOf(this.task, entries, this.position);
    }
    if (this.closed) return undefined;
    if (this.task.asked?.unseen && this.cursor >= this.task.logSize) await source.shown(this.task);
    if (!this.task.fileBytes) return events;
    return events.map((event) => ({ ...event, response: linked(event.response, source.links) }));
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

  private resume(entries?: Entry[]): void {
    this.wake?.(entries);
    this.wake = undefined;
  }
}
