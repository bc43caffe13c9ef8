import { closeSync, existsSync, mkdirSync, openSync, realpathSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { type Database, StoreError } from "../database.js";
import type { Dialect } from "../migrations/dialect.js";
import { CURRENT_FORMAT, migrationsAfter } from "../migrations/index.js";
import { TENANT_INDEXES } from "../migrations/tenant-indexes.js";
import { OUTAGE_REASONS, type OutageKind } from "../outage.js";
import { checkAddon } from "./addon.js";
import { connect } from "./connection.js";
import { SqliteDatabase } from "./database.js";
import { classifyError } from "./errors.js";
import { refuseIfMigrated } from "./migrated.js";
import { assignApplicationId, checkWalPairing, fileSize } from "./wal-pairing.js";

const DIALECT: Dialect = { name: "sqlite", text: "TEXT", integer: "INTEGER", compact: "WITHOUT ROWID" };

const ADVICE: Partial<Record<OutageKind, string>> = {
  full: ". Free some disk space",
  readOnly: ". This user must be able to write to the file and to its folder",
  damaged: ". Check the path, or restore a backup",
};

export interface SqliteOptions {
  path: string;
  /** Only one process at a time may serve from a file. CLI commands can open it alongside that process. */
  serving: boolean;
  tenantQuotas?: boolean | undefined;
  /** Set by `migrate-store`, which takes the server's lock, and may open a store that it has already copied. */
  migrating?: boolean;
}

export function openSqlite({ path, serving, tenantQuotas, migrating }: SqliteOptions): Database {
  checkAddon();
  const opened: Sqlite.Database[] = [];
  const release = () => {
    for (const db of opened.toReversed()) db.close();
  };
  let created = false;
  try {
    created = create(path);
    const file = realpathSync(path);
    // The lock file is created after the first write, so an empty store with a lock file has been truncated.
    const served = existsSync(`${file}-lock`);
    checkWalPairing(file);
    if (fileSize(file) === 0) {
      if (served && !created) throw emptied(path);
      assignApplicationId(file);
    }
    if (serving) opened.push(lock(file));
    const db = connect(file);
    opened.push(db);
    migrate(db, file);
    if (serving && !migrating) refuseIfMigrated(db);
    if (tenantQuotas) db.exec(TENANT_INDEXES);
    // The lock proves that every earlier node is gone, so its tasks can be recovered at once.
    if (serving) db.exec("DELETE FROM nodes");
    return new SqliteDatabase(db, release);
  } catch (cause) {
    release();
    if (created && fileSize(path) === 0) rmSync(path, { force: true });
    throw cause instanceof StoreError ? cause : unusable(cause as NodeJS.ErrnoException, path);
  }
}

const emptied = (path: string) =>
  new StoreError(
    "STORE_DAMAGED",
    `The store ${path} has been emptied. Restore a backup, or delete it to start with a new store`,
  );

function unusable(cause: NodeJS.ErrnoException, path: string): StoreError {
  const trouble = classifyError(cause.code ?? "", path);
  const reason = trouble ? `${OUTAGE_REASONS[trouble]} (${cause.message})${ADVICE[trouble] ?? ""}` : cause.message;
  const code = trouble === "damaged" ? "STORE_DAMAGED" : "STORE_UNREADABLE";
  return new StoreError(code, `Cannot open the store ${path}: ${reason}`, { cause });
}

/** Creates the file with mode 0600 before SQLite opens it. Returns false if it already exists. */
function create(path: string): boolean {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // Never open an existing file: closing any descriptor of it would release this process's SQLite locks.
    closeSync(openSync(path, "wx", 0o600));
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    return false;
  }
}

/** Takes the server lock: an exclusive transaction on a side file, which the OS releases however the process ends. */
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
    if (pending.length > 0) db.pragma(`user_version = ${CURRENT_FORMAT}`);
  }).immediate();
}
