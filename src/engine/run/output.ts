import type { ArtifactOptions } from "../../agent/task.js";
import { type ArtifactUpdate, countPartBytes, splitArtifactUpdate } from "../../protocol/artifacts.js";
import type { Artifact } from "../../protocol/types.js";
import { FoldingList } from "../../store/chunks/fold.js";
import type { TaskRecord } from "../../store/task-record.js";
import { replaceFiles } from "../files/artifacts.js";
import { FileWriter } from "../files/writer.js";
import { openQuestion } from "../machine/inputs.js";
import { revised } from "../machine/revise.js";
import { andThen, type TaskUpdate, type Transition, withStatus } from "../machine/update.js";
import { copyAsJson } from "../values/parts.js";
import { type FencedRun, fencedCommit } from "./fence.js";
import { markHandled } from "./halt.js";
import type { Waits } from "./waits.js";

/** The most characters in a status message, or in an artifact's name and metadata. Neither can be split across events. */
const MAX_TEXT = 64 * 1024;

/** How far a producer may run ahead of the store. */
const AHEAD = { bytes: 256 * 1024, chunks: 1024 };
/** The chunks that may wait for one commit: an equal share of this for each streaming task, but at least `least`. */
const WAITING_CHUNKS = { onNode: 48_000, least: 16 };

interface ArtifactEvents {
  chunks: FoldingList;
  /** The size of the entries that are not appends. */
  bytes: number;
}

/** Appends leave the record as it is, so that they can be buffered. The ledger counts them when they reach the log. */
const withEvents = (task: TaskRecord, { chunks, bytes }: ArtifactEvents): TaskUpdate => ({
  task: bytes > 0 ? revised(task, { outputBytes: task.outputBytes + bytes }) : task,
  entries: chunks.entries,
});

/** Commits a run's progress and the events of its artifacts, within the task's limit. */
export class Output {
  private bytes: number;
  /** Progress messages so far, outside named calls. A replay skips as many as the task has stored. */
  private progressed = 0;
  private readonly alreadyProgressed: number;
  private writer: FileWriter | undefined;
  /** The chunks of the run's latest commit, while more can join them. Any other commit ends that, to keep the order. */
  private pending: { events: ArtifactEvents; sent: Promise<void>; commitCount: number; room: number } | undefined;
  /** What has been sent since the producer last waited for a commit. */
  private aheadBytes = 0;
  private aheadChunks = 0;

  constructor(private readonly run: FencedRun & { waits: Waits }) {
    this.bytes = run.task.outputBytes;
    this.alreadyProgressed = run.task.progress ?? 0;
  }

  progress(text: string): Promise<void> {
    const { run } = this;
    // Code inside a named call runs only when that call has no stored result, so its progress is never a repeat.
    const count = this.isReplayed ? ++this.progressed : undefined;
    if (count !== undefined && count <= this.alreadyProgressed) return run.queue.next();
    const bytes = this.countBytes(Buffer.byteLength(this.checkText(text, "A progress message")) + 64);
    run.waits.withdrawLost();
    const sent = this.send((task, now) => {
      const next = revised(task, { progress: count ?? task.progress, outputBytes: task.outputBytes + bytes });
      // An open question stays the task's status until it is answered or withdrawn.
      return openQuestion(task) ? { task: next } : withStatus(next, now, { state: "TASK_STATE_WORKING", text });
    });
    return count === undefined ? sent : markHandled(run.queue.next(sent));
  }

  /** Whether a replay would execute the current code again, as it does all code outside named calls. */
  get isReplayed(): boolean {
    return this.run.task.replayable && this.run.scope.call === undefined;
  }

  get files(): FileWriter {
    this.writer ??= new FileWriter(this.run);
    return this.writer;
  }

  /** The fields that describe an artifact. Its name is also its id, so sending it again replaces it. */
  artifactFields(name: string, { description, metadata }: ArtifactOptions = {}): Omit<Artifact, "parts"> {
    if (typeof name !== "string" || name === "")
      throw this.run.authoringError("An artifact needs a name, as its first argument");
    const head = {
      artifactId: name,
      name,
      ...(description && { description }),
      ...(metadata && { metadata: copyAsJson(metadata) }),
    };
    const text = description || metadata ? JSON.stringify(head) : name;
    this.checkText(text, "An artifact's name, description and metadata");
    return head;
  }

