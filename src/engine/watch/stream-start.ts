/** Builds the first events of a task's stream: for a new task, for its current state, or to resume after an event. */
import { invalid } from "../../protocol/errors.js";
import type { Task } from "../../protocol/types.js";
import type { Store } from "../../store/store.js";
import type { LogEntry, TaskRecord } from "../../store/task-record.js";
import { taskNotFound } from "../errors.js";
import type { Commit } from "../ledger.js";
import { toStreamEvents, toWireTask } from "../wire-task.js";
import type { StreamStart } from "./streams.js";

/** In characters of JSON. A larger Task could exceed the 4 MiB that clients accept in one event. */
const MAX_TASK_CHARS = 1024 * 1024;

/** For a task that this commit created: the Task as submitted, then the commit's other events. */
export function startNew({ task, entries }: Commit, historyLength: number | undefined): StreamStart {
  const first = toWireTask(task, upTo(entries, 1), task.logSize > MAX_TASK_CHARS ? 0 : historyLength);
  const events = [{ id: 1, response: { task: first } }, ...toStreamEvents(task, entries, 1)];
  return { task, events, after: 1, position: task.logSize };
}

/**
 * Starts with the current Task, without its history if that is too large for one event. If the artifacts are too large
 * as well, starts with an empty Task and sends every event from the beginning.
 */
export async function startNow(store: Store, known: TaskRecord, historyLength?: number): Promise<StreamStart> {
  if (known.outputBytes > MAX_TASK_CHARS) return startAfter(store, known, 1);
  const stored = await store.owned.get(known.principal.owner, known.id);
  if (!stored) throw taskNotFound();
  const { task, entries } = stored;
  const fits = (view: Task) => task.logSize <= MAX_TASK_CHARS || JSON.stringify(view).length <= MAX_TASK_CHARS;
  const whole = toWireTask(task, entries, historyLength);
  const view = [whole, { ...whole, history: undefined }].find(fits);
  if (!view) return startAfter(store, task, 1);
  return { task, events: [{ id: task.events, response: { task: view } }], after: task.events, position: task.logSize };
}

/** Starts with the Task's status as of `event`, without history or artifacts, followed by all later events. */
export async function startAfter(store: Store, task: TaskRecord, event: number): Promise<StreamStart> {
  if (event > task.events) throw invalid("Last-Event-ID", `is ${event}, and the task's latest event is ${task.events}`);
  // The first event is the Task itself.
  const after = Math.max(event, 1);
  const { position, notes } = await store.log.seek(task, after);
  return { task, events: [{ response: { task: toWireTask(task, upTo(notes, after), 0) } }], after, position };
}

function upTo(entries: readonly LogEntry[], event: number): readonly LogEntry[] {
  const later = entries.findIndex((entry) => "event" in entry && entry.event > event);
  return later < 0 ? entries : entries.slice(0, later);
}
