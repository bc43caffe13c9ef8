/** The store's schema. A new store is created in format 9, the oldest released format, and then migrated like any other. */
import { StoreError } from "../database.js";
import { features } from "./009/features.js";
import { gate } from "./009/gate.js";
import { POSTGRES_ONLY } from "./009/postgres.js";
import { tasks } from "./009/tasks.js";
import { format10 } from "./010.js";
import type { Migration } from "./dialect.js";

const format9: Migration = (dialect) =>
  tasks(dialect) + gate(dialect) + features(dialect) + (dialect.name === "postgres" ? POSTGRES_ONLY : "");

/** One for each format, in order. A released migration must never change. */
export const MIGRATIONS: readonly Migration[] = [format9, format10];

const OLDEST_FORMAT = 9;
export const CURRENT_FORMAT = OLDEST_FORMAT + MIGRATIONS.length - 1;

/** Returns the migrations that a store still needs. `version` is 0 for an empty store, and `store` names it in errors. */
export function migrationsAfter(version: number, store: string): readonly Migration[] {
  if (version === 0) return MIGRATIONS;
  const found = `${store} has schema version ${version}`;
  if (version > CURRENT_FORMAT) {
    const problem = `${found}, which is newer than the ${CURRENT_FORMAT} that this Legate knows. Upgrade Legate`;
    throw new StoreError("STORE_TOO_NEW", problem);
  }
  if (version < OLDEST_FORMAT) {
    const problem = `${found}, and Legate reads version ${OLDEST_FORMAT} and later. Set store to a new, empty one`;
    throw new StoreError("STORE_UNREADABLE", problem);
  }
  return MIGRATIONS.slice(version - OLDEST_FORMAT + 1);
}
