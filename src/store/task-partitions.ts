import sql from "sql-template-tag";

/**
 * The conditions of the three partial indexes by owner. Every task matches exactly one. The planner uses a partial
 * index only if a query repeats its condition verbatim, so each must be queried separately.
 */
export const TASK_PARTITIONS = {
  unfinished: sql`outcome IS NULL`,
  completed: sql`state = 'TASK_STATE_COMPLETED'`,
  stopped: sql`outcome IS NOT NULL AND state <> 'TASK_STATE_COMPLETED'`,
};
