/** Builds the assistant message that follows a user's message, from the events of its task. */
import type { UIMessageChunk } from "ai";
import type { Client } from "../client/client.js";
import { joinText, resultMessage } from "../client/content.js";
import type { CallOptions } from "../client/options.js";
import { findQuestionId } from "../protocol/questions.js";
import { isTerminal } from "../protocol/states.js";
import type { JsonObject, Message, Task } from "../protocol/types.js";
import { MessageContent } from "./content.js";
import type { TaskReader } from "./reader.js";

export type Chunks = AsyncGenerator<UIMessageChunk>;

export async function* directReply({ messageId, parts }: Message): Chunks {
  yield { type: "start", messageId };
  yield* new MessageContent().update(messageId, parts, true);
  yield { type: "finish" };
}

/**
 * Streams what a task has done since its owner's last message, until it ends, asks or gets a follow-up. The events are
 * stored, so the same message, with the same id, is built again after a reload.
 */
export async function* taskReply(client: Client, reader: TaskReader, options: CallOptions): Chunks {
  const { task, stream, after, followUpId } = reader;
  const { id: taskId } = task;
  const content = new MessageContent();
  const requests = new AuthorizationRequests();
  yield { type: "start", messageId: `${taskId}.${followUpId ?? after}`, messageMetadata: { taskId } };

  let question: string | undefined;
  for await (const { task: snapshot, artifactUpdate, statusUpdate } of reader.events()) {
    // A resumed stream opens with the task as it was before the owner's message.
    if (snapshot && stream.lastEventId === after && client.repeatsSafely) {
      if (followUpId === undefined) continue;
      yield* requests.update(snapshot.metadata);
      // The chat's status is "ready" after the previous message has ended, until this one changes.
      yield { type: "message-metadata", messageMetadata: { state: snapshot.status.state } };
      continue;
    }
    for (const { artifactId, parts } of stream.task?.artifacts ?? []) {
      if (!snapshot && artifactId !== artifactUpdate?.artifact.artifactId) continue;
      const { artifact, append, lastChunk = false } = artifactUpdate ?? {};
      if (artifact && append && !lastChunk) yield* content.append(artifactId, parts, artifact.parts);
      else yield* content.update(artifactId, parts, lastChunk);
    }
    const update = statusUpdate ?? snapshot;
    if (!update) continue;
    const { state, message } = update.status;
    yield* requests.update(update.metadata);
    yield { type: "message-metadata", messageMetadata: { state } };
    if (message && state === "TASK_STATE_WORKING")
      yield { type: "data-progress", data: joinText(message.parts), transient: true };
    if (state !== "TASK_STATE_INPUT_REQUIRED") continue;

    const asked = findQuestionId(update.status) ?? "";
    yield* content.update(`question ${asked}`, message?.parts ?? [], true);
    // A stored question may have timed out since.
    if (!isAsking(await client.get(taskId, { ...options, historyLength: 0 }), asked)) continue;
    question = asked;
    break;
  }

  if (reader.followedUp) {
    yield* requests.update(undefined);
    yield* content.end({ taskEnded: false });
    return yield { type: "finish" };
  }

  const last = stream.task ?? task;
  yield* content.update("result", resultMessage(last)?.parts ?? [], true);
  const { state, message } = last.status;
  yield* content.end({ taskEnded: isTerminal(state) });
  // The status of a task that ended before it had read a follow-up asks the user to send that again.
  if (state === "TASK_STATE_FAILED" || state === "TASK_STATE_REJECTED" || Object(last.metadata?.legate).unread)
    yield { type: "error", errorText: joinText(message?.parts) || `The task ended as ${state}` };
  else yield { type: "finish", messageMetadata: { question } };
}

/** Whether a task is waiting for the answer to this question. A question without an id is the empty string. */
export const isAsking = ({ status }: Task, question: string): boolean =>
  status.state === "TASK_STATE_INPUT_REQUIRED" && (findQuestionId(status) ?? "") === question;

/** Shows the approval and the credential that a task waits for as data parts, and updates each when its wait ends. */
class AuthorizationRequests {
  readonly #pending = new Map<"approval" | "credential", { id: string; data: JsonObject }>();

  *update(metadata: JsonObject | undefined): Generator<UIMessageChunk> {
    for (const kind of ["approval", "credential"] as const) {
      const type = `data-${kind}` as const;
      const data = Object(metadata?.legate)[kind];
      const id = data?.id ?? data?.name;
      const earlier = this.#pending.get(kind);
      if (earlier && earlier.id !== id) yield { type, id: earlier.id, data: { ...earlier.data, pending: false } };
      this.#pending.delete(kind);
      if (typeof id !== "string") continue;
      this.#pending.set(kind, { id, data });
      yield { type, id, data: { ...data, pending: true } };
    }
  }
}
