import { readTail } from "../store/owned-tasks.js";
import type { Store } from "../store/store.js";
import type { LogEntry } from "../store/task-record.js";
import type { StoredTask } from "../store/task-rows.js";
import { isInHistory } from "./wire-task.js";

/** An estimate of the characters of log that one message and its statuses take. */
const CHARS_PER_MESSAGE = 2048;

/** Reads a task with enough of its log for `historyLength` messages. Tries the end of the log before reading it all. */
export async function readLog(
  store: Store,
  task: { agent: string; owner: string; id: string },
  historyLength: number | undefined,
): Promise<StoredTask | undefined> {
  if (historyLength !== undefined) {
    const size = CHARS_PER_MESSAGE * (historyLength + 1);
    const stored = await store.chunks.include(() => readTail(store.database, { ...task, size }));
    if (!stored?.tail || coversHistory(stored.tail, historyLength)) return stored;
  }
  return store.owned.get(task.owner, task.id);
}

const coversHistory = (tail: LogEntry[], messages: number) =>
  tail.some((entry) => "status" in entry) && tail.filter(isInHistory).length >= messages;
