/**
 * Detects whether a failover or a restore has lost commits. A writer runs this check at startup and whenever it
 * reaches a different server.
 *
 * - If the writer's own commits are missing, it records a restore, unless another writer just has.
 * - If the database's identity and timeline are the stored ones, it continues.
 * - If they differ and every node in `nodes` has confirmed its own commits, it stores the new ones and continues.
 * - If a node has not confirmed yet, it waits. It records a restore if the wait times out or `nodes` is empty.
 */
import sql, { type Sql } from "sql-template-tag";
import { LATEST_RESTORE, type RestoreCause, recordRestore } from "../restore/restores.js";
import type { SendCommands } from "./batch.js";

export interface WriterHistory {
  id: string;
  /** The number of the last batch that the writer knows was committed, or 0. */
  acknowledged: number;
  /** The id of the latest restore that the writer knows of. */
  restore: number;
  /** Whether the time to wait for other nodes has run out. */
  overdue: boolean;
}

const PRESENT = sql`(SELECT identity || ' ' || timeline FROM database_identity())`;

/** Records the database's identity if none is stored yet, as in a new store or one from before format 10. */
export const ADOPT_DATABASE = sql`INSERT INTO settings VALUES ('database', ${PRESENT}) ON CONFLICT DO NOTHING`;

/** Returns the id of the latest restore if the writer may continue, or undefined if it must wait and check again. */
export async function checkContinuity(send: SendCommands, writer: WriterHistory): Promise<number | undefined> {
  /** Returns the first row of the last query. */
  async function run(...queries: Sql[]): Promise<string[]> {
    const { outcomes, error } = await send(queries.map(({ text, values }) => ({ text, values })));
    if (error) throw error;
    return outcomes.at(-1)?.rows[0] ?? [];
  }
  // This must run after a restore is recorded, since recording one clears `server` for every writer.
  const checkIn = sql`INSERT INTO writers VALUES (${writer.id}, 0, 0, current_server())
    ON CONFLICT (id) DO UPDATE SET server = excluded.server`;

  // The row's lock lets one writer decide at a time.
  const [expected = "", present = ""] = await run(
    sql`BEGIN`,
    sql`SELECT begin_writing()`,
    ADOPT_DATABASE,
    sql`SELECT value, ${PRESENT} FROM settings WHERE name = 'database' FOR UPDATE`,
  );
  const [committed = 0, restore = 0, nodes = 0, absent = 0] = (
    await run(sql`
      SELECT (SELECT committed FROM writers WHERE id = ${writer.id}), (${LATEST_RESTORE}), count(*),
        count(*) FILTER (WHERE w.id IS DISTINCT FROM ${writer.id} AND w.server IS DISTINCT FROM current_server())
      FROM nodes n LEFT JOIN writers w ON w.id = n.writer`)
  ).map(Number);

  const moved = expected !== present;
  let cause: RestoreCause | undefined;
  if (committed < writer.acknowledged && (moved || restore <= writer.restore)) cause = "lost-commits";
  else if (moved && absent > 0 && !writer.overdue) return void (await run(checkIn, sql`COMMIT`));
  else if (moved && (absent > 0 || nodes === 0))
    cause = expected.split(" ")[0] === present.split(" ")[0] ? "new-timeline" : "other-database";

  const [latest] = await run(
    ...(cause ? recordRestore(cause) : []),
    ...(moved ? [sql`UPDATE settings SET value = ${present} WHERE name = 'database'`] : []),
    checkIn,
    LATEST_RESTORE,
  );
  await run(sql`COMMIT`);
  return Number(latest);
}
