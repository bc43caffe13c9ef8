import sql, { join, type Sql } from "sql-template-tag";
import type { Database } from "./database.js";

/** Builds `IN (...)`, padded to a power of two so that a few prepared statements serve lists of every length. */
export function inList(values: readonly string[]): Sql {
  const length = 2 ** Math.ceil(Math.log2(values.length || 1));
  return sql`IN (${join(Array.from({ length }, (_, index) => values[index] ?? ""))})`;
}

export const toIds = (rows: readonly { id: string }[]): string[] => rows.map(({ id }) => id);

/** Keyset pagination. `query` gets the last row of the previous page, and returns ordered SQL without a LIMIT. */
export async function* readPages<Row>(
  database: Database,
  size: number,
  query: (last?: Row) => Sql,
): AsyncGenerator<Row[]> {
  let last: Row | undefined;
  do {
    const page = await database.read<Row>(sql`${query(last)} LIMIT ${size}`);
    yield page;
    last = page[size - 1];
  } while (last);
}
