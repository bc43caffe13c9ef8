/** Measures usage for quotas: the tasks and bytes in the store, and recent usage on other nodes. */
import sql, { join, type Sql } from "sql-template-tag";
import type { Database } from "./database.js";
import { newId } from "./ids.js";
import type { Storage } from "./store.js";
import { TASK_PARTITIONS } from "./task-partitions.js";

/** The prefix of every anonymous caller's owner id, so that their tasks can be counted together. */
export const ANONYMOUS_OWNER = "anonymous.";

export type UsageScope = { kind: "caller" | "anonymous" | "tenant" | "skill"; key: string };

function inScope({ kind, key }: UsageScope, agent: string): Sql {
  if (kind === "caller") return sql`owner = ${key} AND agent = ${agent}`;
  // The expression must match the one in TENANT_INDEXES.
  if (kind === "tenant") return sql`tenant || '' = ${key} AND agent = ${agent}`;
  if (kind === "skill") return sql`skill = ${key} AND agent = ${agent}`;
  return sql`owner > ${ANONYMOUS_OWNER} AND owner < ${`${ANONYMOUS_OWNER}~`} AND agent = ${agent}`;
}

/** A task that is queued to start counts as running. A parked task counts as waiting. */
export async function countTasks(database: Database, agent: string, scope: UsageScope) {
  const [row] = await database.read<{ unfinished: number; running: number }>(sql`
    SELECT count(*) AS unfinished, count(*) FILTER (WHERE node <> '' OR state = 'TASK_STATE_SUBMITTED') AS running
    FROM tasks WHERE ${inScope(scope, agent)} AND outcome IS NULL`);
  const { unfinished = 0, running = 0 } = row ?? {};
  return { running, waiting: unfinished - running };
}

/** Returns the total size of the messages, events, artifacts and files in a scope. */
export async function countBytes(database: Database, agent: string, scope: UsageScope): Promise<number> {
  const held = inScope(scope, agent);
  const parts = Object.values(TASK_PARTITIONS).map((part) => sql`SELECT id FROM tasks WHERE ${held} AND ${part}`);
  const tasks = join(parts, " UNION ALL ");
  const rows = await database.read<{ bytes: number | null }>(sql`
    SELECT CAST(sum(coalesce(octet_length(notes), 0) + coalesce(octet_length(output), 0)) AS BIGINT) AS bytes
    FROM task_log WHERE task_id IN (${tasks})
    UNION ALL SELECT CAST(sum(size) AS BIGINT) FROM files WHERE state = 'kept' AND task_id IN (${tasks})
    UNION ALL SELECT CAST(sum(octet_length(messages)) AS BIGINT) FROM replies WHERE ${held}`);
  return rows.reduce((total, { bytes }) => total + (bytes ?? 0), 0);
}

/** How far back a node reads, and so the longest gap between its exchanges that loses nothing. */
const RECENT_MS = 10_000;
const KEPT_MS = 60_000;

/** Shares quota usage between nodes. `exchange` stores this node's usage and returns the others' unread entries. */
export class UsageExchange<Entry> {
  private readonly node = newId();
  private seen = new Set<string>();

  constructor(
    private readonly storage: Storage,
    private readonly agent: string,
  ) {}

  async exchange(spent: Entry[]): Promise<Entry[]> {
    const { node, agent } = this;
    const { database, commits } = this.storage;
    if (spent.length > 0) {
      await commits.commit([
        { query: sql`DELETE FROM spending WHERE at < ${database.now} - ${KEPT_MS}` },
        {
          query: sql`INSERT INTO spending VALUES (${newId()}, ${node}, ${agent}, ${database.now}, ${JSON.stringify(spent)})`,
        },
      ]);
    }
    const rows = await database.read<{ id: string; spent: string }>(sql`
      SELECT id, spent FROM spending WHERE agent = ${agent} AND node <> ${node} AND at > ${database.now} - ${RECENT_MS}`);
    const unread = rows.filter(({ id }) => !this.seen.has(id));
    this.seen = new Set(rows.map(({ id }) => id));
    return unread.flatMap((row) => JSON.parse(row.spent));
  }
}
