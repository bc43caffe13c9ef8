
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA legate;
CREATE FUNCTION legate.begin_batch(writer text, batch bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    PERFORM begin_writing();
    UPDATE writers SET committed = batch WHERE id = writer AND settled < batch;
    IF NOT FOUND THEN RAISE 'The writer has given up on this batch' USING ERRCODE = 'LG002'; END IF;
  END $$;
CREATE FUNCTION legate.begin_batch(writer text, batch bigint, acknowledged bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    PERFORM begin_writing();
    UPDATE writers SET committed = batch
    WHERE id = writer AND settled < batch AND committed >= acknowledged AND server = current_server();
    IF NOT FOUND THEN
      RAISE 'The writer has given up on this batch, or must check for a restore first' USING ERRCODE = 'LG002';
    END IF;
  END $$;
CREATE FUNCTION legate.begin_writing() RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    PERFORM set_config('lock_timeout', '1500', true), set_config('idle_in_transaction_session_timeout', '5000', true),
      -- A plan made while a table was small is kept as it grows, so it must use the indexes.
      set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
      set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),
      CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END;
  END $$;
CREATE FUNCTION legate.count_deleted() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    INSERT INTO task_counts
    SELECT owner, agent, skill, state, pg_backend_pid() % 61, sum(total) FROM (SELECT owner, agent, skill, state, -1 AS total FROM before WHERE outcome IS NOT NULL) t
    GROUP BY 1, 2, 3, 4 HAVING sum(total) <> 0 ORDER BY 1, 2, 3, 4 ON CONFLICT (owner, agent, skill, state, shard) DO UPDATE SET total = task_counts.total + excluded.total;
    RETURN NULL;
  END $$;
CREATE FUNCTION legate.count_finished() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    INSERT INTO task_counts
    SELECT owner, agent, skill, state, pg_backend_pid() % 61, sum(total) FROM (SELECT owner, agent, skill, state, 1 AS total FROM after WHERE outcome IS NOT NULL UNION ALL SELECT owner, agent, skill, state, -1 AS total FROM before WHERE outcome IS NOT NULL) t
    GROUP BY 1, 2, 3, 4 HAVING sum(total) <> 0 ORDER BY 1, 2, 3, 4 ON CONFLICT (owner, agent, skill, state, shard) DO UPDATE SET total = task_counts.total + excluded.total;
    RETURN NULL;
  END $$;
CREATE FUNCTION legate.current_server() RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT extract(epoch FROM pg_postmaster_start_time())::text || ' ' || current_database()::text || ' ' ||
      'writers'::regclass::oid::text
  $$;
CREATE FUNCTION legate.current_writer() RETURNS text
    LANGUAGE sql
    AS $$
    SELECT id FROM writers WHERE xmin = pg_current_xact_id()::xid
  $$;
CREATE FUNCTION legate.database_identity(OUT identity text, OUT timeline text) RETURNS record
    LANGUAGE plpgsql
    AS $$ BEGIN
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
CREATE FUNCTION legate.end_stalled_writers() RETURNS void
    LANGUAGE sql
    AS $$
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'ClientRead' AND query_start < now() - interval '1400 ms'
      AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'writers'::regclass AND mode = 'RowExclusiveLock');
  $$;
CREATE FUNCTION legate.refuse_batch() RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    RAISE 'A row was changed by another writer' USING ERRCODE = 'LG001';
  END $$;
CREATE FUNCTION legate.settle_batch(writer text, batch bigint) RETURNS boolean
    LANGUAGE sql
    AS $$
    SELECT begin_writing();
    INSERT INTO writers VALUES (writer, 0, batch)
    ON CONFLICT (id) DO UPDATE SET settled = greatest(writers.settled, batch) RETURNING committed = batch;
  $$;
