/** Reads tasks on behalf of their owner. Another caller's task is reported as not found. */
import type { Session } from "../../gate/session.js";
import type { GetTaskRequest } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { taskNotFound } from "../errors.js";
import { markQuestionSeen, openQuestion } from "../machine/inputs.js";
import { readLog } from "../read-log.js";
import { toWireTask } from "../wire-task.js";

export async function readOwnedTask({ store }: EngineContext, session: Session, id: string): Promise<TaskRecord> {
  const task = await store.owned.record(session.owner, id);
  if (!task) throw taskNotFound();
  return task;
}

/** Reads a task with enough of its log for `historyLength` messages. */
export async function readOwnedLog(
  { agent, store }: EngineContext,
  owner: string,
  { id, historyLength }: GetTaskRequest,
) {
  const stored = await readLog(store, { agent: agent.name, owner, id }, historyLength);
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
