import { Halt } from "../run/calls.js";
import { insideCall } from "../run/nesting.js";
import type { Run } from "../run/run.js";

/** How a call ended, as the journal holds it. */
export type Stored<T> = { result: T; error?: undefined } | { error: { name: string; message: string } };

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
    if (stored.error) throw Object.assign(new Error(stored.error.message), { name: stored.error.name });
    return stored.result;
  }
  return calls.perform(async () => {
    let result: T;
    try {
      result = await insideCall(run, call, code);
    } catch (error) {
      if (run.open && !(error instanceof Halt)) {
        const { name, message } = error instanceof Error ? error : { name: "Error", message: String(error) };
        await calls.store(slot, { error: { name, message: run.secrets.redact(message) } });
      }
      throw error;
    }
    const advice = calls.adviceOn(result, `The result of ${call}`);
    if (advice) throw run.mistake(advice);
    await calls.store(slot, { result });
    return result;
  });
}
