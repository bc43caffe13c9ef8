import { Halt } from "../run/halt.js";
import { insideCall } from "../run/nesting.js";
import type { Run } from "../run/run.js";

interface StoredError {
  name: string;
  message: string;
  code?: string | number;
}

/** How a call ended, as the journal holds it. */
export type Stored<T> = { result: T; error?: undefined } | { error: StoredError };

export async function step<T>(
  run: Run,
  name: string,
  code: (context: { signal: AbortSignal }) => T | Promise<T>,
): Promise<T> {
  const context = {
    get signal() {
      return run.cancellation.signal;
    },
  };
  return storedCall(run, run.calls.declare("step", name), `task.step(${JSON.stringify(name)})`, () => code(context));
}

/** Runs code once and stores how it ended. A failure is stored too, so that a handler which catches it replays alike. */
export async function storedCall<T>(run: Run, slot: string, call: string, code: () => T | Promise<T>): Promise<T> {
  const { calls } = run;
  const entry = calls.journal.get(slot);
  if (entry) {
    const stored = await calls.replay<Stored<T>>(entry);
    if (stored.error) throw Object.assign(new Error(), stored.error);
    return stored.result;
  }
  return calls.perform(async () => {
    let result: T;
    try {
      result = await insideCall(run, call, code);
    } catch (error) {
      if (run.stopping || run.over || error instanceof Halt) throw error;
      const stored = storable(run, error);
      await calls.store(slot, { error: stored });
      // The first run gets what a replay will, so that no handler comes to depend on the error's class.
      throw Object.assign(new Error(stored.message, { cause: error }), stored);
    }
    const advice = calls.adviceOn(result, `The result of ${call}`);
    if (advice) throw run.mistake(advice);
    await calls.store(slot, { result });
    return result;
  });
}

function storable({ secrets }: Run, error: unknown): StoredError {
  if (!(error instanceof Error)) return { name: "Error", message: secrets.redact(String(error)) };
  const { name, message, code } = error as Error & { code?: unknown };
  const kept = typeof code === "string" || typeof code === "number";
  return { name, message: secrets.redact(String(message)), ...(kept && { code }) };
}
