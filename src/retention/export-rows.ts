/** Reads the selected rows and converts them to the JSON lines of an export. */
import sql, { empty, raw } from "sql-template-tag";
import type { Database } from "../store/database.js";
import { inList } from "../store/sql-helpers.js";
import { type ExportedColumns, OWNER_TABLES, TASK_TABLES, type TaskTable } from "./tables.js";

type Row = Record<string, string | number | null>;

/** Pages are small, since a log row can hold 256 KiB and a reply much more. */
const PAGE = 16;

/** Returns a function that yields one task's lines. Rows are prefetched, so call it once for each task, in id order. */
export function taskLines(database: Database, ids: readonly string[]): (id: string) => AsyncGenerator<object> {
  const readers = Object.entries<TaskTable>(TASK_TABLES).flatMap(([table, { task, exported }]) =>
    exported ? tableLines(database, ids, { table, task, exported }) : [],
  );
  return async function* (id) {
    for (const readLines of readers) yield* readLines(id);
  };
}

type ExportedTable = Required<Pick<TaskTable, "task" | "exported">> & { table: string };

function tableLines(database: Database, ids: readonly string[], { table, task, exported }: ExportedTable) {
  const order = raw(`${task}, ${exported.key}`);
  let page: Row[] = [];
  let after = empty;
  /** All rows of the tasks up to this id have been read. */
  let through = "";
  return async function* (id: string) {
    for (;;) {
      if (page.length === 0 && id > through) {
        const next = ids.slice(ids.indexOf(id)).slice(0, PAGE);
        page = await database.read<Row>(sql`
          SELECT ${raw(task)} AS page_task, ${raw(exported.key)} AS page_key, ${exportedColumns(exported)} FROM ${raw(table)}
          WHERE ${raw(task)} ${inList(next)} ${after} ORDER BY ${order} LIMIT ${PAGE}`);
        const last = page[PAGE - 1];
        after = last ? sql`AND (${order}) > (${last.page_task}, ${last.page_key})` : empty;
        if (!last) through = next.at(-1) as string;
      }
      if (page[0]?.page_task !== id) return;
      yield { type: exported.type, task: id, ...decodeRow(exported, page.shift() as Row) };
    }
  };
}

export async function* ownerLines(database: Database, table: keyof typeof OWNER_TABLES, keys: string[]) {
  const { key, exported } = OWNER_TABLES[table];
  for (let start = 0; start < keys.length; start += PAGE) {
    const rows = await database.read<Row>(sql`
      SELECT ${exportedColumns(exported)} FROM ${raw(table)}
      WHERE ${raw(key)} ${inList(keys.slice(start, start + PAGE))} ORDER BY ${raw(key)}`);
    for (const row of rows) yield { type: exported.type, ...decodeRow(exported, row) };
  }
}

const exportedColumns = ({ plain, json, lists = [] }: ExportedColumns) => raw([...plain, ...json, ...lists].join(", "));

const decodeRow = ({ plain, json, lists = [] }: ExportedColumns, row: Row) =>
  Object.fromEntries([
    ...plain.map((name) => [name, row[name]]),
    ...json.map((name) => [name, JSON.parse(`${row[name]}`)]),
    ...lists.map((name) => [name, JSON.parse(`[${row[name] ?? ""}]`)]),
  ]);
