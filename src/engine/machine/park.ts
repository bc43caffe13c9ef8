/** Transitions for parking: a task whose handler is only waiting stores its waits and releases its lease. */
import { type Approval, addApproval, dropApproval } from "../../store/approvals.js";
import type { AskedQuestion, TaskRecord, Wait } from "../../store/task-record.js";
import { approvalIds } from "./ending.js";
import { openQuestion } from "./inputs.js";
import { revised } from "./revise.js";
import { andThen, type NewStatus, type TaskUpdate, withStatus } from "./update.js";
import { isPoll, WAIT_KINDS } from "./wait-kinds.js";

export interface ParkOptions {
  /** The first question among these is the one that the caller sees. */
  waits: readonly Wait[];
  /** The details that approvers see, for each approval in `waits`. */
  approvals: readonly Approval[];
  status: NewStatus | undefined;
  /** The number of the task's inputs that its run has read. */
  inputs: number | undefined;
}

/** Parks a task until one of its waits ends. If it is stopping or has unread input, it is due at once. */
export function park(task: TaskRecord, now: number, { waits, approvals, status, inputs }: ParkOptions): TaskUpdate {
  if (task.ending || task.inputs !== inputs) return { task: revised(task, { node: undefined, dueAt: now }) };
  const [stored, wanted] = [new Set(approvalIds(task.waits)), new Set(approvalIds(waits))];
  const parked: TaskUpdate = {
    task: revised(task, {
      node: undefined,
      dueAt: wakeTime(task, waits),
      waits,
      asked: trackQuestion(task.asked, waits),
      crashes: undefined,
      deferredSince: undefined,
    }),
    changes: [
      ...approvals.flatMap((approval) => (stored.has(approval.id) ? [] : addApproval(task, approval))),
      ...[...stored].flatMap((id) => (wanted.has(id) ? [] : dropApproval(id))),
    ],
  };
  const shown = status ?? { state: "TASK_STATE_WORKING" };
  const unchanged = shown.state === task.state && (!status || visibleWaitsKey(waits) === visibleWaitsKey(task.waits));
  return unchanged ? parked : andThen(parked, withStatus(parked.task, now, shown));
}

export const wakeTime = ({ deadline }: TaskRecord, waits: readonly Wait[] = []): number =>
  waits.reduce((soonest, wait) => Math.min(soonest, wait.until), deadline ?? Number.POSITIVE_INFINITY);

const firstQuestion = (waits: readonly Wait[]) => waits.find((wait) => wait.kind === "answer");

/** A question that replaces an unanswered one is marked `unseen`, so that a late answer is not applied to it. */
function trackQuestion(earlier: AskedQuestion | undefined, waits: readonly Wait[]): AskedQuestion | undefined {
  const slot = firstQuestion(waits)?.slot;
  if (slot === undefined || slot === earlier?.slot) return earlier;
  return earlier ? { slot, unseen: true } : { slot };
}

/** A key for the waits that the status mentions, to detect a change. Omits plain timers and queued questions. */
function visibleWaitsKey(waits: readonly Wait[] = []): string {
  const question = firstQuestion(waits);
  const visible = waits.filter((wait) =>
    WAIT_KINDS[wait.kind].state === "TASK_STATE_WORKING" ? isPoll(wait) : wait.kind !== "answer" || wait === question,
  );
  return JSON.stringify(visible.map((wait) => (wait.kind === "approval" ? wait.id : wait.slot)).sort());
}

/** Removes one of the task's stored waits, with its pending approval or its open question. */
export function withdrawWait(task: TaskRecord, now: number, slot: string): TaskUpdate | undefined {
  const wait = task.waits?.find((wait) => wait.slot === slot);
  if (!wait) return undefined;
  const waits = task.waits?.filter((other) => other !== wait);
  const update = { task: revised(task, { waits }), changes: approvalIds([wait]).map(dropApproval) };
  if (wait !== openQuestion(task)) return update;
  return andThen(update, withStatus(update.task, now, { state: "TASK_STATE_WORKING" }));
}
