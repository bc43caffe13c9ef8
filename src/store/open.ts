import sql from "sql-template-tag";
import { A2AError } from "../protocol/errors.js";
import { type Database, StoreError } from "./database.js";
import { StoreHealth } from "./health.js";

export type StoreLocation = { kind: "sqlite"; path: string } | { kind: "postgres"; url: string };

export interface OpenOptions {
  /** False for a command that works beside a running server. */
  serving: boolean;
  /** The secret's fingerprint. A store remembers the first one, and refuses any other. */
  fingerprint: string;
}

/** Opens and migrates a store, loading only the driver that it needs. */
export async function openDatabase(location: StoreLocation, options: OpenOptions): Promise<Database> {
  const health = new StoreHealth();
  const driver =
    location.kind === "sqlite"
      ? (await import("./sqlite/open.js")).openSqlite({ path: location.path, serving: options.serving })
      : await (await import("./postgres/open.js")).openPostgres(location.url, health);
  const database = watched(driver, health);
  try {
    if ((await remember(database, "secret", options.fingerprint)) === options.fingerprint) return database;
    throw new StoreError("WRONG_SECRET", "This store was made with another secret. Set LEGATE_SECRET to that one");
  } catch (error) {
    await database.close();
    throw error;
  }
}

function watched(driver: Database, health: StoreHealth): Database {
  return {
    now: driver.now,
    signals: driver.signals,
    health,
    read: (query) => driver.read(query),
    async commit(batch) {
      try {
        const refusals = await driver.commit(batch);
        health.committed();
        return refusals;
      } catch (error) {
        if (error instanceof A2AError) health.failed(error);
        throw error;
      }
    },
    close: () => driver.close(),
  };
}

/** Gives a setting's stored value, storing this one if it has none. Call it before the store is put to work. */
export async function remember(database: Database, name: string, value: string): Promise<string> {
  const [row] = await database.read<{ value: string }>(sql`SELECT value FROM settings WHERE name = ${name}`);
  if (row) return row.value;
  await database.commit([[{ query: sql`INSERT INTO settings VALUES (${name}, ${value}) ON CONFLICT DO NOTHING` }]]);
  return remember(database, name, value);
}
