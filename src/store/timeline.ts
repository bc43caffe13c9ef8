/** Reads a task's log and journal with timestamps, for display. For a very large task, the middle is omitted. */
import sql, { join, raw, type Sql } from "sql-template-tag";
import type { Database } from "./database.js";
import type { Entry, TaskRecord } from "./task-record.js";
import { asKey, endOf, entriesOf, type LogRow } from "./task-rows.js";

/** `rows` and `calls` are counts. The other limits are in characters. */
const MOST = { rows: 5000, calls: 1000, output: 1024 * 1024, row: 512 * 1024, value: 32 * 1024 };

/** Journal entries in call order. A value that is too large to show is omitted. */
export type Journal = { slot: string; at: number; value?: unknown }[];

/** A placeholder for data that was omitted. */
export interface Gap {
  at: number;
  omitted: number;
}

export interface History {
  /** Here, a gap's `omitted` counts characters. */
  log: ({ at: number; entry: Entry } | Gap)[];
  journal: Journal;
  /** Here, `omitted` counts journal entries. */
  skipped?: Gap | undefined;
  complete: boolean;
}

export async function readHistory(
  database: Database,
  task: TaskRecord,
  isEffectSlot: (slot: string) => boolean,
): Promise<History> {
  const log = await readLog(database, task);
  const calls = await readCalls(database, task, isEffectSlot);
  return { ...calls, log, complete: calls.complete && log.every((item) => "entry" in item) };
}

async function readLog(database: Database, task: TaskRecord): Promise<History["log"]> {
  const half = (order: "ASC" | "DESC", from: number) =>
    database.read<LogRow & { at: number }>(sql`
      SELECT position, at, CASE WHEN length(notes) <= ${MOST.row} THEN notes END AS notes,
        CASE WHEN position < ${MOST.output} AND length(output) <= ${MOST.row} THEN output END AS output
      FROM task_log WHERE task_id = ${task.id} AND position >= ${from} AND position < ${task.logSize}
        AND (position < ${MOST.output} OR notes IS NOT NULL)
      ORDER BY position ${raw(order)} LIMIT ${MOST.rows / 2}`);
  const rows = await half("ASC", 0);
  const last = rows[MOST.rows / 2 - 1];
  if (last) rows.push(...(await half("DESC", last.position + 1)).reverse());

  const log: History["log"] = [];
  for (const [index, row] of rows.entries()) {
    const { at } = row;
    const omitted = (rows[index + 1]?.position ?? task.logSize) - endOf(row);
    // In a finished task, the final entries stay after the gap.
    const gapFirst = task.outcome !== undefined && index === rows.length - 1;
    if (gapFirst) widen(log, { at, omitted });
    for (const entry of inOrder(entriesOf([row]))) log.push({ at, entry });
    if (!gapFirst) widen(log, { at, omitted });
  }
  return log;
}

function widen(log: History["log"], gap: Gap): void {
  const last = log.at(-1);
  if (last && "omitted" in last) last.omitted += gap.omitted;
  else if (gap.omitted > 0) log.push(gap);
}

/** A row stores artifacts separately from other entries. This restores their order from the event numbers. */
function inOrder(entries: Entry[]): Entry[] {
  let event = 0;
  const numbered = entries.map((entry) => {
    if ("event" in entry) event = entry.event;
    return { entry, event };
  });
  return numbered.sort((a, b) => a.event - b.event).map(({ entry }) => entry);
}

/** Enough characters from the start of an entry to include its `order` and `at`. */
const HEAD = 64;

/** Reads the journal. If it is too long, effects are limited separately, so that other calls do not crowd them out. */
export async function readCalls(
  database: Database,
  task: TaskRecord,
  isEffectSlot: (slot: string) => boolean,
): Promise<Omit<History, "log">> {
  const own = sql`task_id = ${task.id}`;
  if ((task.journaled ?? 0) <= MOST.calls) return entriesIn(database, own, MOST.value);
  const { journal: all } = await entriesIn(database, own, HEAD);
  const isEffect = ({ slot }: Journal[number]) => isEffectSlot(slot);
  const kinds = [all.filter(isEffect), all.filter((entry) => !isEffect(entry))];
  const middle = new Set(kinds.flatMap((kind) => kind.slice(MOST.calls / 2, -MOST.calls / 2)));
  if (middle.size === 0) return entriesIn(database, own, MOST.value);
  const slots = all.flatMap((entry) => (middle.has(entry) ? [] : asKey(entry.slot)));
  const { journal } = await entriesIn(database, sql`${own} AND slot IN (${join(slots)})`, MOST.value);
  const { at } = all.find((entry) => middle.has(entry)) as Journal[number];
  return { journal, skipped: { at, omitted: middle.size }, complete: false };
}

async function entriesIn(database: Database, where: Sql, most: number): Promise<Pick<History, "journal" | "complete">> {
  const rows = await database.read<{ slot: string; head: string; size: number }>(sql`
    SELECT slot, substr(entry, 1, CAST(${most} AS INTEGER)) AS head, length(entry) AS size FROM journal WHERE ${where}`);
  const entries = rows.map(({ slot, head, size }) => ({
    // `value` comes last in an entry, so a truncated entry is still valid JSON once that field is cut off.
    ...JSON.parse(size <= most ? head : `${head.slice(0, head.indexOf(',"value"'))}}`),
    slot: JSON.parse(slot),
  }));
  return { journal: entries.sort((a, b) => a.order - b.order), complete: rows.every(({ size }) => size <= most) };
}
