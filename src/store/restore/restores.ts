/** Records and describes restores: each time that the store lost commits, through a backup or a failover. */
import sql, { type Sql } from "sql-template-tag";
import type { Database } from "../database.js";

/** How a restore was detected. */
const CAUSES = {
  backup: "it is a copy that legate backup made",
  declared: "an operator ran legate mark-restored",
  "other-database": "its tables were copied into another database",
  "new-timeline": "PostgreSQL failed over or was recovered, and the nodes could not show that nothing was lost",
  "lost-commits": "commits that a running node made are gone",
  "migrated-again": "it was copied from a SQLite store that had been migrated before",
};

export type RestoreCause = keyof typeof CAUSES;

/** What a restore loses from the time after the backup, with advice for the operator. */
export const FORGOTTEN = {
  tasks: "Tasks accepted since are gone, though they may have had effects. Check the systems that they reach",
  revocations: "Revoked tokens, keys and peers are accepted again. Revoke them again",
  blocks: "Blocks and kill switches are as they were then. Set them again",
  apiKeys: "API keys made since no longer work, and those revoked since work again",
  erasures: "Erased data is back. Run legate erase --from with the saved output of legate erasures",
  retryKeys: "A send that is repeated with the messageId of a lost task starts a new task",
  once: "An effect whose once was claimed since can happen again in a new task",
  approvals: "Approvals decided since are open again, denied ones included",
};

export interface Restore {
  /** Higher for a later restore, also across copies of one store. */
  id: number;
  cause: RestoreCause;
  /** The store is complete up to this time. Null if unknown. */
  complete_until: number | null;
  /** The number of unfinished tasks that have been marked, and the id of the last. */
  tasks: number;
  last_task: string;
  /** When the last task was marked. */
  marked_at: number | null;
}

/** The id of the latest restore, or 0. */
export const LATEST_RESTORE = sql`SELECT coalesce(max(id), 0) AS id FROM restores`;

/**
 * Returns the statements, for one transaction, that record a restore and end every lease. They are quick, so that a
 * detected restore becomes durable immediately. Any node marks the tasks afterwards.
 */
export function recordRestore(cause: RestoreCause): Sql[] {
  const now = sql`CAST(${Date.now()} AS BIGINT)`;
  // When an operator declares a restore, the copy may already have newer writes, so the time is unknown.
  const completeUntil = cause === "declared" ? sql`NULL` : sql`(SELECT max(at) FROM audit_blocks)`;
  return [
    sql`INSERT INTO restores (id, cause, complete_until)
      SELECT CASE WHEN id < ${now} THEN ${now} ELSE id + 1 END, ${cause}, ${completeUntil} FROM (${LATEST_RESTORE}) latest`,
    sql`DELETE FROM nodes`,
    sql`UPDATE webhooks SET node = '', due_at = 0, version = version + ${now} WHERE due_at > 0 AND node <> ''`,
  ];
}

/** Returns the oldest restore whose tasks are not all marked yet. */
export async function pendingRestore(database: Database): Promise<Restore | undefined> {
  return (await database.read<Restore>(sql`SELECT * FROM restores WHERE marked_at IS NULL ORDER BY id LIMIT 1`))[0];
}

export async function latestRestore(database: Database): Promise<Restore | undefined> {
  return (await database.read<Restore>(sql`SELECT * FROM restores ORDER BY id DESC LIMIT 1`))[0];
}

/** A restore as the log and the operators' API show it. It contains no tenant's data. */
export interface RestoreReport {
  cause: RestoreCause;
  message: string;
  completeUntil: string | undefined;
  markedAt: string | undefined;
  forgotten: typeof FORGOTTEN;
}

export function describeRestore({ cause, complete_until, marked_at }: Restore): RestoreReport {
  const iso = (time: number | null) => (time === null ? undefined : new Date(time).toISOString());
  return {
    cause,
    message: `The store went back in time: ${CAUSES[cause]}`,
    completeUntil: iso(complete_until),
    markedAt: iso(marked_at),
    forgotten: FORGOTTEN,
  };
}
