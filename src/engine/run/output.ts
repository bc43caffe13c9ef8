import type { ArtifactOptions } from "../../agent/task.js";
import { type ArtifactUpdate, sizeOf, splitArtifactUpdate } from "../../protocol/artifacts.js";
import type { Artifact, Part } from "../../protocol/types.js";
import { copy, partsOf } from "../content.js";
import { mayNeedStore, replacing, storedParts } from "../files/artifacts.js";
import { discard } from "../files/source.js";
import { Watched } from "../files/watched.js";
import { FileWriter } from "../files/writer.js";
import { Refused } from "../ledger.js";
import { revised } from "../machine/revise.js";
import { andThen, journaled, type Transition, withStatus } from "../machine/step.js";
import { failureOf } from "./failure.js";
import { handled } from "./halt.js";
import { currentCall } from "./nesting.js";
import type { Run } from "./run.js";

/** Characters in a status message, and in what describes an artifact. Neither can be split across events. */
const MAX_NOTE = 64 * 1024;

/** A run's progress and artifacts: within the task's limit, and never twice. */
export class Output {
  private bytes: number;
  /** Progress messages so far, outside named calls. A replay skips as many as the task has stored. */
  private progressed = 0;
  private readonly alreadyProgressed: number;
  private artifacts: Map<string, number> | undefined;
  /** By name, the artifacts whose content is still being read or stored. */
  private underWay: Map<string, Promise<void>> | undefined;
  private writer: FileWriter | undefined;
  private failed: { call: Watched<void>; error: unknown }[] | undefined;

  constructor(private readonly run: Run) {
    this.bytes = run.task.outputBytes;
    this.alreadyProgressed = run.task.progress ?? 0;
  }

  progress(text: string): Promise<void> {
    // Code inside a named call runs only when that call has no stored result, so what it says is always new.
    const count = currentCall(this.run) ? undefined : ++this.progressed;
    if (count !== undefined && count <= this.alreadyProgressed) return Promise.resolve();
    const bytes = this.spend(Buffer.byteLength(this.note(text, "A progress message")) + 64);
    return this.send((task, now) => {
      const next = revised(task, { progress: count ?? task.progress, outputBytes: task.outputBytes + bytes });
      return withStatus(next, now, { state: "TASK_STATE_WORKING", text });
    });
  }

  artifact(name: string, content: unknown, options?: ArtifactOptions): Promise<void> {
    const { run } = this;
    const head = this.head(name, options);
    const inCall = currentCall(run) !== undefined;
    let slot: string | undefined;
    if (run.task.replayable && !inCall) {
      this.artifacts ??= new Map();
      this.artifacts.set(name, (this.artifacts.get(name) ?? 0) + 1);
      slot = `artifact:${this.artifacts.get(name)}:${name}`;
      if (run.calls.journal.has(slot)) return Promise.resolve(discard(content));
    }
    const send = (parts: Part[], begun: boolean) => {
      const emit = this.update({ artifact: { ...head, parts }, lastChunk: true });
      const once: Transition = (task, now) => {
        const step = emit(task, now);
        return step && slot ? andThen(step, journaled(step.task, slot, undefined)) : step;
      };
      return this.send(once, begun);
    };
    // No replay will make it again once its call has a result, so it is as much in flight as that call.
    const begun = inCall && !run.stopping;
    const parts = mayNeedStore(content) ? undefined : partsOf(content, options);
    if (Array.isArray(parts) && !this.underWay?.has(name)) return send(parts, begun);
    if (run.over || !(run.open || begun)) {
      discard(content);
      return this.send(() => undefined);
    }
    const sent = () => this.inTurn(name, parts ?? storedParts(run, name, content, options), (read) => send(read, true));
    const performed = run.calls.perform(sent, { begun });
    const call = Watched.following(performed);
    performed.catch((error) => {
      // A handler that has returned cannot hear of it, and its task must not complete without the artifact.
      if (run.completing) run.stop(failureOf(run, error));
      this.failed ??= [];
      this.failed.push({ call, error });
    });
    return call;
  }

  /** Throws the failure of an artifact that the handler never awaited. */
  throwIfUnheard(): void {
    for (const { call, error } of this.failed ?? []) if (!call.heard) throw error;
  }

  get files(): FileWriter {
    this.writer ??= new FileWriter(this.run);
    return this.writer;
  }

  /** Sends an artifact once it has been read, and after earlier ones of its name, so that the last call wins. */
  private async inTurn(name: string, parts: Part[] | Promise<Part[]>, send: (parts: Part[]) => Promise<void>) {
    this.underWay ??= new Map();
    const earlier = this.underWay.get(name);
    const sent = Promise.all([parts, earlier]).then(([read]) => send(read));
    const turn = Promise.allSettled([earlier, sent]).then(() => {
      if (this.underWay?.get(name) === turn) this.underWay.delete(name);
    });
    this.underWay.set(name, turn);
    await sent;
  }

  /** The fields that describe an artifact. Its name is also its id, so sending it again replaces it. */
  head(name: string, { description, metadata }: ArtifactOptions = {}): Omit<Artifact, "parts"> {
    if (typeof name !== "string" || name === "")
      throw this.run.mistake("An artifact needs a name, as its first argument");
    const head = {
      artifactId: name,
      name,
      ...(description && { description }),
      ...(metadata && { metadata: copy(metadata) }),
    };
    this.note(description || metadata ? JSON.stringify(head) : name, "An artifact's name, description and metadata");
    return head;
  }

  /** The transition that adds an artifact's events. */
  update(update: ArtifactUpdate): Transition {
    const { artifactId, parts } = update.artifact;
    if (parts.length === 0) throw this.run.mistake("An artifact needs at least one part");
    const bytes = this.spend(parts.reduce((sum, part) => sum + bytesOf(part), 0));
    const entries = splitArtifactUpdate(update).map(({ artifact, append, lastChunk, metadata }) => ({
      event: 0,
      artifact,
      append,
      lastChunk,
      metadata,
    }));
    return (task) => {
      const step = { task: revised(task, { outputBytes: task.outputBytes + bytes }), entries };
      if (update.append || !(this.writer || task.fileBytes)) return step;
      return andThen(step, replacing(this.run.engine, step.task, artifactId, parts));
    };
  }

  /**
   * Commits output. Once the task is stopping it is dropped, and the promise rejects with the signal's reason, which
   * ends a handler that awaits it in a loop.
   */
  send(transition: Transition, begun = false): Promise<void> {
    const { run } = this;
    const sent =
      run.open || (begun && !run.over)
        ? run.commit(transition).catch((error) => {
            if (error instanceof Refused) run.fault(error);
            run.cancellation.signal.throwIfAborted();
          })
        : new Promise(setImmediate).then(() => run.cancellation.signal.throwIfAborted());
    return handled(sent);
  }

  /** Gives the text back, if it is one that a status can carry. */
  note(text: string, what: string): string {
    if (typeof text === "string" && text.length <= MAX_NOTE) return text;
    throw this.run.mistake(`${what} must be text of at most ${MAX_NOTE} characters. Put more in an artifact's content`);
  }

  private spend(bytes: number): number {
    const limit = this.run.engine.settings.limits.outputBytes;
    this.bytes += bytes;
    if (this.bytes <= limit) return bytes;
    throw this.run.mistake(`The task's output is over the limit of ${limit} bytes (limits.outputBytes)`);
  }
}

const bytesOf = (part: Part) => sizeOf(part) + (part.text ? Buffer.byteLength(part.text) - part.text.length : 0);
