import sql, { join, type Sql } from "sql-template-tag";

/** Builds `IN (...)`, padded to a power of two so that a few prepared statements serve lists of every length. */
export function among(values: readonly string[]): Sql {
  const length = 2 ** Math.ceil(Math.log2(values.length || 1));
  return sql`IN (${join(Array.from({ length }, (_, index) => values[index] ?? ""))})`;
}

export const idsOf = (rows: readonly { id: string }[]): string[] => rows.map(({ id }) => id);
