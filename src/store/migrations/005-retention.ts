import type { Migration } from "./dialect.js";

export const retention: Migration = ({ text, integer, compact }) => `
  -- What is left of a removed task that could change something: until when its claims still refuse a repeat.
  CREATE TABLE tombstones (id ${text} PRIMARY KEY, keys_until ${integer} NOT NULL, once_until ${integer} NOT NULL) ${compact};

  -- An agent's sweep: the node that runs it, how far it has come, and when another may take it up.
  CREATE TABLE sweeps (
    agent ${text} PRIMARY KEY,
    holder ${text} NOT NULL,
    free_at ${integer} NOT NULL,
    place ${text} NOT NULL
  ) ${compact};

  -- The subject is a keyed hash of who or what was erased.
  CREATE TABLE erasures (
    id ${text} PRIMARY KEY,
    kind ${text} NOT NULL,
    subject ${text} NOT NULL,
    at ${integer} NOT NULL,
    finished ${integer} NOT NULL
  ) ${compact};

  CREATE INDEX approvals_by_task ON approvals (task_id);
`;
