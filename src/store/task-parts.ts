import sql from "sql-template-tag";

/**
 * Every task is in one of three parts, each with an index by owner. A query is served by one only if it repeats the
 * condition word for word, so each part is asked for apart.
 */
export const PARTS = {
  unfinished: sql`outcome IS NULL`,
  completed: sql`state = 'TASK_STATE_COMPLETED'`,
  stopped: sql`outcome IS NOT NULL AND state <> 'TASK_STATE_COMPLETED'`,
};
