import type { Migration } from "./dialect.js";

export const turns: Migration = ({ integer }) => `
  -- The number of a task or a reply in its conversation, from 0.
  ALTER TABLE tasks ADD COLUMN turn ${integer} NOT NULL DEFAULT 0;
  ALTER TABLE replies ADD COLUMN turn ${integer} NOT NULL DEFAULT 0;
  DROP INDEX tasks_by_context;
  CREATE INDEX tasks_by_context ON tasks (context, owner, turn);
  DROP INDEX replies_by_context;
  CREATE INDEX replies_by_context ON replies (context, owner, turn);
`;
