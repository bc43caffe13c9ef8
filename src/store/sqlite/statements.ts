import type { Statement } from "../database.js";

/** A `Statement` compiled to SQLite SQL. */
export interface SqliteStatement {
  text: string;
  /** Whether the write is rejected if no row changes. */
  required: boolean;
  /** For each `?`, the index of its value. */
  order: number[];
}

export function compile({ kind, table, columns, key }: Statement): SqliteStatement {
  const names = Object.keys(columns);
  const rest = names.filter((name) => !key.includes(name));
  const indexes = (list: string[]) => list.map((name) => names.indexOf(name));
  if (kind === "advance") {
    const assign = (list: readonly string[], separator: string) => list.map((name) => `${name} = ?`).join(separator);
    return {
      text: `UPDATE ${table} SET ${assign(rest, ", ")} WHERE ${assign(key, " AND ")} AND version = ? - 1`,
      required: true,
      order: indexes([...rest, ...key, "version"]),
    };
  }
  const conflict = kind === "replace" ? `UPDATE SET ${rest.map((name) => `${name} = excluded.${name}`)}` : "NOTHING";
  return {
    text: `INSERT INTO ${table} (${names}) VALUES (${names.map(() => "?")}) ON CONFLICT (${key}) DO ${conflict}`,
    required: kind === "insert",
    order: indexes(names),
  };
}
