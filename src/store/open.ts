import sql from "sql-template-tag";
import { type Database, StoreError } from "./database.js";

export type StoreLocation = { kind: "sqlite"; path: string } | { kind: "postgres"; url: string };

export interface OpenOptions {
  /** False for a command that works beside a running server. */
  serving: boolean;
  /** The secret's fingerprint. A store remembers the first one, and refuses any other. */
  fingerprint: string;
}

/** Opens and migrates a store, loading only the driver that it needs. */
export async function openDatabase(location: StoreLocation, options: OpenOptions): Promise<Database> {
  if (location.kind !== "sqlite") throw new StoreError("STORE_UNREADABLE", "This Legate stores in SQLite only");
  const database = (await import("./sqlite/open.js")).openSqlite({ path: location.path, serving: options.serving });
  try {
    if ((await remember(database, "secret", options.fingerprint)) === options.fingerprint) return database;
    throw new StoreError("WRONG_SECRET", "This store was made with another secret. Set LEGATE_SECRET to that one");
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** Gives a setting's stored value, storing this one if it has none. Call it before the store is put to work. */
export async function remember(database: Database, name: string, value: string): Promise<string> {
  const [row] = await database.read<{ value: string }>(sql`SELECT value FROM settings WHERE name = ${name}`);
  if (row) return row.value;
  await database.commit([[{ query: sql`INSERT INTO settings VALUES (${name}, ${value}) ON CONFLICT DO NOTHING` }]]);
  return remember(database, name, value);
}
