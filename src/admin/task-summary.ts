/** A task as operators see it in a list. */
import type { Caller } from "../agent/caller.js";
import type { EffectClass, Outcome } from "../agent/effect.js";
import { PAUSE_REASONS } from "../engine/machine/pause.js";
import { isoTime } from "../engine/machine/update.js";
import type { WaitKind } from "../engine/machine/wait-kinds.js";
import type { TaskState } from "../protocol/types.js";
import type { PauseReason, TaskRecord } from "../store/task-record.js";

/** Holds no payload. */
export interface TaskSummary {
  id: string;
  contextId: string;
  skill: string;
  effect: EffectClass;
  caller: Caller;
  state: TaskState;
  outcome?: Outcome | undefined;
  /** `approval` is the id of the approval that is awaited. */
  waits: { kind: WaitKind; until: string; approval?: string | undefined }[];
  paused?: PauseSummary | undefined;
  /** The task was unfinished when the store was restored, and no operator has resumed it since. */
  restored?: true | undefined;
  /** The task ended with a compensation still owed, and no operator has marked it as done. */
  uncompensated?: true | undefined;
  /** The failed task that this one retries, and the task that retries this one. */
  retryOf?: string | undefined;
  retriedAs?: string | undefined;
  /** The agent version that started the task. */
  startedOn: string;
  createdAt: string;
  updatedAt: string;
  version: number;
}

export interface PauseSummary {
  reason: PauseReason;
  since: string;
  /** When the task is abandoned, if it is still paused. */
  until: string;
  call?: string | undefined;
  problem: string;
  remedy: string;
}

export function summarizeTask(task: TaskRecord): TaskSummary {
  const { id, contextId, skill, effect, state, outcome, version, waits = [] } = task;
  return {
    id,
    contextId,
    skill,
    effect,
    caller: task.principal.caller,
    state,
    outcome,
    waits: waits.map((wait) => ({
      kind: wait.kind,
      until: isoTime(wait.until),
      approval: wait.kind === "approval" ? wait.id : undefined,
    })),
    paused: summarizePause(task),
    restored: task.restored ? true : undefined,
    retryOf: task.retryOf,
    retriedAs: task.retriedAs,
    startedOn: task.startedOn ?? `${task.major}.0.0`,
    createdAt: isoTime(task.createdAt),
    updatedAt: isoTime(task.updatedAt),
    version,
  };
}

function summarizePause({ paused, dueAt = 0 }: TaskRecord): PauseSummary | undefined {
  if (!paused) return undefined;
  const { reason, since, call, problem } = paused;
  return { reason, since: isoTime(since), until: isoTime(dueAt), call, problem, remedy: PAUSE_REASONS[reason].remedy };
}
