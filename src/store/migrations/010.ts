/** Format 10. It is not released yet, so every schema change goes here until it is. */
import type { Migration } from "./dialect.js";

export const format10: Migration = ({ name, text, integer }) => `
  -- The tasks that need an operator: paused ones, and those that ended with a compensation that did not run.
  CREATE TABLE flagged_tasks (
    task_id ${text} NOT NULL,
    reason ${text} NOT NULL,
    tenant ${text} NOT NULL,
    agent ${text} NOT NULL,
    since ${integer} NOT NULL,
    PRIMARY KEY (task_id, reason)
  );
  CREATE INDEX flagged_tasks_by_reason ON flagged_tasks (agent, reason, task_id);

  -- Each owner's unfinished tasks that no node holds. A task that runs straight to its end never enters this index.
  CREATE INDEX tasks_waiting ON tasks (owner, agent, due_at, id) WHERE coalesce(outcome, node) = '';

  -- conversation.state, for the conversations that have any.
  CREATE TABLE conversations (
    conversation ${text} PRIMARY KEY,
    version ${integer} NOT NULL,
    owner ${text} NOT NULL,
    tenant ${text} NOT NULL,
    agent ${text} NOT NULL,
    context ${text} NOT NULL,
    state ${text} NOT NULL
  );
  CREATE INDEX conversations_by_context ON conversations (context, owner);

  -- The order of the tasks in each conversation that runs one at a time. queued is 1 until a task may start.
  CREATE TABLE turn_queue (
    conversation ${text} NOT NULL,
    position ${integer} NOT NULL,
    task_id ${text} NOT NULL,
    queued ${integer} NOT NULL,
    PRIMARY KEY (conversation, position)
  );
  CREATE INDEX turn_queue_by_task ON turn_queue (task_id);
  CREATE INDEX turn_queue_waiting ON turn_queue (conversation, position) WHERE queued = 1;

  -- The errors of reply skills, which are stored as replies with no context.
  CREATE INDEX replies_failed ON replies (tenant, agent, id) WHERE context = '';

  -- A pending approval's votes, and the size of its task's log when it opened.
  ALTER TABLE approvals ADD COLUMN ballot ${text} NOT NULL DEFAULT '';
  ALTER TABLE approvals ADD COLUMN log_position ${integer} NOT NULL DEFAULT 0;

  -- The few audit blocks that hold a refusal, a monitored decision or a record with a target. See audit/search.ts.
  CREATE INDEX audit_blocks_refused ON audit_blocks (at, chain, number) WHERE records LIKE '%allowed":false%';
  CREATE INDEX audit_blocks_monitored ON audit_blocks (at, chain, number) WHERE records LIKE '%monitored":true%';
  CREATE INDEX audit_blocks_targeted ON audit_blocks (at, chain, number) WHERE records LIKE '%target":%';

  -- What each node has charged to a budget in one period. The holder is a digest of a caller, tenant or skill.
  CREATE TABLE budgets (
    holder ${text} NOT NULL,
    ends_at ${integer} NOT NULL,
    node ${text} NOT NULL,
    tokens ${integer} NOT NULL,
    microcents ${integer} NOT NULL,
    PRIMARY KEY (holder, ends_at, node)
  );

  -- The agent, major versions and skills that a node can run.
  ALTER TABLE nodes ADD COLUMN capability ${text};

  -- The node's progress in a rotation of the secret.
  ALTER TABLE nodes ADD COLUMN rotation ${text};

  -- The streamed chunks that are not in their tasks' logs yet. See chunks/chunks.ts and chunks/rows.ts.
  CREATE TABLE chunk_buffer (
    node ${text} NOT NULL,
    number ${integer} NOT NULL,
    lines ${text} NOT NULL,
    PRIMARY KEY (node, number)
  );
  ${name === "postgres" ? "ALTER TABLE chunk_buffer ALTER lines SET STORAGE EXTERNAL;" : ""}
  ALTER TABLE nodes ADD COLUMN version ${integer} NOT NULL DEFAULT 0;
  ALTER TABLE nodes ADD COLUMN seals ${text} NOT NULL DEFAULT '';

  -- One row for each detected restore from a backup. Until a row has marked_at, no node may run a task.
  CREATE TABLE restores (
    id ${integer} PRIMARY KEY,
    cause ${text} NOT NULL,
    complete_until ${integer},
    last_task ${text} NOT NULL DEFAULT '',
    tasks ${integer} NOT NULL DEFAULT 0,
    marked_at ${integer}
  );
  ${name === "postgres" ? POSTGRES_STORAGE + POSTGRES_RESTORES : SQLITE_COUNTS}
`;

