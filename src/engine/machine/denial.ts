import { dropApproval } from "../../store/approvals.js";
import type { TaskRecord, Wait } from "../../store/task-record.js";
import { stop } from "./ending.js";
import { deliver } from "./inputs.js";
import type { Denied } from "./slots.js";
import { andThen, type TaskUpdate, withNewResult } from "./update.js";

export const denialText = (reason: string | undefined): string =>
  reason ? `The approval was denied: ${reason}` : "The approval was denied";

/** Applies an approver's denial. It ends the task, unless the call has `onDenied: "throw"`, which gets it as an error. */
export function applyDenial(
  task: TaskRecord,
  now: number,
  wait: Wait,
  reason: string | undefined,
): TaskUpdate | undefined {
  if (wait.kind !== "approval" || !wait.throwsOnDenial)
    return stop(task, now, { as: "rejected", text: denialText(reason) });
  const dropped: TaskUpdate = { task: withNewResult(task), changes: [dropApproval(wait.id)] };
  return andThen(dropped, deliver<Denied>(dropped.task, now, wait.slot, { denied: true, reason }));
}
