/** Transitions that move a task onto a node and off it. */

import { type Approval, addApproval, dropApproval } from "../../store/approvals.js";
import type { Ending, TaskRecord, Wait } from "../../store/task-record.js";
import { approvalIds, end, stop } from "./ending.js";
import { revised } from "./revise.js";
import { andThen, type Status, type Step, withStatus } from "./step.js";

/** A task is run alone after this many crashes in a row, and fails after `MAX_TRIES`. */
const SUSPECT_AFTER = 3;
const MAX_TRIES = 5;

export const isSuspect = (task: TaskRecord): boolean => (task.crashes ?? 0) >= SUSPECT_AFTER;

/** Leases a task that is due and that no node holds. */
export function claim(task: TaskRecord, now: number, node: string): Step | undefined {
  if (task.outcome || task.node || (task.dueAt ?? 0) > now) return undefined;
  // A task that arrives past its deadline never starts. It is left for `expire`.
  if (task.epoch === 0 && task.deadline !== undefined && task.deadline <= now) return undefined;
  const held = revised(task, { node, epoch: task.epoch + 1, dueAt: undefined });
  const asItIs = task.state === "TASK_STATE_WORKING" || onlyPolls(task, now);
  return asItIs ? { task: held } : withStatus(held, now, { state: "TASK_STATE_WORKING" });
}

/** A task that wakes only to look at a peer goes on showing what it waits for. */
function onlyPolls({ waits = [] }: TaskRecord, now: number): boolean {
  const due = waits.filter((wait) => wait.until <= now);
  return due.length > 0 && due.every((wait) => wait.kind === "time" && wait.polls);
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

export interface Parking {
  waits: readonly Wait[];
  /** What approvers see of the approvals among the waits. */
  approvals: readonly Approval[];
  status: Status | undefined;
  /** The task's count of inputs when its run read the journal. */
  inputs: number | undefined;
}

/** Sets a task aside until one of its waits is over. If something came while it ran, it runs again at once. */
export function park(task: TaskRecord, now: number, { waits, approvals, status, inputs }: Parking): Step {
  if (task.ending || task.inputs !== inputs) return release(task, now);
  const dueAt = wakeTime(task, waits);
  const withdrawn = approvalIds(task.waits).filter((id) => !approvals.some((approval) => approval.id === id));
  const parked: Step = {
    task: revised(task, { node: undefined, dueAt, waits, crashes: undefined }),
    changes: [...approvals.map((approval) => addApproval(task, approval)), ...withdrawn.map(dropApproval)],
  };
  const shown = status ?? { state: "TASK_STATE_WORKING" };
  const unchanged = shown.state === task.state && (!status || slotsOf(waits) === slotsOf(task.waits));
  return unchanged ? parked : andThen(parked, withStatus(parked.task, now, shown));
}

const wakeTime = ({ deadline }: TaskRecord, waits: readonly Wait[] = []) =>
  waits.reduce((soonest, wait) => Math.min(soonest, wait.until), deadline ?? Number.POSITIVE_INFINITY);

const slotsOf = (waits: readonly Wait[] = []) => JSON.stringify(waits.map(({ slot }) => slot).sort());

/** Takes back one of the waits that the task last parked on. */
export function withdraw(task: TaskRecord, slot: string): Step | undefined {
  const wait = task.waits?.find((wait) => wait.slot === slot);
  if (!wait) return undefined;
  const waits = task.waits?.filter((other) => other !== wait);
  return { task: revised(task, { waits }), changes: approvalIds([wait]).map(dropApproval) };
}

/** Makes a task due again that waited only for a node when the clock was set back. */
export function redate(task: TaskRecord, now: number): Step | undefined {
  const ready = task.dueAt !== undefined && task.dueAt > now && task.dueAt !== wakeTime(task, task.waits);
  return ready ? release(task, now) : undefined;
}

/** Takes a task from a node that is gone. */
export function recover(task: TaskRecord, now: number, node: string): Step | undefined {
  if (task.node !== node) return undefined;
  if (!task.replayable && task.effects?.open) return interrupt(task, now);
  const crashes = (task.crashes ?? 0) + 1;
  if (crashes < MAX_TRIES) return release(revised(task, { crashes }), now);
  return end(task, now, { as: "failed", text: `The server stopped ${MAX_TRIES} times while running this task` });
}

/** How a task ends that is not done by the time which its first message gave. */
export const OVERDUE: Ending = { as: "failed", text: "The deadline that its caller set has passed" };

/** Stops a parked task that is overdue, or whose answer, approval or credential did not come in time. */
export function expire(task: TaskRecord, now: number): Step | undefined {
  if (!task.node && task.deadline !== undefined && task.deadline <= now) return stop(task, now, OVERDUE);
  // A time that came first is for the handler to see, however late: it may have won a race against the rest.
  const first = wakeTime(task, task.waits);
  const late = task.waits?.find((wait) => wait.kind !== "time" && wait.until === first && first <= now);
  if (!late || task.node || task.outcome) return undefined;
  if (late.kind === "approval") return stop(task, now, { as: "rejected", text: "The approval expired" });
  return stop(task, now, { as: "failed", text: `The task's deadline passed while it waited for the ${late.kind}` });
}
