/** Knows whether code is running inside a named call, across its awaits. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { Run } from "./run.js";

const storage = new AsyncLocalStorage<{ run: object; call: string }>();
let inside = 0;

/** Runs the author's code for a named call. */
export async function insideCall<T>(run: Run, call: string, code: () => T | Promise<T>): Promise<T> {
  inside++;
  try {
    const { trace } = run.engine;
    return await storage.run({ run, call }, trace ? () => trace.call(call, code) : code);
  } finally {
    // While it is on, every promise in the process is slower.
    if (--inside === 0) storage.disable();
  }
}

/** The named call of this run that the current code is inside, if any. */
export function currentCall(run: object): string | undefined {
  const current = storage.getStore();
  return current?.run === run ? current.call : undefined;
}
