/** What has been said in a chat. Snapshots and events may repeat each other, so entries are kept by id. */
import { applyToArtifact } from "../../../src/protocol/artifacts.js";
import type { Artifact, Message, StreamResponse, TaskState, TaskStatus } from "../../../src/protocol/types.js";
import type { Schema } from "./schema.js";

export type Entry = { message: Message; artifact?: undefined } | { artifact: Artifact; message?: undefined };

/** In these states, the status's message is shown only until the next status. */
const PASSING: TaskState[] = ["TASK_STATE_SUBMITTED", "TASK_STATE_WORKING", "TASK_STATE_AUTH_REQUIRED"];

/** Keeps the user's messages and the agent's questions. The rest of a history is notices, such as of an approval. */
const withoutNotices = (history: Message[]): Message[] =>
  history.filter(
    ({ role, metadata }, index) =>
      role === "ROLE_USER" || Object(metadata?.legate).question || history[index + 1]?.role === "ROLE_USER",
  );

/** One task, or one message with its direct reply. */
export class Turn {
  readonly entries = new Map<string, Entry>();
  taskId: string | undefined;
  skillId: string | undefined;
  status: TaskStatus | undefined;
  /** The current status's `metadata.legate`: a question's schema, or the approval that the task waits for. */
  waitingFor: { schema?: Schema; approval?: { id: string } } = {};

  /** What the task is doing or waiting for now. */
  get notice(): string | undefined {
    return this.status && PASSING.includes(this.status.state) ? this.status.message?.parts[0]?.text : undefined;
  }

  addMessage(message: Message): void {
    this.entries.set(`message ${message.messageId}`, { message });
  }

  apply({ task, message, statusUpdate, artifactUpdate }: StreamResponse): void {
    this.taskId ??= task?.id;
    this.skillId ??= Object(task?.metadata?.legate).skill;
    for (const earlier of withoutNotices(task?.history ?? [])) this.addMessage(earlier);
    for (const artifact of task?.artifacts ?? []) this.updateArtifact({ artifact });
    if (artifactUpdate) this.updateArtifact(artifactUpdate);
    if (message) this.addMessage(message);
    const status = (task ?? statusUpdate)?.status;
    if (!status) return;
    this.status = status;
    this.waitingFor = Object((task ?? statusUpdate)?.metadata?.legate);
    if (status.message && !PASSING.includes(status.state)) this.addMessage(status.message);
  }

  private updateArtifact(update: Parameters<typeof applyToArtifact>[1]): void {
    const key = `artifact ${update.artifact.artifactId}`;
    this.entries.set(key, { artifact: applyToArtifact(this.entries.get(key)?.artifact, update) });
  }
}
