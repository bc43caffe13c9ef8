/** What has been said in a chat. Snapshots and events may repeat each other, so entries are kept by id. */
import { applyToArtifact } from "../../../src/protocol/artifacts.js";
import type { Artifact, Message, StreamResponse, TaskStatus } from "../../../src/protocol/types.js";
import type { Schema } from "./schema.js";

export type Entry = { message: Message; artifact?: undefined } | { artifact: Artifact; message?: undefined };

/** One task, or one message with its direct reply. */
export class Turn {
  readonly entries = new Map<string, Entry>();
  taskId: string | undefined;
  status: TaskStatus | undefined;
  /** The current status's `metadata.legate`: a question's schema, or the approval that the task waits for. */
  waitingFor: { schema?: Schema; approval?: { id: string } } = {};

  addMessage(message: Message): void {
    this.entries.set(`message ${message.messageId}`, { message });
  }

  apply({ task, message, statusUpdate, artifactUpdate }: StreamResponse): void {
    this.taskId ??= task?.id;
    for (const earlier of task?.history ?? []) this.addMessage(earlier);
    for (const artifact of task?.artifacts ?? []) this.updateArtifact({ artifact });
    if (artifactUpdate) this.updateArtifact(artifactUpdate);
    if (message) this.addMessage(message);
    const status = (task ?? statusUpdate)?.status;
    if (!status) return;
    this.status = status;
    this.waitingFor = Object((task ?? statusUpdate)?.metadata?.legate);
    // Progress is shown beside the task's state, and only until the next status.
    if (status.message && status.state !== "TASK_STATE_WORKING") this.addMessage(status.message);
  }

  private updateArtifact(update: Parameters<typeof applyToArtifact>[1]): void {
    const key = `artifact ${update.artifact.artifactId}`;
    this.entries.set(key, { artifact: applyToArtifact(this.entries.get(key)?.artifact, update) });
  }
}
