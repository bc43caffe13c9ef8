/** Flags tasks that need an operator: paused tasks, and tasks that ended with a compensation that did not run. */
import sql, { empty, join } from "sql-template-tag";
import type { Change, Database, Statement } from "./database.js";
import type { PauseReason, TaskRecord } from "./task-record.js";

export type FlagReason = PauseReason | "uncompensated";

const PUT: Statement = {
  kind: "replace",
  table: "flagged_tasks",
  key: ["task_id", "reason"],
  columns: { task_id: "text", reason: "text", tenant: "text", agent: "text", since: "integer" },
};

export function addFlag({ id, principal, agent }: TaskRecord, reason: FlagReason, now: number): Change {
  return { statement: PUT, values: [id, reason, principal.caller.tenant, agent, now] };
}

export function dropFlag({ id }: TaskRecord, reason: FlagReason): Change {
  return { query: sql`DELETE FROM flagged_tasks WHERE task_id = ${id} AND reason = ${reason}` };
}

export type FlagCounts = Partial<Record<FlagReason, number>>;

export async function countFlags(database: Database, scope: { agent: string; tenant?: string }): Promise<FlagCounts> {
  const rows = await database.read<{ reason: FlagReason; total: number }>(sql`
    SELECT reason, count(*) AS total FROM flagged_tasks
    WHERE agent = ${scope.agent} ${scope.tenant === undefined ? empty : sql`AND tenant = ${scope.tenant}`}
    GROUP BY reason`);
  return Object.fromEntries(rows.map(({ reason, total }) => [reason, total]));
}

/** Returns the ids of those tasks that ended with a compensation that did not run. */
export async function findUncompensated(database: Database, tasks: readonly TaskRecord[]): Promise<Set<string>> {
  const ids = tasks.filter(({ outcome }) => outcome && outcome !== "completed").map(({ id }) => id);
  if (ids.length === 0) return new Set();
  const rows = await database.read<{ task_id: string }>(
    sql`SELECT task_id FROM flagged_tasks WHERE task_id IN (${join(ids)}) AND reason = 'uncompensated'`,
  );
  return new Set(rows.map((row) => row.task_id));
}
