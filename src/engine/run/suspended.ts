import { LRUCache } from "lru-cache";
import type { TaskRecord } from "../../store/task-record.js";
import { type Clock, monotonicTime } from "../clock.js";
import { parsedBytes } from "../machine/parsed-bytes.js";
import type { Run } from "./run.js";

const MAX_RUNS = 1000;
const MAX_BYTES = 32 * 1024 * 1024;
const KEEP_MS = 60_000;

/**
 * A cache of the runs whose tasks recently parked on this node. A task that wakes here resumes its handler in place, so
 * that many waits cost linear time. It is only an optimization: on a miss, the handler is replayed from the journal.
 */
export class SuspendedRuns {
  private readonly runs = new LRUCache<string, { run: Run; until: number }>({
    max: MAX_RUNS,
    maxSize: MAX_BYTES,
    dispose: ({ run }) => void (run.is("suspended") && run.drop()),
  });

  constructor(private readonly clock: Clock) {}

  keep(run: Run): void {
    const { task } = run;
    const size = Math.max(1, parsedBytes(task));
    // A credential is read anew for each run, and a relay starts each run from its stored state.
    if (
      run.handler !== "running" ||
      run.secrets.any ||
      run.engine.agent.upstream ||
      size > MAX_BYTES ||
      run.engine.testing?.keepsRun() === false
    )
      run.drop();
    else this.runs.set(task.id, { run, until: monotonicTime(this.clock) + KEEP_MS }, { size });
  }

  /** The run of a task that was just leased, if no other run has had the task since. `lease` is called with it. */
  take(task: TaskRecord, lease: (run: Run) => void): Run | undefined {
    this.dropOld();
    const run = this.runs.peek(task.id)?.run;
    const isCurrent = run?.is("suspended") && task.epoch === run.leased.epoch + 1 && !task.restored;
    if (run && isCurrent) lease(run);
    this.runs.delete(task.id);
    return isCurrent ? run : undefined;
  }

  dropOld(): void {
    const now = monotonicTime(this.clock);
    // Nothing is read with `get`, so the least recently used is the oldest.
    while ((this.runs.rvalues().next().value?.until ?? now + 1) <= now) this.runs.pop();
  }

  clear(): void {
    this.runs.clear();
  }
}
