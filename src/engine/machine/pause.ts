/** Transitions for pausing. A task that cannot safely continue is paused rather than failed, so that it can be resumed. */
import { addFlag, dropFlag } from "../../store/flags.js";
import type { Paused, PauseReason, TaskRecord } from "../../store/task-record.js";
import { end, flagUncompensated } from "./ending.js";
import { revised } from "./revise.js";
import { isoTime, type TaskUpdate, withStatus } from "./update.js";

export type PauseCause = Pick<Paused, "reason" | "call" | "problem">;

/** For each reason, what the task's caller is told, and what an operator should do. */
export const PAUSE_REASONS: Record<PauseReason, { status: string; remedy: string }> = {
  diverged: {
    status: "the agent's code no longer takes the path that this task took",
    remedy: "Roll back or fix the code, and the task resumes when a node starts. Or end it with legate tasks abandon",
  },
  version: {
    status: "no server has the version of the agent that it needs",
    remedy: "Serve that version again, or beside the new one with --previous. Or end it with legate tasks abandon",
  },
  restored: {
    status: "the store was restored, and the task may have done more than its record shows",
    remedy:
      "Look in the other system. If the call never happened, run legate tasks resume. If it did, run legate tasks abandon",
  },
  crashing: {
    status: "the server keeps stopping while it runs",
    remedy:
      "Deploy a fix under a new version, and the task resumes. Or run legate tasks resume or legate tasks abandon",
  },
};

export interface PauseContext {
  agent: { version: string };
  settings: { deadlines: { waiting: number } };
}

/** Releases the task and flags it for operators. It keeps its waits, and is abandoned after `deadlines.waiting`. */
export function pause(task: TaskRecord, now: number, cause: PauseCause, node: PauseContext): TaskUpdate | undefined {
  const { agent, settings } = node;
  if (task.outcome || task.paused) return undefined;
  const { reason } = cause;
  const paused = { ...cause, since: now, version: agent.version };
  const update = withStatus(revised(task, { paused, node: undefined, dueAt: now + settings.deadlines.waiting }), now, {
    state: "TASK_STATE_WORKING",
    text: `The task is paused, because ${PAUSE_REASONS[reason].status}. It needs an operator`,
    legate: { paused: { reason, since: isoTime(now) } },
  });
  const audit = [{ action: "task.pause", tenant: task.principal.caller.tenant, task: task.id, detail: { reason } }];
  return { ...update, changes: [addFlag(task, reason, now)], audit };
}

/** Makes a paused task due again. After a restore, this is the operator's confirmation that its journal is complete. */
export function resume(task: TaskRecord, now: number): TaskUpdate | undefined {
  if (!task.paused) return undefined;
  const { reason } = task.paused;
  const due = revised(task, { paused: undefined, dueAt: now, crashes: undefined, suspect: undefined });
  if (reason === "restored") due.restored = due.restoredAt = undefined;
  return { ...withStatus(due, now, { state: "TASK_STATE_WORKING" }), changes: [dropFlag(task, reason)] };
}

/** Fails a paused task, with the outcome that its effects imply. No handler runs, so nothing is compensated. */
export function abandon(task: TaskRecord, now: number, text: string): TaskUpdate | undefined {
  if (!task.paused) return undefined;
  const ended = end(task, now, { as: "failed", text });
  return task.effects?.compensable ? flagUncompensated(ended, now) : ended;
}
