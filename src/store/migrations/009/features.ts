import type { Migration } from "../dialect.js";

/** The tables of webhooks, files, retention and peers. */
export const features: Migration = ({ text, integer, compact }) => `
  -- A push configuration, with its position in the task's log. While a node is delivering, due_at is the end of its lease.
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

  -- A row means that a task has events which its idle webhooks may not have seen. Rows are never updated, so a task's
  -- commit never waits for a lock that a delivery worker holds.
  CREATE TABLE outbox (
    task_id ${text} NOT NULL,
    id ${text} NOT NULL,
    PRIMARY KEY (task_id, id)
  ) ${compact};

  -- Every blob has a row here from before its first byte is written until after its last is removed.
  CREATE TABLE files (
    id ${text} PRIMARY KEY,
    task_id ${text} NOT NULL,
    slot ${text} NOT NULL,
    state ${text} NOT NULL,
    size ${integer} NOT NULL,
    held_until ${integer} NOT NULL,
    labels ${text} NOT NULL
  );
  CREATE INDEX files_by_task ON files (task_id, slot);
  CREATE INDEX files_loose ON files (id) WHERE state <> 'kept';

  -- One row for each deleted task that could have had effects: the times until which its claims still block a repeat.
  CREATE TABLE tombstones (id ${text} PRIMARY KEY, keys_until ${integer} NOT NULL, once_until ${integer} NOT NULL) ${compact};

  -- The lease on an agent's retention sweep: the node that holds it, when it expires, and the sweep's position.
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

  -- The record is encrypted with the name as context, so a row cannot be pointed at another address or key.
  CREATE TABLE peers (name ${text} PRIMARY KEY, version ${integer} NOT NULL, sealed ${text} NOT NULL);

  -- Counts of recent calls. Each process has its own rows, so processes do not contend for locks.
  CREATE TABLE peer_counts (
    peer ${text} NOT NULL,
    period ${integer} NOT NULL,
    writer ${text} NOT NULL,
    calls ${integer} NOT NULL,
    failures ${integer} NOT NULL,
    violations ${integer} NOT NULL,
    PRIMARY KEY (peer, period, writer)
  ) ${compact};
`;
