/**
 * Builds a task's result from its stream events, and detects when part of the result may be missing. It does no I/O.
 *
 * Many agents store less than they stream, or stream less than they store, so this class compares the two copies.
 */
import type {
  Artifact,
  Message,
  StreamResponse,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatus,
} from "../protocol/types.js";
import {
  flatten,
  hasArtifacts,
  joinMessages,
  joinText,
  mayAskInHistory,
  mayHaveResultInHistory,
  needsHistory,
  resultMessage,
  statusMessage,
} from "./content.js";
import { type ClientError, uncertain } from "./errors.js";
import { fold } from "./fold.js";
import { failedStatus } from "./stream-ending.js";

const incomplete = () =>
  uncertain(
    "INCOMPLETE_ANSWER",
    "The task completed, but events were missed and the agent's stored task does not hold its answer. Have the agent store what it streams, or set streaming: false",
  );

export class ResultAssembler {
  task: Task | undefined;
  /** Whether a chunk continued an artifact whose start was never seen. */
  missedStart = false;
  /** Whether an earlier reader of this task was sent artifacts. */
  readonly #hadArtifacts: boolean;
  /** The agent's Messages and WORKING status messages. They are the result if no artifact arrives. */
  readonly #agentMessages: Message[] = [];
  /** The Messages that no other kind of event has followed. */
  #trailing: Message[] = [];
  /** Whether events may have been missed: at any time, and since the last Task. */
  #everMissed = false;
  #missed = false;
  /** Whether a Task that followed missed events had no artifacts, although some had been sent. */
  #artifactsLost = false;
  readonly #artifactIds = new Set<string>();
  /** Whether an artifact arrived in several events, any of which the agent may have dropped or repeated. */
  #chunked = false;
  /** Each artifact's text as streamed before any event was missed, and whether chunks were appended to it. */
  readonly #streamed = new Map<string, { text: string; appended: boolean }>();
  #lastChunk: string | undefined;
  /** The total length of the chunks that were identical to the preceding chunk. */
  #repeatedLength = 0;
  /** An error that the agent sent in a stream, as a FAILED status, and the content received up to then. */
  #failure: { status: TaskStatus; content: string } | undefined;

  constructor({ hadArtifacts = false } = {}) {
    this.#hadArtifacts = hadArtifacts;
  }

