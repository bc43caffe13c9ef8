/** Reads the selected rows and converts them to the JSON lines of an export. */
import sql, { empty, raw } from "sql-template-tag";
import type { Database } from "../store/database.js";
import { among } from "../store/sql-lists.js";
import { type Exported, OF_OWNER, OF_TASK, type TaskTable } from "./tables.js";

type Row = Record<string, string | number | null>;

/** Pages are small, since a log row can hold 256 KiB and a reply much more. */
const PAGE = 16;

/** Returns a function that yields one task's lines. Rows are prefetched, so call it once for each task, in id order. */
export function taskLines(database: Database, ids: readonly string[]): (id: string) => AsyncGenerator<object> {
  const readers = Object.entries<TaskTable>(OF_TASK).flatMap(([table, { task, exported }]) =>
    exported ? tableLines(database, ids, { table, task, exported }) : [],
  );
  return async function* (id) {
    for (const linesOf of readers) yield* linesOf(id);
  };
}

type Source = Required<Pick<TaskTable, "task" | "exported">> & { table: string };

function tableLines(database: Database, ids: readonly string[], { table, task, exported }: Source) {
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
          SELECT ${raw(task)} AS page_task, ${raw(exported.key)} AS page_key, ${columnsOf(exported)} FROM ${raw(table)}
          WHERE ${raw(task)} ${among(next)} ${after} ORDER BY ${order} LIMIT ${PAGE}`);
        const last = page[PAGE - 1];
        after = last ? sql`AND (${order}) > (${last.page_task}, ${last.page_key})` : empty;
        if (!last) through = next.at(-1) as string;
      }
      if (page[0]?.page_task !== id) return;
      yield { type: exported.type, task: id, ...fieldsOf(exported, page.shift() as Row) };
    }
  };
}

export async function* linesOfOwned(database: Database, table: keyof typeof OF_OWNER, keys: string[]) {
  const { key, exported } = OF_OWNER[table];
  for (let start = 0; start < keys.length; start += PAGE) {
    const rows = await database.read<Row>(sql`
      SELECT ${columnsOf(exported)} FROM ${raw(table)}
      WHERE ${raw(key)} ${among(keys.slice(start, start + PAGE))} ORDER BY ${raw(key)}`);
    for (const row of rows) yield { type: exported.type, ...fieldsOf(exported, row) };
  }
}

const columnsOf = ({ plain, json, lists = [] }: Exported) => raw([...plain, ...json, ...lists].join(", "));

const fieldsOf = ({ plain, json, lists = [] }: Exported, row: Row) =>
  Object.fromEntries([
    ...plain.map((name) => [name, row[name]]),
    ...json.map((name) => [name, JSON.parse(`${row[name]}`)]),
    ...lists.map((name) => [name, JSON.parse(`[${row[name] ?? ""}]`)]),
  ]);
