/** Reads an owner's task without the older part of its history, which grows with every wait and progress message. */
import sql from "sql-template-tag";
import type { Database } from "./database.js";
import { isId } from "./ids.js";
import type { StoredTask } from "./owned-tasks.js";
import type { Entry } from "./task-record.js";
import { entriesOf, type LogRow } from "./task-rows.js";

export interface TaskTail extends StoredTask {
  /** Those of the entries that come after the last row left out. Absent where none was. */
  tail?: Entry[];
}

/** The rows that begin in the last `size` characters of the log, and any earlier one with an artifact or evidence. */
export async function readTail(
  database: Database,
  { agent, owner, id, size }: { agent: string; owner: string; id: string; size: number },
): Promise<TaskTail | undefined> {
  if (!isId(id)) return undefined;
  const rows = await database.read<LogRow & { record: string | null }>(sql`
    SELECT CASE position WHEN 0 THEN record END AS record, position, notes, output
    FROM tasks JOIN task_log ON task_id = id
    WHERE id = ${id} AND owner = ${owner} AND agent = ${agent} AND (
      position = 0 OR position >= (SELECT max(position) FROM task_log WHERE task_id = ${id}) - ${size}
      OR output IS NOT NULL OR notes LIKE '%{"evidence":%')
    ORDER BY position`);
  const record = rows[0]?.record;
  if (!record) return undefined;
  const stored = { task: JSON.parse(record), entries: entriesOf(rows) };
  const from = (rows.at(-1) as LogRow).position - size;
  if (from <= 0) return stored;
  return {
    ...stored,
    tail: entriesOf(rows.filter(({ position }) => position >= from).map(({ notes }) => ({ notes }))),
  };
}
