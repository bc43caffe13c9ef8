import type { Migration } from "./dialect.js";

export const lists: Migration = () => `
  -- An owner's tasks in three parts. Each index holds all that a list is filtered by, so that a filter reads no row.
  DROP INDEX tasks_finished;
  DROP INDEX tasks_unfinished;
  CREATE INDEX tasks_unfinished ON tasks (owner, agent, updated_at, id, skill, state) WHERE outcome IS NULL;
  CREATE INDEX tasks_completed ON tasks (owner, agent, updated_at, id, skill) WHERE state = 'TASK_STATE_COMPLETED';
  CREATE INDEX tasks_stopped ON tasks (owner, agent, updated_at, id, skill, state)
    WHERE outcome IS NOT NULL AND state <> 'TASK_STATE_COMPLETED';
`;
