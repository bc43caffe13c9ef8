/** Transitions that store what a task waits for. */
import { type Approval, addApproval, dropApproval } from "../../store/approvals.js";
import type { Asked, TaskRecord, Wait } from "../../store/task-record.js";
import { approvalIds } from "./ending.js";
import { openQuestion } from "./inputs.js";
import { revised } from "./revise.js";
import { andThen, type Status, type Step, withStatus } from "./step.js";
import { isPoll, WAIT_KINDS } from "./wait-kinds.js";

export interface Parking {
  /** The first question among them is the one on show. */
  waits: readonly Wait[];
  /** What approvers see of the approvals among the waits. */
  approvals: readonly Approval[];
  status: Status | undefined;
  /** The number of the task's inputs that its run has read. */
  inputs: number | undefined;
}

/** Sets a task aside until one of its waits is over. If something came that its run has not read, it is due at once. */
export function park(task: TaskRecord, now: number, { waits, approvals, status, inputs }: Parking): Step {
  if (task.ending || task.inputs !== inputs) return { task: revised(task, { node: undefined, dueAt: now }) };
  const [stored, wanted] = [new Set(approvalIds(task.waits)), new Set(approvalIds(waits))];
  const parked: Step = {
    task: revised(task, {
      node: undefined,
      dueAt: wakeTime(task, waits),
      waits,
      asked: asking(task.asked, waits),
      crashes: undefined,
      deferredSince: undefined,
    }),
    changes: [
      ...approvals.flatMap((approval) => (stored.has(approval.id) ? [] : addApproval(task, approval))),
      ...[...stored].flatMap((id) => (wanted.has(id) ? [] : dropApproval(id))),
    ],
  };
  const shown = status ?? { state: "TASK_STATE_WORKING" };
  const unchanged = shown.state === task.state && (!status || visibleIn(waits) === visibleIn(task.waits));
  return unchanged ? parked : andThen(parked, withStatus(parked.task, now, shown));
}

export const wakeTime = ({ deadline }: TaskRecord, waits: readonly Wait[] = []): number =>
  waits.reduce((soonest, wait) => Math.min(soonest, wait.until), deadline ?? Number.POSITIVE_INFINITY);

const firstQuestion = (waits: readonly Wait[]) => waits.find((wait) => wait.kind === "answer");

function asking(earlier: Asked | undefined, waits: readonly Wait[]): Asked | undefined {
  const slot = firstQuestion(waits)?.slot;
  if (slot === undefined || slot === earlier?.slot) return earlier;
  return earlier ? { slot, unseen: true } : { slot };
}

/** Names the waits that a status tells of, which leaves out plain timers and the questions that are queued. */
function visibleIn(waits: readonly Wait[] = []): string {
  const question = firstQuestion(waits);
  const visible = waits.filter((wait) =>
    WAIT_KINDS[wait.kind].state === "TASK_STATE_WORKING" ? isPoll(wait) : wait.kind !== "answer" || wait === question,
  );
  return JSON.stringify(visible.map((wait) => (wait.kind === "approval" ? wait.id : wait.slot)).sort());
}

/** Takes back one of the waits that the task last parked on. */
export function withdraw(task: TaskRecord, now: number, slot: string): Step | undefined {
  const wait = task.waits?.find((wait) => wait.slot === slot);
  if (!wait) return undefined;
  const waits = task.waits?.filter((other) => other !== wait);
  const step = { task: revised(task, { waits }), changes: approvalIds([wait]).map(dropApproval) };
  return wait === openQuestion(task)
    ? andThen(step, withStatus(step.task, now, { state: "TASK_STATE_WORKING" }))
    : step;
}
