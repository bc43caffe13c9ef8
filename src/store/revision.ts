/** One value that changes with every key and control, so that a node stays current by polling a single row. */
import sql from "sql-template-tag";
import type { AuditRecord } from "./audit-record.js";
import type { Database, Write } from "./database.js";
import { newId } from "./ids.js";
import type { Storage } from "./store.js";

/** The topic of the signal that the revision has changed. */
export const REVISED = "gate";

/** Commits changes that every node must hear of. False if one of them was refused, and none was made. */
export async function revise({ database, commits }: Storage, changes: Write, audit: AuditRecord[]): Promise<boolean> {
  const revision = newId();
  const query = sql`INSERT INTO settings VALUES ('revision', ${revision})
    ON CONFLICT (name) DO UPDATE SET value = excluded.value`;
  // First, so that nodes take their locks in one order.
  if (await commits.commit([{ query }, ...changes], audit)) return false;
  database.signals.publish(REVISED, revision);
  return true;
}

export async function readRevision(database: Database): Promise<string> {
  const [row] = await database.read<{ value: string }>(sql`SELECT value FROM settings WHERE name = 'revision'`);
  return row?.value ?? "";
}