CREATE FUNCTION legate.stop_writers() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    PERFORM FROM settings WHERE name = 'database' FOR UPDATE;
    UPDATE writers SET server = NULL WHERE server IS NOT NULL;
    RETURN NULL;
  END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE legate.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    sealed text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    retires_at bigint,
    revoked_at bigint
);
CREATE TABLE legate.approvals (
    id text NOT NULL COLLATE pg_catalog."C",
    task_id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL,
    request text NOT NULL COLLATE pg_catalog."C",
    ballot text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    log_position bigint DEFAULT 0 NOT NULL
);
CREATE TABLE legate.audit_anchors (
    chain text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    mac text NOT NULL COLLATE pg_catalog."C",
    seal text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.audit_blocks (
    chain text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    at bigint NOT NULL,
    mac text NOT NULL COLLATE pg_catalog."C",
    records text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY legate.audit_blocks ALTER COLUMN records SET STORAGE MAIN;
ALTER TABLE ONLY legate.audit_blocks ALTER COLUMN records SET COMPRESSION lz4;
CREATE TABLE legate.blob_pieces (
    blob text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY legate.blob_pieces ALTER COLUMN bytes SET STORAGE EXTERNAL;
CREATE TABLE legate.budgets (
    holder text NOT NULL COLLATE pg_catalog."C",
    ends_at bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    tokens bigint NOT NULL,
    microcents bigint NOT NULL
);
CREATE TABLE legate.claims (
    key text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE legate.controls (
    id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL
);
CREATE TABLE legate.conversations (
    conversation text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    context text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.credentials (
    task_id text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    sealed text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.erasures (
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    finished bigint NOT NULL
);
CREATE TABLE legate.files (
    id text NOT NULL COLLATE pg_catalog."C",
    task_id text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    held_until bigint NOT NULL,
    labels text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.flagged_tasks (
    task_id text NOT NULL COLLATE pg_catalog."C",
    reason text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    since bigint NOT NULL
);
CREATE TABLE legate.journal (
    task_id text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    entry text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY legate.journal ALTER COLUMN entry SET COMPRESSION lz4;
CREATE TABLE legate.migrations (
    version integer NOT NULL
);
CREATE TABLE legate.monitored (
    tenant text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL COLLATE pg_catalog."C",
    verdict text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    skill text NOT NULL COLLATE pg_catalog."C",
    total bigint NOT NULL,
    first_at bigint NOT NULL,
    last_at bigint NOT NULL
);
CREATE TABLE legate.nodes (
    id text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL,
    capability text COLLATE pg_catalog."C",
    rotation text COLLATE pg_catalog."C",
    writer text DEFAULT legate.current_writer() COLLATE pg_catalog."C"
);
CREATE TABLE legate.outbox (
    task_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.peer_counts (
    peer text NOT NULL COLLATE pg_catalog."C",
    period bigint NOT NULL,
    writer text NOT NULL COLLATE pg_catalog."C",
    calls bigint NOT NULL,
    failures bigint NOT NULL,
    violations bigint NOT NULL
);
CREATE TABLE legate.peers (
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    sealed text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.pseudonyms (
    pseudonym text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    identity text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.replays (
    key text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
CREATE TABLE legate.replies (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    skill text NOT NULL COLLATE pg_catalog."C",
    context text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    messages text NOT NULL COLLATE pg_catalog."C",
    turn bigint DEFAULT 0 NOT NULL
);
CREATE TABLE legate.restores (
    id bigint NOT NULL,
    cause text NOT NULL COLLATE pg_catalog."C",
    complete_until bigint,
    last_task text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    tasks bigint DEFAULT 0 NOT NULL,
    marked_at bigint
);
CREATE TABLE legate.settings (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.signing_keys (
    generation bigint NOT NULL,
    sealed text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    retires_at bigint,
    revoked_at bigint
);
CREATE TABLE legate.spending (
    id text NOT NULL COLLATE pg_catalog."C",
    node text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    spent text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.sweeps (
    agent text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL COLLATE pg_catalog."C",
    free_at bigint NOT NULL,
    place text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.task_counts (
    owner text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    skill text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    shard bigint NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE legate.task_log (
    task_id text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    last_event bigint NOT NULL,
    at bigint NOT NULL,
    notes text COLLATE pg_catalog."C",
    output text COLLATE pg_catalog."C"
);
ALTER TABLE ONLY legate.task_log ALTER COLUMN notes SET COMPRESSION lz4;
ALTER TABLE ONLY legate.task_log ALTER COLUMN output SET COMPRESSION lz4;
CREATE TABLE legate.tasks (
    id text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    owner text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    major bigint NOT NULL,
    skill text NOT NULL COLLATE pg_catalog."C",
    context text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    outcome text COLLATE pg_catalog."C",
    updated_at bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    due_at bigint NOT NULL,
    record text NOT NULL COLLATE pg_catalog."C",
    turn bigint DEFAULT 0 NOT NULL
);
CREATE TABLE legate.tombstones (
    id text NOT NULL COLLATE pg_catalog."C",
    keys_until bigint NOT NULL,
    once_until bigint NOT NULL
);
CREATE TABLE legate.turn_queue (
    conversation text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    task_id text NOT NULL COLLATE pg_catalog."C",
    queued bigint NOT NULL
);
CREATE TABLE legate.webhooks (
    task_id text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    serial text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    node text NOT NULL COLLATE pg_catalog."C",
    due_at bigint,
    delivered bigint NOT NULL,
    "position" bigint NOT NULL,
    failures bigint NOT NULL,
    failing_since bigint,
    problem text COLLATE pg_catalog."C",
    dead_at bigint,
    opening bigint NOT NULL,
    agent text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    sealed text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE legate.writers (
    id text NOT NULL COLLATE pg_catalog."C",
    committed bigint NOT NULL,
    settled bigint NOT NULL,
    server text
);
INSERT INTO legate.approvals VALUES ('ap_YQUBbJoVNSikC8512FGfig', '01a2d99f-8591-7fa4-b5f5-8490a4fb0192', 'acme', 'Test', '"https://login.example.com#ada"', 1799033840025, '{"id":"ap_YQUBbJoVNSikC8512FGfig","taskId":"01a2d99f-8591-7fa4-b5f5-8490a4fb0192","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wipe","class":"destructive","args":{"reference":"6416b7d5-657b-4567-9490-b4dbd3928e77"},"message":{"messageId":"bc31b75f-3dfd-4608-afc6-0e876b796488","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}},"approvers":1,"requestedAt":"2027-01-03T03:37:20.025Z","expiresAt":"2027-01-04T03:37:20.025Z"}', '', 319);
INSERT INTO legate.approvals VALUES ('ap_RPkKVxmgTL2cWFjtALWW-t', '01a2d99f-85af-7377-9d59-ff3532afdb7b', 'acme', 'Test', '"https://login.example.com#ada"', 1799033840116, '{"id":"ap_RPkKVxmgTL2cWFjtALWW-t","taskId":"01a2d99f-85af-7377-9d59-ff3532afdb7b","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wait","class":"write","effect":"pay","args":{"review":true},"approvers":1,"requestedAt":"2027-01-03T03:37:20.116Z","expiresAt":"2027-01-04T03:37:20.116Z"}', '', 732);
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 1, 1798947439949, 'dS6WNjIccKl1UsEFNcqnqFfpFGRyaOU0Hxf7Qf4LeDE', '[{"action":"signing-key.create","detail":{"kid":"G4FW_DT3Tj3IEgrQjore8YfJdBEqNLS3rpoLlZ5Sgvk"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 2, 1798947440015, '_JyqpZdh32RElDMi-Qqj1Y90SpI_aAX_LQGx4Haz_mM', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","detail":{"allowed":false,"reason":"An effect of the class destructive needs review","verdict":"review","skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 3, 1798947440018, 'KY7g7Lz8DbXCYncgfBkz9p-8Ko8iWKhwlwtqZiUUMgI', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8591-7fa4-b5f5-8490a4fb0192","detail":{"skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 4, 1798947440038, 'HT_pMheKNPob8f7QoL5LtplrhHW9KAo12x8-vYd-OfI', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85a6-742f-ad9f-6f6fd0035ecc","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 5, 1798947440047, 'H5FDxpnxqenOAIcwxHS188g0EPzzOB1fyC8PGGD7_Ss', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85a6-742f-ad9f-6f6fd0035ecc","detail":{"key":"KPi8B-by7q02zBpklJkfgB","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85af-7377-9d59-ff3532afdb7b","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 6, 1798947440054, 'g4FLBpULt-0kUi5V9h1vPCsVhL1WdlgwFa817P5MKpc', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85a6-742f-ad9f-6f6fd0035ecc","detail":{"key":"KPi8B-by7q02zBpklJkfgB","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 7, 1798947440060, 'Kr05GSvN8fBy1Tl5SkBQD2GO5hfcwZOW3LCVOhPgMNY', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85af-7377-9d59-ff3532afdb7b","detail":{"key":"SZBqQdoMozzTZqQqVbzjJH","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85bc-749d-80b2-fd0df7439bdb","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 8, 1798947440067, 'NG3sOm9DtbDP6tVpDAZUk6Ja3iWtWl3zNcTQ2lKYcFI', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85af-7377-9d59-ff3532afdb7b","detail":{"key":"SZBqQdoMozzTZqQqVbzjJH","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 9, 1798947440110, 'UItekpDjxVpl9EWf4j4wpmWRzwmJen2CBvlfeA19eHI', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85bc-749d-80b2-fd0df7439bdb","detail":{"key":"btceNauhChDUlzUizSG_Wq","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85ee-70c0-91d9-78d6d7251f5a","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 10, 1798947440123, 'df-qomAR4-rJMMl5CWh2t09VrHIWX1GgPhlwgkXF5Z0', '[{"action":"legate.effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85af-7377-9d59-ff3532afdb7b","detail":{"allowed":false,"reason":"The rule review says review","verdict":"review","rule":"review","skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85bc-749d-80b2-fd0df7439bdb","detail":{"key":"btceNauhChDUlzUizSG_Wq","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 11, 1798947440151, '_sRYFb6sx64qFfjLEzzcrT9P5rH9DZPK1LLa2UXlf90', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85ee-70c0-91d9-78d6d7251f5a","detail":{"key":"9d8ZDe-_FgFM8CBbWqZaPf","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8615-7789-8334-34c09306b236","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 12, 1798947440158, 'jF0mwZOYkvIlLUxAl6oahLCuVPSUc-ww9ohuC2SvAME', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-85ee-70c0-91d9-78d6d7251f5a","detail":{"key":"9d8ZDe-_FgFM8CBbWqZaPf","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 13, 1798947440198, 'JscQBQK_6gO5tyqrtFjeyFMrw2ZY51PU-4WD6gMB9Rw', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8615-7789-8334-34c09306b236","detail":{"key":"ahDLuVW5TpAiSO2rKUANc3","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8645-7d02-8a7b-a55fd1b993a6","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 14, 1798947440222, 's2BxbOefApYiWZ9efj9rHpfaPGIC7CVgSRCcwRWQDpA', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8615-7789-8334-34c09306b236","detail":{"key":"ahDLuVW5TpAiSO2rKUANc3","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 15, 1798947440240, 'AYQGzI79i8Pwb4q1GVoh5Q2pcNY9I3jzscHDw3gXaCw', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8645-7d02-8a7b-a55fd1b993a6","detail":{"key":"-2C0Gl6XRusjnyRyZtH3ZY","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 16, 1798947440247, 'gqOVboEyb_nAdoTnT45tBrbnhlk8A6cUO_AvmgrfO2c', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8645-7d02-8a7b-a55fd1b993a6","detail":{"key":"-2C0Gl6XRusjnyRyZtH3ZY","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 17, 1798947440300, 'aBrYuOSpVDU2YV6Af59x9-ST2oO8gK9kpdFCX2RJp2o', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"AumKcF3JjwNyAgLa8jGkMhTxq982zuneqJ3ndnBpoDg"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 18, 1798947440333, 'PhJUJ2kRFzBMj1b9zYJrJhtRnJQ6cJvfSuH5tpCFH3o', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"AumKcF3JjwNyAgLa8jGkMhTxq982zuneqJ3ndnBpoDg"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 19, 1798947440336, 'j1krMkFkx-8onFpgqq5KDfEFrMatN_AyIOWWvdQkL4I', '[{"action":"token.mint","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8615-7789-8334-34c09306b236","detail":{"peer":"peer","audience":"peer","scopes":"","hops":3,"token":"049cd770-2f6c-4743-910f-5046d63d9f06","expiresAt":"2027-01-03T03:42:20.000Z"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 20, 1798947440338, 'fbMjg_Hd47Lx97vmV6l6VXeyykeiLOuAp_EsZELchs0', '[{"action":"effect","tenant":"acme","by":"0g2dWjDQ3t5gFoR1XpOW","as":"user","task":"01a2d99f-8615-7789-8334-34c09306b236","detail":{"key":"eiVuYCCQeK8qiCZh50Svr5","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-8540-763c-a4b8-d776fd77ddb9', 21, 1798947440355, '_SY6vpnkabANcj9hwOC0KJ-ZSnuy3xN9oms3ps3zccI', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"AumKcF3JjwNyAgLa8jGkMhTxq982zuneqJ3ndnBpoDg"}}]');
INSERT INTO legate.claims VALUES ('MkAcOYZyjHh4oc79eKjjdd', '01a2d99f-8591-7fa4-b5f5-8490a4fb0192', 1, 1798947440018);
INSERT INTO legate.claims VALUES ('dEX2IJHw2eC5RPBqqcJ8Wy', '01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', 1, 1798947440038);
INSERT INTO legate.claims VALUES ('912d1aNsWHxd4ol473VwDV', '01a2d99f-85af-7377-9d59-ff3532afdb7b', 1, 1798947440047);
INSERT INTO legate.claims VALUES ('sUDQEzE-dkjuJNRFpe7lfX', '01a2d99f-85bc-749d-80b2-fd0df7439bdb', 1, 1798947440060);
INSERT INTO legate.claims VALUES ('Lrp_LXXindWHbyHKBRb9wn', '01a2d99f-85ee-70c0-91d9-78d6d7251f5a', 1, 1798947440110);
INSERT INTO legate.claims VALUES ('CGjCbERUYXzMLsIZXrVD-R', '01a2d99f-8615-7789-8334-34c09306b236', 1, 1798947440151);
INSERT INTO legate.claims VALUES ('DyBsXaUv8m8bzfDfM93ULT', '01a2d99f-8645-7d02-8a7b-a55fd1b993a6', 1, 1798947440198);
INSERT INTO legate.journal VALUES ('01a2d99f-8591-7fa4-b5f5-8490a4fb0192', '"input"', '{"order":1,"at":1798947440018,"value":{"result":{"reference":"6416b7d5-657b-4567-9490-b4dbd3928e77"}}}');
INSERT INTO legate.journal VALUES ('01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', '"effect:reserve"', '{"order":2,"at":1798947440054,"value":{"name":"reserve","key":"KPi8B-by7q02zBpklJkfgB","status":"happened","startedAt":1798947440047,"shownArgs":{"kind":"question"},"result":1,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-85af-7377-9d59-ff3532afdb7b', '"effect:reserve"', '{"order":2,"at":1798947440067,"value":{"name":"reserve","key":"SZBqQdoMozzTZqQqVbzjJH","status":"happened","startedAt":1798947440060,"shownArgs":{"kind":"approval"},"result":2,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-85bc-749d-80b2-fd0df7439bdb', '"effect:reserve"', '{"order":2,"at":1798947440123,"value":{"name":"reserve","key":"btceNauhChDUlzUizSG_Wq","status":"happened","startedAt":1798947440110,"shownArgs":{"kind":"sleep"},"result":3,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-85bc-749d-80b2-fd0df7439bdb', '"until:sleep:nap"', '{"order":3,"at":1798947440151,"value":1798951040136}');
INSERT INTO legate.journal VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', '"effect:reserve"', '{"order":2,"at":1798947440158,"value":{"name":"reserve","key":"9d8ZDe-_FgFM8CBbWqZaPf","status":"happened","startedAt":1798947440151,"shownArgs":{"kind":"callback"},"result":4,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', '"artifact:1:url"', '{"order":3,"at":1798947440198}');
INSERT INTO legate.journal VALUES ('01a2d99f-8615-7789-8334-34c09306b236', '"effect:reserve"', '{"order":2,"at":1798947440221,"value":{"name":"reserve","key":"ahDLuVW5TpAiSO2rKUANc3","status":"happened","startedAt":1798947440198,"shownArgs":{"kind":"delegation"},"result":5,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', '"until:callback:Bkgpi0i-AxmWJ3rk"', '{"order":4,"at":1798947440225,"value":1799552240221}');
INSERT INTO legate.journal VALUES ('01a2d99f-8645-7d02-8a7b-a55fd1b993a6', '"effect:reserve"', '{"order":2,"at":1798947440247,"value":{"name":"reserve","key":"-2C0Gl6XRusjnyRyZtH3ZY","status":"happened","startedAt":1798947440240,"shownArgs":{"kind":"canceled"},"result":6,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-8615-7789-8334-34c09306b236', '"effect:score"', '{"order":4,"at":1798947440344,"value":{"delegation":{"peer":"peer","task":"t1"},"name":"score","key":"eiVuYCCQeK8qiCZh50Svr5","status":"started","startedAt":1798947440338,"shownArgs":{"peer":"peer","scopes":[],"redelegate":true,"input":"Score it"},"harmless":true,"result":{"deadline":1799552240338,"chain":{"hops":3,"via":["JCXZtVoCQF5ybI6J"]},"deduplicates":false,"since":1798947440344,"round":0}}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.peers VALUES ('peer', 1, '79PkP4vgezvpd27zGRyyzXuvGku7aXkQFydjVgfyJZ5nNSJcDpZjcyzJrpjovYaL_UwZsm1Jxn5W7PneLcPbJaLdAkzEWVTR7b3kLNKy-eW0huiHYPcxtx0hNdGMWwv3KLY5_LgzgO5cVbB8i67uXTEl3_uZebfB1vRz_pL-3jkEFMUjyi9NoMLQ3K2_FsFoPzK6r67utuFEikVn-fvpFJ4D9m1jDIgVaLqzYTpVqikaAvNFiN3oQwcVF9kOQUw7dpn8UE-aURo10KVBnfrkJ5dk5cQhW6hGIfjs3Y4MB9zZKNFRcRertY-aFiRvc-oLxxPrCBqksT-P6RZNYbbi6dXi-96Eig-EIT6bw3p0-OIwj7-tKZQJgb1fbrU7Yqk9nsoHnvGLYrFMTkclWoG3-OS9iOdWbiGr9td1eaWvuJ6gV4o_Zw5_ajzpD9EzsquETEUvP0HGb7RLjtLa24uo5D8Bd0zA8xHaglQ3pbeUtVit2t2wmIVxqyebjwBlEFtRFAez6jqqjL365RMMKzcXf957ZVubimwqKVJxoWgFA6Y-kf6Wn-Sps3LnxbMA0PrbBmYTsTPlr4j3wp4TsRTGqOmMpUEQZVUWncPOtw7464c_VAoEj4VIX9k1MJzz0yNlekcIwDDNrEzlA6Aa09TLCXXahkCz-vA9AK137dutjFLlnRQkXMZ8uGWLO8r4SI7xlIrTt5a_tyQcvXqvxA8OM4gurNe5kVPhvtRXdFQ6bX-XpIAHcPLyfMzvTi4woACgvWVjexndg4TFziyxgFIcu5UCvAzSq41o0Nn7Suj_zAbfo8Nd9mVWn3xlZSdceBQb5YCfNcgSQSx6mTZBZPBGsZ87beHwTQUE8NeBbAGBVc5Wm58m3lo-1dJoMbyPCPYilecF1Uf1GH7f9DIMxim4taYESiO2vv1cu7JOFwG1vK4jfNvsXCty6BxDtR6pmaxhltmGe4S_XNBzs10V_MLrNrIg9-nRS8sUEz2Du5PiU7LKVmmvONvthSq9JwPNv_JhkLntOQfsQtYBZ4mLsc9OwyiyRV21jJkBgFN7_5OPDfG36P0ZgWLDRwPj-1jyXA9Hmgt8VFSSjaSUeNEj7Vkj6s0mFc8D_9J41g9zwjRe4QkbSPdq1EkLldqiqUMcgsL-3MUMzOiBKDhA22LIYpllHvEDPaVwxgOfQnscmRRzvCT_-8-64TglsV5fZub1f5Iw4EYftHtDxjfUXCojPruyYUz-sA4C-Wxn19hKzKlojKH6dHjorCj8xsewGSbONnELibug');
INSERT INTO legate.pseudonyms VALUES ('0g2dWjDQ3t5gFoR1XpOW', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"HeD0NNw-w0ltTE_AclDhifOGHdBOjmcAuY164nqf52s"}');
INSERT INTO legate.settings VALUES ('database', '16978.17201.7726420370566713064 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2d99f-854d-7e1b-b308-3bd89e3de251');
INSERT INTO legate.settings VALUES ('secret', '9PxQrrCSXm5Ctl6SS_Vo05cI6t4Ka4HFaSIpVVWdAeuPDpjUtXioWqKBW_E15jz5F9lpFteZfyxPsmwTijPcze9U0n26KgUOuxMPYkAOpHrjuNnQiSQwfgSa_0SJaiGXWfA3aX20gNz1');
INSERT INTO legate.settings VALUES ('retention Test', 'BposaEww_bX70azGysezYsXffA8FTWm0kmXJP3BDHHYq-zoIoQAyKGwYsFD_rQVKDp5qWN_Qhr47Q0Yu8t2hALmzyBhKKvytPihnGsjCTehnjhha5TNUHwwpU1F92M5YovhKj5z7SFpzeM2Am7MzwRVTJ_ANBRpr5-qIYpd5AiCzg533e6M97KKVD9Wi9Q1M_Hbu6-Dal4XryIEiQ6V8Txv37TjwkYWc37zuVxAOUcFg9f-qlE5MYarl1pJSCmsz-9nZEmwdstSdJT8IHyWpgCLLhAOByBaHIi-M5JTXC83KYp3jAOMYv2M1K17nN90HitbBs4AY-4MJ2ErEGpsclFe4ma_0L7xBPDLu3kaV2sWYplq0LqINLErQC_9yyNvL91IxWrwS5UkM4c-LJzAH0V_AxCplOA8');
INSERT INTO legate.signing_keys VALUES (1, 'tbF8zE4RFQYcpDS7V1iZMxAbUaC9xtwHReMthgyU7uekkpYbQp88HPqERQj444KLpFubinS3ZddkBNysc92HjLYUJKctSq4ataefr5iV5TGEOGT5SHNKi_9qDnnfA4uzilIvIsdyFJ63qwVQczsdWgdIqUg-syY4UuaZ9wI7g4ZhWtpI6u0dC1Co9tx2nDNzhYk50DfFYzmSoPIFJnti4pQKK8C-ZKF6jw', 1798947439949, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2d99f-85c9-754d-a43c-cd5379032718', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440077, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":4,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8647-772d-9443-763aa2af4f4b', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440216, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-86a5-71a4-a062-138d56a411f4', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440298, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8709-7be3-b70d-e3a7174bdd58', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440394, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":5,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-876e-7715-a718-148a58351eec', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440495, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-87d2-73e5-a549-1e8e67aa4483', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440595, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8837-72d6-b85e-51a951e12265', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440696, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-889c-73c8-88ce-ce16e0ccb759', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440797, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8900-7814-8a54-591777bbd29d', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947440897, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8965-772b-9bd8-39244af58a61', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441000, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-89c9-74a6-9c4f-88a9ad3ddbf4', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441098, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8a2d-7ef8-9832-5e09996e8f55', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441198, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8a91-731a-bf4c-97eb8c4bff58', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441298, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8af5-7871-871a-bd1f2ee1880a', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441398, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8b5a-7d26-96da-d3a600845cb3', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441499, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8bbe-7746-b94b-d956809e1079', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441599, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8c29-7daf-97d9-c24eb11e9bd1', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441715, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8c8d-73f7-819a-a8bd78949a64', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441806, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8cf1-70a7-80fb-a1c87e389b8c', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947441907, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8d56-788c-bcf4-c613065f86db', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947442007, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8db9-7223-96a8-b50b3c7a58b6', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947442107, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8e1f-7d36-a26e-db0400e0118d', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947442208, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-8e83-7025-a25f-7b48c2910132', '01a2d99f-8542-7206-9d4e-280a0110167d', 'Test', 1798947442308, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.sweeps VALUES ('Test', '01a2d99f-8952-78d2-878e-d87b34c92015', 1798947441041, '');
INSERT INTO legate.task_log VALUES ('01a2d99f-8591-7fa4-b5f5-8490a4fb0192', 0, 2, 1798947440018, '{"message":{"messageId":"bc31b75f-3dfd-4608-afc6-0e876b796488","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:20.018Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:20.018Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8591-7fa4-b5f5-8490a4fb0192', 319, 3, 1798947440025, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The skill wipe is waiting for approval ap_YQUBbJoVNSikC8512FGfig. A message cannot approve it."}]},"timestamp":"2027-01-03T03:37:20.025Z"},"metadata":{"legate":{"approval":{"id":"ap_YQUBbJoVNSikC8512FGfig","expiresAt":"2027-01-04T03:37:20.025Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', 0, 2, 1798947440038, '{"message":{"messageId":"2395cf54-b674-4a07-a187-c557ce8be0cb","role":"ROLE_USER","parts":[{"text":"question"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:20.038Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:20.038Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', 327, 3, 1798947440043, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T03:37:20.043Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', 480, 3, 1798947440047, '{"evidence":{"name":"reserve","key":"KPi8B-by7q02zBpklJkfgB","status":"started","at":"2027-01-03T03:37:20.047Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85af-7377-9d59-ff3532afdb7b', 0, 2, 1798947440047, '{"message":{"messageId":"cf8b1f99-4262-483b-8647-545c6c049ce7","role":"ROLE_USER","parts":[{"text":"approval"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:20.047Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:20.047Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', 593, 3, 1798947440054, '{"evidence":{"name":"reserve","key":"KPi8B-by7q02zBpklJkfgB","status":"happened","at":"2027-01-03T03:37:20.054Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85af-7377-9d59-ff3532afdb7b', 327, 3, 1798947440054, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T03:37:20.054Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85af-7377-9d59-ff3532afdb7b', 480, 3, 1798947440060, '{"evidence":{"name":"reserve","key":"SZBqQdoMozzTZqQqVbzjJH","status":"started","at":"2027-01-03T03:37:20.060Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85bc-749d-80b2-fd0df7439bdb', 0, 2, 1798947440060, '{"message":{"messageId":"eef551b7-e13d-42c5-817e-8b04b3b4efc3","role":"ROLE_USER","parts":[{"text":"sleep"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:20.060Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:20.060Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', 732, 4, 1798947440067, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Which size?"}],"metadata":{"legate":{"question":"q_LydaF4-xlCU7tzFI"}}},"timestamp":"2027-01-03T03:37:20.067Z"},"metadata":{"legate":{"question":"q_LydaF4-xlCU7tzFI","schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"size":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}},"required":["size"]}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85af-7377-9d59-ff3532afdb7b', 593, 3, 1798947440067, '{"evidence":{"name":"reserve","key":"SZBqQdoMozzTZqQqVbzjJH","status":"happened","at":"2027-01-03T03:37:20.067Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85bc-749d-80b2-fd0df7439bdb', 324, 3, 1798947440067, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T03:37:20.067Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85bc-749d-80b2-fd0df7439bdb', 477, 3, 1798947440110, '{"evidence":{"name":"reserve","key":"btceNauhChDUlzUizSG_Wq","status":"started","at":"2027-01-03T03:37:20.110Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', 0, 2, 1798947440110, '{"message":{"messageId":"d33dfbda-bfaf-4796-a9b4-59d26a3b95cb","role":"ROLE_USER","parts":[{"text":"callback"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:20.110Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:20.110Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85af-7377-9d59-ff3532afdb7b', 732, 4, 1798947440123, '{"event":4,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_RPkKVxmgTL2cWFjtALWW-t. A message cannot approve it."}]},"timestamp":"2027-01-03T03:37:20.123Z"},"metadata":{"legate":{"approval":{"id":"ap_RPkKVxmgTL2cWFjtALWW-t","expiresAt":"2027-01-04T03:37:20.116Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85bc-749d-80b2-fd0df7439bdb', 590, 3, 1798947440123, '{"evidence":{"name":"reserve","key":"btceNauhChDUlzUizSG_Wq","status":"happened","at":"2027-01-03T03:37:20.123Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', 327, 3, 1798947440123, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T03:37:20.123Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', 480, 3, 1798947440151, '{"evidence":{"name":"reserve","key":"9d8ZDe-_FgFM8CBbWqZaPf","status":"started","at":"2027-01-03T03:37:20.151Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8615-7789-8334-34c09306b236', 0, 2, 1798947440151, '{"message":{"messageId":"76e2c70e-e42c-4a67-a96f-594efe3afae0","role":"ROLE_USER","parts":[{"text":"delegation"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:20.151Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:20.151Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', 593, 3, 1798947440158, '{"evidence":{"name":"reserve","key":"9d8ZDe-_FgFM8CBbWqZaPf","status":"happened","at":"2027-01-03T03:37:20.158Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8615-7789-8334-34c09306b236', 329, 3, 1798947440157, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T03:37:20.157Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', 732, 4, 1798947440198, NULL, '{"event":4,"artifact":{"artifactId":"url","name":"url","parts":[{"text":"/_legate/callbacks/01a2d99f-85ee-70c0-91d9-78d6d7251f5a.Bkgpi0i-AxmWJ3rk.azSeoDhy28o71JXc2wEcdiAg2nFMufBB"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d99f-8615-7789-8334-34c09306b236', 482, 3, 1798947440198, '{"evidence":{"name":"reserve","key":"ahDLuVW5TpAiSO2rKUANc3","status":"started","at":"2027-01-03T03:37:20.198Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8645-7d02-8a7b-a55fd1b993a6', 0, 2, 1798947440198, '{"message":{"messageId":"73b00d92-3bbd-4711-9cba-f79c2f74b393","role":"ROLE_USER","parts":[{"text":"canceled"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:20.198Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:20.198Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8615-7789-8334-34c09306b236', 595, 3, 1798947440221, '{"evidence":{"name":"reserve","key":"ahDLuVW5TpAiSO2rKUANc3","status":"happened","at":"2027-01-03T03:37:20.221Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8645-7d02-8a7b-a55fd1b993a6', 327, 3, 1798947440221, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T03:37:20.221Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8645-7d02-8a7b-a55fd1b993a6', 480, 3, 1798947440240, '{"evidence":{"name":"reserve","key":"-2C0Gl6XRusjnyRyZtH3ZY","status":"started","at":"2027-01-03T03:37:20.240Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8645-7d02-8a7b-a55fd1b993a6', 593, 3, 1798947440246, '{"evidence":{"name":"reserve","key":"-2C0Gl6XRusjnyRyZtH3ZY","status":"happened","at":"2027-01-03T03:37:20.246Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-8645-7d02-8a7b-a55fd1b993a6', 732, 4, 1798947440266, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Anything?"}],"metadata":{"legate":{"question":"q_FidOmjsJdOUHdgKy"}}},"timestamp":"2027-01-03T03:37:20.266Z"},"metadata":{"legate":{"question":"q_FidOmjsJdOUHdgKy"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2d99f-8591-7fa4-b5f5-8490a4fb0192', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wipe', '"01a2d99f-8591-7419-bd69-81d4d25cac5e"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798947440025, '', 1799033840025, '{"id":"01a2d99f-8591-7fa4-b5f5-8490a4fb0192","contextId":"01a2d99f-8591-7419-bd69-81d4d25cac5e","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wipe","effect":"destructive","replayable":false,"action":"a2a.message.send","input":"journal","createdAt":1798947440017,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798947440025,"version":2,"logSize":672,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799033840025,"parsedBytes":1278,"journaled":1,"waits":[{"kind":"approval","slot":"approval","until":1799033840025,"id":"ap_YQUBbJoVNSikC8512FGfig"}],"principal":{"expiresAt":1798951039000,"credentialId":"_qVc2AoseGeFxIOL7LUHDzQBgGL6QmQLgePqPDP0rVY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-85af-7377-9d59-ff3532afdb7b', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d99f-85af-7ea6-b4a5-c7f73bafe506"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798947440123, '', 1799033840116, '{"id":"01a2d99f-85af-7377-9d59-ff3532afdb7b","contextId":"01a2d99f-85af-7ea6-b4a5-c7f73bafe506","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1798947440047,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798947440123,"version":5,"logSize":1089,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799033840116,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799033840116,"id":"ap_RPkKVxmgTL2cWFjtALWW-t"}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1798951039000,"credentialId":"_qVc2AoseGeFxIOL7LUHDzQBgGL6QmQLgePqPDP0rVY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-85a6-742f-ad9f-6f6fd0035ecc', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d99f-85a6-7874-82b0-1bcd9608c2a4"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798947440067, '', 1799552240059, '{"id":"01a2d99f-85a6-742f-ad9f-6f6fd0035ecc","contextId":"01a2d99f-85a6-7874-82b0-1bcd9608c2a4","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1798947440038,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798947440067,"version":5,"logSize":1206,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799552240059,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:size","id":"q_LydaF4-xlCU7tzFI","until":1799552240059}],"asked":{"slot":"ask:size"},"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1798951039000,"credentialId":"_qVc2AoseGeFxIOL7LUHDzQBgGL6QmQLgePqPDP0rVY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-85bc-749d-80b2-fd0df7439bdb', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d99f-85bc-75d4-b97b-a2c1718888f4"', 'TASK_STATE_WORKING', NULL, 1798947440067, '', 1798951040136, '{"id":"01a2d99f-85bc-749d-80b2-fd0df7439bdb","contextId":"01a2d99f-85bc-75d4-b97b-a2c1718888f4","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1798947440060,"state":"TASK_STATE_WORKING","updatedAt":1798947440067,"version":6,"logSize":729,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798951040136,"parsedBytes":2003,"journaled":3,"progress":1,"waits":[{"kind":"time","slot":"sleep:nap","until":1798951040136}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1798951039000,"credentialId":"_qVc2AoseGeFxIOL7LUHDzQBgGL6QmQLgePqPDP0rVY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-85ee-70c0-91d9-78d6d7251f5a', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d99f-85ee-76b4-a3da-6090efb885ab"', 'TASK_STATE_WORKING', NULL, 1798947440123, '', 1799552240221, '{"id":"01a2d99f-85ee-70c0-91d9-78d6d7251f5a","contextId":"01a2d99f-85ee-76b4-a3da-6090efb885ab","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1798947440110,"state":"TASK_STATE_WORKING","updatedAt":1798947440123,"version":6,"logSize":932,"events":4,"messages":1,"outputBytes":242,"epoch":1,"dueAt":1799552240221,"parsedBytes":2015,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"callback:Bkgpi0i-AxmWJ3rk","until":1799552240221}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1798951039000,"credentialId":"_qVc2AoseGeFxIOL7LUHDzQBgGL6QmQLgePqPDP0rVY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-8645-7d02-8a7b-a55fd1b993a6', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d99f-8645-7d8e-a8c5-7f0280640468"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798947440266, '', 1799552240251, '{"id":"01a2d99f-8645-7d02-8a7b-a55fd1b993a6","contextId":"01a2d99f-8645-7d8e-a8c5-7f0280640468","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1798947440197,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798947440266,"version":5,"logSize":1004,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799552240251,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:never","id":"q_FidOmjsJdOUHdgKy","until":1799552240251}],"asked":{"slot":"ask:never"},"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1798951039000,"credentialId":"_qVc2AoseGeFxIOL7LUHDzQBgGL6QmQLgePqPDP0rVY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-8615-7789-8334-34c09306b236', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d99f-8615-74c7-8ad4-d13bb3d22b71"', 'TASK_STATE_WORKING', NULL, 1798947440157, '', 1798947442844, '{"id":"01a2d99f-8615-7789-8334-34c09306b236","contextId":"01a2d99f-8615-74c7-8ad4-d13bb3d22b71","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1798947440149,"state":"TASK_STATE_WORKING","updatedAt":1798947440157,"version":7,"logSize":734,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798947442844,"parsedBytes":4413,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"poll::score","until":1798947442844,"polls":true}],"effects":{"open":0,"happened":1,"compensable":2},"principal":{"expiresAt":1798951039000,"credentialId":"_qVc2AoseGeFxIOL7LUHDzQBgGL6QmQLgePqPDP0rVY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
ALTER TABLE ONLY legate.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY legate.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.audit_anchors
    ADD CONSTRAINT audit_anchors_pkey PRIMARY KEY (chain);
ALTER TABLE ONLY legate.audit_blocks
    ADD CONSTRAINT audit_blocks_pkey PRIMARY KEY (chain, number);
ALTER TABLE ONLY legate.blob_pieces
    ADD CONSTRAINT blob_pieces_pkey PRIMARY KEY (blob, number);
ALTER TABLE ONLY legate.budgets
    ADD CONSTRAINT budgets_pkey PRIMARY KEY (holder, ends_at, node);
ALTER TABLE ONLY legate.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (key);
ALTER TABLE ONLY legate.controls
    ADD CONSTRAINT controls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.controls
    ADD CONSTRAINT controls_tenant_kind_target_key UNIQUE (tenant, kind, target);
ALTER TABLE ONLY legate.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (conversation);
ALTER TABLE ONLY legate.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY legate.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.flagged_tasks
    ADD CONSTRAINT flagged_tasks_pkey PRIMARY KEY (task_id, reason);
ALTER TABLE ONLY legate.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY legate.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY legate.monitored
    ADD CONSTRAINT monitored_pkey PRIMARY KEY (tenant, rule, verdict, action, skill);
ALTER TABLE ONLY legate.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (task_id, id);
ALTER TABLE ONLY legate.peer_counts
    ADD CONSTRAINT peer_counts_pkey PRIMARY KEY (peer, period, writer);
ALTER TABLE ONLY legate.peers
    ADD CONSTRAINT peers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY legate.pseudonyms
    ADD CONSTRAINT pseudonyms_pkey PRIMARY KEY (pseudonym);
ALTER TABLE ONLY legate.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (key);
ALTER TABLE ONLY legate.replies
    ADD CONSTRAINT replies_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.restores
    ADD CONSTRAINT restores_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY legate.signing_keys
    ADD CONSTRAINT signing_keys_pkey PRIMARY KEY (generation);
ALTER TABLE ONLY legate.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.sweeps
    ADD CONSTRAINT sweeps_pkey PRIMARY KEY (agent);
ALTER TABLE ONLY legate.task_counts
    ADD CONSTRAINT task_counts_pkey PRIMARY KEY (owner, agent, skill, state, shard);
ALTER TABLE ONLY legate.task_log
    ADD CONSTRAINT task_log_pkey PRIMARY KEY (task_id, "position");
ALTER TABLE ONLY legate.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.turn_queue
    ADD CONSTRAINT turn_queue_pkey PRIMARY KEY (conversation, "position");
ALTER TABLE ONLY legate.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY legate.writers
    ADD CONSTRAINT writers_pkey PRIMARY KEY (id);
CREATE INDEX api_keys_by_tenant ON legate.api_keys USING btree (tenant, id);
CREATE INDEX approvals_by_task ON legate.approvals USING btree (task_id);
CREATE INDEX approvals_by_tenant ON legate.approvals USING btree (tenant, agent, expires_at, id);
CREATE INDEX audit_blocks_by_time ON legate.audit_blocks USING btree (at, chain, number);
CREATE INDEX audit_blocks_monitored ON legate.audit_blocks USING btree (at, chain, number) WHERE (records ~~ '%monitored":true%'::text);
CREATE INDEX audit_blocks_refused ON legate.audit_blocks USING btree (at, chain, number) WHERE (records ~~ '%allowed":false%'::text);
CREATE INDEX audit_blocks_targeted ON legate.audit_blocks USING btree (at, chain, number) WHERE (records ~~ '%target":%'::text);
CREATE INDEX conversations_by_context ON legate.conversations USING btree (context, owner);
CREATE INDEX files_by_task ON legate.files USING btree (task_id, slot);
CREATE INDEX files_loose ON legate.files USING btree (id) WHERE (state <> 'kept'::text);
CREATE INDEX flagged_tasks_by_reason ON legate.flagged_tasks USING btree (agent, reason, task_id);
CREATE INDEX pseudonyms_by_tenant ON legate.pseudonyms USING btree (tenant, owner);
CREATE INDEX replies_by_context ON legate.replies USING btree (context, owner, turn);
CREATE INDEX replies_failed ON legate.replies USING btree (tenant, agent, id) WHERE (context = ''::text);
CREATE INDEX tasks_by_context ON legate.tasks USING btree (context, owner, turn);
CREATE INDEX tasks_completed ON legate.tasks USING btree (owner, agent, updated_at, id, skill) WHERE (state = 'TASK_STATE_COMPLETED'::text);
CREATE INDEX tasks_stopped ON legate.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE ((outcome IS NOT NULL) AND (state <> 'TASK_STATE_COMPLETED'::text));
CREATE INDEX tasks_unfinished ON legate.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE (outcome IS NULL);
CREATE INDEX tasks_unknown ON legate.tasks USING btree (tenant, agent, id) WHERE (outcome = 'unknown'::text);
CREATE INDEX tasks_unsuccessful ON legate.tasks USING btree (tenant, agent, id) WHERE (outcome <> 'completed'::text);
CREATE INDEX tasks_waiting ON legate.tasks USING btree (owner, agent, due_at, id) WHERE (COALESCE(outcome, node) = ''::text);
CREATE INDEX tasks_work ON legate.tasks USING btree (node, due_at) WHERE (outcome IS NULL);
CREATE INDEX turn_queue_by_task ON legate.turn_queue USING btree (task_id);
CREATE INDEX turn_queue_waiting ON legate.turn_queue USING btree (conversation, "position") WHERE (queued = 1);
CREATE INDEX webhooks_dead ON legate.webhooks USING btree (tenant, serial) WHERE (dead_at IS NOT NULL);
CREATE INDEX webhooks_due ON legate.webhooks USING btree (agent, due_at) WHERE (due_at IS NOT NULL);
CREATE TRIGGER count_deleted AFTER DELETE ON legate.tasks REFERENCING OLD TABLE AS before FOR EACH STATEMENT EXECUTE FUNCTION legate.count_deleted();
CREATE TRIGGER count_finished AFTER UPDATE ON legate.tasks REFERENCING OLD TABLE AS before NEW TABLE AS after FOR EACH STATEMENT EXECUTE FUNCTION legate.count_finished();
CREATE TRIGGER stop_writers BEFORE INSERT ON legate.restores FOR EACH STATEMENT EXECUTE FUNCTION legate.stop_writers();
REVOKE ALL ON FUNCTION legate.begin_batch(writer text, batch bigint) FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.begin_batch(writer text, batch bigint, acknowledged bigint) FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.begin_writing() FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.count_deleted() FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.count_finished() FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.current_server() FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.current_writer() FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.database_identity(OUT identity text, OUT timeline text) FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.end_stalled_writers() FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.refuse_batch() FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.settle_batch(writer text, batch bigint) FROM PUBLIC;
REVOKE ALL ON FUNCTION legate.stop_writers() FROM PUBLIC;
