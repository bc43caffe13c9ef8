/** Deletes tasks with all of their rows. Used by both sweeps and erasures. */
import sql, { join, raw } from "sql-template-tag";
import type { Change, Statement } from "../store/database.js";
import { inList } from "../store/sql-helpers.js";
import type { Storage } from "../store/store.js";
import { TASK_PARTITIONS } from "../store/task-partitions.js";
import type { TaskRecord } from "../store/task-record.js";
import { findPeriod, type Retention } from "./periods.js";
import { TASK_TABLES, type TaskTable, tableNames } from "./tables.js";

export interface RetentionStorage extends Storage {
  retention: Retention;
}

const ADD_TOMBSTONE: Statement = {
  kind: "keep",
  table: "tombstones",
  key: ["id"],
  columns: { id: "text", keys_until: "integer", once_until: "integer" },
};

/** A transaction takes no further task once it has this many log characters or journal entries to delete. */
const BATCH_LIMITS = { log: 2 * 1024 * 1024, journal: 2000 };

export const deleteBy = (table: string, column: string, keys: readonly string[]): Change => ({
  query: sql`DELETE FROM ${raw(table)} WHERE ${raw(column)} ${inList(keys)}`,
});

export function deleteFrom(table: keyof typeof TASK_TABLES, tasks: readonly string[]): Change {
  const { task, drop }: TaskTable = TASK_TABLES[table];
  return drop?.(tasks) ?? deleteBy(table, task, tasks);
}

/** Deletes each task atomically. If a node is running one, its next write is rejected and it stops the handler. */
export async function removeTasks(storage: RetentionStorage, ids: readonly string[], now: number): Promise<number> {
  if (ids.length === 0) return 0;
  const rows = await storage.database.read<{ record: string }>(sql`SELECT record FROM tasks WHERE id ${inList(ids)}`);
  for (const tasks of splitIntoBatches(rows.map((row) => JSON.parse(row.record)))) {
    const batchIds = tasks.map(({ id }) => id);
    await storage.commits.commit([
      ...tasks.filter((task) => task.effect !== "read").map((task) => tombstone(storage.retention, task, now)),
      ...tableNames(TASK_TABLES).map((table) => deleteFrom(table, batchIds)),
      dropEmptyCounts([...new Set(tasks.map((task) => task.principal.owner))]),
    ]);
  }
  return rows.length;
}

function* splitIntoBatches(tasks: TaskRecord[]): Generator<TaskRecord[]> {
  let [start, weight] = [0, 0];
  for (const [index, { logSize, journaled = 0 }] of tasks.entries()) {
    weight += logSize / BATCH_LIMITS.log + journaled / BATCH_LIMITS.journal;
    if (weight < 1 && index < tasks.length - 1) continue;
    yield tasks.slice(start, index + 1);
    [start, weight] = [index + 1, 0];
  }
}

function tombstone(retention: Retention, { id, skill, principal, replayable }: TaskRecord, now: number): Change {
  const until = (kind: "retryKeys" | "once") =>
    Math.min(now + findPeriod(retention, kind, { tenant: principal.caller.tenant, skill }), Number.MAX_SAFE_INTEGER);
  // Only a resumable skill can claim a `once` key.
  return { statement: ADD_TOMBSTONE, values: [id, until("retryKeys"), replayable ? until("once") : 0] };
}

/** The triggers that maintain `task_counts` leave rows at zero, which would still identify the owner. */
function dropEmptyCounts(owners: string[]): Change {
  const none = Object.values(TASK_PARTITIONS).map(
    (part) => sql`(SELECT 1 FROM tasks WHERE owner = task_counts.owner AND ${part} LIMIT 1) IS NULL`,
  );
  return { query: sql`DELETE FROM task_counts WHERE owner ${inList(owners)} AND ${join(none, " AND ")}` };
}
