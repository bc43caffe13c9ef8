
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
INSERT INTO legate.api_keys VALUES ('01a2d977-0322-7379-988a-0db4a2166178', 'abfa29c6e34fb4b01c33499d92963cb570056115b5645c19792b20f342cfd0f3', 'acme', 'sofGrydWhp35bAjuE7ACyk5Qr2Acx6OK9Qx4FlenKbqadAfeHJ0jGUmwM2NU0Aoy_8orbM8pAMCQhCBSx-ZTsPMuE31gUa-vJfSsfvXIOOuZhR2pptHiTa2RYewycyJYkXZWs1okv4dYVvNOMU4I2-AmkcL8qtIN31J_73Om1DJgSZCMJHh9K83vO-hikdnFIRyG80DND2lKZH_V-ic7hIAFUKvoYd2OOrwuX0SiEVJ3W-PlCcos8T7jMQ6bwO2xjXAGusxwq_rmWtLrEno7uB9lOl8E6-ybWt4DBDv9SjT43M4asNVataJNPP8hFiNSKQ', 1798944785193, NULL, NULL);
INSERT INTO legate.approvals VALUES ('ap_K3hoaeR80sqLmmzbkCcgmt', '01a2d977-0294-7d42-9ff0-01d482693f4f', 'acme', 'Test', '"https://login.example.com#ada"', 1799031185091, '{"id":"ap_K3hoaeR80sqLmmzbkCcgmt","taskId":"01a2d977-0294-7d42-9ff0-01d482693f4f","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"pay","class":"external_write","effect":"pay","args":{"cents":5},"approvers":1,"requestedAt":"2027-01-03T02:53:05.091Z","expiresAt":"2027-01-04T02:53:05.091Z"}', '', 290);
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 1, 1798944784640, 'l9w_JoC0Mr0j2QziIbwDS6a4ClIf52y18zy07raLub0', '[{"action":"signing-key.create","detail":{"kid":"46RO9r3RLgNEGvVLqnUKz6NoJ7jnOhlErWZvYEdPLZI"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 2, 1798944784923, 'Pvg0rmilduxUrTMumKAZM2oPVGrB_nuaQy4dXHeh0VM', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRbDQXSz-FHya1weF","as":"user","task":"01a2d977-0218-7b96-82d3-dbe0f3e5db11","detail":{"skill":"tell"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 3, 1798944784976, 'LEDVmEVTRwm7HlSymoFcEqcJgKj5Hv9DY-Ph0EEA_Lw', '[{"action":"task.end","task":"01a2d977-0218-7b96-82d3-dbe0f3e5db11","detail":{"outcome":"completed"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 4, 1798944784999, 'qqXDFQ1taKdEREvW9AerL2zCnVhwGkXc2WEWXIRPMoU', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRbDQXSz-FHya1weF","as":"user","task":"01a2d977-0266-712b-84f7-e0fd75ed4324","detail":{"skill":"ask"}},{"action":"a2a.push-config.create","tenant":"acme","by":"0g2dRbDQXSz-FHya1weF","as":"user","task":"01a2d977-0266-712b-84f7-e0fd75ed4324"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 5, 1798944785054, 'veGz5-tUuMGkS-ym63glbUKqvoXfMJyl9IoEAygL_U4', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRbDQXSz-FHya1weF","as":"user","task":"01a2d977-0294-7d42-9ff0-01d482693f4f","detail":{"skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 6, 1798944785092, 'D71wlvXhqU68KbkPG4aKjwgAeuQTLCNPQ3QUMGsr8sg', '[{"action":"legate.effect","tenant":"acme","by":"0g2dRbDQXSz-FHya1weF","as":"user","task":"01a2d977-0294-7d42-9ff0-01d482693f4f","detail":{"allowed":false,"reason":"An effect of the class external_write needs review","verdict":"review","skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 7, 1798944785136, 'gZ93oPL-0auAvRGicXT-s9xBD-SS7CdDCaHIn3bDgPs', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRbDQXSz-FHya1weF","as":"user","task":"01a2d977-02f0-7bfa-ba8d-dc1977beeb54","detail":{"skill":"lose"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 8, 1798944785148, 'V3pYdqtEipWNJeSfeOUESyHwATHySVyXh7_lH7ueiUU', '[{"action":"task.end","task":"01a2d977-02f0-7bfa-ba8d-dc1977beeb54","detail":{"outcome":"unknown","errorId":"01a2d977-02fb-7166-b2e9-a1e6efa274ec"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 9, 1798944785193, 'zuPTSJKBfnYmLWKr1QaQ2wWnyG3oCiTIUu2YEP6lObs', '[{"action":"key.create","tenant":"acme","by":"0g2dIpbMPPQoD2NIcVSD","as":"agent","target":"0g2dtTRxNGXVimlQbKKn","detail":{"apiKey":"01a2d977-0322-7379-988a-0db4a2166178","scopes":""}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 10, 1798944785322, 'iQ9ZUHBidf5ZS0pJwCMmfKcmEGtuzhnAlrcEjB0NDuo', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRbDQXSz-FHya1weF","as":"user","detail":{"skill":"greet"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 11, 1798944785388, 'a3zk3xbhwoBAvdymWeA2OPZ1xrmmdw1-dE0hMeJ3ViU', '[{"action":"payload.read","tenant":"acme","by":"0g2dIpbMPPQoD2NIcVSD","as":"agent","task":"01a2d977-0218-7b96-82d3-dbe0f3e5db11"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 12, 1798944785399, 'i4FattbA9gDIq9O9pzMuHdYeDAas6UbBdz55CVbzYVs', '[{"action":"payload.read","tenant":"acme","by":"0g2dIpbMPPQoD2NIcVSD","as":"agent","task":"01a2d977-02f0-7bfa-ba8d-dc1977beeb54"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 13, 1798944785461, 'gCnWamrb_l5R3_mct4n75wj_oIDXedw3UfcxwfNrOpA', '[{"action":"payload.read","tenant":"acme","by":"0g2dIpbMPPQoD2NIcVSD","as":"agent","task":"01a2d977-0266-712b-84f7-e0fd75ed4324"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 14, 1798944785496, 'eXxA7uQ-8COPi4i2zViksvtOj8Gyoq3bQhvgLsnt4Y0', '[{"action":"payload.read","tenant":"acme","by":"0g2dIpbMPPQoD2NIcVSD","as":"agent","task":"01a2d977-0294-7d42-9ff0-01d482693f4f"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d977-00f5-742d-91a1-c6a23d7ca0b7', 15, 1798944785535, 'cYxaEFaZ8KcVoT1KqG9I4t9ZO6SQhH4ItCSR3BLae6s', '[{"action":"payload.read","tenant":"acme","by":"0g2dIpbMPPQoD2NIcVSD","as":"agent","task":"01a2d977-0294-7d42-9ff0-01d482693f4f"}]');
INSERT INTO legate.claims VALUES ('uQ-69SBI1uZOuYxwKc0Qxj', '01a2d977-0218-7b96-82d3-dbe0f3e5db11', 1, 1798944784920);
INSERT INTO legate.claims VALUES ('CsbjsfnlWBw3-OxgLiOhrK', '01a2d977-0266-712b-84f7-e0fd75ed4324', 1, 1798944784999);
INSERT INTO legate.claims VALUES ('Z2EEtCTsuzhkc2mGqgFS-Y', '01a2d977-0294-7d42-9ff0-01d482693f4f', 1, 1798944785053);
INSERT INTO legate.claims VALUES ('j4Zjt8NE6XBtU_3MTvUkD0', '01a2d977-02f0-7bfa-ba8d-dc1977beeb54', 1, 1798944785136);
INSERT INTO legate.claims VALUES ('6CQEdi1ipttZE1jtzVIN-j', '01a2d977-03aa-7fab-b331-16796ead5706', -1, 1798944785322);
INSERT INTO legate.journal VALUES ('01a2d977-0218-7b96-82d3-dbe0f3e5db11', '"stream:story"', '{"order":1,"at":1798944784937,"value":{"result":"hello \u0000 é 😀"}}');
INSERT INTO legate.journal VALUES ('01a2d977-0218-7b96-82d3-dbe0f3e5db11', '"artifact:1:file"', '{"order":2,"at":1798944784962}');
INSERT INTO legate.journal VALUES ('01a2d977-0266-712b-84f7-e0fd75ed4324', '"step:load"', '{"order":1,"at":1798944785017,"value":{"result":"load done"}}');
INSERT INTO legate.journal VALUES ('01a2d977-0294-7d42-9ff0-01d482693f4f', '"step:quote"', '{"order":1,"at":1798944785063,"value":{"result":"quote done"}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.pseudonyms VALUES ('0g2dRbDQXSz-FHya1weF', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"SurL5eSKKHB-WJxheXbr8Qtt7oJi7Sieh41KWPdlNUE"}');
INSERT INTO legate.pseudonyms VALUES ('0g2dIpbMPPQoD2NIcVSD', 'H02NDkd14eT-6x6HkTbqsQ', 'acme', '{"issuer":"https://login.example.com","agent":"ops","chain":[],"mac":"rwvWuDNJfyLJ8EmnkZTl-LW3Wo-8DIF-3PRWjkC7Rr4"}');
INSERT INTO legate.pseudonyms VALUES ('0g2dtTRxNGXVimlQbKKn', 'legate:target0g2dtTRxNGXVimlQbKKn', 'acme', '{"issuer":"legate:target","agent":"keyed","chain":[],"mac":"6Nr0FNpIkc_XPaTXdFqY_k178NGnedoyNiREC4EyE8Y"}');
INSERT INTO legate.replies VALUES ('01a2d977-03aa-7fab-b331-16796ead5706', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 'greet', '"01a2d977-03aa-7f22-91dc-2bad0e6cf937"', 1798944785322, '{"message":{"messageId":"greet","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"greet"}},"answer":{"messageId":"01a2d977-03aa-7fab-b331-16796ead5706","contextId":"01a2d977-03aa-7f22-91dc-2bad0e6cf937","role":"ROLE_AGENT","parts":[{"text":"greet done"}]}}', 0);
INSERT INTO legate.settings VALUES ('database', '16979.17202.7726408909355860311 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2d977-0100-7534-b3aa-fa10c0535200');
INSERT INTO legate.settings VALUES ('secret', 'LqBYz4RFC_n0ND0Wv39c8foogrkoWP0aWCgOwRJqIRpXJPUSTsVvzymBT0x_fNbnkN1fAi_VYS8nFTpbG7YnfWOskHXJvX7faVPb_OYCe9emYBtmUS6nX1PfPlmNLwpX0tadnooXTH5z');
INSERT INTO legate.signing_keys VALUES (1, 'eYRaTil65Vf0XEBMYXo702FEHUx-02aG936K6li3Yi_P_X1sLIvruH5uEQiFA2FmXuDwJoIcFdUIMp4YATc9t6V8RS6Fa_p64fQ76w3MudGNTKNhXIm4jYSB_z5IyNQ0s4k3ncmV5ccarWrmQFnmdSiB8oa49FHmhTP-leW3l5hrX0f3bJ5iDsMKq1cYvXaVU5tzidovQGfYDUQ5Z0ZhJMmJ5fNZ_Ea98Q', 1798944784640, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2d977-0237-780b-9d02-b616296c319d', '01a2d977-00f7-7be7-8e1a-857eb8765eec', 'Test', 1798944784964, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d977-02a5-78f1-89ba-dc86cde807a0', '01a2d977-00f7-7be7-8e1a-857eb8765eec', 'Test', 1798944785064, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d977-0309-7999-9d75-29344d4346c0', '01a2d977-00f7-7be7-8e1a-857eb8765eec', 'Test', 1798944785164, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d977-0375-7b5f-85bb-4d112d08765d', '01a2d977-00f7-7be7-8e1a-857eb8765eec', 'Test', 1798944785275, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0},{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d977-03d9-7b9e-855e-96ca2146a6b4', '01a2d977-00f7-7be7-8e1a-857eb8765eec', 'Test', 1798944785382, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d977-043e-7f8d-8870-af1b86134cec', '01a2d977-00f7-7be7-8e1a-857eb8765eec', 'Test', 1798944785479, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":4,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d977-04a6-7f02-b992-99a99a8ac00e', '01a2d977-00f7-7be7-8e1a-857eb8765eec', 'Test', 1798944785577, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'tell', 'TASK_STATE_COMPLETED', 27, 1);
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'lose', 'TASK_STATE_FAILED', 27, 1);
INSERT INTO legate.task_log VALUES ('01a2d977-0218-7b96-82d3-dbe0f3e5db11', 0, 2, 1798944784920, '{"message":{"messageId":"tell","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"tell"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:53:04.920Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:53:04.920Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d977-0218-7b96-82d3-dbe0f3e5db11', 292, 5, 1798944784937, NULL, '{"event":3,"artifact":{"artifactId":"story","name":"story","parts":[{"text":"hello"}]}},{"event":4,"artifact":{"artifactId":"story","parts":[{"text":" \u0000 é 😀"}]},"append":true},{"event":5,"artifact":{"artifactId":"story","parts":[{"text":""}]},"append":true,"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d977-0218-7b96-82d3-dbe0f3e5db11', 572, 6, 1798944784962, NULL, '{"event":6,"artifact":{"artifactId":"file","name":"file","parts":[{"raw":"AP8=","mediaType":"application/octet-stream","filename":"two.bin"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d977-0218-7b96-82d3-dbe0f3e5db11', 732, 8, 1798944784976, '{"event":8,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-03T02:53:04.976Z"},"metadata":{"legate":{"outcome":"completed"}}}', '{"event":7,"artifact":{"artifactId":"result","name":"result","parts":[{"data":{"length":5},"mediaType":"application/json"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d977-0266-712b-84f7-e0fd75ed4324', 0, 2, 1798944784999, '{"message":{"messageId":"ask","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"ask"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:53:04.999Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:53:04.999Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d977-0266-712b-84f7-e0fd75ed4324', 290, 3, 1798944785035, '{"event":3,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Who?"}],"metadata":{"legate":{"question":"q_ka0GTa2SHoKGpMvP"}}},"timestamp":"2027-01-03T02:53:05.035Z"},"metadata":{"legate":{"question":"q_ka0GTa2SHoKGpMvP"}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d977-0294-7d42-9ff0-01d482693f4f', 0, 2, 1798944785053, '{"message":{"messageId":"pay","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"pay"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:53:05.053Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:53:05.053Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d977-0294-7d42-9ff0-01d482693f4f', 290, 3, 1798944785092, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_K3hoaeR80sqLmmzbkCcgmt. A message cannot approve it."}]},"timestamp":"2027-01-03T02:53:05.092Z"},"metadata":{"legate":{"approval":{"id":"ap_K3hoaeR80sqLmmzbkCcgmt","expiresAt":"2027-01-04T02:53:05.091Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d977-02f0-7bfa-ba8d-dc1977beeb54', 0, 2, 1798944785136, '{"message":{"messageId":"lose","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"lose"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:53:05.136Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:53:05.136Z"}},{"evidence":{"name":"lose","status":"started","at":"2027-01-03T02:53:05.136Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d977-02f0-7bfa-ba8d-dc1977beeb54', 372, 3, 1798944785148, '{"failure":{"summary":"a task failed","errorId":"01a2d977-02fb-7166-b2e9-a1e6efa274ec","ending":{"journaled":0},"message":"Error: Cut off","stack":"Error: Cut off\n    at Object.run (/tmp/wt/lead/test/store/formats/agent.ts:36:91)\n    at execute (/tmp/wt/lead/src/engine/run/execute.ts:43:33)\n    at process.processTicksAndRejections (node:internal/process/task_queues:95:5)"}},{"event":3,"status":{"state":"TASK_STATE_FAILED","message":{"role":"ROLE_AGENT","parts":[{"text":"The agent failed (error id 01a2d977-02fb-7166-b2e9-a1e6efa274ec). Whether its effect happened is unknown."}]},"timestamp":"2027-01-03T02:53:05.148Z"},"metadata":{"legate":{"outcome":"unknown","errorId":"01a2d977-02fb-7166-b2e9-a1e6efa274ec"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2d977-0294-7d42-9ff0-01d482693f4f', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'pay', '"01a2d977-0294-7f81-9cc5-09f953edfb9c"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798944785092, '', 1799031185091, '{"id":"01a2d977-0294-7d42-9ff0-01d482693f4f","contextId":"01a2d977-0294-7f81-9cc5-09f953edfb9c","agent":"Test","major":1,"startedOn":"1.0.0","skill":"pay","effect":"external_write","replayable":true,"principal":{"expiresAt":1798948384000,"credentialId":"JmvASAD2iLOexaDym3w0qbAUzCp_hf69VDG3lH2IIE0","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944785044,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798944785092,"version":3,"logSize":647,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799031185091,"parsedBytes":991,"journaled":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799031185091,"id":"ap_K3hoaeR80sqLmmzbkCcgmt"}]}', 0);
INSERT INTO legate.tasks VALUES ('01a2d977-0218-7b96-82d3-dbe0f3e5db11', 4, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'tell', '"01a2d977-0218-7afd-ba68-da54393add91"', 'TASK_STATE_COMPLETED', 'completed', 1798944784976, '', 0, '{"id":"01a2d977-0218-7b96-82d3-dbe0f3e5db11","contextId":"01a2d977-0218-7afd-ba68-da54393add91","agent":"Test","major":1,"startedOn":"1.0.0","skill":"tell","effect":"read","replayable":true,"principal":{"expiresAt":1798948384000,"credentialId":"JmvASAD2iLOexaDym3w0qbAUzCp_hf69VDG3lH2IIE0","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944784920,"state":"TASK_STATE_COMPLETED","updatedAt":1798944784976,"outcome":"completed","version":4,"logSize":1012,"events":8,"messages":1,"outputBytes":351,"epoch":1,"parsedBytes":999,"journaled":2}', 0);
INSERT INTO legate.tasks VALUES ('01a2d977-0266-712b-84f7-e0fd75ed4324', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'ask', '"01a2d977-0266-7b7d-81d3-c2f17b2a28d0"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798944785035, '', 1799549585027, '{"id":"01a2d977-0266-712b-84f7-e0fd75ed4324","contextId":"01a2d977-0266-7b7d-81d3-c2f17b2a28d0","agent":"Test","major":1,"startedOn":"1.0.0","skill":"ask","effect":"read","replayable":true,"principal":{"expiresAt":1798948384000,"credentialId":"JmvASAD2iLOexaDym3w0qbAUzCp_hf69VDG3lH2IIE0","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944784998,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798944785035,"version":3,"logSize":557,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799549585027,"parsedBytes":989,"journaled":1,"webhooks":["MHOgO2N_GRSPS1zylNQTwG"],"waits":[{"kind":"answer","slot":"ask:name","id":"q_ka0GTa2SHoKGpMvP","until":1799549585027}],"asked":{"slot":"ask:name"}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d977-02f0-7bfa-ba8d-dc1977beeb54', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'lose', '"01a2d977-02f0-7c6c-8c07-b30e35a5a06b"', 'TASK_STATE_FAILED', 'unknown', 1798944785148, '', 0, '{"id":"01a2d977-02f0-7bfa-ba8d-dc1977beeb54","contextId":"01a2d977-02f0-7c6c-8c07-b30e35a5a06b","agent":"Test","major":1,"startedOn":"1.0.0","skill":"lose","effect":"write","replayable":false,"principal":{"expiresAt":1798948384000,"credentialId":"JmvASAD2iLOexaDym3w0qbAUzCp_hf69VDG3lH2IIE0","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944785136,"state":"TASK_STATE_FAILED","updatedAt":1798944785148,"outcome":"unknown","version":2,"logSize":1093,"events":3,"messages":1,"outputBytes":0,"epoch":1,"parsedBytes":817,"effects":{"open":1,"happened":0,"compensable":0}}', 0);
INSERT INTO legate.webhooks VALUES ('01a2d977-0266-712b-84f7-e0fd75ed4324', 'MHOgO2N_GRSPS1zylNQTwG', '01a2d977-0267-759d-9627-273ddbc1d0a3', 2, '', NULL, 3, 557, 0, NULL, NULL, NULL, 1, 'Test', 'acme', 'hOjhXb8zQTLq53XdN3ar_w', 'pcj82gnDBze6SIqDi2cNya', 'LCgWbIDrXWx_pihjTfo4IkeEC3_pNdjJGkautcZ9DSKIyMgiYny1Vqr-_cOWGcjqasCZpxasGy8fCJkQoD-C3wt3INiuIRmWv-d-koO5_meDwo1fmXTWXuDUH3DOk8VuZwEv3M15Qnfd_xbn-w5ZsaZZrh3ab34fvRWZ3yUBLfC9cBMLxr9CdcYvek-4oIHtuJ7NU9Pi65qrd_EICjBl9v7AXWkJSELQs5IRIdDYYa70wAVWoMzkEkRs9tzLt7viEK8qXDl3y8QcAPF3X1VLHiBjpMuyz61bEtWkux-GbOm6GAV9h5DsOroTlRrfRCasuLWMTqHRE73nzsgVr_K-PEKepv_Rx-v3ZmSrbxaYHPoFdgECdVEaMBU12p4PCZ5ruIwXQ8iXEiw7AGqflCEviFzTjFmEHVXLIqC6zoP_B8YVtJkc2s93IiBSU1vXFqn6T2BLLXkh2VbJ8fwW4BlVzJr1TBtHyhtRK8nKN53Nh5RiS3xIzX1YFA');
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
