import { isInterrupted, isTerminal } from "../../protocol/states.js";
import type { Task, TaskState } from "../../protocol/types.js";
import { EXIT } from "../exit.js";

/** Converts `TASK_STATE_INPUT_REQUIRED` to `input-required`. */
export const stateName = (state: string): string => state.replace("TASK_STATE_", "").toLowerCase().replace("_", "-");

export function toExitCode(state: TaskState): number {
  if (isInterrupted(state)) return EXIT.waiting;
  return isTerminal(state) && state !== "TASK_STATE_COMPLETED" ? EXIT.failed : EXIT.ok;
}

/** Reads a task's `metadata.legate`. The types are checked, because another agent may put anything there. */
export function readLegateMetadata({ metadata }: Task) {
  const { outcome, approval, credential } = Object(metadata?.legate);
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  return { outcome: text(outcome), approval: text(approval?.id), signInUrl: text(credential?.signInUrl) };
}
