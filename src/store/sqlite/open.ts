import { closeSync, mkdirSync, openSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { type Database, StoreError } from "../database.js";
import type { Dialect } from "../migrations/dialect.js";
import { MIGRATIONS, migrationsAfter } from "../migrations/index.js";
import { connect } from "./connection.js";
import { SqliteDatabase } from "./database.js";

const DIALECT: Dialect = { name: "sqlite", text: "TEXT", integer: "INTEGER", compact: "WITHOUT ROWID" };

export interface SqliteOptions {
  path: string;
  /** One process at a time may serve from a file. Commands open it beside that one. */
  serving: boolean;
}

/** Opens the file, creating and migrating it as needed. */
export function openSqlite({ path, serving }: SqliteOptions): Database {
  const opened: Sqlite.Database[] = [];
  const release = () => {
    for (const db of opened.toReversed()) db.close();
  };
  try {
    const file = create(path);
    if (serving) opened.push(lock(file));
    const db = connect(file);
    opened.push(db);
    migrate(db, file);
    // The lock proves that every earlier node is gone, so its tasks can be recovered at once.
    if (serving) db.exec("DELETE FROM nodes");
    return new SqliteDatabase(db, release);
  } catch (cause) {
    release();
    if (cause instanceof StoreError) throw cause;
    throw new StoreError("STORE_UNREADABLE", `Cannot open the store ${path}: ${(cause as Error).message}`, { cause });
  }
}

/** Makes the file private before SQLite does, and gives its real path. */
function create(path: string): string {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never an existing file: closing any descriptor of it would drop this process's SQLite locks.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
  return realpathSync(path);
}

/** An open exclusive transaction on a side file: the system releases it however the process ends. */
function lock(path: string): Sqlite.Database {
  const db = new Sqlite(`${path}-lock`, { timeout: 250 });
  try {
    return db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    db.close();
    if ((error as NodeJS.ErrnoException).code !== "SQLITE_BUSY") throw error;
    throw new StoreError(
      "STORE_IN_USE",
      `Another Legate server is already using ${path}. Stop it, or use PostgreSQL to run several nodes`,
    );
  }
}

function migrate(db: Sqlite.Database, path: string): void {
  db.transaction(() => {
    const pending = migrationsAfter(db.pragma("user_version", { simple: true }) as number, path);
    for (const migration of pending) db.exec(migration(DIALECT));
    if (pending.length > 0) db.pragma(`user_version = ${MIGRATIONS.length}`);
  }).immediate();
}
