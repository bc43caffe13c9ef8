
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
    request text NOT NULL COLLATE pg_catalog."C"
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
INSERT INTO legate.approvals VALUES ('ap_5uRhPgEY3guul3mlsbKxB6', '01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898', 'acme', 'Test', '"https://login.example.com#ada"', 1799004310167, '{"id":"ap_5uRhPgEY3guul3mlsbKxB6","taskId":"01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wipe","class":"destructive","args":{"reference":"d6fa91e7-7f41-4bb8-8c0b-fc2048b3fa17"},"message":{"messageId":"8e183c4e-f2c3-4c12-bfbb-31ae5265b6fd","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}},"requestedAt":"2027-01-02T19:25:10.167Z","expiresAt":"2027-01-03T19:25:10.167Z"}');
INSERT INTO legate.approvals VALUES ('ap_ApgDUs1OmEbsYQX1nQcHRq', '01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 'acme', 'Test', '"https://login.example.com#ada"', 1799004310216, '{"id":"ap_ApgDUs1OmEbsYQX1nQcHRq","taskId":"01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wait","class":"write","effect":"pay","args":{"review":true},"requestedAt":"2027-01-02T19:25:10.216Z","expiresAt":"2027-01-03T19:25:10.216Z"}');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 1, 1798917909980, 'Non85DwrW295C7BIqxhtMO2zOdV4mNRbQMhUiVACecE', '[{"action":"signing-key.create","detail":{"kid":"v56DMmV_pkrpgKK7MG7uObdvgu9xkpdSOGetbeC-pFg"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 2, 1798917910151, '8i_Oxvev539kVtwz7sbmZMWhZPbPQpu3AjSZhZka3_U', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","detail":{"allowed":false,"reason":"An effect of the class destructive needs review","verdict":"review","skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 3, 1798917910159, 'JPglKqo3dKDvSCNVJ553C99zX8iBWF5F14BsgNW-1-A', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898","detail":{"skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 4, 1798917910178, 'TcjsPT9uGOVfmMrMVoWWGgIdj5s2xL4sr4UefSFRq_4', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 5, 1798917910190, 'hAdaU4_j52-omG3CTBBDkbMj5ub290H4frVByBSRCvo', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4","detail":{"key":"gVPitJC7v4IlY-g1AXVhXJ","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 6, 1798917910193, 'f1RWWeQlIRKvJAAiHvuidcuWICPBSGFYhIKLGoWKJZg', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4","detail":{"key":"gVPitJC7v4IlY-g1AXVhXJ","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 7, 1798917910199, 'p5miNaZiJIGy5_LjOhnyVFaK1nYaDhKoV6fYen0TvDE', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f","detail":{"skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4","detail":{"key":"aCMki04nCPf1pyZZC-XjI-","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 8, 1798917910205, '55mIlHW2IYOmOs8bKHAMbvfDr4mJyT3F7mLkvbKd0TU', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4","detail":{"key":"aCMki04nCPf1pyZZC-XjI-","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 9, 1798917910212, 'AsVGE1YRjCuLeUD6Fbv1ivO_oF85raB7v_dcEcEYuCI', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f","detail":{"key":"yj8-XVtzi4jKDdy_SCIiku","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eec4-79c1-be3b-654d0e837df8","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 10, 1798917910219, '3fYmve3QFcXRPcLs8BYyXw7IV-MBrNwwPe1yxPCySzo', '[{"action":"legate.effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4","detail":{"allowed":false,"reason":"The rule review says review","verdict":"review","rule":"review","skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f","detail":{"key":"yj8-XVtzi4jKDdy_SCIiku","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 11, 1798917910229, 'pSG6iklc1RGaD0dDC6I6N0vklcbzb9b1BgnS_1msFys', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eec4-79c1-be3b-654d0e837df8","detail":{"key":"WT6wG214Che464JhI-jSqf","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 12, 1798917910236, 'FIh0tD5ghw0PqcUxe_hSSPtJzH0QeCHeBt6gOWNPxi0', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eec4-79c1-be3b-654d0e837df8","detail":{"key":"WT6wG214Che464JhI-jSqf","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 13, 1798917910244, 'rbNSjLejpR6_g4JWON6xGzk4WFrHVRswwHrU0YHdZIw', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee","detail":{"key":"LG4rSMhUBB-SHWKcrplR0d","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eee4-70c1-81cd-19249d2e281d","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 14, 1798917910249, 'zxzIICMWL6mFSJJ-IIJwe19oC5NHBVTd4XdIwnj0bNc', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee","detail":{"key":"LG4rSMhUBB-SHWKcrplR0d","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 15, 1798917910260, 'oIQWRErCGTkqDEx-9Ttvjko1SLOpKwqxW5vh7_Nh2pM', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eee4-70c1-81cd-19249d2e281d","detail":{"key":"qU6C0yO-jNvyqJQzYc8T6j","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 16, 1798917910269, 'EA7Zgnx6xFFwpNZq_YjBk_nToq0UBJf0RyWMdaTjye4', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eee4-70c1-81cd-19249d2e281d","detail":{"key":"qU6C0yO-jNvyqJQzYc8T6j","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 17, 1798917910319, 'tUErc5HPtYwJC_r1TdclNtzPoaC-ksyaVE8amFjbjl8', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"g6Jaoiqb9501io3DKmFseimFb3QzQ5M6EmTxmu39GPU"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 18, 1798917910392, 'XoqFlVmffAC9GrkIV2OvAOTdpNT-gorzcljRUR5gVZs', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"g6Jaoiqb9501io3DKmFseimFb3QzQ5M6EmTxmu39GPU"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 19, 1798917910415, 'LMb4FtFmRGmlCN58xpIOSgnGBua6Ml9BS9QWsov_Hc4', '[{"action":"token.mint","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee","detail":{"peer":"peer","audience":"peer","scopes":"","hops":3,"token":"82230a2a-4c7f-4871-b55f-9b5370b2a882","expiresAt":"2027-01-02T19:30:10.000Z"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 20, 1798917910426, 'dtdkSuCFM_iqMHix3DJ_lCBArypWWTN9MLv5PEI6yXs', '[{"action":"effect","tenant":"acme","by":"0g2cIdi6ez1ROWBh8gNF","as":"user","task":"01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee","detail":{"key":"o_TZ7E3tNaKY7bYeEO6Ekr","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-edbc-7ba3-b484-0b5b695ec6fc', 21, 1798917910496, 'BygrpxluUHKmmF1PxR4gXbGes8Lq1NVGzdBlRA3nvLg', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"g6Jaoiqb9501io3DKmFseimFb3QzQ5M6EmTxmu39GPU"}}]');
INSERT INTO legate.claims VALUES ('MA_BpapR-7QF_DvGeWWTwD', '01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898', 1, 1798917910158);
INSERT INTO legate.claims VALUES ('Z_RWt9NgTzWJjkLmpa8R08', '01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', 1, 1798917910177);
INSERT INTO legate.claims VALUES ('YprvlWrt9om6uCBahyjarb', '01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 1, 1798917910190);
INSERT INTO legate.claims VALUES ('p8jqjs-GpWNiagJ1IFPjr3', '01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', 1, 1798917910199);
INSERT INTO legate.claims VALUES ('cHnkWb06qYOnEMA5HtLQy2', '01a2d7dc-eec4-79c1-be3b-654d0e837df8', 1, 1798917910212);
INSERT INTO legate.claims VALUES ('i7auWzJGmbkxScGymZIlkQ', '01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', 1, 1798917910229);
INSERT INTO legate.claims VALUES ('4eZuKPav78JLm0IJJCOM-G', '01a2d7dc-eee4-70c1-81cd-19249d2e281d', 1, 1798917910244);
INSERT INTO legate.journal VALUES ('01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898', '"input"', '{"order":1,"at":1798917910158,"value":{"result":{"reference":"d6fa91e7-7f41-4bb8-8c0b-fc2048b3fa17"}}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', '"effect:reserve"', '{"order":2,"at":1798917910193,"value":{"name":"reserve","key":"gVPitJC7v4IlY-g1AXVhXJ","status":"happened","startedAt":1798917910189,"result":1,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', '"effect:reserve"', '{"order":2,"at":1798917910205,"value":{"name":"reserve","key":"aCMki04nCPf1pyZZC-XjI-","status":"happened","startedAt":1798917910199,"result":2,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', '"effect:reserve"', '{"order":2,"at":1798917910219,"value":{"name":"reserve","key":"yj8-XVtzi4jKDdy_SCIiku","status":"happened","startedAt":1798917910212,"result":3,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', '"until:sleep:nap"', '{"order":3,"at":1798917910229,"value":1798921510225}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', '"effect:reserve"', '{"order":2,"at":1798917910235,"value":{"name":"reserve","key":"WT6wG214Che464JhI-jSqf","status":"happened","startedAt":1798917910229,"result":4,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', '"artifact:1:url"', '{"order":3,"at":1798917910244}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', '"effect:reserve"', '{"order":2,"at":1798917910249,"value":{"name":"reserve","key":"LG4rSMhUBB-SHWKcrplR0d","status":"happened","startedAt":1798917910244,"result":5,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', '"until:callback:Bkgpi0i-AxmWJ3rk"', '{"order":4,"at":1798917910252,"value":1799522710250}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eee4-70c1-81cd-19249d2e281d', '"effect:reserve"', '{"order":2,"at":1798917910268,"value":{"name":"reserve","key":"qU6C0yO-jNvyqJQzYc8T6j","status":"happened","startedAt":1798917910260,"result":6,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', '"effect:score"', '{"order":4,"at":1798917910458,"value":{"delegation":{"peer":"peer","task":"t1"},"name":"score","key":"o_TZ7E3tNaKY7bYeEO6Ekr","status":"started","startedAt":1798917910422,"harmless":true,"result":{"deadline":1799522710422,"chain":{"hops":3,"via":["J1BItItLdo3aCTtm"]},"deduplicates":false,"since":1798917910457,"round":0}}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.peers VALUES ('peer', 1, 'cx22JJ0VZ9dmhDzAsrn2wfdTlLXk8LgGwgLBSzpMLkhWVqybUyxyuIjAOrSnS49ER1alT18_sGYgL-kL0N8tPynKJT33P5g8QETOByvoL04i_TFuJPg8bg_E6ZgncCdeRRqB9yQpqM9MC3PBmF_73eroAVQMsARXxCXsOaJDgj9paw-2UJrsVl12dc8sNiN36LfLwgQVyGmcJKcUvxbrV5S9C5ehwG3wtaT1WQwi8ShaTLaIN2cbeLm5c8L-_cgv7EtK4mR3_Wrq3z-weSCxdcphjvJyJeRzBcL3mpp0BbUS3NwFdRuBDIFjCgu85Wx1aHrn1RBFcoAZwdcM1u9V-P2svi4s4K5l9TcnDBI6lCFNuafzvB4qGISHnXAXMhSiniPVXaZdBaXElV02XgwYnc1MlFtKQA7I4ls4oUcgRU8b66m8EFpT05cmj0o3fAF10GWO7GhoXqylnvCu4t3mTS4CP5SVMRTOSnljo1_vZNFN6T1XU3FN9s0YnGS50C1wYud12Z-j2uHAmmI0g9EVEl_zqhxuRGJ6gMjEdFXXWRcDLRwlu8mgWCxb4SkJx55qcnI6zBU0Tb54gdFE_w70s-I9gIDMtxozArw5eKVwDMhuq2aiZK5dDnc8wVQw0F2g8ZWoYvuCwGClAL5ld5zCO5hDZGBJQpysEnh3j3SanhLzQsCI-FnKVnXmIe7zebNEjJbH3ZZuXrcwTqftv0APU8rsLtL4QGQ_8S6_5nMOvEOtFw5nzjZtNOGk96Fq8fjIcP86eX553Q4BxUjzuEw3kCzm7Vk-nxam-pHP4jkvaBIP59wXo3YV37IodfGyF4mTN9dMlQEkzXsH9VHbci44fUb4syQYpU3p2EVWpROKFgizZ7d0IdBwmm2v4-7yb1vuKIYuJF4p3I-j7OF5VeXSk1afs0qQVMo7d8q13so8LxaaulJ-D5zJAt_ZXEQzPV0cyWNAlXhP3qnQWBPktdHKObW3bnmjiH1a0HKF9QO6ccLo6xKv01XnXPT2fIgIZwUR0gfPk3OYKD9HxFSN8c8tJT1bJC3xy-_XaRjiLfcfa66rJ9L8n2Cu2QHeNO8ud7XHHc0lAvHhoR6tPs83TjPpo-q4c3RrZdYFp6EakJYlcvvJOhnxj-F0kWcbz03GitF8amk50NwQDN8mKheEXir9Y67z9997Z6EUepmtEQNp_2ahvzpF_Sw5pXex1uAySwD4AsQEYRkr8ELeLRDA47cXGfN9dvarOr7qrA2ClJ_MFFE4IPmpp838k0yE8-1xzKJVOoSm');
INSERT INTO legate.pseudonyms VALUES ('0g2cIdi6ez1ROWBh8gNF', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"CU70SqqWRp42AvpK8-HhRvLvLXQ3vDqZ7zk9tG1Dgb0"}');
INSERT INTO legate.settings VALUES ('database', '16922.17024.7726293529912864992 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2d7dc-eddc-7294-8f4d-6b6a1ca62194');
INSERT INTO legate.settings VALUES ('secret', 'ObA794ImtpFRuqRuSGCzeGaOWyxd_T5E3n0mjLlCeEJhzPunAZ2xmpC3whA1OxPahSBaHwnR7Z4dLMp4QjuIL-vLtjdR9fXBVYGGB8Gxf_bdDTWq6DMUfuU4oj5OnJDebOELLW275mu8');
INSERT INTO legate.settings VALUES ('retention Test', 'N1p5Gw2A4ldKmYCNG6yVegWlcLf7XQ6r5Bg9e2_3TUWrvmVPD5ejjY86YSvNwEhg3VOcL_n-jyzZhMcPhQwTcZ3moLrUEswQQgaWgnuaHedr5V9hV0FVuHS3xQ8z9s-pescoNQiyS6fYebIc1efaxtWqmN1CCrLZ1J0AM3dLS2paNyjeKjCYPvoCUjgon2JppBElkXlLpLMvO_84jEOTOUUEuwU_gpQ9M-x9PJ9enDNkNip7xngpe8dpAEJl1okgMDhBRv2lVDURN0FwsMtRKeCbB-XK4iEZyizTocbgyWEPa35auZ2vsFxXYVP-K2BtZXA5SQE7FwmF_uyGhZ1HrVK-M1V0AtfHud0l_t3OdwKzFy4zpqgt_t-r3xeUObu076Ayj-s5fiJ3LPGWuanXB-2dqgq9cfo');
INSERT INTO legate.signing_keys VALUES (1, 'tlAYjxLkSOfA8BSTnA30HDCWF2g2rsezs2Fy2BwNi5qfKN6fYMKxyuVF6wSVFHgHX9NGuEgfpUM_5TgfN9gH33WFUbRvIUaaCTczvvmVKWM3U5S_Qu5tdcSqK2iBzbh8Pm_jKP9ThPlotnxvkPoSSZNDkh7cRMhQhSK6BfMQ-emwExpSPJrpRrF6G3PKyPrmfq5ouidHYQvn46hUt0ARcjHcn_Co2AVx9g', 1798917909980, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2d7dc-eed2-7f0b-99c5-57ae434a8906', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910232, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":5,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-ef3f-7828-8ed9-fa3b76e745eb', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910340, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-efab-79b0-896a-2f45cdd02b9b', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910446, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f00f-7fca-9dec-fa3a5f03f474', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910544, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f076-7b43-90ba-a98f26f3add9', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910648, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f0db-79fa-b667-f67109b9afc0', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910748, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f13f-7e2c-a27e-11188701563b', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910848, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f1a3-7ff3-b8fa-1e606763b0ad', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917910949, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f208-7c2c-a11f-3352af266b55', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911050, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f26b-7e4d-b967-bc9c2099c01c', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911149, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f2d0-79ed-b71d-ce6cb37e266b', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911251, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f337-790a-beed-0e7edb44ad32', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911355, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f39a-7881-86ca-8c2bb1c364fa', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911454, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f3ff-7b01-beed-ceb059b7e861', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911555, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f466-7f54-9da3-46e4c9129fd5', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911656, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f4cb-73b1-be91-b98d038b1c62', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911757, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f530-770d-a9bf-58590b644df5', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911857, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f594-7d2a-b390-1dd12a5c0634', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917911958, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f5f8-70d6-8f81-4cde2d610370', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917912058, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f65d-72dc-971b-8ba715d920b8', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917912160, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f6c2-7c04-9b8d-86f9644edf87', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917912263, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f727-7c80-9137-e0d1f7f6f9b3', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917912360, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-f78b-7e50-bbbd-380aff5a962f', '01a2d7dc-edc2-7433-be7a-009691fdc71a', 'Test', 1798917912461, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.sweeps VALUES ('Test', '01a2d7dc-f1ee-765a-af20-72688b4de29e', 1798917911104, '');
INSERT INTO legate.task_log VALUES ('01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898', 0, 2, 1798917910158, '{"message":{"messageId":"8e183c4e-f2c3-4c12-bfbb-31ae5265b6fd","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:10.158Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:10.158Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898', 319, 3, 1798917910167, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The skill wipe is waiting for approval ap_5uRhPgEY3guul3mlsbKxB6. A message cannot approve it."}]},"timestamp":"2027-01-02T19:25:10.167Z"},"metadata":{"legate":{"approval":{"id":"ap_5uRhPgEY3guul3mlsbKxB6","expiresAt":"2027-01-03T19:25:10.167Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', 0, 2, 1798917910177, '{"message":{"messageId":"ce3c0303-b037-4fa3-9e3c-a0590950c004","role":"ROLE_USER","parts":[{"text":"question"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:10.177Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:10.177Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', 327, 3, 1798917910180, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T19:25:10.180Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', 480, 3, 1798917910189, '{"evidence":{"name":"reserve","key":"gVPitJC7v4IlY-g1AXVhXJ","status":"started","at":"2027-01-02T19:25:10.189Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 0, 2, 1798917910190, '{"message":{"messageId":"ad5dcf31-aab2-4bf4-a141-efd84efda239","role":"ROLE_USER","parts":[{"text":"approval"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:10.190Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:10.190Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', 593, 3, 1798917910193, '{"evidence":{"name":"reserve","key":"gVPitJC7v4IlY-g1AXVhXJ","status":"happened","at":"2027-01-02T19:25:10.193Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 327, 3, 1798917910193, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T19:25:10.193Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 480, 3, 1798917910199, '{"evidence":{"name":"reserve","key":"aCMki04nCPf1pyZZC-XjI-","status":"started","at":"2027-01-02T19:25:10.199Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', 0, 2, 1798917910199, '{"message":{"messageId":"ba8d1afc-cccb-4356-aced-219d7c83b378","role":"ROLE_USER","parts":[{"text":"sleep"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:10.199Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:10.199Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', 732, 4, 1798917910205, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Which size?"}],"metadata":{"legate":{"question":"q_jE8O4uNA6_6dQk8Y"}}},"timestamp":"2027-01-02T19:25:10.205Z"},"metadata":{"legate":{"question":"q_jE8O4uNA6_6dQk8Y"}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 593, 3, 1798917910205, '{"evidence":{"name":"reserve","key":"aCMki04nCPf1pyZZC-XjI-","status":"happened","at":"2027-01-02T19:25:10.205Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', 324, 3, 1798917910204, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T19:25:10.204Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', 477, 3, 1798917910212, '{"evidence":{"name":"reserve","key":"yj8-XVtzi4jKDdy_SCIiku","status":"started","at":"2027-01-02T19:25:10.212Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', 0, 2, 1798917910212, '{"message":{"messageId":"74c92375-4fb4-47f1-aebc-c5ec6adc2078","role":"ROLE_USER","parts":[{"text":"callback"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:10.212Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:10.212Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 732, 4, 1798917910219, '{"event":4,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_ApgDUs1OmEbsYQX1nQcHRq. A message cannot approve it."}]},"timestamp":"2027-01-02T19:25:10.219Z"},"metadata":{"legate":{"approval":{"id":"ap_ApgDUs1OmEbsYQX1nQcHRq","expiresAt":"2027-01-03T19:25:10.216Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', 590, 3, 1798917910219, '{"evidence":{"name":"reserve","key":"yj8-XVtzi4jKDdy_SCIiku","status":"happened","at":"2027-01-02T19:25:10.219Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', 327, 3, 1798917910219, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T19:25:10.219Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', 480, 3, 1798917910229, '{"evidence":{"name":"reserve","key":"WT6wG214Che464JhI-jSqf","status":"started","at":"2027-01-02T19:25:10.229Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', 0, 2, 1798917910229, '{"message":{"messageId":"7bcce83e-376b-40fd-8828-3015cae49401","role":"ROLE_USER","parts":[{"text":"delegation"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:10.229Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:10.229Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', 593, 3, 1798917910235, '{"evidence":{"name":"reserve","key":"WT6wG214Che464JhI-jSqf","status":"happened","at":"2027-01-02T19:25:10.235Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', 329, 3, 1798917910235, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T19:25:10.235Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', 732, 4, 1798917910244, NULL, '{"event":4,"artifact":{"artifactId":"url","name":"url","parts":[{"text":"/_legate/callbacks/01a2d7dc-eec4-79c1-be3b-654d0e837df8.Bkgpi0i-AxmWJ3rk.jjSXnKp1-an7zDS60uaTXm2aZkaV4S2D"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', 482, 3, 1798917910244, '{"evidence":{"name":"reserve","key":"LG4rSMhUBB-SHWKcrplR0d","status":"started","at":"2027-01-02T19:25:10.244Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eee4-70c1-81cd-19249d2e281d', 0, 2, 1798917910244, '{"message":{"messageId":"93990360-a9ab-4964-a89e-525106c06676","role":"ROLE_USER","parts":[{"text":"canceled"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:10.244Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:10.244Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', 595, 3, 1798917910249, '{"evidence":{"name":"reserve","key":"LG4rSMhUBB-SHWKcrplR0d","status":"happened","at":"2027-01-02T19:25:10.249Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eee4-70c1-81cd-19249d2e281d', 327, 3, 1798917910249, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T19:25:10.249Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eee4-70c1-81cd-19249d2e281d', 480, 3, 1798917910260, '{"evidence":{"name":"reserve","key":"qU6C0yO-jNvyqJQzYc8T6j","status":"started","at":"2027-01-02T19:25:10.260Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eee4-70c1-81cd-19249d2e281d', 593, 3, 1798917910268, '{"evidence":{"name":"reserve","key":"qU6C0yO-jNvyqJQzYc8T6j","status":"happened","at":"2027-01-02T19:25:10.268Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-eee4-70c1-81cd-19249d2e281d', 732, 4, 1798917910280, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Anything?"}],"metadata":{"legate":{"question":"q_eaqO332Eby4RbKqT"}}},"timestamp":"2027-01-02T19:25:10.280Z"},"metadata":{"legate":{"question":"q_eaqO332Eby4RbKqT"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wipe', '"01a2d7dc-ee8b-723d-8d70-52abe023b1ac"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798917910167, '', 1799004310167, '{"id":"01a2d7dc-ee8b-7c05-ad49-ce4d4afb2898","contextId":"01a2d7dc-ee8b-723d-8d70-52abe023b1ac","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wipe","effect":"destructive","replayable":false,"principal":{"expiresAt":1798921510000,"credentialId":"Emf1oxvPjMkgQEC0No9lhB8pvAAfnh0uedmM0jsi-F4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","input":"journal","createdAt":1798917910155,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798917910167,"version":2,"logSize":672,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799004310167,"parsedBytes":1278,"journaled":1,"waits":[{"kind":"approval","slot":"approval","until":1799004310167,"id":"ap_5uRhPgEY3guul3mlsbKxB6"}]}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7dc-eead-756b-b868-d97399698e62"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798917910219, '', 1799004310216, '{"id":"01a2d7dc-eead-7d8a-a91c-4b61f9b43dd4","contextId":"01a2d7dc-eead-756b-b868-d97399698e62","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798921510000,"credentialId":"Emf1oxvPjMkgQEC0No9lhB8pvAAfnh0uedmM0jsi-F4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917910189,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798917910219,"version":5,"logSize":1089,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799004310216,"parsedBytes":1675,"journaled":2,"progress":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799004310216,"id":"ap_ApgDUs1OmEbsYQX1nQcHRq"}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7dc-eea1-791a-aa60-1ac31b821d91"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798917910205, '', 1799522710199, '{"id":"01a2d7dc-eea1-74d3-aa78-1a6bf5dec1d4","contextId":"01a2d7dc-eea1-791a-aa60-1ac31b821d91","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798921510000,"credentialId":"Emf1oxvPjMkgQEC0No9lhB8pvAAfnh0uedmM0jsi-F4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917910177,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798917910205,"version":5,"logSize":1006,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799522710199,"parsedBytes":1675,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:size","id":"q_jE8O4uNA6_6dQk8Y","until":1799522710199}],"asked":{"slot":"ask:size"},"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7dc-eeb6-7f75-bc52-737ffd464ac5"', 'TASK_STATE_WORKING', NULL, 1798917910204, '', 1798921510225, '{"id":"01a2d7dc-eeb6-7655-a8b6-b3cf77aadd1f","contextId":"01a2d7dc-eeb6-7f75-bc52-737ffd464ac5","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798921510000,"credentialId":"Emf1oxvPjMkgQEC0No9lhB8pvAAfnh0uedmM0jsi-F4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917910198,"state":"TASK_STATE_WORKING","updatedAt":1798917910204,"version":6,"logSize":729,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798921510225,"parsedBytes":1693,"journaled":3,"progress":1,"waits":[{"kind":"time","slot":"sleep:nap","until":1798921510225}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-eec4-79c1-be3b-654d0e837df8', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7dc-eec4-711b-8421-8c1e1bf6e1f1"', 'TASK_STATE_WORKING', NULL, 1798917910219, '', 1799522710250, '{"id":"01a2d7dc-eec4-79c1-be3b-654d0e837df8","contextId":"01a2d7dc-eec4-711b-8421-8c1e1bf6e1f1","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798921510000,"credentialId":"Emf1oxvPjMkgQEC0No9lhB8pvAAfnh0uedmM0jsi-F4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917910212,"state":"TASK_STATE_WORKING","updatedAt":1798917910219,"version":6,"logSize":932,"events":4,"messages":1,"outputBytes":242,"epoch":1,"dueAt":1799522710250,"parsedBytes":1699,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"callback:Bkgpi0i-AxmWJ3rk","until":1799522710250}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-eee4-70c1-81cd-19249d2e281d', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7dc-eee4-718c-9eab-d6bce1965d0e"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798917910280, '', 1799522710271, '{"id":"01a2d7dc-eee4-70c1-81cd-19249d2e281d","contextId":"01a2d7dc-eee4-718c-9eab-d6bce1965d0e","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798921510000,"credentialId":"Emf1oxvPjMkgQEC0No9lhB8pvAAfnh0uedmM0jsi-F4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917910244,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798917910280,"version":5,"logSize":1004,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799522710271,"parsedBytes":1675,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:never","id":"q_eaqO332Eby4RbKqT","until":1799522710271}],"asked":{"slot":"ask:never"},"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7dc-eed5-7d41-8aeb-83e8cfe8b0b2"', 'TASK_STATE_WORKING', NULL, 1798917910235, '', 1798917912960, '{"id":"01a2d7dc-eed5-713b-98f1-ddbb0a56a8ee","contextId":"01a2d7dc-eed5-7d41-8aeb-83e8cfe8b0b2","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798921510000,"credentialId":"Emf1oxvPjMkgQEC0No9lhB8pvAAfnh0uedmM0jsi-F4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917910229,"state":"TASK_STATE_WORKING","updatedAt":1798917910235,"version":7,"logSize":734,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798917912960,"parsedBytes":3515,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"poll::score","until":1798917912960,"polls":true}],"effects":{"open":0,"happened":1,"compensable":2}}', 0);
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
ALTER TABLE ONLY legate.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (key);
ALTER TABLE ONLY legate.controls
    ADD CONSTRAINT controls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.controls
    ADD CONSTRAINT controls_tenant_kind_target_key UNIQUE (tenant, kind, target);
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
ALTER TABLE ONLY legate.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY legate.writers
    ADD CONSTRAINT writers_pkey PRIMARY KEY (id);
CREATE INDEX api_keys_by_tenant ON legate.api_keys USING btree (tenant, id);
CREATE INDEX approvals_by_task ON legate.approvals USING btree (task_id);
CREATE INDEX approvals_by_tenant ON legate.approvals USING btree (tenant, agent, expires_at, id);
CREATE INDEX audit_blocks_by_time ON legate.audit_blocks USING btree (at, chain, number);
CREATE INDEX files_by_task ON legate.files USING btree (task_id, slot);
CREATE INDEX files_loose ON legate.files USING btree (id) WHERE (state <> 'kept'::text);
CREATE INDEX flagged_tasks_by_reason ON legate.flagged_tasks USING btree (agent, reason, task_id);
CREATE INDEX pseudonyms_by_tenant ON legate.pseudonyms USING btree (tenant, owner);
CREATE INDEX replies_by_context ON legate.replies USING btree (context, owner, turn);
CREATE INDEX tasks_by_context ON legate.tasks USING btree (context, owner, turn);
CREATE INDEX tasks_completed ON legate.tasks USING btree (owner, agent, updated_at, id, skill) WHERE (state = 'TASK_STATE_COMPLETED'::text);
CREATE INDEX tasks_stopped ON legate.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE ((outcome IS NOT NULL) AND (state <> 'TASK_STATE_COMPLETED'::text));
CREATE INDEX tasks_unfinished ON legate.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE (outcome IS NULL);
CREATE INDEX tasks_unknown ON legate.tasks USING btree (tenant, agent, id) WHERE (outcome = 'unknown'::text);
CREATE INDEX tasks_unsuccessful ON legate.tasks USING btree (tenant, agent, id) WHERE (outcome <> 'completed'::text);
CREATE INDEX tasks_waiting ON legate.tasks USING btree (owner, agent, due_at, id) WHERE (COALESCE(outcome, node) = ''::text);
CREATE INDEX tasks_work ON legate.tasks USING btree (node, due_at) WHERE (outcome IS NULL);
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