  /** The transition that adds an artifact's events. */
  update(update: ArtifactUpdate): Transition {
    const { artifactId, parts } = update.artifact;
    const events = this.addEvents({ chunks: new FoldingList(), bytes: 0 }, update);
    return (task) => {
      const step = withEvents(task, events);
      if (update.append || !(this.writer || task.fileBytes)) return step;
      return andThen(step, replaceFiles(this.run.engine, step.task, artifactId, parts));
    };
  }

  private addEvents(events: ArtifactEvents, update: ArtifactUpdate): ArtifactEvents {
    const { parts } = update.artifact;
    if (parts.length === 0) throw this.run.authoringError("An artifact needs at least one part");
    const pieces = splitArtifactUpdate(update);
    for (const { artifact, append } of pieces) {
      const bytes = this.countBytes(countPartBytes(artifact.parts));
      if (!append) events.bytes += bytes;
    }
    for (const { artifact, append, lastChunk, metadata } of pieces)
      events.chunks.add({ event: 0, artifact, append, lastChunk, metadata });
    return events;
  }

  /** Like `send`, for an artifact's update. Returns a promise only when the producer has to wait. */
  sendChunk(chunk: ArtifactUpdate, begun: boolean): Promise<void> | undefined {
    const before = this.bytes;
    const sent = this.addChunk(chunk, begun);
    this.aheadBytes += this.bytes - before;
    const hasRoom = !this.pending || --this.pending.room > 0;
    if (hasRoom && ++this.aheadChunks < AHEAD.chunks && this.aheadBytes < AHEAD.bytes) return undefined;
    this.aheadBytes = this.aheadChunks = 0;
    return sent;
  }

  /** Consecutive appends share a transition until the ledger applies it. */
  private addChunk(chunk: ArtifactUpdate, begun: boolean): Promise<void> {
    const { run, pending } = this;
    if (!chunk.append || !this.maySend(begun)) return this.send(this.update(chunk), begun);
    if (pending?.commitCount === run.commitCount) {
      this.addEvents(pending.events, chunk);
      return pending.sent;
    }
    const events = this.addEvents({ chunks: new FoldingList(), bytes: 0 }, chunk);
    const sent = this.send((task) => {
      if (this.pending?.events === events) this.pending = undefined;
      return withEvents(task, events);
    }, begun);
    const room = Math.max(WAITING_CHUNKS.least, WAITING_CHUNKS.onNode / (run.engine.store.chunks.own?.size || 1));
    this.pending = { events, sent, commitCount: run.commitCount, room };
    return sent;
  }

  /**
   * Commits output. Once the task is stopping it is dropped, and the promise rejects with the signal's reason, which
   * ends a handler that awaits it in a loop.
   */
  send(transition: Transition, begun = false): Promise<void> {
    const { run } = this;
    const drop = () => run.cancellation.signal.throwIfAborted();
    if (!this.maySend(begun)) return markHandled(new Promise(setImmediate).then(drop));
    const sent = fencedCommit(run, transition, (error) => {
      markHandled(sent);
      run.handleFailure(error);
      drop();
    });
    return sent;
  }

  private maySend(begun: boolean): boolean {
    return begun ? !this.run.hasLeft : this.run.is("running");
  }

  /** Returns the text if it fits in a status message, and throws an authoring error otherwise. */
  checkText(text: string, what: string): string {
    if (typeof text === "string" && text.length <= MAX_TEXT) return text;
    throw this.run.authoringError(
      `${what} must be text of at most ${MAX_TEXT} characters. Put more in an artifact's content`,
    );
  }

  /** Counts output against the task's limit. */
  countBytes(bytes: number): number {
    const limit = this.run.engine.settings.limits.outputBytes;
    this.bytes += bytes;
    if (this.bytes <= limit) return bytes;
    throw this.run.authoringError(`The task's output is over the limit of ${limit} bytes (limits.outputBytes)`);
  }
}
