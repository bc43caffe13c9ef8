/** Reads an owner's task without the older part of its history, which grows with every wait and progress message. */
import sql from "sql-template-tag";
import type { Database } from "./database.js";
import { isId } from "./ids.js";
import type { LogEntry } from "./task-record.js";
import { parseEntries, readTasksWithLogs, type StoredTask } from "./task-rows.js";

export interface TaskTail extends StoredTask {
  /** The entries after the last skipped row. Absent if no row was skipped. */
  tail?: LogEntry[];
}

/** Reads the log's first row, the rows in its last `size` characters, and any row with an artifact or evidence. */
export async function readTail(
  database: Database,
  { agent, owner, id, size }: { agent: string; owner: string; id: string; size: number },
): Promise<TaskTail | undefined> {
  if (!isId(id)) return undefined;
  const where = sql`id = ${id} AND owner = ${owner} AND agent = ${agent} AND (
    position = 0 OR position >= (SELECT max(position) FROM task_log WHERE task_id = ${id}) - ${size}
    OR output IS NOT NULL OR notes LIKE '%{"evidence":%')`;
  const [found] = await readTasksWithLogs(database, where);
  if (!found) return undefined;
  const { task, rows } = found;
  const stored = { task, entries: parseEntries(rows) };
  const from = (rows.at(-1)?.position ?? 0) - size;
  if (from <= 0) return stored;
  return {
    ...stored,
    tail: parseEntries(rows.filter(({ position }) => position >= from).map(({ notes }) => ({ notes }))),
  };
}
