/** Copies a remote task's artifacts and status messages to the local task, and enforces their size and type limits. */
import { Parts } from "../../agent/task.js";
import { artifactSlot, mayNeedFileStore, storeParts } from "../../engine/files/artifacts.js";
import type { StoredPart } from "../../engine/files/links.js";
import { keepFiles } from "../../engine/files/writer.js";
import { slots } from "../../engine/machine/slots.js";
import { andThen, putInJournal, type Transition } from "../../engine/machine/update.js";
import { readLog } from "../../engine/read-log.js";
import type { Run } from "../../engine/run/run.js";
import { toWireTask } from "../../engine/wire-task.js";
import { accepts } from "../../gate/modes.js";
import { type ArtifactUpdate, applyToArtifact } from "../../protocol/artifacts.js";
import type { Artifact, JsonObject, Part, TaskStatus } from "../../protocol/types.js";
import { diffArtifact } from "./difference.js";
import { RelayError, type Remote } from "./remote.js";
import type { RemoteStatus } from "./state.js";

/** How many commits may be pending before backpressure is applied to the remote agent. */
const MAX_PENDING = 256;
/** The maximum size of a status, in characters of JSON. A status cannot be split across events. */
const MAX_STATUS = 3 * 1024 * 1024;
/** The maximum size of an artifact event's metadata, in characters of JSON. */
const MAX_METADATA = 64 * 1024;

const tooLargeError = (max: number) =>
  new RelayError(`The agent sent a status or metadata of over ${max / 1024} KiB. More belongs in an artifact`);

const isFile = ({ raw, url }: Part) => raw !== undefined || url !== undefined;

/** Removes `metadata.legate`, which only this server may set. */
function withoutReserved({ legate: _, ...metadata }: JsonObject = {}): JsonObject | undefined {
  return Object.keys(metadata).length > 0 ? metadata : undefined;
}

export class OutputMirror {
  /** The artifacts relayed so far, as the remote agent sent them. */
  private readonly known = new Map<string, Artifact>();
  private commits = 0;
  private statusBytes = 0;

  constructor(
    private readonly run: Run,
    private readonly remote: Remote,
  ) {}

  /** Loads the artifacts that earlier runs relayed, so that nothing is relayed twice. */
  async loadArtifacts(): Promise<void> {
    const { run } = this;
    const { engine, task } = run;
    const { agent, id, principal } = task;
    const stored = await run.hold(() => readLog(engine.store, { agent, owner: principal.owner, id }, 0));
    const artifacts = stored && toWireTask({ ...stored.task, textOnly: undefined }, stored.entries, 0).artifacts;
    const asSent = (part: StoredPart) => (part.file && run.journal.get(slots.fileOrigin(part.file.id))?.value) ?? part;
    for (const artifact of artifacts ?? [])
      this.known.set(artifact.artifactId, { ...artifact, parts: artifact.parts.map(asSent) as Part[] });
  }

  /** Relays whatever is new in the artifacts of a Task snapshot. */
  async copySnapshot(artifacts: Artifact[], { last, signal }: { last: boolean; signal: AbortSignal }): Promise<void> {
    for (const artifact of artifacts) {
      const update = diffArtifact(this.known.get(artifact.artifactId), artifact);
      if (update) await this.artifact({ ...update, lastChunk: last || undefined }, signal);
    }
  }

  /** Returns a promise only when the caller must wait before relaying more. */
  artifact(update: ArtifactUpdate, signal: AbortSignal): Promise<void> | undefined {
    const { artifactId, parts } = update.artifact;
    const known = this.known.get(artifactId);
    // An agent may end an artifact with an empty chunk. Any other empty update is ignored.
    if (parts.length === 0 && !(known && update.append)) return undefined;
    this.known.set(artifactId, applyToArtifact(known, update));
    const { append } = update;
    const lastChunk = update.lastChunk || undefined;
    const metadata = withoutReserved(update.metadata);
    if (metadata) this.count(JSON.stringify(metadata).length, MAX_METADATA);
    if (parts.some(isFile)) return this.withFiles({ ...update, lastChunk, metadata }, signal);
    const artifact = parts.length > 0 ? update.artifact : { artifactId, parts: [{ text: "" }] };
    return this.run.output.sendChunk({ artifact, append, lastChunk, metadata }, !this.run.stopping);
  }

