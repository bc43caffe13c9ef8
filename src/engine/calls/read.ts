/** What a handler reads through `task` without naming a call: its conversation's history, and its files. */
import { FileRefused } from "../../agent/file-refused.js";
import { slots } from "../machine/slots.js";
import { storedFailure } from "../run/failure.js";
import { Halt, never } from "../run/halt.js";
import type { Run } from "../run/run.js";

const counts = new WeakMap<Run, number>();

/** `work` must return the same on every run. This also makes it settle in the same order, and fail if it failed before. */
export function orderedRead<T>(run: Run | undefined, work: () => Promise<T>): Promise<T> {
  if (!run?.output.isReplayed) return work();
  const count = (counts.get(run) ?? 0) + 1;
  counts.set(run, count);
  const slot = slots.failedRead(count);
  const failed = run.journal.get(slot);
  if (failed) return run.queue.next().then(() => Promise.reject(storedFailure(failed.value)));
  const reading = work().catch((thrown) => {
    if (thrown instanceof Halt) return never();
    // Only a refused file is stored. Any other failure may be transient, so the next run tries again.
    if (!(thrown instanceof FileRefused) || !run.is("running")) throw thrown;
    const error = run.secrets.storeError(thrown);
    run.journal.putInBackground(slot, error);
    throw storedFailure(error, thrown);
  });
  return run.queue.next(reading);
}
