/** Follow-up messages: finding the task that one answers, and limiting their number and size. */
import { invalid } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import { findAskingTasks } from "../../store/turns.js";
import type { EngineContext } from "../context.js";
import { unsupportedOperation } from "../errors.js";
import { MAX_TASK_BYTES, UNCOUNTED_BYTES } from "../isolation/memory.js";
import { estimateBytes, parsedBytes } from "../machine/parsed-bytes.js";
import { revised } from "../machine/revise.js";
import type { TaskUpdate } from "../machine/update.js";
import type { CallContext } from "../service.js";
import { IdempotencyKeys } from "./idempotency.js";

/** For `answersByContext`: returns the id of the task that a message with a `contextId` but no `taskId` answers, if any. */
export async function findAnsweredTask(engine: EngineContext, call: CallContext, message: Message, contextId: string) {
  const { agent, store } = engine;
  const asking = await findAskingTasks(store.database, { agent: agent.name, owner: call.session.owner, contextId });
  // A duplicate goes to the same task as the original. The keys are read after the tasks, so that an original which
  // answered the question between the two reads is still found.
  const original = await new IdempotencyKeys(engine, call, message, true).findOriginal();
  if (original) return original.followedUp;

  const named = agent.upstream?.skills ? undefined : message.metadata?.skillId;
  const [first, second] = asking.filter(({ skill }) => named == null || named === skill);
  if (!second) return first?.id;
  throw invalid("message.taskId", "is needed, since more than one task in this context is waiting for an answer");
}

/** Rejects a large message that would make its task too large to load. */
export function checkTaskSize(task: TaskRecord, message: Message): void {
  const bytes = estimateBytes(message);
  if (bytes <= UNCOUNTED_BYTES || parsedBytes(task) + bytes <= MAX_TASK_BYTES) return;
  const problem =
    "With this message, the task would take over a quarter of the server's heap. Send a smaller one, or start a new task";
  throw unsupportedOperation(task, problem);
}

const MAX_UNASKED = 100;

/** Counts a message that answers no question, and rejects it if the task already has too many. */
export function countUnasked(update: TaskUpdate, message: Message, maxBytes: number): TaskUpdate {
  const { task } = update;
  const count = (task.unasked?.count ?? 0) + 1;
  const bytes = (task.unasked?.bytes ?? 0) + Buffer.byteLength(JSON.stringify(message));
  if (count <= MAX_UNASKED && bytes <= maxBytes) {
    const parsed = parsedBytes(task) + estimateBytes(message);
    return { ...update, task: revised(task, { unasked: { count, bytes }, parsedBytes: parsed }) };
  }
  const limit = count > MAX_UNASKED ? `${MAX_UNASKED} messages` : `${maxBytes} bytes of messages (limits.bodyBytes)`;
  const problem = `The task takes at most ${limit} that answer no question. Wait for it to continue, or cancel it`;
  throw unsupportedOperation(task, problem);
}
