import type { Migration } from "./dialect.js";
import { POSTGRES_WRITERS } from "./postgres-writers.js";

export const tasks: Migration = ({ name, text, integer, compact }) => `
  CREATE TABLE settings (name ${text} PRIMARY KEY, value ${text} NOT NULL) ${compact};

  -- A serving process. Its row is the lease on every task that names it.
  CREATE TABLE nodes (id ${text} PRIMARY KEY, expires_at ${integer} NOT NULL) ${compact};

  -- The head of a task. The other columns repeat the parts of the record that queries need.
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
    record ${text} NOT NULL
  );
  CREATE INDEX tasks_by_context ON tasks (context, owner);
  -- Unfinished tasks have indexes of their own, which stay small however many tasks have finished.
  CREATE INDEX tasks_finished ON tasks (owner, agent, updated_at, id) WHERE outcome IS NOT NULL;
  CREATE INDEX tasks_unfinished ON tasks (owner, agent, updated_at, id) WHERE outcome IS NULL;
  CREATE INDEX tasks_work ON tasks (node, due_at) WHERE outcome IS NULL;

  -- Finished tasks, counted, so that a list's total does not grow with them.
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

  -- Append-only. A row holds the entries of one commit, and is addressed like a file, by its offset.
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

  -- Retry keys and effects' once, as keyed hashes. The holder is a task or a reply.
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
    messages ${text} NOT NULL
  );
  CREATE INDEX replies_by_context ON replies (context, owner);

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

  CREATE TABLE credentials (
    task_id ${text} NOT NULL,
    slot ${text} NOT NULL,
    sealed ${text} NOT NULL,
    PRIMARY KEY (task_id, slot)
  );

  -- A block holds the audit records of one transaction.
  CREATE TABLE audit_blocks (
    chain ${text} NOT NULL,
    number ${integer} NOT NULL,
    at ${integer} NOT NULL,
    mac ${text} NOT NULL,
    records ${text} NOT NULL,
    PRIMARY KEY (chain, number)
  );

  CREATE TABLE pseudonyms (
    pseudonym ${text} PRIMARY KEY,
    owner ${text} NOT NULL,
    tenant ${text} NOT NULL,
    identity ${text} NOT NULL
  );
  CREATE INDEX pseudonyms_by_tenant ON pseudonyms (tenant, owner);
  ${name === "postgres" ? POSTGRES_WRITERS + POSTGRES_STORAGE : ""}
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

// Each connection counts in its own shard, in key order, so that nodes neither wait for each other nor deadlock.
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

// The default compression costs more than the insert. A server may have been built without the faster one.
const POSTGRES_STORAGE = `
  ALTER TABLE audit_blocks ALTER records SET STORAGE MAIN;
  DO $$ BEGIN
    ALTER TABLE audit_blocks ALTER records SET COMPRESSION lz4;
    ALTER TABLE task_log ALTER notes SET COMPRESSION lz4, ALTER output SET COMPRESSION lz4;
    ALTER TABLE journal ALTER entry SET COMPRESSION lz4;
  EXCEPTION WHEN feature_not_supported THEN NULL;
  END $$;
`;
