/**
 * The table scans that make up a retention sweep. Each goes through one table in key order, a few rows per step. Ids
 * sort by creation time, so a scan stops at the first id that is too recent and needs no extra index.
 */
import sql, { raw, type Sql } from "sql-template-tag";
import { IDLE_AND_BEHIND } from "../push/webhook-rows.js";
import { HAS_NO_TURNS } from "../store/conversation-state.js";
import { releaseExpiredClaims } from "../store/expired-claims.js";
import { idAt } from "../store/ids.js";
import { inList, toIds } from "../store/sql-helpers.js";
import { findPeriod, listPeriods, type PeriodsByKind } from "./periods.js";
import { deleteBy, deleteFrom, type RetentionStorage, removeTasks } from "./remove-tasks.js";

export interface SweepContext extends RetentionStorage {
  agent: string;
  now: number;
  /** How long past its retention period a task is kept while a webhook still has events to deliver. */
  grace: number;
}

/** Runs one step of a scan, starting after the key `after`. Returns no `next` when the scan is finished. */
export type TableScan = (sweep: SweepContext, after: string) => Promise<{ removed: number; next: string | undefined }>;

/** The columns of a task, reply or webhook that decide when it expires. */
export interface ExpiryRow {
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

const EXPIRY_COLUMNS = sql`id, agent, tenant, skill, outcome, CASE WHEN outcome IS NOT NULL THEN updated_at END AS since,
  (SELECT count(*) FROM flagged_tasks WHERE task_id = tasks.id) AS flagged`;

/** The condition, order and limit that select the next ids old enough for the shortest period of this kind. */
export const oldEnough = (
  { retention, now }: SweepContext,
  kind: keyof PeriodsByKind,
  column: string,
  after: string,
): Sql =>
  sql`${raw(column)} > ${after} AND ${raw(column)} < ${idAt(now - Math.min(...listPeriods(retention, kind)))}
    ORDER BY ${raw(column)} LIMIT ${STEP}`;

export function filterExpired<H extends ExpiryRow>(
  { agent, retention, now }: SweepContext,
  kind: keyof PeriodsByKind,
  candidates: H[],
): H[] {
  return candidates.filter((candidate) => {
    // An operator needs the whole task to resolve an unknown outcome or a missed compensation.
    const least =
      candidate.outcome === "unknown" || candidate.flagged ? findPeriod(retention, "unknown", candidate) : 0;
    const period = Math.max(findPeriod(retention, kind, candidate), least);
    return candidate.agent === agent && candidate.since !== null && candidate.since + period <= now;
  });
}

/** Returns the ids of the expired tasks, except those that a webhook still has events to deliver for. */
async function findRemovable(
  sweep: SweepContext,
  kind: keyof PeriodsByKind,
  candidates: ExpiryRow[],
): Promise<string[]> {
  const due = filterExpired(sweep, kind, candidates);
  if (due.length === 0) return [];
  const rows = await sweep.database.read<{ id: string }>(sql`
    SELECT task_id AS id FROM webhooks w WHERE task_id ${inList(toIds(due))}
      AND (due_at IS NOT NULL OR ${IDLE_AND_BEHIND})`);
  const held = new Set(toIds(rows));
  for (const { id } of filterExpired({ ...sweep, now: sweep.now - sweep.grace }, kind, due)) held.delete(id);
  return toIds(due).filter((id) => !held.has(id));
}

export const stepResult = (rows: { id: string }[], removed: number) => ({ removed, next: rows[STEP - 1]?.id });

const tasks: TableScan = async (sweep, after) => {
  const candidates = await sweep.database.read<ExpiryRow>(
    sql`SELECT ${EXPIRY_COLUMNS} FROM tasks WHERE ${oldEnough(sweep, "tasks", "id", after)}`,
  );
  return stepResult(candidates, await removeTasks(sweep, await findRemovable(sweep, "tasks", candidates), sweep.now));
};

const replies: TableScan = async (sweep, after) => {
  const candidates = await sweep.database.read<ExpiryRow>(
    sql`SELECT id, agent, tenant, skill, at AS since FROM replies WHERE ${oldEnough(sweep, "replies", "id", after)}`,
  );
  const ids = toIds(filterExpired(sweep, "replies", candidates));
  if (ids.length > 0) await sweep.commits.commit([deleteBy("replies", "id", ids)]);
  return stepResult(candidates, ids.length);
};

/** A conversation's state is kept for as long as any of its turns. */
const conversations: TableScan = async ({ agent, commits, database }, after) => {
  const rows = await database.read<{ id: string; unused: number }>(sql`
    SELECT conversation AS id, CASE WHEN agent = ${agent} AND ${HAS_NO_TURNS} THEN 1 ELSE 0 END AS unused
    FROM conversations WHERE conversation > ${after} ORDER BY conversation LIMIT ${STEP}`);
  const ids = toIds(rows.filter(({ unused }) => unused));
  if (ids.length > 0)
    await commits.commit([
      { query: sql`DELETE FROM conversations WHERE conversation ${inList(ids)} AND ${HAS_NO_TURNS}` },
    ]);
  return stepResult(rows, ids.length);
};

/** Builds a scan for a part of finished tasks that may expire before the task itself. */
const scanTaskPart =
  (table: "journal" | "files", kind: keyof PeriodsByKind): TableScan =>
  async (sweep, after) => {
    const { database, commits } = sweep;
    const rows = await database.read<{ id: string }>(
      sql`SELECT DISTINCT task_id AS id FROM ${raw(table)} WHERE ${oldEnough(sweep, kind, "task_id", after)}`,
    );
    const candidates = await database.read<ExpiryRow>(
      sql`SELECT ${EXPIRY_COLUMNS} FROM tasks WHERE id ${inList(toIds(rows))}`,
    );
    const ids = await findRemovable(sweep, kind, candidates);
    if (ids.length > 0) await commits.commit([deleteFrom(table, ids)]);
    return stepResult(rows, ids.length);
  };

const claims: TableScan = async (sweep, after) => {
  const rows = await sweep.database.read<{ id: string }>(
    sql`SELECT key AS id FROM claims WHERE key > ${after} ORDER BY key LIMIT ${STEP}`,
  );
  return stepResult(rows, await releaseExpiredClaims(sweep, toIds(rows), sweep.now));
};

const tombstones: TableScan = async ({ database, commits, now }, after) => {
  const rows = await database.read<{ id: string; keys_until: number; once_until: number }>(
    sql`SELECT * FROM tombstones WHERE id > ${after} ORDER BY id LIMIT ${STEP}`,
  );
  const ids = toIds(rows.filter((row) => Math.max(row.keys_until, row.once_until) <= now));
  if (ids.length > 0) await commits.commit([deleteBy("tombstones", "id", ids)]);
  return stepResult(rows, ids.length);
};

/** In the order in which a sweep runs them. */
export const TABLE_SCANS: Record<string, TableScan> = {
  tasks,
  replies,
  conversations,
  journals: scanTaskPart("journal", "journals"),
  files: scanTaskPart("files", "files"),
  claims,
  tombstones,
};
