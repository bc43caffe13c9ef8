import type { Migration } from "../dialect.js";

export const tasks: Migration = ({ name, text, integer, compact }) => `
  CREATE TABLE settings (name ${text} PRIMARY KEY, value ${text} NOT NULL) ${compact};

  -- One row for each serving process. The row is the lease on every task whose node column refers to it.
  CREATE TABLE nodes (id ${text} PRIMARY KEY, expires_at ${integer} NOT NULL) ${compact};

  -- record is a TaskRecord as JSON. The other columns copy the fields that queries filter and sort by.
  CREATE TABLE tasks (
    id ${text} PRIMARY KEY,
    version ${integer} NOT NULL,
    owner ${text} NOT NULL,
    tenant ${text} NOT NULL,
    agent ${text} NOT NULL,
    major ${integer} NOT NULL,
    skill ${text} NOT NULL,
    context ${text} NOT NULL,
    state ${text} NOT NULL,
    outcome ${text},
    updated_at ${integer} NOT NULL,
    node ${text} NOT NULL,
    due_at ${integer} NOT NULL,
    record ${text} NOT NULL,
    turn ${integer} NOT NULL DEFAULT 0
  );
  CREATE INDEX tasks_by_context ON tasks (context, owner, turn);
  -- Every task is in exactly one of these three. They cover all of a list's filters, so filtering reads no table row.
  CREATE INDEX tasks_unfinished ON tasks (owner, agent, updated_at, id, skill, state) WHERE outcome IS NULL;
  CREATE INDEX tasks_completed ON tasks (owner, agent, updated_at, id, skill) WHERE state = 'TASK_STATE_COMPLETED';
  CREATE INDEX tasks_stopped ON tasks (owner, agent, updated_at, id, skill, state)
    WHERE outcome IS NOT NULL AND state <> 'TASK_STATE_COMPLETED';
  CREATE INDEX tasks_work ON tasks (node, due_at) WHERE outcome IS NULL;
  -- For operators' searches. A task that completes normally never enters these, so they cost it nothing.
  CREATE INDEX tasks_unsuccessful ON tasks (tenant, agent, id) WHERE outcome <> 'completed';
  CREATE INDEX tasks_unknown ON tasks (tenant, agent, id) WHERE outcome = 'unknown';

  -- Counts of finished tasks, maintained by triggers, so that a list's total needs no scan.
  CREATE TABLE task_counts (
    owner ${text} NOT NULL,
    agent ${text} NOT NULL,
    skill ${text} NOT NULL,
    state ${text} NOT NULL,
    shard ${integer} NOT NULL,
    total ${integer} NOT NULL,
    PRIMARY KEY (owner, agent, skill, state, shard)
  ) ${compact};
  ${name === "sqlite" ? SQLITE_COUNTS : POSTGRES_COUNTS}

  -- Append-only. A row holds the entries of one commit, and position is its character offset in the task's log.
  CREATE TABLE task_log (
    task_id ${text} NOT NULL,
    position ${integer} NOT NULL,
    last_event ${integer} NOT NULL,
    at ${integer} NOT NULL,
    notes ${text},
    output ${text},
    PRIMARY KEY (task_id, position)
  );

  CREATE TABLE journal (
    task_id ${text} NOT NULL,
    slot ${text} NOT NULL,
    entry ${text} NOT NULL,
    PRIMARY KEY (task_id, slot)
  );

  -- Idempotency keys and the once keys of effects, as keyed hashes. The holder is a task or a reply.
  CREATE TABLE claims (
    key ${text} PRIMARY KEY,
    holder ${text} NOT NULL,
    place ${integer} NOT NULL,
    at ${integer} NOT NULL
  ) ${compact};

  CREATE TABLE replies (
    id ${text} PRIMARY KEY,
    owner ${text} NOT NULL,
    tenant ${text} NOT NULL,
    agent ${text} NOT NULL,
    skill ${text} NOT NULL,
    context ${text} NOT NULL,
    at ${integer} NOT NULL,
    messages ${text} NOT NULL,
    turn ${integer} NOT NULL DEFAULT 0
  );
  CREATE INDEX replies_by_context ON replies (context, owner, turn);

  -- Pending approvals only: a decided one is in its task's journal and in the audit log.
  CREATE TABLE approvals (
    id ${text} PRIMARY KEY,
    task_id ${text} NOT NULL,
    tenant ${text} NOT NULL,
    agent ${text} NOT NULL,
    subject ${text} NOT NULL,
    expires_at ${integer} NOT NULL,
    request ${text} NOT NULL
  );
  CREATE INDEX approvals_by_tenant ON approvals (tenant, agent, expires_at, id);
  CREATE INDEX approvals_by_task ON approvals (task_id);

  CREATE TABLE credentials (
    task_id ${text} NOT NULL,
    slot ${text} NOT NULL,
    sealed ${text} NOT NULL,
    PRIMARY KEY (task_id, slot)
  );
`;

const ADD_TO_COUNT = `ON CONFLICT (owner, agent, skill, state, shard) DO UPDATE SET total = task_counts.total + excluded.total`;

const SQLITE_COUNTS = `
  CREATE TRIGGER count_finished AFTER UPDATE OF outcome ON tasks WHEN old.outcome IS NULL AND new.outcome IS NOT NULL
  BEGIN INSERT INTO task_counts VALUES (new.owner, new.agent, new.skill, new.state, 0, 1) ${ADD_TO_COUNT}; END;
  CREATE TRIGGER count_deleted AFTER DELETE ON tasks WHEN old.outcome IS NOT NULL
  BEGIN INSERT INTO task_counts VALUES (old.owner, old.agent, old.skill, old.state, 0, -1) ${ADD_TO_COUNT}; END;
`;

const finishedIn = (rows: string, sign: number) =>
  `SELECT owner, agent, skill, state, ${sign} AS total FROM ${rows} WHERE outcome IS NOT NULL`;

// Each connection updates its own shard, in key order, so that nodes neither wait for each other nor deadlock.
const postgresCount = (trigger: string, rows: string) => `
  CREATE FUNCTION ${trigger}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO task_counts
    SELECT owner, agent, skill, state, pg_backend_pid() % 61, sum(total) FROM (${rows}) t
    GROUP BY 1, 2, 3, 4 HAVING sum(total) <> 0 ORDER BY 1, 2, 3, 4 ${ADD_TO_COUNT};
    RETURN NULL;
  END $$;`;

const POSTGRES_COUNTS = `
  ${postgresCount("count_finished", `${finishedIn("after", 1)} UNION ALL ${finishedIn("before", -1)}`)}
  CREATE TRIGGER count_finished AFTER UPDATE ON tasks REFERENCING OLD TABLE AS before NEW TABLE AS after
  FOR EACH STATEMENT EXECUTE FUNCTION count_finished();
  ${postgresCount("count_deleted", finishedIn("before", -1))}
  CREATE TRIGGER count_deleted AFTER DELETE ON tasks REFERENCING OLD TABLE AS before
  FOR EACH STATEMENT EXECUTE FUNCTION count_deleted();
`;
