import { CallError } from "../../agent/call-error.js";
import { AuthoringError } from "../../agent/check.js";
import { EffectRefused } from "../../agent/effect.js";
import { FileRefused } from "../../agent/file-refused.js";
import { WaitTimeout } from "../../agent/task.js";
import { newId } from "../../store/ids.js";
import type { Ending, Failure } from "../../store/task-record.js";
import type { StoredError } from "../machine/slots.js";
import { reportError, withCauses } from "../values/error-report.js";
import { decodeError } from "../values/serialize.js";
import type { Call } from "./call.js";
import type { RunCore } from "./core.js";
import { holdsLease } from "./fence.js";

/** Maps the stored form of an error, which the handler gets, to the original with its stack, which only operators get. */
const originals = new WeakMap<object, unknown>();

/** The call that each error came from, so that a retry can make that call again. */
const sources = new WeakMap<object, Pick<Call, "kind" | "name">>();

/** A race or a map only passes on the errors of the code inside it, so it is never their source. */
export function noteErrorSource(error: unknown, { kind, name }: Call): void {
  if (kind === "race" || kind === "map") return;
  if (error instanceof Error && !sources.has(error)) sources.set(error, { kind, name });
}

/** Rebuilds an error from the journal for the handler. `thrown` is the original, on the run in which it happened. */
export function storedFailure(stored: StoredError, thrown?: unknown): Error {
  const error = decodeError(stored, stored.code === "FILE_REFUSED" ? new FileRefused() : new Error());
  if (thrown instanceof Error) originals.set(error, thrown);
  return error;
}

/** Logs an error, and returns the ending that the caller sees. Only errors written for callers keep their text. */
export function endingForError(run: RunCore, error: unknown): Ending {
  const call = withCauses(error).flatMap((each) => sources.get(each as object) ?? [])[0];
  const ending = { call, delivered: run.queue.delivered };
  const forCaller = endingForCaller(error);
  if (forCaller) {
    storeFailure(run, error, { summary: TASK_FAILED, ending });
    return forCaller;
  }
  const errorId = logFailure(run, error, TASK_FAILED, ending);
  const text = error instanceof AuthoringError ? error.message : "The agent failed";
  return { as: "failed", text: `${text} (error id ${errorId})`, errorId };
}

const TASK_FAILED = "a task failed";

function endingForCaller(error: unknown): Ending | undefined {
  if (error instanceof EffectRefused || error instanceof WaitTimeout) {
    const refused = ["ALREADY_CLAIMED", "NOT_APPROVED", "DENIED"].includes(error.code);
    return { as: refused ? "rejected" : "failed", text: error.message.slice(0, 2000) };
  }
  if (error instanceof CallError) return { as: "failed", text: error.message };
  return error instanceof FileRefused ? { as: "failed", text: error.message.slice(0, 2000) } : undefined;
}

/** Logs an error from the agent's code under a new id, and stores it with the task, without the task's credentials. */
export function logFailure(run: RunCore, error: unknown, message: string, ending?: Failure["ending"]): string {
  const { engine, secrets, task } = run;
  const errorId = newId();
  engine.log.error(
    { err: secrets.redactError(originals.get(error as object) ?? error), errorId, task: task.id, skill: task.skill },
    message,
  );
  storeFailure(run, error, { summary: message, errorId, ending });
  return errorId;
}

/** A task's commits are applied in order, so this is stored before the task ends. `run.commit` could fail the run again. */
function storeFailure(run: RunCore, error: unknown, about: Pick<Failure, "summary" | "errorId" | "ending">): void {
  const { engine, leased, secrets } = run;
  if (run.hasLeft || engine.dryRun) return;
  const failure = { ...about, ...reportError(originals.get(error as object) ?? error, (text) => secrets.redact(text)) };
  engine.ledger
    .change(run.task, (task) => (holdsLease({ leased }, task) ? { task, entries: [{ failure }] } : undefined), true)
    .catch((err) => engine.log.warn({ err, task: leased.id }, "could not store a task's error"));
}
