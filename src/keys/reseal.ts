/** Re-encrypts stored keys and credentials with the current root key during a rotation. Files are not re-encrypted. */
import sql, { join, raw, type Sql } from "sql-template-tag";
import type { Change, SqlValue } from "../store/database.js";
import { readPages } from "../store/sql-helpers.js";
import type { Storage } from "../store/store.js";
import { KeyError } from "./errors.js";
import type { Secret } from "./secret.js";

interface SealedColumn {
  table: string;
  key: string[];
  column: string;
  where?: Sql;
}

export const SEALED_COLUMNS: readonly SealedColumn[] = [
  { table: "signing_keys", key: ["generation"], column: "sealed" },
  { table: "api_keys", key: ["id"], column: "sealed" },
  { table: "peers", key: ["name"], column: "sealed" },
  { table: "settings", key: ["name"], column: "value", where: sql`name LIKE 'retention %'` },
  { table: "credentials", key: ["task_id", "slot"], column: "sealed" },
  { table: "webhooks", key: ["task_id", "slot"], column: "sealed" },
];

const PAGE = 100;

/** Returns the number of values that were re-encrypted. */
export async function resealAll(store: Storage & { secret: Secret }): Promise<number> {
  let total = 0;
  for (const column of SEALED_COLUMNS) total += await resealColumn(store, column);
  return total;
}

async function resealColumn(
  { database, commits, secret }: Storage & { secret: Secret },
  { where = sql`TRUE`, ...names }: SealedColumn,
): Promise<number> {
  const [table, column, key] = [raw(names.table), raw(names.column), raw(names.key.join(", "))];
  type Row = Record<string, SqlValue> & { sealed: string };
  const keyValues = (row: Row) => join(names.key.map((name) => row[name]));
  let total = 0;
  const query = (last?: Row) => {
    const after = last ? sql`(${key}) > (${keyValues(last)})` : sql`TRUE`;
    return sql`SELECT ${key}, ${column} AS sealed FROM ${table} WHERE ${where} AND ${after} ORDER BY ${key}`;
  };
  for await (const rows of readPages(database, PAGE, query)) {
    const changes = rows.flatMap((row): Change[] => {
      const resealed = tryReseal(secret, row.sealed);
      // If a node has replaced the value since it was read, the new value already uses the new key.
      const unchanged = sql`(${key}) = (${keyValues(row)}) AND ${column} = ${row.sealed}`;
      return resealed ? [{ query: sql`UPDATE ${table} SET ${column} = ${resealed} WHERE ${unchanged}` }] : [];
    });
    if (changes.length > 0) await commits.commit(changes);
    total += changes.length;
  }
  return total;
}

/** Skips a damaged value, which no key can decrypt, so that it does not block the rotation. */
function tryReseal(secret: Secret, sealed: string): string | undefined {
  try {
    return secret.reseal(sealed);
  } catch (error) {
    if (error instanceof KeyError) return undefined;
    throw error;
  }
}
