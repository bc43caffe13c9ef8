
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
INSERT INTO legate.approvals VALUES ('ap_ubl_JsylAiojtyjKp-rxF8', '01a2dee8-5163-7b5d-aada-2d12723a1c5e', 'acme', 'Test', '"https://login.example.com#ada"', 1799122496902, '{"id":"ap_ubl_JsylAiojtyjKp-rxF8","taskId":"01a2dee8-5163-7b5d-aada-2d12723a1c5e","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wipe","class":"destructive","args":{"reference":"fcba48be-04e7-4912-9f40-3207363b21c6"},"message":{"messageId":"d1db52a7-13f6-485e-b963-5ecb60d260dc","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}},"approvers":1,"requestedAt":"2027-01-04T04:14:56.902Z","expiresAt":"2027-01-05T04:14:56.902Z"}', '', 319);
INSERT INTO legate.approvals VALUES ('ap_Nu2clZZiif-VPnu1mjjQhd', '01a2dee8-51d4-71b2-ae87-a35c2d124100', 'acme', 'Test', '"https://login.example.com#ada"', 1799122497144, '{"id":"ap_Nu2clZZiif-VPnu1mjjQhd","taskId":"01a2dee8-51d4-71b2-ae87-a35c2d124100","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wait","class":"write","effect":"pay","args":{"review":true},"approvers":1,"requestedAt":"2027-01-04T04:14:57.144Z","expiresAt":"2027-01-05T04:14:57.144Z"}', '', 732);
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 1, 1799036096515, 'xtmiqfIY4hO0pAWAjMc_vRz3JUGEUcjKHdfLxvVu9ak', '[{"action":"signing-key.create","detail":{"kid":"iIsMVUhHeVV-RhLOGemWLBiX7uWYyPkwnzU8fCA633k"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 2, 1799036096865, 'hwhtSV2kfuhRHye8w5bB69zf7Rl8i23WV8WAfqOgPUg', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","detail":{"allowed":false,"reason":"An effect of the class destructive needs review","verdict":"review","skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 3, 1799036096868, 'G-r19iGPXxaD2UYw1LqLMmd1mZps-olHktjREPr_Rtg', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5163-7b5d-aada-2d12723a1c5e","detail":{"skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 4, 1799036096943, '6apS02YlpvGa50FGYFGWTnMDicei1FIgCblcAIAEJ48', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-51af-7a42-ad2f-7ba056d465c6","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 5, 1799036096997, 'oq7OB_7PyxE9URQOJj86h69cTK6mZsctByfEbL0MGnQ', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-51d4-71b2-ae87-a35c2d124100","detail":{"skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-51af-7a42-ad2f-7ba056d465c6","detail":{"key":"-YkvPjz70nfBzUeMNY1nrc","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 6, 1799036097014, '5t85GQJUX65Q3aKEX_eLY7qmr_uEGfm_aGl81zKvfos', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-51af-7a42-ad2f-7ba056d465c6","detail":{"key":"-YkvPjz70nfBzUeMNY1nrc","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 7, 1799036097044, '28M8K2uQOsKqLfUP20itAgPzFN4IEiZaYmJTCCYv7dw', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5213-74ef-9d36-5c6ab51bc456","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 8, 1799036097083, 'ZORbZb_RGHd-T9ItA0jTkflFU23lSCFX3LIEHqExHuk', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-51d4-71b2-ae87-a35c2d124100","detail":{"key":"jCHN35VaEOwjvHOLjjieBm","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 9, 1799036097108, '8TMXxK1HXNOhQmSvXyJk8a5-ArmiqDSbV8e8qV7W7eY', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-51d4-71b2-ae87-a35c2d124100","detail":{"key":"jCHN35VaEOwjvHOLjjieBm","status":"happened","compensation":"pending"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5253-750a-9d75-8663b2586ab7","detail":{"skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5213-74ef-9d36-5c6ab51bc456","detail":{"key":"6y3XJ5Hf34hKfxIYKVW6y8","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 10, 1799036097142, 'wlzZG2MTNLPUWGTc0hDIWfbh-EAd0Xnf6auxb2l8uuE', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5213-74ef-9d36-5c6ab51bc456","detail":{"key":"6y3XJ5Hf34hKfxIYKVW6y8","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 11, 1799036097197, 'aHZjnSZhtHVsPUReyrTX9VQn9AT9yrDe-6_dxOncs0c', '[{"action":"legate.effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-51d4-71b2-ae87-a35c2d124100","detail":{"allowed":false,"reason":"The rule review says review","verdict":"review","rule":"review","skill":"wait"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5295-7268-839f-e8d9a8ad0e44","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 12, 1799036097223, 'nOjkA6Ey11Io8aICYVYYF3Pe6gQ_oDOcACrBMhlwTgg', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5253-750a-9d75-8663b2586ab7","detail":{"key":"FBS_vL6a4tihGwkbT8biFF","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 13, 1799036097279, '-hcXMF5oqp-zG-0evyOEmmwpGcVcADrdQTVNztUF3P0', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5253-750a-9d75-8663b2586ab7","detail":{"key":"FBS_vL6a4tihGwkbT8biFF","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 14, 1799036097328, 'Q8LhxpNV4m5a8_Sq1ZhIx-x3rFpmJchYHSjq1r_y4A8', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5300-75e4-a602-ed5e648b403c","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 15, 1799036097376, 'tjq8r-A6BYhU9OFmoUftai44jqmRVKz9S092onMzCO8', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5295-7268-839f-e8d9a8ad0e44","detail":{"key":"1ADUzoKu1eAQO_fphtAy6t","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 16, 1799036097484, 'wptVRSyChB0Fnr_kzDlK2juij-3bnpNSinnd-kNaHak', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5295-7268-839f-e8d9a8ad0e44","detail":{"key":"1ADUzoKu1eAQO_fphtAy6t","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 17, 1799036097521, '2w7ypAsmhn9c9xCpgu3HPmt7hjbhX3aJ5aVQUdt4QLg', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5300-75e4-a602-ed5e648b403c","detail":{"key":"9fK-DI5lZT7jV4OWj5XN8i","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 18, 1799036097607, 'BpYPVe46jH8kkmYx-pJLnMRrfjBJsimHMQrC4TCFlNA', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5300-75e4-a602-ed5e648b403c","detail":{"key":"9fK-DI5lZT7jV4OWj5XN8i","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 19, 1799036098189, 'yX-HLNsR6eRgywf2N4WFc4rckqvwuNubUxoL5xks1Ic', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"U1flT7UcXFKJAI4jeUy40YkmiJk0ExljnLVshR7d6Ek"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 20, 1799036098435, 'HKeBb5_DcwTKrSa7Or3qHInkqSVyQgw3X-WHqoXsTWY', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"U1flT7UcXFKJAI4jeUy40YkmiJk0ExljnLVshR7d6Ek"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 21, 1799036098444, 'gVzb4o_iGxxBUU9ACymeBi5Ybw4GZz5U0mB0oSlxFSA', '[{"action":"token.mint","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5295-7268-839f-e8d9a8ad0e44","detail":{"peer":"peer","audience":"peer","scopes":"","hops":3,"token":"3d2025e2-7f2f-4635-8770-bf4f40d9f514","expiresAt":"2027-01-04T04:19:58.000Z"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 22, 1799036098467, 'C08ZysgGixRcDc3aT_UuDS7i0yEi8h8p15JDp30VuTU', '[{"action":"effect","tenant":"acme","by":"0g2elYl4QTAx8HFGC50f","as":"user","task":"01a2dee8-5295-7268-839f-e8d9a8ad0e44","detail":{"key":"eq79gmTITOsg8SJAcxxr4p","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-4fe1-7939-8e66-3337e7e9e583', 23, 1799036098910, 'pmliO61ElFIIck2dNt4ZD_eKHJFC0TiEWV39f-mcing', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"U1flT7UcXFKJAI4jeUy40YkmiJk0ExljnLVshR7d6Ek"}}]');
INSERT INTO legate.claims VALUES ('XjFtNK9TtaDn53YWJLur5o', '01a2dee8-5163-7b5d-aada-2d12723a1c5e', 1, 1799036096868);
INSERT INTO legate.claims VALUES ('lod5djdgUIxiOM_YFBmUYq', '01a2dee8-51af-7a42-ad2f-7ba056d465c6', 1, 1799036096943);
INSERT INTO legate.claims VALUES ('shFW5lMl8SbJEytbQHN-l2', '01a2dee8-51d4-71b2-ae87-a35c2d124100', 1, 1799036096997);
INSERT INTO legate.claims VALUES ('Vco8PjvnsLCOA32gLtM-jY', '01a2dee8-5213-74ef-9d36-5c6ab51bc456', 1, 1799036097044);
INSERT INTO legate.claims VALUES ('RvzpVuaoESgbkcmH8UksIp', '01a2dee8-5253-750a-9d75-8663b2586ab7', 1, 1799036097107);
INSERT INTO legate.claims VALUES ('iJxCC8u8dSU63UciW16YBy', '01a2dee8-5295-7268-839f-e8d9a8ad0e44', 1, 1799036097174);
INSERT INTO legate.claims VALUES ('bZKqDJ3x1xjVdp27OSF7J2', '01a2dee8-5300-75e4-a602-ed5e648b403c', 1, 1799036097280);
INSERT INTO legate.journal VALUES ('01a2dee8-5163-7b5d-aada-2d12723a1c5e', '"input"', '{"order":1,"at":1799036096868,"value":{"result":{"reference":"fcba48be-04e7-4912-9f40-3207363b21c6"}}}');
INSERT INTO legate.journal VALUES ('01a2dee8-51af-7a42-ad2f-7ba056d465c6', '"effect:reserve"', '{"order":2,"at":1799036097014,"value":{"name":"reserve","key":"-YkvPjz70nfBzUeMNY1nrc","status":"happened","startedAt":1799036096997,"shownArgs":{"kind":"question"},"result":1,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-51d4-71b2-ae87-a35c2d124100', '"effect:reserve"', '{"order":2,"at":1799036097107,"value":{"name":"reserve","key":"jCHN35VaEOwjvHOLjjieBm","status":"happened","startedAt":1799036097083,"shownArgs":{"kind":"approval"},"result":2,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-5213-74ef-9d36-5c6ab51bc456', '"effect:reserve"', '{"order":2,"at":1799036097142,"value":{"name":"reserve","key":"6y3XJ5Hf34hKfxIYKVW6y8","status":"happened","startedAt":1799036097107,"shownArgs":{"kind":"sleep"},"result":3,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-5213-74ef-9d36-5c6ab51bc456', '"until:sleep:nap"', '{"order":3,"at":1799036097198,"value":1799039697198}');
INSERT INTO legate.journal VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', '"effect:reserve"', '{"order":2,"at":1799036097277,"value":{"name":"reserve","key":"FBS_vL6a4tihGwkbT8biFF","status":"happened","startedAt":1799036097198,"shownArgs":{"kind":"callback"},"result":4,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', '"artifact:1:url"', '{"order":3,"at":1799036097382}');
INSERT INTO legate.journal VALUES ('01a2dee8-5295-7268-839f-e8d9a8ad0e44', '"effect:reserve"', '{"order":2,"at":1799036097403,"value":{"name":"reserve","key":"1ADUzoKu1eAQO_fphtAy6t","status":"happened","startedAt":1799036097364,"shownArgs":{"kind":"delegation"},"result":5,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', '"until:callback:Bkgpi0i-AxmWJ3rk"', '{"order":4,"at":1799036097517,"value":1799640897517}');
INSERT INTO legate.journal VALUES ('01a2dee8-5300-75e4-a602-ed5e648b403c', '"effect:reserve"', '{"order":2,"at":1799036097607,"value":{"name":"reserve","key":"9fK-DI5lZT7jV4OWj5XN8i","status":"happened","startedAt":1799036097517,"shownArgs":{"kind":"canceled"},"result":6,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-5295-7268-839f-e8d9a8ad0e44', '"effect:score"', '{"order":4,"at":1799036098586,"value":{"delegation":{"peer":"peer","task":"t1"},"name":"score","key":"eq79gmTITOsg8SJAcxxr4p","status":"started","startedAt":1799036098467,"shownArgs":{"peer":"peer","scopes":[],"redelegate":true,"input":"Score it"},"harmless":true,"result":{"deadline":1799640898467,"chain":{"hops":3,"via":["u28D0Fpr_-ky3fzE"]},"deduplicates":false,"since":1799036098586,"round":0}}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.peers VALUES ('peer', 1, 'bAlBet6btGVdK-EjNX-G19OiDGwtNXH9yKxncAZvZOEWFY7gYbHzrDN1WZZIPBS86lkLR_J5-s3cfmZJBzxkmUuiw3RfL0oNKZJTPkvIk_YebWRGeV3UuZcbHRwWy9GPlPefff518gfz5rthvEO8qj4hLNsESFuDIsryno0ILeKkYT0D4jqAe-37--NA8o5LI4eXQdqtCjc91wHvm4RXXriUccJvG49fYrTHkDz5PYpwwuJBzIthfK_gyU-DJCU-J9Lli-8OUBB9qqSe03UmYJJPO1-8IXZErYu5sCyLxymb00epIGeJsLtcPwLGhNkEnbVg306OPd40rkxvw7YXROjmx8jKvWTKQuePziKJUUE_S0t6hg0aVEfrAb8_bvau4zvQO3FxruwI5nv0rajbG_XjgFx5zaq2yGdPXD9u9MLc_2l63VEulN0zt1UXplsv28o7ND6du2aBVUbX-2N1I2dbu2E8K1plOYJYgUkHNNUCKQxcn_k4MCeJWbb35TcIyui-EUw6D1a4YXNZXyHzfKE5oYPz6u028QKEa1SKACxIm0L7cIceQMdLnecDCEQrlWkFl2zuGbFfUCcFkX7zNa74MQbLe0sClfLF2uYIGQsIgkQqzhEFYF-6E7-FKd4Uk8u4JFqA1-GDV4JOr8P5AQjx8WZNqNWFH75kY7xsWilxU89rCIZgJwoDbDeJfoKfn2itX3_5YF9eVrPCbGft8PSYklGp7etBAdLwnvRIC4acvoQ08dJwT68vycGktsXucIgVzHLhIAIKuNFvgxC_NgpzNstNgftbtKxJxrNSu3yBGV8VCv2J6LCWvHWTTzHrbnKhsYoJEssVsB0WqnGmcBTc9z9JprFqacomNGp6J7P4pndP_2a6PYi-I_BX8ufcR0kNb6fS6w_O9hkzHPbXC04DXvbRUaADak8gOSHs7yxdqD_gk0jxJXwOU9lPoi25Xe9sM7SeW2qU490ionMMqdGh7tJMSoHBJqk_TNGyui0qi2J9CxfgktEAHmZhmsZCpxLCQp6SkRyolGWAgB3Xgm-LVWmrCevYM5cGXZHBMZBmbFR_My-QjEJInF5FuWGAmHUH2XzAvt4-225JgiZVgXJykGyLimAh0pVabsvJk0DswuKdoiLqf7jSlh9WQTb89oumyEEk91KT4y0pdh5QWRJ8vn6pLBPPWI9l-qL9qieOgBeR_CWvJsWpI1nBZ_SrCdJkl-Tn5nPlP43E85uh3Y7iv0qz807rIqqaE7JyM5F_tuIwoWTNIYX1UWLZcqNa0-Im');
INSERT INTO legate.pseudonyms VALUES ('0g2elYl4QTAx8HFGC50f', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"XvpriOpITSaVgGxNCLkEzZogvt5jDt73KcIzlaLpXXY"}');
INSERT INTO legate.settings VALUES ('database', '16690.16913.7726801020758758486 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2dee8-5003-7e6a-9d28-6bab3e5e2aad');
INSERT INTO legate.settings VALUES ('secret', '7ITRzTfSnE7BqEvB-cLaXhHc41wGJgsPn-rol4eM3ss5fq7BKdFpmqeKWZYYRru0WZmjE-_imBMldCUGctPUDjIvOugHbyXooN5-NW4q4j3T6k9hadYDvjGhT9hUmV6ZcY_vLP5YA1Ra');
INSERT INTO legate.settings VALUES ('retention Test', 'cJJjsNYmxHrN0EMRnmotFLG_FFbsip6pEk09pVV5wSBvXg8FJxX0_FxA9aJwCIMC8I5rpFaAZ57LOEo3letYoYhmDJbTdbuM76a8wp7nDCz-bR6JQGh6oQcfhtQ5xATYyqPQ0OiDZlLVNMslbL6AB9t664iEL1ov8shPVlbsebv8cdyw_1U4w5O6nprm6Tlou8WPg01glb__tZKv6Ch1c4LmnH091HNsxNUtk2e_9u32b4vMXJ3Q0vYhhf2yF99KTrzT96kurZ4YH5VdQ59-R_mKfGZ-dYQUd-vKpnMffnQ6pQG8ZSbVjf_xk6t759H30z-TDFBvl0QxT4CTsk37rgv9V6SF8K0c7RLvOzaOfd2XqjlczNiGcqzU0YoAz4tWBAkZoc3CfdXZOitrA4G8kcaLswbFvRo');
INSERT INTO legate.signing_keys VALUES (1, '-rn8h1P45yHiOhGGt8nzSeryoNQ_cXiaUE2dMcRiQ4-GvsYB2ui1D8GsBA-W6rrazFGz8iGckXxSceBBogJF98TEgNGysdf_nuv0dNcELf1fkNTjfXVIs0aHuKpH4JKjowSvOcEqwvkT3h6MEndSRSEsOyMNRmmPh_mco-ds10pcvd-tKRUNUu7F8_PiRBg23sUaCU12Uxh-XEtklQk7DEOliUlReiG8Jw', 1799036096515, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2dee8-519d-7644-9afa-c7a8b307b84d', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036096927, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5211-708d-b6f5-c23f0f6628f0', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036097045, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-52fe-728a-92d0-55ec703d50ee', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036097337, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-53cd-7f0d-b1ad-09e924499fb1', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036097555, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5630-70e4-a596-b79bbf0bdfb6', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036098124, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5695-7373-a04c-69a0cd359582', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036098206, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-574b-7df8-b77d-6203ef109bec', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036098397, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-57de-7542-9a99-62a01f92255d', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036098529, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5842-7d3b-8ba3-dca8d46ca08f', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036098668, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-58d6-735c-a4a8-cb27cf6ad6fb', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036098775, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-59a5-71ba-9ee4-d72526372887', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036098984, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5a0e-771c-88af-9e4f97f58cbb', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099125, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5a77-778f-bc49-815772c26156', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099208, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5af0-7217-a621-fc8bb1d51448', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099333, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5b54-73be-96ba-ab02aa757d0b', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099417, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5bbb-7055-ba55-21abfc209763', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099518, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5c23-78eb-ae47-b2ddc7149471', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099622, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5c94-7e0c-af6f-f71fae9be55b', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099761, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5cfd-7c80-a8e4-1feb6aa810bc', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099857, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5d61-72b9-8a04-87fa210687b5', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036099938, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5de0-7ae2-8c6b-dc97556c2ddc', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036100090, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5ed6-784c-98ee-6089d0edfa92', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036100324, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5f3c-70f3-8fa7-e0840a21a240', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036100423, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-5fb0-70f5-8f2b-011d0673d7f6', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036100561, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-602d-773e-85ba-2d8e66d6edd6', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036100656, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-6094-7c12-a792-a6791d4b08a4', '01a2dee8-4fe2-7fdd-8531-10dabb8b7186', 'Test', 1799036100790, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.sweeps VALUES ('Test', '01a2dee8-54a1-7e78-8fae-4d9e50c52864', 1799036100040, '');
INSERT INTO legate.task_log VALUES ('01a2dee8-5163-7b5d-aada-2d12723a1c5e', 0, 2, 1799036096868, '{"message":{"messageId":"d1db52a7-13f6-485e-b963-5ecb60d260dc","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:56.868Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:56.868Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5163-7b5d-aada-2d12723a1c5e', 319, 3, 1799036096903, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The skill wipe is waiting for approval ap_ubl_JsylAiojtyjKp-rxF8. A message cannot approve it."}]},"timestamp":"2027-01-04T04:14:56.903Z"},"metadata":{"legate":{"approval":{"id":"ap_ubl_JsylAiojtyjKp-rxF8","expiresAt":"2027-01-05T04:14:56.902Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51af-7a42-ad2f-7ba056d465c6', 0, 2, 1799036096943, '{"message":{"messageId":"d36ac978-fbf9-468d-979f-a709d3e26ce4","role":"ROLE_USER","parts":[{"text":"question"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:56.943Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:56.943Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51af-7a42-ad2f-7ba056d465c6', 327, 3, 1799036096957, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T04:14:56.957Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51af-7a42-ad2f-7ba056d465c6', 480, 3, 1799036096997, '{"evidence":{"name":"reserve","key":"-YkvPjz70nfBzUeMNY1nrc","status":"started","at":"2027-01-04T04:14:56.997Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51d4-71b2-ae87-a35c2d124100', 0, 2, 1799036096997, '{"message":{"messageId":"1b34dbb2-3d8c-41bf-88d9-78a3b7fc010f","role":"ROLE_USER","parts":[{"text":"approval"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:56.997Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:56.997Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51af-7a42-ad2f-7ba056d465c6', 593, 3, 1799036097014, '{"evidence":{"name":"reserve","key":"-YkvPjz70nfBzUeMNY1nrc","status":"happened","at":"2027-01-04T04:14:57.014Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51d4-71b2-ae87-a35c2d124100', 327, 3, 1799036097014, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T04:14:57.014Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5213-74ef-9d36-5c6ab51bc456', 0, 2, 1799036097044, '{"message":{"messageId":"c0075c9e-c172-42ba-a4d6-6002d63d5c67","role":"ROLE_USER","parts":[{"text":"sleep"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:57.044Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:57.044Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51d4-71b2-ae87-a35c2d124100', 480, 3, 1799036097083, '{"evidence":{"name":"reserve","key":"jCHN35VaEOwjvHOLjjieBm","status":"started","at":"2027-01-04T04:14:57.083Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5213-74ef-9d36-5c6ab51bc456', 324, 3, 1799036097083, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T04:14:57.083Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51af-7a42-ad2f-7ba056d465c6', 732, 4, 1799036097090, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Which size?"}],"metadata":{"legate":{"question":"q_YqfuLmX3fUnm5muk"}}},"timestamp":"2027-01-04T04:14:57.090Z"},"metadata":{"legate":{"question":"q_YqfuLmX3fUnm5muk","schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"size":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}},"required":["size"]}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51d4-71b2-ae87-a35c2d124100', 593, 3, 1799036097107, '{"evidence":{"name":"reserve","key":"jCHN35VaEOwjvHOLjjieBm","status":"happened","at":"2027-01-04T04:14:57.107Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5213-74ef-9d36-5c6ab51bc456', 477, 3, 1799036097107, '{"evidence":{"name":"reserve","key":"6y3XJ5Hf34hKfxIYKVW6y8","status":"started","at":"2027-01-04T04:14:57.107Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', 0, 2, 1799036097107, '{"message":{"messageId":"43d66c07-871d-4b46-8b94-14bb5676bee1","role":"ROLE_USER","parts":[{"text":"callback"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:57.107Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:57.107Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5213-74ef-9d36-5c6ab51bc456', 590, 3, 1799036097142, '{"evidence":{"name":"reserve","key":"6y3XJ5Hf34hKfxIYKVW6y8","status":"happened","at":"2027-01-04T04:14:57.142Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', 327, 3, 1799036097142, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T04:14:57.142Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-51d4-71b2-ae87-a35c2d124100', 732, 4, 1799036097175, '{"event":4,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_Nu2clZZiif-VPnu1mjjQhd. A message cannot approve it."}]},"timestamp":"2027-01-04T04:14:57.175Z"},"metadata":{"legate":{"approval":{"id":"ap_Nu2clZZiif-VPnu1mjjQhd","expiresAt":"2027-01-05T04:14:57.144Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5295-7268-839f-e8d9a8ad0e44', 0, 2, 1799036097174, '{"message":{"messageId":"e6937ac7-eb9d-4c8b-9fbf-87e055d45926","role":"ROLE_USER","parts":[{"text":"delegation"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:57.174Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:57.174Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', 480, 3, 1799036097198, '{"evidence":{"name":"reserve","key":"FBS_vL6a4tihGwkbT8biFF","status":"started","at":"2027-01-04T04:14:57.198Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5295-7268-839f-e8d9a8ad0e44', 329, 3, 1799036097241, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T04:14:57.241Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', 593, 3, 1799036097277, '{"evidence":{"name":"reserve","key":"FBS_vL6a4tihGwkbT8biFF","status":"happened","at":"2027-01-04T04:14:57.277Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5300-75e4-a602-ed5e648b403c', 0, 2, 1799036097280, '{"message":{"messageId":"298a0150-f59a-4906-9118-f9a13ff88745","role":"ROLE_USER","parts":[{"text":"canceled"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:57.280Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:57.280Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5295-7268-839f-e8d9a8ad0e44', 482, 3, 1799036097364, '{"evidence":{"name":"reserve","key":"1ADUzoKu1eAQO_fphtAy6t","status":"started","at":"2027-01-04T04:14:57.364Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', 732, 4, 1799036097382, NULL, '{"event":4,"artifact":{"artifactId":"url","name":"url","parts":[{"text":"/_legate/callbacks/01a2dee8-5253-750a-9d75-8663b2586ab7.Bkgpi0i-AxmWJ3rk.YeI8AeuvL74AH-LbkbA19SkEhp3_c7Bj"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2dee8-5300-75e4-a602-ed5e648b403c', 327, 3, 1799036097383, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T04:14:57.383Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5295-7268-839f-e8d9a8ad0e44', 595, 3, 1799036097403, '{"evidence":{"name":"reserve","key":"1ADUzoKu1eAQO_fphtAy6t","status":"happened","at":"2027-01-04T04:14:57.403Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5300-75e4-a602-ed5e648b403c', 480, 3, 1799036097517, '{"evidence":{"name":"reserve","key":"9fK-DI5lZT7jV4OWj5XN8i","status":"started","at":"2027-01-04T04:14:57.517Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5300-75e4-a602-ed5e648b403c', 593, 3, 1799036097607, '{"evidence":{"name":"reserve","key":"9fK-DI5lZT7jV4OWj5XN8i","status":"happened","at":"2027-01-04T04:14:57.607Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-5300-75e4-a602-ed5e648b403c', 732, 4, 1799036097904, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Anything?"}],"metadata":{"legate":{"question":"q_vtmYnD_7StFvLHm0"}}},"timestamp":"2027-01-04T04:14:57.904Z"},"metadata":{"legate":{"question":"q_vtmYnD_7StFvLHm0"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2dee8-5163-7b5d-aada-2d12723a1c5e', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wipe', '"01a2dee8-5163-7c4e-813d-4e1b29deffcd"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1799036096903, '', 1799122496902, '{"id":"01a2dee8-5163-7b5d-aada-2d12723a1c5e","contextId":"01a2dee8-5163-7c4e-813d-4e1b29deffcd","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wipe","effect":"destructive","replayable":false,"action":"a2a.message.send","input":"journal","createdAt":1799036096867,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1799036096903,"version":2,"logSize":672,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799122496902,"parsedBytes":1278,"journaled":1,"waits":[{"kind":"approval","slot":"approval","until":1799122496902,"id":"ap_ubl_JsylAiojtyjKp-rxF8"}],"principal":{"expiresAt":1799039696000,"credentialId":"0kf7ddoV5DK_FWofzvIvD7_wMtj8LSPiOWc9dQsjcvc","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-51af-7a42-ad2f-7ba056d465c6', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2dee8-51af-731b-823a-51d39eab9a4f"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1799036097090, '', 1799640897056, '{"id":"01a2dee8-51af-7a42-ad2f-7ba056d465c6","contextId":"01a2dee8-51af-731b-823a-51d39eab9a4f","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799036096943,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1799036097090,"version":5,"logSize":1206,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799640897056,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:size","id":"q_YqfuLmX3fUnm5muk","until":1799640897056}],"asked":{"slot":"ask:size"},"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799039696000,"credentialId":"0kf7ddoV5DK_FWofzvIvD7_wMtj8LSPiOWc9dQsjcvc","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-51d4-71b2-ae87-a35c2d124100', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2dee8-51d4-72d5-96e7-74ff49183243"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1799036097175, '', 1799122497144, '{"id":"01a2dee8-51d4-71b2-ae87-a35c2d124100","contextId":"01a2dee8-51d4-72d5-96e7-74ff49183243","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799036096980,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1799036097175,"version":5,"logSize":1089,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799122497144,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799122497144,"id":"ap_Nu2clZZiif-VPnu1mjjQhd"}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799039696000,"credentialId":"0kf7ddoV5DK_FWofzvIvD7_wMtj8LSPiOWc9dQsjcvc","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-5213-74ef-9d36-5c6ab51bc456', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2dee8-5213-7b8f-80ad-3b2410635559"', 'TASK_STATE_WORKING', NULL, 1799036097083, '', 1799039697198, '{"id":"01a2dee8-5213-74ef-9d36-5c6ab51bc456","contextId":"01a2dee8-5213-7b8f-80ad-3b2410635559","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799036097043,"state":"TASK_STATE_WORKING","updatedAt":1799036097083,"version":6,"logSize":729,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799039697198,"parsedBytes":2003,"journaled":3,"progress":1,"waits":[{"kind":"time","slot":"sleep:nap","until":1799039697198}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799039696000,"credentialId":"0kf7ddoV5DK_FWofzvIvD7_wMtj8LSPiOWc9dQsjcvc","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-5253-750a-9d75-8663b2586ab7', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2dee8-5253-7991-8e01-d10459b6ec3e"', 'TASK_STATE_WORKING', NULL, 1799036097142, '', 1799640897517, '{"id":"01a2dee8-5253-750a-9d75-8663b2586ab7","contextId":"01a2dee8-5253-7991-8e01-d10459b6ec3e","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799036097107,"state":"TASK_STATE_WORKING","updatedAt":1799036097142,"version":7,"logSize":932,"events":4,"messages":1,"outputBytes":242,"epoch":1,"dueAt":1799640897517,"parsedBytes":2015,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"callback:Bkgpi0i-AxmWJ3rk","until":1799640897517}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799039696000,"credentialId":"0kf7ddoV5DK_FWofzvIvD7_wMtj8LSPiOWc9dQsjcvc","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-5300-75e4-a602-ed5e648b403c', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2dee8-5300-724d-b554-a453066ce51f"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1799036097904, '', 1799640897638, '{"id":"01a2dee8-5300-75e4-a602-ed5e648b403c","contextId":"01a2dee8-5300-724d-b554-a453066ce51f","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799036097280,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1799036097904,"version":5,"logSize":1004,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799640897638,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:never","id":"q_vtmYnD_7StFvLHm0","until":1799640897638}],"asked":{"slot":"ask:never"},"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799039696000,"credentialId":"0kf7ddoV5DK_FWofzvIvD7_wMtj8LSPiOWc9dQsjcvc","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-5295-7268-839f-e8d9a8ad0e44', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2dee8-5295-7774-b204-2dc16e0f325b"', 'TASK_STATE_WORKING', NULL, 1799036097241, '', 1799036101109, '{"id":"01a2dee8-5295-7268-839f-e8d9a8ad0e44","contextId":"01a2dee8-5295-7774-b204-2dc16e0f325b","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799036097173,"state":"TASK_STATE_WORKING","updatedAt":1799036097241,"version":7,"logSize":734,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799036101109,"parsedBytes":4413,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"poll::score","until":1799036101109,"polls":true}],"effects":{"open":0,"happened":1,"compensable":2},"principal":{"expiresAt":1799039696000,"credentialId":"0kf7ddoV5DK_FWofzvIvD7_wMtj8LSPiOWc9dQsjcvc","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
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
