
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
CREATE TABLE legate.chunk_buffer (
    node text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    lines text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY legate.chunk_buffer ALTER COLUMN lines SET STORAGE EXTERNAL;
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
    version bigint DEFAULT 0 NOT NULL,
    seals text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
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
)
WITH (fillfactor='70');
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
INSERT INTO legate.audit_blocks VALUES ('01a2df29-559b-7fa5-bc90-92eb9081df8d', 1, 1799040357801, '8sTyvc2XuVyVYgaLq8IWxUYAjcYFfal2vcBM1MvEAsg', '[{"action":"signing-key.create","detail":{"kid":"1L-jIQicpAqibTrEWZtCIwgW_NC1vxum4ddv0D_CXv8"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-559b-7fa5-bc90-92eb9081df8d', 2, 1799040357905, 'ehFnDRaorT51kdR9K0rcPFfb5a3yhbKSCrVe3aQmDWc', '[{"action":"a2a.message.stream","tenant":"acme","by":"0g2ecZC1Ut1O7sDd92dq","as":"user","task":"01a2df29-560e-7bbd-bbab-4b94a95f594b","detail":{"skill":"play"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-559b-7fa5-bc90-92eb9081df8d', 3, 1799040357969, '9FTn60_EfJZ7nRamXL6aRYEgwtx01t7cfKzH-rCsy8c', '[{"action":"task.end","task":"01a2df29-560e-7bbd-bbab-4b94a95f594b","detail":{"outcome":"completed"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-559b-7fa5-bc90-92eb9081df8d', 4, 1799040357980, 'sAHaeyT8ONlHmqXZ-Ga0p5admm667przj6Zz3xg_x9c', '[{"action":"a2a.message.stream","tenant":"acme","by":"0g2ecZC1Ut1O7sDd92dq","as":"user","task":"01a2df29-5658-7a78-a70d-1ef67f1d4ecb","detail":{"skill":"play"}}]');
INSERT INTO legate.chunk_buffer VALUES ('01a2df29-55ba-78d6-b926-0d0a886b37f2', 1, '01a2df29-5658-7a78-a70d-1ef67f1d4ecb+[{"event":14,"artifact":{"artifactId":"plain","parts":[{"text":"to "}]},"append":true}]');
INSERT INTO legate.chunk_buffer VALUES ('01a2df29-55ba-78d6-b926-0d0a886b37f2', 2, '01a2df29-5658-7a78-a70d-1ef67f1d4ecb ["be "]');
INSERT INTO legate.chunk_buffer VALUES ('01a2df29-55ba-78d6-b926-0d0a886b37f2', 3, '01a2df29-5658-7a78-a70d-1ef67f1d4ecb ["holding"]');
INSERT INTO legate.claims VALUES ('FPl7DOLW3xI-YQSEyTRQ3u', '01a2df29-560e-7bbd-bbab-4b94a95f594b', 1, 1799040357902);
INSERT INTO legate.claims VALUES ('D1H8bBGc987Ka0xJoAvZMz', '01a2df29-5658-7a78-a70d-1ef67f1d4ecb', 1, 1799040357976);
INSERT INTO legate.journal VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', '"step:step 8"', '{"order":1,"at":1799040357955,"value":{"result":8}}');
INSERT INTO legate.journal VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', '"stream:page"', '{"order":3,"at":1799040357962,"value":{}}');
INSERT INTO legate.journal VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', '"stream:plain"', '{"order":2,"at":1799040357962,"value":{}}');
INSERT INTO legate.journal VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', '"stream:table"', '{"order":4,"at":1799040357962,"value":{}}');
INSERT INTO legate.journal VALUES ('01a2df29-5658-7a78-a70d-1ef67f1d4ecb', '"step:step 8"', '{"order":1,"at":1799040357988,"value":{"result":8}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.nodes VALUES ('01a2df29-55ba-78d6-b926-0d0a886b37f2', 1799040367856, '{"agent":"Scripted","versions":[{"major":1,"skills":["play"]}]}', NULL, 3, '', '01a2df29-5545-725e-bb3c-92c301f63ba3');
INSERT INTO legate.pseudonyms VALUES ('0g2ecZC1Ut1O7sDd92dq', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"HyECKBaGoizGYlSkIU8UM6LrS7BBynUylT31R_OT2-o"}');
INSERT INTO legate.settings VALUES ('database', '16384.16913.7726819473101257732 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2df29-55a8-7a55-aefb-a4579469846f');
INSERT INTO legate.settings VALUES ('secret', '1Y-nknRGZZP4VrM5kE7HzuT6sHic5eDVH4LbGjeisjtSViA6pB3jnhOkOtRhiZcVP3P3mpkfX5oh8_FIDKS1IrlOsK3uEMtUKYqWzJSAlYBeU0Z3vsMfxOd3V32ChSX-17LHW2iqxuhw');
INSERT INTO legate.signing_keys VALUES (1, 'hdQeaQ2kNNLzOu2L1TqnyVpZOw0tmJduroSkHiJaLMCn7z4qdpW6yoAVQO-lx4Qs1VqMX1u_7i5LPfG5vs2mNMjBgwgjBp4evva7NUzJBsDxb5selHt09zgM-Xd9qjvSiR1hIZykOYL9kjQjgD1k7tqgbhDm1lph4z1k6kwkfZdL0LOob_fEr0zHGTBJGP1zD8YHQzM0QqYlr5Ez1mktFteSrLC-nA4z1Q', 1799040357800, NULL, NULL);
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Scripted', 'play', 'TASK_STATE_COMPLETED', 6, 1);
INSERT INTO legate.task_log VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', 0, 2, 1799040357902, '{"message":{"messageId":"bdb81dc3-b2c5-411f-ad19-e9348ccd4362","role":"ROLE_USER","parts":[{"text":"[{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"One \"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\u0000\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\\"two\\\"\\n\"},{\"kind\":\"pause\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"# \\ud83d\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"\\ude00\"},{\"kind\":\"progress\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"é \"},{\"kind\":\"step\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"a,b\\n\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"1,2\\n\"}]"}]}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:57.902Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:57.902Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', 824, 5, 1799040357943, NULL, '{"event":3,"artifact":{"artifactId":"plain","name":"plain","parts":[{"text":"One "}]}},{"event":4,"artifact":{"artifactId":"plain","parts":[{"text":"\u0000\"two\"\n"}]},"append":true,"folded":{"count":2,"lengths":"16"}}');
INSERT INTO legate.task_log VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', 1043, 8, 1799040357951, '{"event":8,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"At 6"}]},"timestamp":"2027-01-04T05:25:57.951Z"}}', '{"event":6,"artifact":{"artifactId":"page","name":"page","description":"A page","parts":[{"text":"# ","mediaType":"text/markdown"}]}},{"event":7,"artifact":{"artifactId":"page","parts":[{"text":"😀","mediaType":"text/markdown"}]},"append":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', 1435, 9, 1799040357955, NULL, '{"event":9,"artifact":{"artifactId":"plain","parts":[{"text":"é "}]},"append":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', 1518, 14, 1799040357962, NULL, '{"event":10,"artifact":{"artifactId":"table","name":"table","parts":[{"text":"a,b\n","mediaType":"text/csv","filename":"table.csv"}]}},{"event":11,"artifact":{"artifactId":"table","parts":[{"text":"1,2\n","mediaType":"text/csv","filename":"table.csv"}]},"append":true},{"event":12,"artifact":{"artifactId":"plain","parts":[{"text":""}]},"append":true,"lastChunk":true},{"event":13,"artifact":{"artifactId":"page","parts":[{"text":"","mediaType":"text/markdown"}]},"append":true,"lastChunk":true},{"event":14,"artifact":{"artifactId":"table","parts":[{"text":"","mediaType":"text/csv","filename":"table.csv"}]},"append":true,"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', 2159, 15, 1799040357969, '{"event":15,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T05:25:57.969Z"},"metadata":{"legate":{"outcome":"completed"}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5658-7a78-a70d-1ef67f1d4ecb', 0, 2, 1799040357976, '{"message":{"messageId":"2eeb0733-0661-488b-9cad-878c64cbc7f7","role":"ROLE_USER","parts":[{"text":"[{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"One \"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\u0000\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\\"two\\\"\\n\"},{\"kind\":\"pause\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"# \\ud83d\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"\\ude00\"},{\"kind\":\"progress\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"é \"},{\"kind\":\"step\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"a,b\\n\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"1,2\\n\"},{\"kind\":\"hold\"}]"}]}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:57.976Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:57.976Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5658-7a78-a70d-1ef67f1d4ecb', 844, 5, 1799040357983, NULL, '{"event":3,"artifact":{"artifactId":"plain","name":"plain","parts":[{"text":"One "}]}},{"event":4,"artifact":{"artifactId":"plain","parts":[{"text":"\u0000\"two\"\n"}]},"append":true,"folded":{"count":2,"lengths":"16"}}');
INSERT INTO legate.task_log VALUES ('01a2df29-5658-7a78-a70d-1ef67f1d4ecb', 1063, 8, 1799040357986, '{"event":8,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"At 6"}]},"timestamp":"2027-01-04T05:25:57.986Z"}}', '{"event":6,"artifact":{"artifactId":"page","name":"page","description":"A page","parts":[{"text":"# ","mediaType":"text/markdown"}]}},{"event":7,"artifact":{"artifactId":"page","parts":[{"text":"😀","mediaType":"text/markdown"}]},"append":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-5658-7a78-a70d-1ef67f1d4ecb', 1455, 9, 1799040357988, NULL, '{"event":9,"artifact":{"artifactId":"plain","parts":[{"text":"é "}]},"append":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-5658-7a78-a70d-1ef67f1d4ecb', 1538, 13, 1799040357993, '{"event":13,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"About to hold"}]},"timestamp":"2027-01-04T05:25:57.993Z"}}', '{"event":10,"artifact":{"artifactId":"table","name":"table","parts":[{"text":"a,b\n","mediaType":"text/csv","filename":"table.csv"}]}},{"event":11,"artifact":{"artifactId":"table","parts":[{"text":"1,2\n","mediaType":"text/csv","filename":"table.csv"}]},"append":true},{"event":12,"artifact":{"artifactId":"plain","parts":[{"text":"soon "}]},"append":true}');
INSERT INTO legate.tasks VALUES ('01a2df29-560e-7bbd-bbab-4b94a95f594b', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Scripted', 1, 'play', '"01a2df29-560e-76ba-b0ed-ddf37b7c3e59"', 'TASK_STATE_COMPLETED', 'completed', 1799040357969, '', 0, '{"id":"01a2df29-560e-7bbd-bbab-4b94a95f594b","contextId":"01a2df29-560e-76ba-b0ed-ddf37b7c3e59","agent":"Scripted","major":1,"startedOn":"1.0.0","skill":"play","effect":"read","replayable":true,"action":"a2a.message.stream","createdAt":1799040357902,"state":"TASK_STATE_COMPLETED","updatedAt":1799040357969,"outcome":"completed","version":6,"logSize":2298,"events":15,"messages":1,"outputBytes":800,"epoch":1,"parsedBytes":2026,"journaled":4,"progress":1,"principal":{"expiresAt":1799043957000,"credentialId":"59_YoGO-4r15kyrPNi4fnsWdCmjpghgzMLdCusuvfP8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5658-7a78-a70d-1ef67f1d4ecb', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Scripted', 1, 'play', '"01a2df29-5658-79b1-aeda-de35cdaa3863"', 'TASK_STATE_WORKING', NULL, 1799040357993, '01a2df29-55ba-78d6-b926-0d0a886b37f2', 0, '{"id":"01a2df29-5658-7a78-a70d-1ef67f1d4ecb","contextId":"01a2df29-5658-79b1-aeda-de35cdaa3863","agent":"Scripted","major":1,"startedOn":"1.0.0","skill":"play","effect":"read","replayable":true,"action":"a2a.message.stream","createdAt":1799040357976,"state":"TASK_STATE_WORKING","updatedAt":1799040357993,"version":5,"logSize":2052,"events":13,"messages":1,"outputBytes":754,"buffering":true,"node":"01a2df29-55ba-78d6-b926-0d0a886b37f2","epoch":1,"parsedBytes":1656,"journaled":1,"progress":2,"principal":{"expiresAt":1799043957000,"credentialId":"59_YoGO-4r15kyrPNi4fnsWdCmjpghgzMLdCusuvfP8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.writers VALUES ('01a2df29-5545-725e-bb3c-92c301f63ba3', 19, 0, '1799040351.804004 sample_5f6ca20f1b9a2991 16913');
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
ALTER TABLE ONLY legate.chunk_buffer
    ADD CONSTRAINT chunk_buffer_pkey PRIMARY KEY (node, number);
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
