import type { StepOptions } from "../../agent/call-options.js";
import type { JournalEntry, Slot } from "../../store/journal.js";
import { type StepResult, slots } from "../machine/slots.js";
import { type Transition, withNewResult } from "../machine/update.js";
import type { Call } from "../run/call.js";
import { storedFailure } from "../run/failure.js";
import { Halt, markAsAbort } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { decodeValue } from "../values/serialize.js";
import { Retries } from "./retries.js";

export const noteNewResult: Transition = (task) => (task.restored ? { task: withNewResult(task) } : undefined);

/** `task.step`. */
export function step<T>(
  run: Run,
  call: Call,
  code: (context: { signal: AbortSignal }) => T | Promise<T>,
  options?: StepOptions,
): Promise<T> {
  return storedCall(run, call, slots.step("step", call.name), () => code(run.cancellation.context), options);
}

/**
 * Runs code, again if `retry` allows, and stores how it ended. On every run, the first included, the handler gets the
 * result or the error as it is read back from the journal.
 */
export async function storedCall<T>(
  run: Run,
  call: Call,
  slot: Slot<StepResult>,
  code: () => T | Promise<T>,
  { retry, limit }: StepOptions = {},
): Promise<T> {
  const { calls, journal } = run;
  const retries = retry && new Retries(run, call, slot, retry);
  /** The error as it was thrown, for the log. */
  let thrown: unknown;

  function storeResult(result: T): Promise<JournalEntry<StepResult>> {
    const stored = calls.toStoredValue(result, `The result of ${call.label}`);
    if (typeof stored === "string") throw run.authoringError(stored);
    return journal.put(slot, stored, noteNewResult);
  }

  /** Stores nothing if the code is to be tried again. */
  async function storeError(error: unknown): Promise<JournalEntry<StepResult> | undefined> {
    if (error instanceof Halt) throw error;
    // An error that an abort caused says nothing about the step, so a later run must not find it stored.
    if (run.cancellation.aborted) {
      markAsAbort(error);
      throw error;
    }
    if (retries && (await retries.countFailure(error))) return undefined;
    thrown = error;
    return journal.put(slot, { error: run.secrets.storeError(error) }, noteNewResult);
  }

  const runCode = () => run.scope.inCall(call, code, run.engine.trace);

  async function runCodeAfterWaits(): Promise<T> {
    const { signal } = run.cancellation;
    await retries?.waitShort(signal);
    const release = limit && (await run.engine.callLimits.acquire(limit, signal));
    try {
      signal.throwIfAborted();
      if (run.is("handingOver", "closing")) throw new Halt();
      return await runCode();
    } finally {
      release?.();
    }
  }

  const attempt = () => (retries || limit ? runCodeAfterWaits() : runCode()).then(storeResult, storeError);

  let entry = journal.get(slot);
  while (!entry) {
    if (retries?.hasFailed) {
      await retries.waitLong({ withdrawable: true });
      await call.untilWanted();
    }
    // A stream may be reading one of those responses.
    if (calls.responsesStored && call.kind !== "stream") await calls.responsesStored;
    const begun = run.is("stopping");
    if (begun) await calls.whenNeeded();
    entry = await calls.perform("read", attempt, { begun });
  }
  await calls.deliver(entry);
  if (entry.value.error) throw storedFailure(entry.value.error, thrown);
  return decodeValue(entry.value) as T;
}