/** Only on SQLite can a task have finished when it is first stored. */
const SQLITE_COUNTS = `
  CREATE TRIGGER count_inserted AFTER INSERT ON tasks WHEN new.outcome IS NOT NULL BEGIN
    INSERT INTO task_counts VALUES (new.owner, new.agent, new.skill, new.state, 0, 1)
    ON CONFLICT (owner, agent, skill, state, shard) DO UPDATE SET total = total + 1;
  END;
`;

const POSTGRES_STORAGE = `
  -- A step changes no indexed column. With room on the task's page for its next version, it writes no index either.
  ALTER TABLE tasks SET (fillfactor = 70);
`;

const POSTGRES_RESTORES = `
  -- Identifies the database and its WAL timeline. A managed service may deny access to either of the server's functions.
  CREATE FUNCTION database_identity(OUT identity TEXT, OUT timeline TEXT) LANGUAGE plpgsql AS $$ BEGIN
    SELECT oid || '.' || 'writers'::regclass::oid INTO identity FROM pg_database WHERE datname = current_database();
    BEGIN
      identity := identity || '.' || (pg_control_system()).system_identifier;
    EXCEPTION WHEN OTHERS THEN NULL;
    END;
    BEGIN
      -- Unlike the control file, the name of the WAL file changes at the moment of a promotion.
      timeline := left(pg_walfile_name(pg_current_wal_lsn()), 8);
    EXCEPTION WHEN OTHERS THEN
      -- Then any start of the server may be the start of a copy.
      timeline := extract(epoch FROM pg_postmaster_start_time());
    END;
  END $$;

  -- Changes whenever the identity or the timeline can, and is cheap enough for every batch. Behind a pooler, a
  -- connection can reach another server without being closed.
  CREATE FUNCTION current_server() RETURNS TEXT LANGUAGE sql STABLE AS $$
    SELECT extract(epoch FROM pg_postmaster_start_time())::text || ' ' || current_database()::text || ' ' ||
      'writers'::regclass::oid::text
  $$;

  -- The server on which the writer last verified that none of its commits were lost.
  ALTER TABLE writers ADD COLUMN server TEXT;

  CREATE FUNCTION begin_batch(writer TEXT, batch BIGINT, acknowledged BIGINT) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    PERFORM begin_writing();
    UPDATE writers SET committed = batch
    WHERE id = writer AND settled < batch AND committed >= acknowledged AND server = current_server();
    IF NOT FOUND THEN
      RAISE 'The writer has given up on this batch, or must check for a restore first' USING ERRCODE = 'LG002';
    END IF;
  END $$;

  -- The process that a node belongs to: the writer whose batch this transaction is.
  CREATE FUNCTION current_writer() RETURNS TEXT LANGUAGE sql AS $$
    SELECT id FROM writers WHERE xmin = pg_current_xact_id()::xid
  $$;
  ALTER TABLE nodes ADD COLUMN writer TEXT COLLATE "C";
  ALTER TABLE nodes ALTER writer SET DEFAULT current_writer();

  -- Waits for running batches, and makes every writer check for a restore before its next batch.
  CREATE FUNCTION stop_writers() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    PERFORM FROM settings WHERE name = 'database' FOR UPDATE;
    UPDATE writers SET server = NULL WHERE server IS NOT NULL;
    RETURN NULL;
  END $$;
  CREATE TRIGGER stop_writers BEFORE INSERT ON restores EXECUTE FUNCTION stop_writers();
`;