  /** Converts a remote status to the form that callers see. Files at the agent's own addresses are inlined. */
  async convertStatus({ state, message }: TaskStatus, given: JsonObject | undefined, signal: AbortSignal) {
    const status: RemoteStatus = { state, metadata: withoutReserved(given) };
    if (message?.parts.length) {
      const parts: Part[] = [];
      for (const part of message.parts) parts.push(isFile(part) ? await this.inlineFile(part, signal) : part);
      status.message = { parts, metadata: message.metadata, extensions: message.extensions };
    }
    if (status.message || status.metadata) this.count(JSON.stringify(status).length, MAX_STATUS);
    return status;
  }

  /** Enforces the size limits on statuses and event metadata, which do not count as the task's output. */
  private count(size: number, max: number): void {
    this.statusBytes += size;
    if (size > max) throw tooLargeError(max);
    if (this.statusBytes > this.run.engine.settings.limits.outputBytes)
      throw new RelayError("The agent's status messages are over the limit (limits.outputBytes)");
  }

  /** Returns a promise only when the caller must wait before relaying more. */
  commit(transition: Transition): Promise<void> | undefined {
    const sent = this.run.output.send(transition, !this.run.stopping);
    return ++this.commits % MAX_PENDING === 0 ? sent : undefined;
  }

  private async withFiles({ artifact, append, lastChunk, metadata }: ArtifactUpdate, signal: AbortSignal) {
    const { run } = this;
    const parts: StoredPart[] = [];
    for (const part of artifact.parts) parts.push(isFile(part) ? await this.storeFile(artifact, part, signal) : part);
    const emit = run.output.update({ artifact: { ...artifact, parts }, append, lastChunk, metadata });
    const files = parts.flatMap(({ file }) => file ?? []);
    await run.commit((task, now) => {
      let step = emit(task, now) ?? { task };
      if (append && files.length > 0) step = andThen(step, keepFiles(step.task, files));
      for (const [index, { file }] of parts.entries()) {
        const origin = artifact.parts[index];
        if (file && origin?.url) step = andThen(step, putInJournal(step.task, slots.fileOrigin(file.id), origin));
      }
      return step;
    });
  }

  private async storeFile({ artifactId }: Artifact, part: Part, signal: AbortSignal): Promise<StoredPart> {
    const { run } = this;
    const content = this.openFile(part, signal);
    if (content) {
      const slot = artifactSlot(run.engine, run.task, artifactId);
      return { ...part, url: "", file: await run.output.files.write(slot, part, content) };
    }
    const inline = new Parts([part]);
    return mayNeedFileStore(inline) ? ((await storeParts(run, artifactId, inline))[0] as StoredPart) : part;
  }

  private async inlineFile(part: Part, signal: AbortSignal): Promise<Part> {
    const content = this.openFile(part, signal);
    if (!content) return part;
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of content) {
      size += chunk.length;
      if (size > MAX_STATUS) throw tooLargeError(MAX_STATUS);
      chunks.push(chunk);
    }
    const { url: _, ...labels } = part;
    return { ...labels, raw: Buffer.concat(chunks).toString("base64") };
  }

  /** Checks a file's media type. Returns its content if the gateway has to download it. */
  private openFile(part: Part, signal: AbortSignal) {
    const { outputModes } = this.run.skill;
    const type = part.mediaType ?? "application/octet-stream";
    if (!accepts(outputModes, type)) {
      const found = JSON.stringify(type.slice(0, 100));
      throw new RelayError(
        `The agent gave a file of the type ${found}, and its outputModes are ${outputModes.join(", ")}. If that is expected, add the type to outputModes (--output-modes)`,
      );
    }
    return part.url === undefined ? undefined : this.remote.download?.(part, signal);
  }
}
