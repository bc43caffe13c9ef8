/** Transitions that move a task onto a node and off it. */
import type { Ending, TaskRecord } from "../../store/task-record.js";
import { end, stop } from "./ending.js";
import { openQuestion } from "./inputs.js";
import { wakeTime } from "./park.js";
import { abandon } from "./pause.js";
import { revised } from "./revise.js";
import { type Step, withStatus } from "./step.js";
import { endingOnExpiry, isPoll, isTimer } from "./wait-kinds.js";

const DEFER_MS = { least: 1000, most: 60_000 };

/** Leases a task that is due and that no node holds. */
export function claim(task: TaskRecord, now: number, node: string): Step | undefined {
  if (task.outcome || task.node || task.paused || (task.dueAt ?? 0) > now) return undefined;
  // A task that arrives past its deadline never starts. It is left for `expire`.
  if (task.epoch === 0 && task.deadline !== undefined && task.deadline <= now) return undefined;
  const held = revised(task, { node, epoch: task.epoch + 1, dueAt: undefined });
  const asItIs = task.state === "TASK_STATE_WORKING" || onlyPolls(task, now) || (openQuestion(task)?.until ?? 0) > now;
  return asItIs ? { task: held } : withStatus(held, now, { state: "TASK_STATE_WORKING" });
}

/** A task that wakes only to look at a peer goes on showing what it waits for. */
function onlyPolls({ waits = [] }: TaskRecord, now: number): boolean {
  const due = waits.filter((wait) => wait.until <= now);
  return due.length > 0 && due.every(isPoll);
}

/** Gives a task up, for any node to run again from the top. */
export function release(task: TaskRecord, now: number): Step {
  return { task: revised(task, { node: undefined, dueAt: now }) };
}

/** Takes a task off a node that stops. A skill that is one effect, and has begun, cannot run again. */
export function interrupt(task: TaskRecord, now: number): Step | undefined {
  if (task.replayable || !task.effects?.open) return release(task, now);
  return end(task, now, { as: "failed", text: "The server stopped while the skill was running" });
}

/** Gives a task up after a passing failure. The longer that has lasted, the later the next run. */
export function defer(task: TaskRecord, now: number): Step {
  const { deferredSince = now } = task;
  const delay = Math.min(Math.max(Math.ceil((now - deferredSince) / 4), DEFER_MS.least), DEFER_MS.most);
  return release(revised(task, { deferredSince }), now + delay);
}

/** Makes a task due again that waited only for a node when the clock was set back. */
export function redate(task: TaskRecord, now: number): Step | undefined {
  const ready =
    !task.paused && task.dueAt !== undefined && task.dueAt > now && task.dueAt !== wakeTime(task, task.waits);
  return ready ? release(task, now) : undefined;
}

/** How a task ends that is not done by the time which its first message gave. */
export const OVERDUE: Ending = { as: "failed", text: "The deadline that its caller set has passed" };

/** Stops a parked task that is overdue, or whose answer, approval or credential did not come in time. */
export function expire(task: TaskRecord, now: number): Step | undefined {
  const text = "The task was paused for too long, and has been abandoned";
  if (task.paused) return (task.dueAt ?? 0) > now ? undefined : abandon(task, now, text);
  if (!task.node && task.deadline !== undefined && task.deadline <= now) return stop(task, now, OVERDUE);
  // A time that came first is for the handler to see, however late: it may have won a race against the rest.
  const first = wakeTime(task, task.waits);
  const late = task.waits?.find((wait) => !isTimer(wait) && wait.until === first && first <= now);
  const ending = late && endingOnExpiry(late);
  return ending && !task.node ? stop(task, now, ending) : undefined;
}
