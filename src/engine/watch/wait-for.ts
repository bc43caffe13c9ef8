import type { LogEntry, TaskRecord } from "../../store/task-record.js";
import type { Commit } from "../ledger.js";
import type { Watcher, Watchers } from "./watchers.js";

export interface WaitResult {
  task: TaskRecord;
  /** The task's whole log, if this wait saw every commit. Saves a read from the store. */
  entries: readonly LogEntry[] | undefined;
}

export interface WaitOptions {
  until(task: TaskRecord): boolean;
  /** After this many milliseconds, resolves with the task's current state. */
  timeoutMs?: number;
  /** Registers a listener for the caller disconnecting, which also ends the wait. */
  onLeave?: ((listener: () => void) => void) | undefined;
}

/** If the log grows by more than this many characters, it is no longer collected in memory. */
const MAX_LOG = 64 * 1024;

/** Resolves when a task satisfies `until`. `start` is the commit that was just made, or a record read from the store. */
export function waitFor(watchers: Watchers, start: Commit | TaskRecord, options: WaitOptions): Promise<WaitResult> {
  const commit = "task" in start ? start : undefined;
  const task = "task" in start ? start.task : start;
  let entries = commit?.from === 0 ? commit.entries : undefined;
  let size = task.logSize;
  if (options.until(task)) return Promise.resolve({ task, entries });

  return new Promise((resolve, reject) => {
    const finish = () => {
      clearTimeout(timer);
      watchers.remove(watcher);
      resolve({ task: watcher.task, entries });
    };
    const timer = options.timeoutMs === undefined ? undefined : setTimeout(finish, options.timeoutMs);
    const watcher: Watcher = {
      task,
      changed(next) {
        entries = next?.from === size && size - task.logSize < MAX_LOG ? entries?.concat(next.entries) : undefined;
        size = watcher.task.logSize;
        if (options.until(watcher.task)) finish();
      },
      dismissed(error) {
        clearTimeout(timer);
        reject(error);
      },
    };
    watchers.add(watcher);
    options.onLeave?.(finish);
    if (!commit) void watchers.refresh(task.id);
  });
}
