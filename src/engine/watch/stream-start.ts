/** Builds the first events of a task's stream: for a new task, for its current state, or to resume after an event. */
import { invalid } from "../../protocol/errors.js";
import type { Task } from "../../protocol/types.js";
import { lastEvent } from "../../store/chunks/fold.js";
import type { Store } from "../../store/store.js";
import type { LogEntry, TaskRecord } from "../../store/task-record.js";
import type { StoredTask } from "../../store/task-rows.js";
import { taskNotFound } from "../errors.js";
import type { Commit } from "../ledger.js";
import { readLog } from "../read-log.js";
import { toStreamEvents, toWireTask } from "../wire-task.js";
import type { StreamStart } from "./task-stream.js";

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
  const { agent, id, principal } = known;
  const stored = await readLog(store, { agent, owner: principal.owner, id }, historyLength);
  if (!stored) throw taskNotFound();
  const { task, entries } = stored;
  const fits = (view: Task) => task.logSize <= MAX_TASK_CHARS || JSON.stringify(view).length <= MAX_TASK_CHARS;
  const whole = toWireTask(task, entries, historyLength);
  const view = [whole, { ...whole, history: undefined }].find(fits);
  if (!view) return startAfter(store, task, 1);
  const after = latestEvent(stored);
  return { task, events: [{ id: after, response: { task: view } }], after, position: task.logSize };
}

/** Starts with the Task's status as of `event`, without history or artifacts, followed by all later events. */
export async function startAfter(store: Store, task: TaskRecord, event: number): Promise<StreamStart> {
  if (event > task.events) await checkIsBuffered(store, task.id, event);
  // The first event is the Task itself.
  const after = Math.max(event, 1);
  const { position, notes } = await store.log.seek(task, after);
  return { task, events: [{ response: { task: toWireTask(task, upTo(notes, after), 0) } }], after, position };
}

async function checkIsBuffered({ chunks, log }: Store, id: string, event: number): Promise<void> {
  const stored = await chunks.include(() => log.record(id).then((task) => task && { task, entries: [] }));
  if (!stored) throw taskNotFound();
  const latest = latestEvent(stored);
  if (event > latest) throw invalid("Last-Event-ID", `is ${event}, and the task's latest event is ${latest}`);
}

/** Buffered chunks are the last of the entries, and the record does not count them. */
function latestEvent({ task, entries }: StoredTask): number {
  const last = entries.at(-1);
  return Math.max(task.events, last && "artifact" in last ? lastEvent(last) : 0);
}

function upTo(entries: readonly LogEntry[], event: number): readonly LogEntry[] {
  const later = entries.findIndex((entry) => "event" in entry && entry.event > event);
  return later < 0 ? entries : entries.slice(0, later);
}
