/** Transitions that lease a task to a node, release it, and enforce its deadlines while it is not running. */
import type { Ending, TaskRecord } from "../../store/task-record.js";
import { end, stop } from "./ending.js";
import { openQuestion } from "./inputs.js";
import { wakeTime } from "./park.js";
import { abandon } from "./pause.js";
import { revised } from "./revise.js";
import { type TaskUpdate, withStatus } from "./update.js";
import { endingOnExpiry, isPoll, isTimer } from "./wait-kinds.js";

const DEFER_MS = { least: 1000, most: 60_000 };

/** Leases a task that is due and that no node holds. */
export function leaseTask(task: TaskRecord, now: number, node: string): TaskUpdate | undefined {
  if (task.outcome || task.node || task.paused || (task.dueAt ?? 0) > now) return undefined;
  if (task.queuedUntil !== undefined) return undefined;
  // A task that arrives after its deadline never starts: `expire` ends it.
  if (task.epoch === 0 && task.deadline !== undefined && task.deadline <= now) return undefined;
  const held = revised(task, { node, epoch: task.epoch + 1, dueAt: undefined });
  const unchanged =
    task.state === "TASK_STATE_WORKING" || onlyPolls(task, now) || (openQuestion(task)?.until ?? 0) > now;
  return unchanged ? { task: held } : withStatus(held, now, { state: "TASK_STATE_WORKING" });
}

/** A task that wakes only to poll a peer keeps its current status. */
function onlyPolls({ waits = [] }: TaskRecord, now: number): boolean {
  const due = waits.filter((wait) => wait.until <= now);
  return due.length > 0 && due.every(isPoll);
}

/** Releases a task's lease, so that any node can replay it. */
export function release(task: TaskRecord, now: number): TaskUpdate {
  return { task: revised(task, { node: undefined, dueAt: now }) };
}

/** Releases a task from a stopping node. A non-resumable skill that has started cannot run again, so its task fails. */
export function interrupt(task: TaskRecord, now: number): TaskUpdate | undefined {
  if (task.replayable || !task.effects?.open) return release(task, now);
  return end(task, now, { as: "failed", text: "The server stopped while the skill was running" });
}

/** Releases a task after a transient failure, with a delay that grows the longer the failure has lasted. */
export function defer(task: TaskRecord, now: number): TaskUpdate {
  const { deferredSince = now } = task;
  const delay = Math.min(Math.max(Math.ceil((now - deferredSince) / 4), DEFER_MS.least), DEFER_MS.most);
  return release(revised(task, { deferredSince }), now + delay);
}

/** After the clock is set back, makes a task due now if it was only waiting for a node to run it. */
export function resetDueTime(task: TaskRecord, now: number): TaskUpdate | undefined {
  if (task.queuedUntil !== undefined) return undefined;
  const ready =
    !task.paused && task.dueAt !== undefined && task.dueAt > now && task.dueAt !== wakeTime(task, task.waits);
  return ready ? release(task, now) : undefined;
}

/** The ending of a task that misses the deadline in its first message. */
export const OVERDUE: Ending = { as: "failed", text: "The deadline that its caller set has passed" };

const QUEUED_TOO_LONG: Ending = { as: "failed", text: "The earlier tasks of its conversation did not end in time" };

/** Stops a task that is not running, if its deadline, its pause or one of its waits has expired. */
export function expire(task: TaskRecord, now: number): TaskUpdate | undefined {
  const text = "The task was paused for too long, and has been abandoned";
  if (task.paused) return (task.dueAt ?? 0) > now ? undefined : abandon(task, now, text);
  if (!task.node && task.deadline !== undefined && task.deadline <= now) return stop(task, now, OVERDUE);
  if (task.queuedUntil !== undefined && task.queuedUntil <= now) return stop(task, now, QUEUED_TOO_LONG);
  // Only the earliest expiry counts. If that is a timer, the handler must see it, since it may have won a race.
  const first = wakeTime(task, task.waits);
  const late = task.waits?.find((wait) => !isTimer(wait) && wait.until === first && first <= now);
  const ending = late && endingOnExpiry(late);
  return ending && !task.node ? stop(task, now, ending) : undefined;
}
