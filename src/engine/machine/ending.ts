/** Transitions that end a task. None of them changes a task that has already ended. */
import type { Outcome } from "../../agent/effect.js";
import type { TaskState } from "../../protocol/types.js";
import { dropApproval } from "../../store/approvals.js";
import type { Change } from "../../store/database.js";
import { addFlag, dropFlag } from "../../store/flags.js";
import { eraseCredentials } from "../../store/journal.js";
import type { Ending, TaskRecord, Wait } from "../../store/task-record.js";
import { markDequeued } from "../../store/turn-queue.js";
import { revised } from "./revise.js";
import { andThen, type TaskUpdate, type Transition, withStatus } from "./update.js";

const STATES: Record<Outcome, TaskState> = {
  completed: "TASK_STATE_COMPLETED",
  rejected: "TASK_STATE_REJECTED",
  canceled: "TASK_STATE_CANCELED",
  failed_before_effect: "TASK_STATE_FAILED",
  failed_after_effect: "TASK_STATE_FAILED",
  unknown: "TASK_STATE_FAILED",
};

/** Derives a task's outcome from why it ends and from the state of its effects. */
export function deriveOutcome(
  { as }: Ending,
  { effects, restored, effect }: Partial<Pick<TaskRecord, "effects" | "restored" | "effect">>,
): Outcome {
  if (effects?.open) return "unknown";
  // A restore may have lost the record of effects that the handler has not replayed since.
  if (restored && effect !== "read" && as !== "completed") return "unknown";
  if (as === "completed" || as === "canceled") return as;
  if (effects?.happened) return "failed_after_effect";
  return as === "rejected" ? "rejected" : "failed_before_effect";
}

const UNREAD = "The task ended before it read your latest message. Send that message again as a new task";

const addSentence = (text: string | undefined, sentence: string) => (text ? `${text}. ${sentence}` : sentence);

/** Ends the task now. An effect that is still open makes the outcome unknown. */
export function end(task: TaskRecord, now: number, wanted: Ending): TaskUpdate | undefined {
  if (task.outcome) return undefined;
  const ending = task.ending ?? wanted;
  const outcome = deriveOutcome(ending, task);
  const { errorId } = ending;
  const unread = task.inbox?.unread.length ? task.inbox.unread.map(({ id }) => id) : undefined;
  const told = unread ? addSentence(ending.text, UNREAD) : ending.text;
  const text = outcome === "unknown" ? addSentence(told, "Whether its effect happened is unknown.") : told;
  const ended = revised(task, { outcome, ending: undefined, node: undefined, dueAt: undefined, waits: undefined });
  ended.authority = ended.paused = ended.asked = ended.queuedUntil = undefined;
  const { task: next, entries } = withStatus(ended, now, {
    state: ending.as === "canceled" ? "TASK_STATE_CANCELED" : STATES[outcome],
    text,
    legate: { outcome, ...(errorId && { errorId }), ...(unread && { unread }) },
  });
  const changes = dropApprovals(task);
  if (task.paused) changes.push(dropFlag(task, task.paused.reason));
  if (task.queuedUntil !== undefined) changes.push(markDequeued(task.id));
  if (task.inputs || task.authority) changes.push(eraseCredentials(task.id));
  return { task: next, entries, changes, audit: [{ action: "task.end", task: task.id, detail: { outcome, errorId } }] };
}

/** Ends the task and stores its handler's result. If the task was already stopping, the result is discarded. */
export function conclude(task: TaskRecord, now: number, ending: Ending, result?: Transition): TaskUpdate | undefined {
  const last = task.ending ? undefined : result?.(task, now);
  return last ? andThen(last, end(last.task, now, ending)) : end(task, now, ending);
}

/** Adds to an ending update the flag that asks an operator to run the task's remaining compensations by hand. */
export function flagUncompensated(update: TaskUpdate | undefined, now: number): TaskUpdate | undefined {
  if (!update) return undefined;
  const { task } = update;
  const audit = [{ action: "task.uncompensated", tenant: task.principal.caller.tenant, task: task.id }];
  return andThen(update, { task, changes: [addFlag(task, "uncompensated", now)], audit });
}

/** Whether the handler must run before the task can end: to resolve or compensate an effect, or to cancel remote work. */
export function needsRunToStop({ replayable, effects, remote }: TaskRecord): boolean {
  return replayable && Boolean(effects?.open || effects?.compensable || remote);
}

/**
 * Ends the task now if it needs no cleanup. Otherwise stores the reason and makes the task due, for a run that starts
 * no new work. A paused task stays paused unless it had diverged: cleanup replays less of the handler, so it may
 * succeed.
 */
export function stop(task: TaskRecord, now: number, ending: Ending): TaskUpdate | undefined {
  if (task.outcome || task.ending) return undefined;
  if (!needsRunToStop(task)) return end(task, now, ending);
  const changes = dropApprovals(task);
  const stopping = revised(task, { ending, waits: undefined });
  if (task.paused && task.paused.reason !== "diverged") return { task: stopping, changes };
  if (task.paused) changes.push(dropFlag(task, task.paused.reason));
  const due = { task: revised(stopping, { paused: undefined, dueAt: task.node ? undefined : now }), changes };
  if (task.state === "TASK_STATE_WORKING" && !task.paused) return due;
  return andThen(due, withStatus(due.task, now, { state: "TASK_STATE_WORKING" }));
}

export const approvalIds = (waits: readonly Wait[] = []): string[] =>
  waits.flatMap((wait) => (wait.kind === "approval" ? [wait.id] : []));

const dropApprovals = (task: TaskRecord): Change[] => approvalIds(task.waits).map(dropApproval);
