/** Knows whether code is running inside a named call, across its awaits. */
import { AsyncLocalStorage } from "node:async_hooks";
import type { Run } from "./run.js";

const storage = new AsyncLocalStorage<{ run: object; call: string }>();
/** The calls that are under way, by run and in all. While the storage is on, every promise in the process is slower. */
const inside = new WeakMap<object, number>();
let total = 0;

/** Runs the author's code for a named call. */
export async function insideCall<T>(run: Run, call: string, code: () => T | Promise<T>): Promise<T> {
  count(run, 1);
  try {
    const { trace } = run.engine;
    return await storage.run({ run, call }, trace ? () => trace.call(call, code) : code);
  } finally {
    if (inside.get(run)) count(run, -1);
  }
}

/** The named call of this run that the current code is inside, if any. */
export function currentCall(run: object): string | undefined {
  const current = storage.getStore();
  return current?.run === run ? current.call : undefined;
}

/** The run is over. A call of its that never returns must not keep the storage on. */
export function forgetCalls(run: object): void {
  count(run, -(inside.get(run) ?? 0));
}

function count(run: object, by: number): void {
  inside.set(run, (inside.get(run) ?? 0) + by);
  total += by;
  if (total === 0) storage.disable();
}
