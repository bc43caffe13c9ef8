import type { Session } from "../../gate/session.js";
import type { Task } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { taskNotFound } from "../errors.js";
import { taskOf } from "../view.js";

/** The record of a task that belongs to the caller. */
export async function ownTask({ store }: EngineContext, session: Session, id: string): Promise<TaskRecord> {
  const task = await store.owned.record(session.owner, id);
  if (!task) throw taskNotFound();
  return task;
}

/** A task that is known to be the caller's, as it stands now. */
export async function ownView(
  { files, store }: EngineContext,
  known: TaskRecord,
  historyLength?: number,
): Promise<Task> {
  const stored = await store.owned.get(known.principal.owner, known.id);
  if (!stored) throw taskNotFound();
  return taskOf(stored.task, stored.entries, historyLength, files);
}
