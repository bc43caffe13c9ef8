import { CallError } from "../../agent/call-error.js";
import { AuthoringError } from "../../agent/check.js";
import { EffectRefused } from "../../agent/effect.js";
import { FileRefused } from "../../agent/file-refused.js";
import { WaitTimeout } from "../../agent/task.js";
import { newId } from "../../store/ids.js";
import type { Ending } from "../../store/task-record.js";
import type { StoredError } from "../machine/slots.js";
import { decodeError } from "../values/serialize.js";
import type { RunCore } from "./core.js";

/** Maps the stored form of an error, which the handler gets, to the original with its stack, which only the log gets. */
const originals = new WeakMap<object, unknown>();

/** Rebuilds an error from the journal for the handler. `thrown` is the original, on the run in which it happened. */
export function storedFailure(stored: StoredError, thrown?: unknown): Error {
  const error = decodeError(stored, stored.code === "FILE_REFUSED" ? new FileRefused() : new Error());
  if (thrown instanceof Error) originals.set(error, thrown);
  return error;
}

/** Logs an error, and returns the ending that the caller sees. Only errors written for callers keep their text. */
export function endingForError(run: RunCore, error: unknown): Ending {
  if (error instanceof EffectRefused || error instanceof WaitTimeout) {
    const refused = error.code === "ALREADY_CLAIMED" || error.code === "NOT_APPROVED";
    return { as: refused ? "rejected" : "failed", text: error.message.slice(0, 2000) };
  }
  if (error instanceof CallError) return { as: "failed", text: error.message };
  if (error instanceof FileRefused) return { as: "failed", text: error.message.slice(0, 2000) };
  const errorId = logFailure(run, error, "a task failed");
  const text = error instanceof AuthoringError ? error.message : "The agent failed";
  return { as: "failed", text: `${text} (error id ${errorId})`, errorId };
}

/** Logs an error from the agent's code under a new id, without the task's credentials. */
export function logFailure({ engine, secrets, task }: RunCore, error: unknown, message: string): string {
  const errorId = newId();
  engine.log.error(
    { err: secrets.redactError(originals.get(error as object) ?? error), errorId, task: task.id, skill: task.skill },
    message,
  );
  return errorId;
}
