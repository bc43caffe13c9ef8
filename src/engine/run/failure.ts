import { CallError } from "../../agent/call-error.js";
import { AuthoringError } from "../../agent/check.js";
import { EffectRefused } from "../../agent/effect.js";
import { CallbackTimeout } from "../../agent/task.js";
import { newId } from "../../store/ids.js";
import type { Ending } from "../../store/task-record.js";
import type { Run } from "./run.js";

/** Logs an error, and gives the ending that the caller sees. Only errors written for callers keep their text. */
export function failureOf(run: Run, error: unknown): Ending {
  if (error instanceof EffectRefused || error instanceof CallbackTimeout) {
    return { as: error.code === "ALREADY_CLAIMED" ? "rejected" : "failed", text: error.message.slice(0, 2000) };
  }
  if (error instanceof CallError) return { as: "failed", text: error.message };
  // By its code, since an error that has passed through a step has lost its class.
  if (error instanceof Error && "code" in error && error.code === "FILE_REFUSED") {
    return { as: "failed", text: error.message.slice(0, 2000) };
  }
  const errorId = logFailure(run, error, "a task failed");
  const text = error instanceof AuthoringError ? error.message : "The agent failed";
  return { as: "failed", text: `${text} (error id ${errorId})`, errorId };
}

/** Logs an error from the agent's code under a new id, without the task's credentials. */
export function logFailure({ engine, secrets, task }: Run, error: unknown, message: string): string {
  const errorId = newId();
  engine.log.error({ err: secrets.redactError(error), errorId, task: task.id, skill: task.skill }, message);
  return errorId;
}
