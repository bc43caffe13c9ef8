/** Reads a task's log and journal with timestamps, for display. For a very large task, the middle is omitted. */
import sql, { join, raw, type Sql } from "sql-template-tag";
import type { Database } from "./database.js";
import type { LogEntry, TaskRecord } from "./task-record.js";
import { asKey, type LogRow, parseEntries, rowEnd } from "./task-rows.js";

/** `rows` and `calls` are counts. The other limits are in characters. */
const LIMITS = { rows: 5000, calls: 1000, output: 1024 * 1024, row: 512 * 1024, value: 32 * 1024 };

/** Journal entries in call order. A value that is too large to show is omitted. */
export type JournalListing = { slot: string; at: number; value?: unknown }[];

export interface HistoryGap {
  at: number;
  omitted: number;
}

export interface TaskHistory {
  /** Here, a gap's `omitted` counts characters. */
  log: ({ at: number; entry: LogEntry } | HistoryGap)[];
  journal: JournalListing;
  /** Here, `omitted` counts journal entries. */
  skipped?: HistoryGap | undefined;
  complete: boolean;
}

export async function readHistory(
  database: Database,
  task: TaskRecord,
  isEffectSlot: (slot: string) => boolean,
): Promise<TaskHistory> {
  const log = await readLog(database, task);
  const calls = await readCalls(database, task, isEffectSlot);
  return { ...calls, log, complete: calls.complete && log.every((item) => "entry" in item) };
}

async function readLog(database: Database, task: TaskRecord): Promise<TaskHistory["log"]> {
  const half = (order: "ASC" | "DESC", from: number) =>
    database.read<LogRow & { at: number }>(sql`
      SELECT position, at, CASE WHEN length(notes) <= ${LIMITS.row} THEN notes END AS notes,
        CASE WHEN position < ${LIMITS.output} AND length(output) <= ${LIMITS.row} THEN output END AS output
      FROM task_log WHERE task_id = ${task.id} AND position >= ${from} AND position < ${task.logSize}
        AND (position < ${LIMITS.output} OR notes IS NOT NULL)
      ORDER BY position ${raw(order)} LIMIT ${LIMITS.rows / 2}`);
  const rows = await half("ASC", 0);
  const last = rows[LIMITS.rows / 2 - 1];
  if (last) rows.push(...(await half("DESC", last.position + 1)).reverse());

  const log: TaskHistory["log"] = [];
  for (const [index, row] of rows.entries()) {
    const { at } = row;
    const omitted = (rows[index + 1]?.position ?? task.logSize) - rowEnd(row);
    // In a finished task, the final entries stay after the gap.
    const gapFirst = task.outcome !== undefined && index === rows.length - 1;
    if (gapFirst) addGap(log, { at, omitted });
    for (const entry of inOrder(parseEntries([row]))) log.push({ at, entry });
    if (!gapFirst) addGap(log, { at, omitted });
  }
  return log;
}

function addGap(log: TaskHistory["log"], gap: HistoryGap): void {
  const last = log.at(-1);
  if (last && "omitted" in last) last.omitted += gap.omitted;
  else if (gap.omitted > 0) log.push(gap);
}

/** A row stores artifacts separately from other entries. This restores their order from the event numbers. */
function inOrder(entries: LogEntry[]): LogEntry[] {
  let event = 0;
  const numbered = entries.map((entry) => {
    if ("event" in entry) event = entry.event;
    return { entry, event };
  });
  return numbered.sort((a, b) => a.event - b.event).map(({ entry }) => entry);
}

/** Enough characters from the start of an entry to include its `order` and `at`. */
const ENTRY_PREFIX = 64;

/** Reads the journal. If it is too long, effects are limited separately, so that other calls do not crowd them out. */
export async function readCalls(
  database: Database,
  task: TaskRecord,
  isEffectSlot: (slot: string) => boolean,
): Promise<Omit<TaskHistory, "log">> {
  const own = sql`task_id = ${task.id}`;
  if ((task.journaled ?? 0) <= LIMITS.calls) return readEntries(database, own, LIMITS.value);
  const { journal: all } = await readEntries(database, own, ENTRY_PREFIX);
  const isEffect = ({ slot }: JournalListing[number]) => isEffectSlot(slot);
  const kinds = [all.filter(isEffect), all.filter((entry) => !isEffect(entry))];
  const middle = new Set(kinds.flatMap((kind) => kind.slice(LIMITS.calls / 2, -LIMITS.calls / 2)));
  if (middle.size === 0) return readEntries(database, own, LIMITS.value);
  const slots = all.flatMap((entry) => (middle.has(entry) ? [] : asKey(entry.slot)));
  const { journal } = await readEntries(database, sql`${own} AND slot IN (${join(slots)})`, LIMITS.value);
  const { at } = all.find((entry) => middle.has(entry)) as JournalListing[number];
  return { journal, skipped: { at, omitted: middle.size }, complete: false };
}

async function readEntries(
  database: Database,
  where: Sql,
  maxLength: number,
): Promise<Pick<TaskHistory, "journal" | "complete">> {
  const rows = await database.read<{ slot: string; head: string; size: number }>(sql`
    SELECT slot, substr(entry, 1, CAST(${maxLength} AS INTEGER)) AS head, length(entry) AS size FROM journal WHERE ${where}`);
  const entries = rows.map(({ slot, head, size }) => ({
    // `value` comes last in an entry, so a truncated entry is still valid JSON once that field is cut off.
    ...JSON.parse(size <= maxLength ? head : `${head.slice(0, head.indexOf(',"value"'))}}`),
    slot: JSON.parse(slot),
  }));
  return { journal: entries.sort((a, b) => a.order - b.order), complete: rows.every(({ size }) => size <= maxLength) };
}
