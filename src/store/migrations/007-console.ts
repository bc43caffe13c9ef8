import type { Migration } from "./dialect.js";

export const oversight: Migration = () => `
  -- The tasks that an operator looks for. One that runs and completes is never in these, so it does not pay for them.
  CREATE INDEX tasks_unsuccessful ON tasks (tenant, agent, id) WHERE outcome <> 'completed';
  CREATE INDEX tasks_unknown ON tasks (tenant, agent, id) WHERE outcome = 'unknown';
`;
