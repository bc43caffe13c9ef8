import sql, { join } from "sql-template-tag";
import type { Change, Database } from "../database.js";
import type { Storage } from "../store.js";
import type { TaskRecord } from "../task-record.js";
import { describeRestore, pendingRestore, type Restore } from "./restores.js";

const PAGE = 256;

/**
 * Marks every unfinished task, of any agent, as restored. Each page advances the restore's `last_task`, and is rejected
 * if another node has advanced it. So several nodes can mark at once, any node can finish after a crash, and a slow
 * node cannot mark a task that was accepted or resumed after the others finished.
 */
export async function markTasks(storage: Storage): Promise<void> {
  const { database } = storage;
  let listed: { restore: number; ids: string[] } | undefined;
  for (let restore = await pendingRestore(database); restore; restore = await pendingRestore(database)) {
    if (listed?.restore !== restore.id) listed = { restore: restore.id, ids: await unfinishedIds(database) };
    const { last_task } = restore;
    const start = listed.ids.findIndex((id) => id > last_task);
    await (start < 0 ? finish(storage, restore) : markPage(storage, restore, listed.ids.slice(start, start + PAGE)));
  }
}

/** Sorts in memory, since with ORDER BY the database would scan the index of all tasks, including finished ones. */
async function unfinishedIds(database: Database): Promise<string[]> {
  const rows = await database.read<{ id: string }>(sql`SELECT id FROM tasks WHERE outcome IS NULL`);
  return rows.map(({ id }) => id).sort();
}

async function markPage({ database, commits }: Storage, restore: Restore, ids: string[]): Promise<void> {
  const rows = await database.read<{ record: string }>(
    sql`SELECT record FROM tasks WHERE id IN (${join(ids)}) AND outcome IS NULL ORDER BY id`,
  );
  const query = sql`UPDATE restores SET last_task = ${ids.at(-1)}, tasks = tasks + ${rows.length} ${unchanged(restore)}`;
  await commits.commit([{ query, required: true }, ...rows.map(({ record }) => mark(JSON.parse(record)))]);
}

/**
 * The version jumps far ahead because a node may still hold a record from the lost commits. If the stored version
 * reached that record's version, a write based on that record would be accepted and would remove the mark.
 */
function mark(task: TaskRecord): Change {
  const marked = {
    ...task,
    version: task.version + Date.now(),
    restored: task.restored ?? "same-keys",
    restoredAt: Date.now(),
  };
  const query = sql`UPDATE tasks SET version = ${marked.version}, record = ${JSON.stringify(marked)}
    WHERE id = ${task.id} AND version = ${task.version}`;
  return { query, required: true };
}

async function finish({ commits }: Storage, restore: Restore): Promise<void> {
  const { cause, completeUntil, forgotten } = describeRestore(restore);
  const query = sql`UPDATE restores SET marked_at = ${Date.now()} ${unchanged(restore)}`;
  const detail = { cause, tasks: restore.tasks, completeUntil, forgotten: Object.keys(forgotten).join(" ") };
  await commits.commit([{ query, required: true }], [{ action: "store.restored", detail }]);
}

const unchanged = ({ id, last_task }: Restore) =>
  sql`WHERE id = ${id} AND last_task = ${last_task} AND marked_at IS NULL`;
