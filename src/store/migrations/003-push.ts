import type { Migration } from "./dialect.js";

export const push: Migration = ({ text, integer, compact }) => `
  -- A push configuration, with its place in the task's log. While a node holds it, due_at is the end of its lease.
  CREATE TABLE webhooks (
    task_id ${text} NOT NULL,
    slot ${text} NOT NULL,
    serial ${text} NOT NULL,
    version ${integer} NOT NULL,
    node ${text} NOT NULL,
    due_at ${integer},
    delivered ${integer} NOT NULL,
    position ${integer} NOT NULL,
    failures ${integer} NOT NULL,
    failing_since ${integer},
    problem ${text},
    dead_at ${integer},
    opening ${integer} NOT NULL,
    agent ${text} NOT NULL,
    tenant ${text} NOT NULL,
    owner ${text} NOT NULL,
    destination ${text} NOT NULL,
    sealed ${text} NOT NULL,
    PRIMARY KEY (task_id, slot)
  );
  CREATE INDEX webhooks_due ON webhooks (agent, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX webhooks_dead ON webhooks (tenant, serial) WHERE dead_at IS NOT NULL;

  -- A row says that a task has events which its idle webhooks may not have seen. Rows are only added and removed, so
  -- a commit of a task never waits for a lock that a sender holds.
  CREATE TABLE outbox (
    task_id ${text} NOT NULL,
    id ${text} NOT NULL,
    PRIMARY KEY (task_id, id)
  ) ${compact};
`;
