/** Copies a SQLite store into PostgreSQL. The tables and columns are discovered from the SQLite schema. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import type pg from "pg";
import { Blobs, type StoredBlob } from "../blobs/blobs.js";
import { folderBackend } from "../blobs/folder.js";
import { postgresBackend } from "../blobs/postgres.js";
import { type SqlValue, StoreError } from "../database.js";
import { recordRestore } from "../restore/restores.js";
import { markMigrated, UNMARK_MIGRATED } from "../sqlite/migrated.js";
import { openSqlite } from "../sqlite/open.js";
import { encodeColumns } from "./arrays.js";
import { ADOPT_DATABASE } from "./continuity.js";
import { createConnector, inTransaction, migrate } from "./open.js";
import { compile } from "./statements.js";

/** Rows are sent in batches of at most about this many rows or characters. */
const BATCH = { rows: 5000, characters: 8 * 1024 * 1024 };

/** Copies every row into an empty store, in one transaction. Returns the number of rows in each table. */
export async function importSqlite({ path, url }: { path: string; url: string }): Promise<Map<string, number>> {
  const connector = createConnector({ url });
  // Opening the source as a server does migrates its schema, and takes the lock that keeps servers out.
  const lockedSource = openSqlite({ path, serving: true, migrating: true });
  const source = new Sqlite(path, { readonly: true });
  try {
    source.exec("BEGIN");
    const listing = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY rowid";
    const tables = source.prepare<[], string>(listing).pluck().all();
    await inTransaction(connector, (client) => migrate(client).then(() => lockEmptyTables(client, tables)));
    await copyFiles(source, join(dirname(path), "files"), url);
    return await inTransaction(connector, async (client) => {
      await lockEmptyTables(client, tables);
      const counts = new Map<string, number>();
      for (const table of tables) counts.set(table, await copy(source, client, table));
      await client.query(`ANALYZE ${tables.filter((table) => counts.get(table))}`);
      await client.query(ADOPT_DATABASE);
      // If the source was copied before, that copy may have made progress since, so this counts as a restore.
      const { rowCount: copiedBefore } = await client.query(UNMARK_MIGRATED);
      if (copiedBefore) for (const query of recordRestore("migrated-again")) await client.query(query);
      // Mark the source before committing the copy, so that a crash cannot leave two usable stores.
      await lockedSource.commit([[{ query: markMigrated() }]]);
      return counts;
    });
  } finally {
    source.close();
    await lockedSource.close();
  }
}

async function lockEmptyTables(client: pg.Client, tables: readonly string[]): Promise<void> {
  await client.query(`LOCK ${tables}`);
  for (const table of tables) {
    if ((await client.query(`SELECT FROM ${table} LIMIT 1`)).rowCount === 0) continue;
    throw new StoreError("STORE_NOT_EMPTY", "The PostgreSQL store has been used already. Name an empty database");
  }
}

/** Copies the files in the default folder into the database. If files are configured elsewhere, there is no folder. */
async function copyFiles(source: Sqlite.Database, folder: string, url: string): Promise<void> {
  if (!existsSync(folder)) return;
  // Blobs are copied without being decrypted, so no key is needed.
  const blobs = new Blobs({ keys: () => [], open: async () => folderBackend(folder) });
  const target = postgresBackend({ url });
  try {
    const kept = source.prepare<[], StoredBlob>("SELECT id, size FROM files WHERE state = 'kept'");
    for (const file of kept.iterate()) await blobs.copy(file, target);
  } finally {
    await target.close?.();
  }
}

async function copy(source: Sqlite.Database, client: pg.Client, table: string): Promise<number> {
  const described = source.pragma(`table_info(${table})`) as { name: string; type: string }[];
  const columns = Object.fromEntries(
    described.map(({ name, type }) => [name, type === "INTEGER" ? "integer" : "text"] as const),
  );
  const { strict, types } = compile({ kind: "insert", table, columns, key: [] });
  let rows: { values: SqlValue[] }[] = [];
  let characters = 0;
  let copied = 0;
  const send = async () => {
    if (rows.length > 0) copied += (await client.query(strict, encodeColumns({ types, rows }))).rowCount ?? 0;
    rows = [];
    characters = 0;
  };
  for (const values of source.prepare<[], SqlValue[]>(`SELECT * FROM ${table}`).raw().iterate()) {
    rows.push({ values });
    for (const value of values) if (typeof value === "string") characters += value.length;
    if (rows.length >= BATCH.rows || characters >= BATCH.characters) await send();
  }
  await send();
  return copied;
}
