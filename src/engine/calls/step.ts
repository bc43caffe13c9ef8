import type { JournalEntry, Slot } from "../../store/journal.js";
import { type StepResult, slots } from "../machine/slots.js";
import { type Transition, withNewResult } from "../machine/update.js";
import type { Call } from "../run/call.js";
import { storedFailure } from "../run/failure.js";
import { Halt, markAsAbort } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { decodeValue } from "../values/serialize.js";

const noteNewResult: Transition = (task) => (task.restored ? { task: withNewResult(task) } : undefined);

/** `task.step`. */
export function step<T>(run: Run, call: Call, code: (context: { signal: AbortSignal }) => T | Promise<T>): Promise<T> {
  const context = {
    get signal() {
      return run.cancellation.signal;
    },
  };
  return storedCall(run, call, slots.step("step", call.name), () => code(context));
}

/** Runs code once and stores its result or error. Even the first run gets the stored form, as a replay would. */
export async function storedCall<T>(
  run: Run,
  call: Call,
  slot: Slot<StepResult>,
  code: () => T | Promise<T>,
): Promise<T> {
  const { calls, journal } = run;
  /** The error as it was thrown, for the log. */
  let thrown: unknown;

  function storeResult(result: T): Promise<JournalEntry<StepResult>> {
    const stored = calls.toStoredValue(result, `The result of ${call.label}`);
    if (typeof stored === "string") throw run.authoringError(stored);
    return journal.put(slot, stored, noteNewResult);
  }

  function storeError(error: unknown): Promise<JournalEntry<StepResult>> {
    if (error instanceof Halt) throw error;
    // An error that an abort caused says nothing about the step, so a later run must not find it stored.
    if (run.cancellation.aborted) {
      markAsAbort(error);
      throw error;
    }
    thrown = error;
    return journal.put(slot, { error: run.secrets.storeError(error) }, noteNewResult);
  }

  let entry = journal.get(slot);
  if (!entry) {
    const begun = run.is("stopping");
    if (begun) await calls.whenNeeded();
    const attempt = () => run.scope.inCall(call.label, code, run.engine.trace).then(storeResult, storeError);
    entry = await calls.perform("read", attempt, { begun });
  }
  await calls.deliver(entry);
  if (entry.value.error) throw storedFailure(entry.value.error, thrown);
  return decodeValue(entry.value) as T;
}
