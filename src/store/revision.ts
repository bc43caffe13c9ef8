/** The revision changes with every key and control, so a node polls one row to keep its caches fresh. */

import type { AuditRecord } from "./audit-record.js";
import type { Database, Write } from "./database.js";
import { newId } from "./ids.js";
import { putSetting, readSetting } from "./settings.js";
import type { Storage } from "./store.js";

export const REVISION_TOPIC = "gate";

/** Commits changes with a new revision and notifies the nodes. Returns false if a change was rejected. */
export async function commitRevision(
  { database, commits }: Storage,
  changes: Write,
  audit: AuditRecord[],
): Promise<boolean> {
  const revision = newId();
  // The revision is written first, so that all nodes take locks in the same order.
  if (await commits.commit([putSetting("revision", revision), ...changes], audit)) return false;
  database.signals.publish(REVISION_TOPIC, revision);
  return true;
}

export const readRevision = async (database: Database) => (await readSetting(database, "revision")) ?? "";
