/** A task's log and journal with their times, for a person to read. A very large task is read in part. */
import sql from "sql-template-tag";
import type { Database } from "./database.js";
import type { Entry, TaskRecord } from "./task-record.js";
import { entriesOf, type LogRow } from "./task-rows.js";

/** In characters, but for `rows` and `calls`. */
const MOST = { rows: 5000, calls: 1000, output: 1024 * 1024, row: 512 * 1024, value: 32 * 1024 };

/** In the order of the calls. A value that is too large to show is left out. */
export type Journal = { slot: string; at: number; value?: unknown }[];

export interface History {
  log: { at: number; entry: Entry }[];
  journal: Journal;
  complete: boolean;
}

export async function readHistory(database: Database, task: TaskRecord): Promise<History> {
  const rows = await database.read<LogRow & { at: number }>(sql`
    SELECT position, at, CASE WHEN length(notes) <= ${MOST.row} THEN notes END AS notes,
      CASE WHEN position < ${MOST.output} AND length(output) <= ${MOST.row} THEN output END AS output
    FROM task_log
    WHERE task_id = ${task.id} AND position < ${task.logSize} AND (position < ${MOST.output} OR notes IS NOT NULL)
    ORDER BY position LIMIT ${MOST.rows}`);
  const read = rows.reduce((size, { notes, output }) => size + (notes?.length ?? 0) + (output?.length ?? 0), 0);
  const { journal, complete } = await readCalls(database, task);
  return {
    log: rows.flatMap((row) => inOrder(entriesOf([row])).map((entry) => ({ at: row.at, entry }))),
    journal,
    complete: complete && read === task.logSize,
  };
}

/** A row keeps its artifacts apart from the rest. Their event numbers say where they belong. */
function inOrder(entries: Entry[]): Entry[] {
  let event = 0;
  const numbered = entries.map((entry) => {
    if ("event" in entry) event = entry.event;
    return { entry, event };
  });
  return numbered.sort((a, b) => a.event - b.event).map(({ entry }) => entry);
}

export async function readCalls(database: Database, task: TaskRecord): Promise<Omit<History, "log">> {
  const rows = await database.read<{ slot: string; head: string; size: number }>(sql`
    SELECT slot, substr(entry, 1, CAST(${MOST.value} AS INTEGER)) AS head, length(entry) AS size
    FROM journal WHERE task_id = ${task.id} LIMIT ${MOST.calls}`);
  const entries = rows.map(({ slot, head, size }) => ({
    slot: JSON.parse(slot),
    // An entry's value comes last.
    ...JSON.parse(size <= MOST.value ? head : `${head.slice(0, head.indexOf(',"value"'))}}`),
  }));
  return {
    journal: entries.sort((a, b) => a.order - b.order),
    complete: rows.length < MOST.calls && rows.every(({ size }) => size <= MOST.value),
  };
}
