/**
 * The table scans that make up a retention sweep. Each goes through one table in key order, a few rows per step. Ids
 * sort by creation time, so a scan stops at the first id that is too recent and needs no extra index.
 */
import sql, { raw, type Sql } from "sql-template-tag";
import { IDLE_AND_BEHIND } from "../push/webhook-rows.js";
import { releaseVoid } from "../store/expired-claims.js";
import { idAt } from "../store/ids.js";
import { among, idsOf } from "../store/sql-lists.js";
import { type Periods, periodOf, periodsOf } from "./periods.js";
import { deleteBy, deleteFrom, type Keeping, removeTasks } from "./remove.js";

export interface Sweep extends Keeping {
  agent: string;
  now: number;
  /** How long past its retention period a task is kept while a webhook still has events to deliver. */
  grace: number;
}

/** Runs one step of a scan, starting after the key `after`. Returns no `next` when the scan is finished. */
export type Walk = (sweep: Sweep, after: string) => Promise<{ removed: number; next: string | undefined }>;

/** The columns of a task, reply or webhook that decide when it expires. */
export interface Head {
  id: string;
  agent: string;
  tenant: string;
  skill: string;
  /** When its retention period started, or null if it has not. */
  since: number | null;
  outcome?: string | null;
  /** 1 for a task that is flagged for an operator. */
  flagged?: number;
}

/** Rows per step. Kept small, since a step delays the requests that share its commit. */
const STEP = 128;

const HEAD = sql`id, agent, tenant, skill, outcome, CASE WHEN outcome IS NOT NULL THEN updated_at END AS since,
  (SELECT count(*) FROM flagged_tasks WHERE task_id = tasks.id) AS flagged`;

/** The condition, order and limit that select the next ids old enough for the shortest period of this kind. */
export const oldEnough = ({ retention, now }: Sweep, kind: keyof Periods, column: string, after: string): Sql =>
  sql`${raw(column)} > ${after} AND ${raw(column)} < ${idAt(now - Math.min(...periodsOf(retention, kind)))}
    ORDER BY ${raw(column)} LIMIT ${STEP}`;

export function expired<H extends Head>({ agent, retention, now }: Sweep, kind: keyof Periods, heads: H[]): H[] {
  return heads.filter((head) => {
    // An operator needs the whole task to resolve an unknown outcome or a missed compensation.
    const least = head.outcome === "unknown" || head.flagged ? periodOf(retention, "unknown", head) : 0;
    const period = Math.max(periodOf(retention, kind, head), least);
    return head.agent === agent && head.since !== null && head.since + period <= now;
  });
}

/** Returns the ids of the expired tasks, except those that a webhook still has events to deliver for. */
async function removable(sweep: Sweep, kind: keyof Periods, heads: Head[]): Promise<string[]> {
  const due = expired(sweep, kind, heads);
  if (due.length === 0) return [];
  const rows = await sweep.database.read<{ id: string }>(sql`
    SELECT task_id AS id FROM webhooks w WHERE task_id ${among(idsOf(due))}
      AND (due_at IS NOT NULL OR ${IDLE_AND_BEHIND})`);
  const held = new Set(idsOf(rows));
  for (const { id } of expired({ ...sweep, now: sweep.now - sweep.grace }, kind, due)) held.delete(id);
  return idsOf(due).filter((id) => !held.has(id));
}

export const step = (rows: { id: string }[], removed: number) => ({ removed, next: rows[STEP - 1]?.id });

const tasks: Walk = async (sweep, after) => {
  const heads = await sweep.database.read<Head>(
    sql`SELECT ${HEAD} FROM tasks WHERE ${oldEnough(sweep, "tasks", "id", after)}`,
  );
  return step(heads, await removeTasks(sweep, await removable(sweep, "tasks", heads), sweep.now));
};

const replies: Walk = async (sweep, after) => {
  const heads = await sweep.database.read<Head>(
    sql`SELECT id, agent, tenant, skill, at AS since FROM replies WHERE ${oldEnough(sweep, "replies", "id", after)}`,
  );
  const ids = idsOf(expired(sweep, "replies", heads));
  if (ids.length > 0) await sweep.commits.commit([deleteBy("replies", "id", ids)]);
  return step(heads, ids.length);
};

/** Builds a scan for a part of finished tasks that may expire before the task itself. */
const partOfTasks =
  (table: "journal" | "files", kind: keyof Periods): Walk =>
  async (sweep, after) => {
    const { database, commits } = sweep;
    const rows = await database.read<{ id: string }>(
      sql`SELECT DISTINCT task_id AS id FROM ${raw(table)} WHERE ${oldEnough(sweep, kind, "task_id", after)}`,
    );
    const heads = await database.read<Head>(sql`SELECT ${HEAD} FROM tasks WHERE id ${among(idsOf(rows))}`);
    const ids = await removable(sweep, kind, heads);
    if (ids.length > 0) await commits.commit([deleteFrom(table, ids)]);
    return step(rows, ids.length);
  };

const claims: Walk = async (sweep, after) => {
  const rows = await sweep.database.read<{ id: string }>(
    sql`SELECT key AS id FROM claims WHERE key > ${after} ORDER BY key LIMIT ${STEP}`,
  );
  return step(rows, await releaseVoid(sweep, idsOf(rows), sweep.now));
};

const tombstones: Walk = async ({ database, commits, now }, after) => {
  const rows = await database.read<{ id: string; keys_until: number; once_until: number }>(
    sql`SELECT * FROM tombstones WHERE id > ${after} ORDER BY id LIMIT ${STEP}`,
  );
  const ids = idsOf(rows.filter((row) => Math.max(row.keys_until, row.once_until) <= now));
  if (ids.length > 0) await commits.commit([deleteBy("tombstones", "id", ids)]);
  return step(rows, ids.length);
};

/** In the order in which a sweep runs them. */
export const WALKS: Record<string, Walk> = {
  tasks,
  replies,
  journals: partOfTasks("journal", "journals"),
  files: partOfTasks("files", "files"),
  claims,
  tombstones,
};
