/** Transitions by which something reaches a task from outside its run. */

import { A2AError, invalid } from "../../protocol/errors.js";
import type { Message } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import { revised } from "./revise.js";
import { andThen, journaled, type Step, withStatus } from "./step.js";

/** Opens a task's log with its message and its first event. */
export function submit(task: TaskRecord, now: number, message: Message): Step {
  const submitted = revised(task, { dueAt: now, messages: 1 });
  if (message.metadata?.legate) submitted.deadline = deadlineOf(message);
  return andThen({ task, entries: [{ message }] }, withStatus(submitted, now, { state: "TASK_STATE_SUBMITTED" }));
}

function deadlineOf({ metadata }: Message): number | undefined {
  const { deadline } = Object(metadata?.legate) as { deadline?: unknown };
  if (deadline === undefined) return undefined;
  const time =
    typeof deadline === "string" && /^\d{4,6}-.*T.*(Z|[+-]\d\d:\d\d)$/.test(deadline)
      ? Date.parse(deadline)
      : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw invalid("message.metadata.legate.deadline", "must be a time with its zone, such as 2030-01-31T12:00:00Z");
}

/** Puts what the handler waits for in its journal, and makes the task due. With `first`, only an empty slot takes it. */
export function deliver(task: TaskRecord, now: number, slot: string, value: unknown, first = false): Step {
  const waits = task.waits?.filter((wait) => wait.slot !== slot);
  const stored = journaled(revised(task, { waits, inputs: (task.inputs ?? 0) + 1 }), slot, value, first);
  const due = task.node ? stored.task : { ...stored.task, dueAt: now };
  return andThen(
    stored,
    task.state === "TASK_STATE_WORKING" ? { task: due } : withStatus(due, now, { state: "TASK_STATE_WORKING" }),
  );
}

/** The slot of the question that is being asked, if one is. */
export function questionOf(task: TaskRecord): string | undefined {
  if (task.state !== "TASK_STATE_INPUT_REQUIRED") return undefined;
  return task.waits?.find((wait) => wait.kind === "answer")?.slot;
}

/** The slot of a wait for a time that the owner's next message also ends. */
export const NEXT_MESSAGE = "message";

/**
 * Takes a further message. It answers the `question` that was open when it arrived, and never a later one. In
 * AUTH_REQUIRED it joins the history, and ends no wait but that for `NEXT_MESSAGE`.
 */
export function followUp(task: TaskRecord, now: number, message: Message, question: string | undefined): Step {
  const noted: Step = { task: revised(task, { messages: task.messages + 1 }), entries: [{ message }] };
  if (task.outcome) throw refusal(task, `has ended as ${task.state} and takes no further messages`);
  if (question === undefined) {
    if (task.state !== "TASK_STATE_AUTH_REQUIRED")
      throw refusal(task, "is not waiting for input. Send the message when it is in TASK_STATE_INPUT_REQUIRED");
    const wakes = !task.node && task.waits?.some(({ slot }) => slot === NEXT_MESSAGE);
    return wakes ? { ...noted, task: revised(noted.task, { dueAt: now }) } : noted;
  }
  if (questionOf(task) !== question) throw refusal(task, "has already been given an answer to that question");
  if (!isAwaited(task, now, question)) throw refusal(task, "has passed its deadline for an answer");
  return andThen(noted, deliver(noted.task, now, question, message));
}

/** Whether the task is still waiting on this slot. */
export function isAwaited(task: TaskRecord, now: number, slot: string): boolean {
  return task.waits?.some((wait) => wait.slot === slot && wait.until > now) === true;
}

const refusal = (task: TaskRecord, problem: string) =>
  new A2AError("UNSUPPORTED_OPERATION", `The task ${problem}`, { metadata: { taskId: task.id } });
