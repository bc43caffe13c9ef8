/** Stops a store that `legate migrate-store` has copied from being served: its unfinished tasks would run twice. */
import type Sqlite from "better-sqlite3";
import sql from "sql-template-tag";
import { StoreError } from "../database.js";

export const markMigrated = () =>
  sql`INSERT INTO settings VALUES ('migrated', ${new Date().toISOString()}) ON CONFLICT DO NOTHING`;

export const UNMARK_MIGRATED = sql`DELETE FROM settings WHERE name = 'migrated'`;

export function refuseIfMigrated(db: Sqlite.Database): void {
  const time = db.prepare("SELECT value FROM settings WHERE name = 'migrated'").pluck().get();
  if (time === undefined) return;
  throw new StoreError(
    "STORE_MIGRATED",
    `The store ${db.name} was copied to PostgreSQL at ${time}. Set store to that database's URL. ` +
      "To go back to this file, stop the nodes on PostgreSQL and run legate mark-restored",
  );
}
