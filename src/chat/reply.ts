/** Builds the assistant message that follows a user's message, from the events of its task. */
import type { UIMessageChunk } from "ai";
import type { Client } from "../client/client.js";
import { joinText, resultMessage } from "../client/content.js";
import type { CallOptions } from "../client/options.js";
import { findQuestionId } from "../protocol/questions.js";
import { isTerminal } from "../protocol/states.js";
import type { JsonObject, Message, Task } from "../protocol/types.js";
import { MessageContent } from "./content.js";

export type Chunks = AsyncGenerator<UIMessageChunk>;

export async function* directReply({ messageId, parts }: Message): Chunks {
  yield { type: "start", messageId };
  yield* new MessageContent().update(messageId, parts, true);
  yield { type: "finish" };
}

/**
 * Streams what a task has done since its owner last answered it, until it ends or asks again. The events are stored, so
 * the same message, with the same id, is built again after a reload. `task` must have its history.
 */
export async function* taskReply(client: Client, task: Task, options: CallOptions): Chunks {
  const { id: taskId } = task;
  const lastEventId = lastAnsweredEvent(task);
  const content = new MessageContent();
  const requests = new AuthorizationRequests();
  yield { type: "start", messageId: `${taskId}.${lastEventId}`, messageMetadata: { taskId } };

  // An approval can take a day, and the message stays open meanwhile.
  const stream = client.watch(taskId, { ...options, lastEventId, timeout: Number.POSITIVE_INFINITY });
  let question: string | undefined;
  for await (const { task: snapshot, artifactUpdate, statusUpdate } of stream) {
    // A resumed stream opens with the task as it was before the answer.
    if (snapshot && stream.lastEventId === lastEventId && client.repeatsSafely) continue;
    for (const { artifactId, parts } of stream.task?.artifacts ?? []) {
      if (snapshot || artifactId === artifactUpdate?.artifact.artifactId)
        yield* content.update(artifactId, parts, artifactUpdate?.lastChunk === true);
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

  const last = stream.task ?? task;
  yield* content.update("result", resultMessage(last)?.parts ?? [], true);
  const { state, message } = last.status;
  yield* content.end({ taskEnded: isTerminal(state) });
  if (state === "TASK_STATE_FAILED" || state === "TASK_STATE_REJECTED")
    yield { type: "error", errorText: joinText(message?.parts) || `The task ended as ${state}` };
  else yield { type: "finish", messageMetadata: { question } };
}

/** Whether a task is waiting for the answer to this question. A question without an id is the empty string. */
export const isAsking = ({ status }: Task, question: string): boolean =>
  status.state === "TASK_STATE_INPUT_REQUIRED" && (findQuestionId(status) ?? "") === question;

/** The number of the event that asked the last answered question, or 0. Legate ends a status message's id with it. */
function lastAnsweredEvent({ id, history = [] }: Task): number {
  const answered = history.slice(
    0,
    history.findLastIndex(({ role }) => role === "ROLE_USER"),
  );
  const question = answered.findLast(({ metadata }) => Object(metadata?.legate).question !== undefined);
  return Number(question?.messageId.slice(`${id}.`.length)) || 0;
}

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
