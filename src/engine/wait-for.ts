import type { Entry, TaskRecord } from "../store/task-record.js";
import type { Commit } from "./ledger.js";
import type { Watcher, Watchers } from "./watchers.js";

export interface Awaited {
  task: TaskRecord;
  /** The task's whole log, if every commit of it passed through here. */
  entries: Entry[] | undefined;
}

export interface WaitOptions {
  until(task: TaskRecord): boolean;
  /** Gives the task as it stands after this many milliseconds. */
  atMost?: number;
  /** Registers a function to call when whoever is waiting has left. */
  onLeave?: ((listener: () => void) => void) | undefined;
}

/** A log that grows by more than this is read from the store at the end, and not held meanwhile. */
const HELD_LOG = 64 * 1024;

/** Waits for a task to reach some condition. Give it the commit that was just made, or a record that was read. */
export function waitFor(watchers: Watchers, start: Commit | TaskRecord, options: WaitOptions): Promise<Awaited> {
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
    const timer = options.atMost === undefined ? undefined : setTimeout(finish, options.atMost);
    const watcher: Watcher = {
      task,
      changed(next) {
        entries = next?.from === size && size - task.logSize < HELD_LOG ? entries?.concat(next.entries) : undefined;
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
