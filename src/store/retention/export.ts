/** A selection's rows, as the lines of an export. */
import sql, { empty, raw } from "sql-template-tag";
import type { Database } from "../database.js";
import { among } from "./ranges.js";
import { type Exported, OF_OWNER, OF_TASK, type TaskTable } from "./tables.js";

type Row = Record<string, string | number | null>;

/** A row of a log may hold a quarter of a megabyte, and one of replies far more. */
const PAGE = 16;

/** The task's record, then what belongs to it, a table at a time. */
export async function* linesOfTask(database: Database, id: string): AsyncGenerator<object> {
  for (const [table, { task, exported }] of Object.entries<TaskTable>(OF_TASK)) {
    if (!exported) continue;
    const key = raw(exported.key);
    for (let after = empty, more = true; more; ) {
      const rows = await database.read<Row>(sql`
        SELECT ${key} AS page_key, ${columnsOf(exported)} FROM ${raw(table)}
        WHERE ${raw(task)} = ${id} ${after} ORDER BY ${key} LIMIT ${PAGE}`);
      for (const row of rows) yield { type: exported.type, task: id, ...fieldsOf(exported, row) };
      after = sql`AND ${key} > ${rows.at(-1)?.page_key}`;
      more = rows.length === PAGE;
    }
  }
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