  /** The trailing Messages, joined. They are the result if the stream ends after them. */
  get lastMessage(): Message | undefined {
    return joinMessages(this.#trailing);
  }

  /** Records that events may have been missed because no stream was open. */
  noteGap(): void {
    this.#everMissed = this.#missed = true;
  }

  noteError(error: ClientError): void {
    const status = this.task && failedStatus(this.task, error);
    if (!status) return;
    const agentMessage = joinMessages(this.#agentMessages) ?? { parts: [] };
    this.#failure = { status, content: flatten([...(this.task?.artifacts ?? []), agentMessage]) };
  }

  /** Applies an event, and returns it as the caller should see it. */
  add(event: StreamResponse): StreamResponse {
    const { task, statusUpdate, artifactUpdate, message } = event;
    if (message) this.#trailing.push(message);
    else if (this.#trailing.length > 0) this.#trailing = [];
    if (artifactUpdate) this.#noteChunk(artifactUpdate);
    const agentMessage = statusUpdate?.status.state === "TASK_STATE_WORKING" ? statusUpdate.status.message : message;
    if (agentMessage?.role === "ROLE_AGENT" && !this.task?.metadata?.legate && !hasArtifacts(this.task)) {
      this.#agentMessages.push(agentMessage);
      this.#noteRepeat(agentMessage);
    }
    const shown = task ? { task: this.#withKnownArtifacts(task) } : event;
    this.task = fold(this.task, shown);
    return shown;
  }

  /** Whether the agent's stored task is needed to confirm the result. `last` has not been applied yet. */
  needsStoredTask(last: StreamResponse): boolean {
    if (last.task && hasArtifacts(last.task)) return this.#omitsStreamedContent(last.task);
    const status = (last.task ?? last.statusUpdate)?.status as TaskStatus;
    return this.#chunked || needsHistory({ id: "", ...this.task, status });
  }

  /**
   * Applies the final event and returns it, or a whole Task if the result had to be corrected. `stored` is the agent's
   * own copy of the task, if it was fetched. Throws INCOMPLETE_ANSWER if part of the result may be missing.
   */
  finish(last: StreamResponse, stored?: Task): StreamResponse {
    const shown = this.add(last);
    const task = this.task as Task;
    const completed = task.status.state === "TASK_STATE_COMPLETED";
    if (completed && this.#artifactsLost && !hasArtifacts(stored)) throw incomplete();
    const corrected = stored !== undefined && this.#prefersStored(stored);
    if (corrected) task.artifacts = stored.artifacts;
    if (completed && this.#everMissed && task.artifacts?.some((it) => this.#isTruncated(it))) throw incomplete();
    const message = this.#missingMessage(task, stored ?? task);
    if (message) task.status = { ...task.status, message };
    const failed = completed ? this.#unrecoveredFailure(task) : undefined;
    if (failed) task.status = failed;
    if (!corrected && !message && !failed) return shown;
    const { statusUpdate } = shown;
    return statusUpdate && !corrected ? { statusUpdate: { ...statusUpdate, status: task.status } } : { task };
  }

  /** Restores streamed artifacts to a Task snapshot. Many agents omit them there, and some keep only one chunk. */
  #withKnownArtifacts(task: Task): Task {
    const missed = this.#missed;
    this.#missed = false;
    if (hasArtifacts(task)) {
      this.#artifactsLost = this.#chunked = this.missedStart = false;
      for (const { artifactId } of task.artifacts ?? []) this.#artifactIds.add(artifactId);
      if (this.#everMissed) return task;
      const sent = ({ artifactId }: Artifact) => this.task?.artifacts?.find((it) => it.artifactId === artifactId);
      return { ...task, artifacts: task.artifacts?.map((it) => (this.#isTruncated(it) && sent(it)) || it) };
    }
    const known = hasArtifacts(this.task);
    this.#artifactsLost ||= missed && (known || this.#hadArtifacts);
    return known ? { ...task, artifacts: this.task?.artifacts } : task;
  }

  #noteChunk({ artifact, append, lastChunk }: TaskArtifactUpdateEvent): void {
    const known = this.#artifactIds.has(artifact.artifactId);
    if (!known) this.#artifactIds.add(artifact.artifactId);
    if (known || append || lastChunk === false) this.#chunked = true;
    if (append && !known) this.missedStart = true;
    this.#noteRepeat(artifact);
    if (!append) this.#streamed.delete(artifact.artifactId);
    if (this.#everMissed || this.task?.metadata?.legate) return;
    const before = this.#streamed.get(artifact.artifactId);
    const text = (before?.text ?? "") + joinText(artifact.parts);
    this.#streamed.set(artifact.artifactId, { text, appended: before !== undefined });
  }

  #omitsStreamedContent({ artifacts = [] }: Task): boolean {
    const shown = new Set(artifacts.map(({ artifactId }) => artifactId));
    return [...this.#streamed.keys()].some((id) => !shown.has(id)) || artifacts.some((it) => this.#isTruncated(it));
  }

  /** Whether a copy of an artifact holds only the start or the end of the chunks that were streamed. */
  #isTruncated({ artifactId, parts }: Artifact): boolean {
    const streamed = this.#streamed.get(artifactId);
    if (!streamed?.appended || parts.some(({ text }) => text === undefined)) return false;
    const text = joinText(parts);
    return !this.#covers(text, streamed.text) && (streamed.text.startsWith(text) || streamed.text.endsWith(text));
  }

  #noteRepeat({ parts }: Pick<Message, "parts">): void {
    const piece = parts[0]?.text;
    if (piece !== undefined && piece === this.#lastChunk) this.#repeatedLength += piece.length;
    this.#lastChunk = piece;
  }

  /** Whether the stored text is complete. It may be shorter than the streamed text only by the repeated chunks. */
  #covers(stored: string, streamed: string): boolean {
    return stored.length >= streamed.length - this.#repeatedLength;
  }

  #prefersStored(stored: Task): boolean {
    if (!hasArtifacts(stored)) return false;
    const [theirs, ours] = [flatten(stored.artifacts), flatten(this.task?.artifacts)];
    return theirs !== ours && (this.#everMissed || this.#covers(theirs, ours));
  }

  /** Some agents mark a task COMPLETED even after an error. The error stands unless new content followed it. */
  #unrecoveredFailure(task: Task): TaskStatus | undefined {
    if (!this.#failure) return undefined;
    const message = resultMessage(task);
    const answer = flatten(message ? [message] : task.artifacts);
    return this.#failure.content.includes(answer) ? this.#failure.status : undefined;
  }

  /** Returns the result or question that is missing from the task's status, taken from the agent's messages. */
  #missingMessage(task: Task, stored: Task): Message | undefined {
    if (mayAskInHistory(task)) return statusMessage(stored) ?? joinMessages(this.#agentMessages);
    return mayHaveResultInHistory(task) ? this.#answerInMessages(stored) : undefined;
  }

  #answerInMessages(stored: Task): Message | undefined {
    const kept = resultMessage(stored);
    if (this.#covers(flatten(kept && [kept]), flatten(this.#agentMessages))) return kept;
    if (this.#everMissed) throw incomplete();
    return joinMessages(this.#agentMessages);
  }
}
