/** Transitions for input from outside a task's run: messages, approvals, callbacks and credentials. */
import { A2AError, invalid } from "../../protocol/errors.js";
import type { JsonObject, Message } from "../../protocol/types.js";
import type { Slot } from "../../store/journal.js";
import type { CredentialWait, TaskRecord, Wait } from "../../store/task-record.js";
import { unsupportedOperation } from "../errors.js";
import { estimateBytes } from "./parsed-bytes.js";
import { revised } from "./revise.js";
import { slots } from "./slots.js";
import { andThen, putInJournal, type TaskUpdate, withNewResult, withStatus } from "./update.js";

/** Starts a new task's log with its message and its SUBMITTED status. */
export function submit(task: TaskRecord, now: number, message: Message): TaskUpdate {
  const submitted = revised(task, { dueAt: now, messages: 1, parsedBytes: estimateBytes(message) });
  if (message.metadata?.legate) submitted.deadline = parseDeadline(message);
  return andThen({ task, entries: [{ message }] }, withStatus(submitted, now, { state: "TASK_STATE_SUBMITTED" }));
}

function parseDeadline({ metadata }: Message): number | undefined {
  const { deadline } = Object(metadata?.legate) as { deadline?: unknown };
  if (deadline === undefined) return undefined;
  const hasZone = typeof deadline === "string" && /^\d{4,6}-.*T.*(Z|[+-]\d\d:\d\d)$/.test(deadline);
  if (hasZone && !Number.isNaN(Date.parse(deadline))) return Date.parse(deadline);
  throw invalid("message.metadata.legate.deadline", "must be a time with its zone, such as 2030-01-31T12:00:00Z");
}

/** Journals a value that the handler waits for, and makes the task due. With `ifEmpty`, a filled slot is a conflict. */
export function deliver<T>(
  task: TaskRecord,
  now: number,
  slot: Slot<T>,
  value: NoInfer<T>,
  ifEmpty = false,
): TaskUpdate {
  const waits = task.waits?.filter((wait) => wait.slot !== slot);
  const stored = putInJournal(revised(task, { waits, inputs: (task.inputs ?? 0) + 1 }), slot, value, ifEmpty);
  // Outside input is not progress by the handler, so the crash count is kept.
  stored.task.crashes = task.crashes;
  if (task.paused) return stored;
  const due = task.node ? stored.task : { ...stored.task, dueAt: now };
  const question = openQuestion(task);
  const keepsStatus = task.state === "TASK_STATE_WORKING" || (question !== undefined && question.slot !== slot);
  return andThen(stored, keepsStatus ? { task: due } : withStatus(due, now, { state: "TASK_STATE_WORKING" }));
}

/** Returns the question that the task is currently asking its owner, if any. */
export function openQuestion(task: TaskRecord): (Wait & { kind: "answer" }) | undefined {
  if (task.state !== "TASK_STATE_INPUT_REQUIRED") return undefined;
  return task.waits?.find((wait) => wait.kind === "answer");
}

/** Records that the owner has seen the question in `shown`, if the task is still asking it. */
export function markQuestionSeen(task: TaskRecord, shown: TaskRecord): TaskUpdate | undefined {
  const { asked } = task;
  if (!asked?.unseen || asked.slot !== shown.asked?.slot) return undefined;
  return { task: revised(task, { asked: { slot: asked.slot } }) };
}

/**
 * Applies a follow-up message. `arrived` is the task when the message came in: the message can only answer the question
 * that was open then. In AUTH_REQUIRED it is added to the history, and wakes only a wait on `slots.nextMessage`.
 */
export function applyFollowUp(task: TaskRecord, now: number, message: Message, arrived: TaskRecord): TaskUpdate {
  const logged = logFollowUp(task, message);
  const question = openQuestion(arrived);
  if (!question) {
    if (task.state !== "TASK_STATE_AUTH_REQUIRED")
      throw refusal(task, "is not waiting for input. Send the message when it is in TASK_STATE_INPUT_REQUIRED");
    const wakes = !task.node && task.waits?.some(({ slot }) => slot === slots.nextMessage);
    return wakes ? { ...logged, task: revised(logged.task, { dueAt: now }) } : logged;
  }
  const { slot, id } = question;
  if (openQuestion(task)?.slot !== slot) throw refusal(task, "has already been given an answer to that question");
  if (!findOpenWait(task, now, slot)) throw refusal(task, "has passed its deadline for an answer");
  // A question relayed by the gateway has no id here, so the upstream agent validates the id in the answer.
  const named = id && (message.metadata?.legate as JsonObject | null | undefined)?.question;
  if (named && named !== id) throw refusal(task, OTHER_QUESTION);
  if (id && !named && arrived.asked?.unseen) throw refusal(task, UNSEEN_QUESTION);
  return andThen(logged, deliver(withNewResult(revised(logged.task, { asked: undefined })), now, slot, message));
}

/** Adds a follow-up message to the task's log. Throws if the task has ended or is paused. */
export function logFollowUp(task: TaskRecord, message: Message): TaskUpdate {
  if (task.outcome) throw refusal(task, `has ended as ${task.state} and takes no further messages`);
  if (task.paused) throw refusal(task, "is paused, and accepts no message until an operator has fixed the cause");
  return { task: revised(task, { messages: task.messages + 1 }), entries: [{ message }] };
}

const findOpenWait = (task: TaskRecord, now: number, slot: string) =>
  task.waits?.find((wait) => wait.slot === slot && wait.until > now);

/** Returns the task's unexpired wait for a credential in this slot, or throws NOT_FOUND. */
export function requireCredentialWait(task: TaskRecord, slot: string, now: number): Wait & CredentialWait {
  const wait = findOpenWait(task, now, slot);
  if (wait?.kind !== "credential") throw new A2AError("NOT_FOUND", "The task is not waiting for this credential");
  return wait;
}

const OTHER_QUESTION = "asks another question than the one that metadata.legate.question names. Get the task to see it";
const UNSEEN_QUESTION =
  "has replaced a question that was not answered. Get the task to see the new one, or name its id in metadata.legate.question";

const refusal = (task: TaskRecord, problem: string) => unsupportedOperation(task, `The task ${problem}`);
