import type { Session } from "../../gate/session.js";
import { A2AError } from "../../protocol/errors.js";
import type { TaskState } from "../../protocol/types.js";
import type { Store } from "../../store/store.js";
import type { LogPage, TaskLog } from "../../store/task-log.js";
import { HighChurnMap } from "../high-churn-map.js";
import type { EventStream } from "../service.js";
import { type StreamSource, type StreamStart, TaskStream } from "./task-stream.js";
import type { Watchers } from "./watchers.js";

export interface StreamsOptions extends Pick<StreamSource, "links" | "shown"> {
  watchers: Watchers;
  store: Store;
  limits: { streams: number; streamsPerOwner: number };
}

/** Tracks this node's open event streams, enforces the limits on their number, and rechecks their credentials. */
export class Streams {
  private readonly open = new Set<TaskStream>();
  private readonly byOwner = new Map<string, number>();
  private readonly source: StreamSource;
  private total = 0;
  private isAskingIssuers = false;

  constructor(private readonly options: StreamsOptions) {
    this.source = { ...options, chunks: options.store.chunks, page: sharePageReads(options.store.log) };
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
    const page = reading.get(key) ?? log.eventPage(id, from, to).finally(() => reading.delete(key));
    reading.set(key, page);
    return page;
  };
}
