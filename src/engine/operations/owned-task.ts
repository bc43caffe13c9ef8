/** Reads tasks on behalf of their owner. Another caller's task is reported as not found. */
import type { Session } from "../../gate/session.js";
import type { GetTaskRequest } from "../../protocol/types.js";
import { readTail } from "../../store/owned-tasks.js";
import type { LogEntry, TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { taskNotFound } from "../errors.js";
import { markQuestionSeen, openQuestion } from "../machine/inputs.js";
import { isInHistory, toWireTask } from "../wire-task.js";

export async function readOwnedTask({ store }: EngineContext, session: Session, id: string): Promise<TaskRecord> {
  const task = await store.owned.record(session.owner, id);
  if (!task) throw taskNotFound();
  return task;
}

/** An estimate of the characters of log that one message and its statuses take. */
const CHARS_PER_MESSAGE = 2048;

/** Reads a task with enough of its log for `historyLength` messages. Tries the end of the log before reading it all. */
export async function readOwnedLog(
  { agent, store }: EngineContext,
  owner: string,
  { id, historyLength }: GetTaskRequest,
) {
  if (historyLength !== undefined) {
    const size = CHARS_PER_MESSAGE * (historyLength + 1);
    const stored = await store.chunks.include(() => readTail(store.database, { agent: agent.name, owner, id, size }));
    if (!stored) throw taskNotFound();
    if (!stored.tail || coversHistory(stored.tail, historyLength)) return stored;
  }
  const stored = await store.owned.get(owner, id);
  if (!stored) throw taskNotFound();
  return stored;
}

/** Returns the current A2A Task, for a record whose ownership has already been checked. */
export async function readOwnedWireTask(engine: EngineContext, known: TaskRecord, historyLength?: number) {
  const { task, entries } = await readOwnedLog(engine, known.principal.owner, { id: known.id, historyLength });
  if (task.asked?.unseen) await recordQuestionSeen(engine, task);
  return toWireTask(task, entries, historyLength, engine.files);
}

/** Records that the owner has seen the task's open question, so that an answer no longer needs to give its id. */
export async function recordQuestionSeen({ ledger }: Pick<EngineContext, "ledger">, shown: TaskRecord): Promise<void> {
  if (openQuestion(shown)) await ledger.change(shown, (task) => markQuestionSeen(task, shown));
}

const coversHistory = (tail: LogEntry[], messages: number) =>
  tail.some((entry) => "status" in entry) && tail.filter(isInHistory).length >= messages;
