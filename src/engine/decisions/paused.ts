/** Operator actions on a paused task, and on one that ended without running all of its compensations. */
import { A2AError } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";
import { dropFlag } from "../../store/flags.js";
import type { PauseReason, TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { WriteConflict } from "../ledger.js";
import { abandon, resume } from "../machine/pause.js";
import { revised } from "../machine/revise.js";
import { andThen, type TaskUpdate } from "../machine/update.js";

export interface PauseDecision {
  by: Principal;
  /** The reason that the operator saw. The decision is refused if the task is no longer paused for it. */
  reason?: PauseReason | undefined;
}

/** Resumes a paused task. For a task that is marked as restored but not paused, clears the mark. */
export async function resumeTask({ runner }: EngineContext, known: TaskRecord, decision: PauseDecision) {
  const commit = await runner.advance(known, (task, now) => {
    const reason = task.paused?.reason ?? (task.restored && !task.outcome ? "restored" : undefined);
    const update = resume(task, now) ?? { task: revised(task, { restored: undefined, restoredAt: undefined }) };
    return andThen(auditDecision("task.resume", task, reason, decision), update);
  });
  return commit.task;
}

export async function abandonTask({ ledger }: EngineContext, known: TaskRecord, decision: PauseDecision) {
  const commit = await ledger.change(known, (task, now) => {
    const audit = auditDecision("task.abandon", task, task.paused?.reason, decision);
    return andThen(audit, abandon(task, now, "An operator abandoned the task"));
  });
  return commit.task;
}

/** Records that an operator has run the task's remaining compensations by hand. */
export async function markCompensated({ ledger }: EngineContext, known: TaskRecord, by: Principal) {
  try {
    const commit = await ledger.change(known, (task) => ({
      task,
      changes: [{ ...dropFlag(task, "uncompensated"), required: true }],
      audit: [{ action: "task.compensated", by, task: task.id }],
    }));
    return commit.task;
  } catch (error) {
    throw error instanceof WriteConflict ? new A2AError("CONFLICT", "The task has no outstanding compensation") : error;
  }
}

/** Returns the decision's audit record, or throws CONFLICT if the task is not paused for the expected reason. */
function auditDecision(
  action: string,
  task: TaskRecord,
  reason: PauseReason | undefined,
  decision: PauseDecision,
): TaskUpdate {
  if (!reason) throw new A2AError("CONFLICT", task.outcome ? "The task has ended" : "The task is not paused");
  if (decision.reason && decision.reason !== reason) {
    const actual = task.paused ? `is now paused as ${reason}` : "is not paused";
    throw new A2AError("CONFLICT", `The task ${actual}. Look at it again before you decide`);
  }
  return { task, audit: [{ action, by: decision.by, task: task.id, detail: { reason } }] };
}
