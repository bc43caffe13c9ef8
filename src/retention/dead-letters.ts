import sql from "sql-template-tag";
import { unconfigure } from "../push/transitions.js";
import { inList, toIds } from "../store/sql-helpers.js";
import { TaskLog } from "../store/task-log.js";
import { putTask } from "../store/task-rows.js";
import { type ExpiryRow, filterExpired, oldEnough, stepResult, type TableScan } from "./table-scans.js";

/** Deletes the expired dead-lettered webhooks of finished tasks, as if their owners had deleted them. */
export const scanDeadLetters: TableScan = async (sweep, after) => {
  const { database, commits } = sweep;
  const rows = await database.read<{ id: string }>(
    sql`SELECT DISTINCT task_id AS id FROM webhooks WHERE ${oldEnough(sweep, "deadLetters", "task_id", after)}`,
  );
  const dead = await database.read<ExpiryRow & { slot: string }>(sql`
    SELECT id, slot, tasks.agent, tasks.tenant, skill, dead_at AS since FROM tasks JOIN webhooks ON task_id = id
    WHERE id ${inList(toIds(rows))} AND outcome IS NOT NULL AND dead_at IS NOT NULL`);
  let removed = 0;
  for (const { id, slot, since } of filterExpired(sweep, "deadLetters", dead)) {
    const known = await new TaskLog(database).record(id);
    // A notification about an approval is not among the slots in the task's record.
    const task = known && (unconfigure(known, slot)?.task ?? known);
    if (!task) continue;
    // Rejected if the webhook has been replayed or replaced since it was read.
    const query = sql`DELETE FROM webhooks WHERE task_id = ${id} AND slot = ${slot} AND dead_at = ${since}`;
    if (!(await commits.commit([putTask({ ...task, version: task.version + 1 }), { query, required: true }])))
      removed++;
  }
  return stepResult(rows, removed);
};
