import sql, { join, type Sql } from "sql-template-tag";

/** Ids are UUIDv7: those made before `time` sort below this, and all later ones above it. */
export function idAt(time: number): string {
  const hex = Math.min(Math.max(Math.floor(time), 0), 2 ** 48 - 1)
    .toString(16)
    .padStart(12, "0");
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}

/** `IN (...)`, padded to a power of two so that a few prepared statements serve lists of every length. */
export function among(values: readonly string[]): Sql {
  const length = 2 ** Math.ceil(Math.log2(values.length || 1));
  return sql`IN (${join(Array.from({ length }, (_, index) => values[index] ?? ""))})`;
}

export const idsOf = (rows: readonly { id: string }[]): string[] => rows.map(({ id }) => id);
