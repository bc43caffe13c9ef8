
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
INSERT INTO legate.api_keys VALUES ('01a2df29-54a9-790f-9740-28bd53115ec7', '1bef5c8268a99bdca10105a81a7e1b77a8151338861b9bed75b6fb3fa2a95e95', 'acme', 'As5QzXvxTHTFVHbY0DnaiepfOC2gCf94so4ubvDT4PTj6MaE5_a_A-f5dwtK5BlQIgQbVgLcAe08T27B8PyfALL4nlAmvJ3lnIO5xt12Fz7rFcP-HpRXujLTe_rRSqkWeAM-eeJeIUJuxbyaYbShsowt1xaLG1tgc8vJWaCi1qtxJp9i6URy3QZMOY5PKzq8NgX7K-FihjQVKIlBiipRltdmAfbyRHrYLYD-BTsuH0p8QtTNqjqgMKX_kUlyaiL_23XECkFyouG5TnacyiwGxrpDa6GZFZyxgnYNRGeG7FqeqHrglra82QhslYUvwao4kA', 1799040357545, NULL, NULL);
INSERT INTO legate.approvals VALUES ('ap_CGnXVBNeoWbps4i-vJ-2tK', '01a2df29-549a-72fd-ac0c-e61c683db974', 'acme', 'Test', '"https://login.example.com#ada"', 1799126757535, '{"id":"ap_CGnXVBNeoWbps4i-vJ-2tK","taskId":"01a2df29-549a-72fd-ac0c-e61c683db974","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"pay","class":"external_write","effect":"pay","args":{"cents":5},"approvers":1,"requestedAt":"2027-01-04T05:25:57.535Z","expiresAt":"2027-01-05T05:25:57.535Z"}', '', 290);
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 1, 1799040357471, 'Fj8_lx0qpfc81tYgMTL-KQ11SZqr46E9Kr0hEKotWHY', '[{"action":"signing-key.create","detail":{"kid":"TAeyE59LOH5bKp-yakUbZvBBgPRTEzsBKcXH2-zqGvc"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 2, 1799040357510, 'hEqwOIYJo7d13Qsi6FpXr_ZFF5Eh9WYcT8Fd2eCtHP4', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2e0LaGOsKK7yJFBafN","as":"user","task":"01a2df29-5485-7ca7-8e61-0a6c7647fc99","detail":{"skill":"tell"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 3, 1799040357518, 'RghhogTSMyAV2YRjjqcJrVauo-gF-3rA8i77gjx0Y-k', '[{"action":"task.end","task":"01a2df29-5485-7ca7-8e61-0a6c7647fc99","detail":{"outcome":"completed"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 4, 1799040357521, 'zktNICirMSXM5-YvSHiXTvAZAGx8jLMGP7H7PFl8h6c', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2e0LaGOsKK7yJFBafN","as":"user","task":"01a2df29-5491-7e6a-bebb-e6ba83320660","detail":{"skill":"ask"}},{"action":"a2a.push-config.create","tenant":"acme","by":"0g2e0LaGOsKK7yJFBafN","as":"user","task":"01a2df29-5491-7e6a-bebb-e6ba83320660"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 5, 1799040357531, 'zRi-RPMU7FdReDYc2DF5lV2Enc_LrHaUCTre4fr9vi8', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2e0LaGOsKK7yJFBafN","as":"user","task":"01a2df29-549a-72fd-ac0c-e61c683db974","detail":{"skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 6, 1799040357535, 'aJnYzoRZEw7nFY05JWburDfUiPaDqU7PnsXBNWKMLB0', '[{"action":"legate.effect","tenant":"acme","by":"0g2e0LaGOsKK7yJFBafN","as":"user","task":"01a2df29-549a-72fd-ac0c-e61c683db974","detail":{"allowed":false,"reason":"An effect of the class external_write needs review","verdict":"review","skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 7, 1799040357540, 'TRysp5wKOqBrfPsKcheP-76Foxgo-RNb667_4G1E4ZY', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2e0LaGOsKK7yJFBafN","as":"user","task":"01a2df29-54a4-7c72-982b-a69031d33d67","detail":{"skill":"lose"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 8, 1799040357542, 'S8CNunUEONeSx9WIXktrSbs8qw7ubs6R8g1GBZRYj3I', '[{"action":"task.end","task":"01a2df29-54a4-7c72-982b-a69031d33d67","detail":{"outcome":"unknown","errorId":"01a2df29-54a5-7190-a5b6-971b2084e911"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 9, 1799040357545, 'PvPsJE7_hVtV41T60MoWK9pFVu3hPydtVPphK6XNcVM', '[{"action":"key.create","tenant":"acme","by":"0g2eZeartPkQLkr15h-J","as":"agent","target":"0g2eF_nEVcxHxIMU_hKY","detail":{"apiKey":"01a2df29-54a9-790f-9740-28bd53115ec7","scopes":""}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 10, 1799040357581, '9Cyc1skzh9bMd0DbwGXDfQWXuwP2nTpGj_imxd9bqvQ', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2e0LaGOsKK7yJFBafN","as":"user","detail":{"skill":"greet"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 11, 1799040357616, '3jLFaiXPzvfIm9_jrI1EOuXDNWBu2n3-zjXF489Nc8o', '[{"action":"payload.read","tenant":"acme","by":"0g2eZeartPkQLkr15h-J","as":"agent","task":"01a2df29-5485-7ca7-8e61-0a6c7647fc99"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 12, 1799040357629, 'zEv5TBGt4O5tUcMQ4UdCTkAhNFgUuDlzQHJQ9Xy4-AE', '[{"action":"payload.read","tenant":"acme","by":"0g2eZeartPkQLkr15h-J","as":"agent","task":"01a2df29-549a-72fd-ac0c-e61c683db974"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 13, 1799040357631, 'dfvTGNYF8psjMO1gdSO34ffXRUaUhCmvow3sN1dfboc', '[{"action":"payload.read","tenant":"acme","by":"0g2eZeartPkQLkr15h-J","as":"agent","task":"01a2df29-54a4-7c72-982b-a69031d33d67"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 14, 1799040357662, 'NCQ--3ZNdeUbWv4dovFLTLCZ7RNVgyxUpnZz0JcDh2A', '[{"action":"payload.read","tenant":"acme","by":"0g2eZeartPkQLkr15h-J","as":"agent","task":"01a2df29-5491-7e6a-bebb-e6ba83320660"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5458-7477-9d5e-dcb859b4f579', 15, 1799040357699, 'W2St6FpBohYvISLvALwV3PL6w1cc4h520Xybq1BPYC0', '[{"action":"payload.read","tenant":"acme","by":"0g2eZeartPkQLkr15h-J","as":"agent","task":"01a2df29-549a-72fd-ac0c-e61c683db974"}]');
INSERT INTO legate.claims VALUES ('hJ3W0XIJZbKEjKWGO065hy', '01a2df29-5485-7ca7-8e61-0a6c7647fc99', 1, 1799040357510);
INSERT INTO legate.claims VALUES ('kkr0BQTpG6uxGL0TSlPFTr', '01a2df29-5491-7e6a-bebb-e6ba83320660', 1, 1799040357521);
INSERT INTO legate.claims VALUES ('GlK7GsafDkwXnP0FEu0TmV', '01a2df29-549a-72fd-ac0c-e61c683db974', 1, 1799040357531);
INSERT INTO legate.claims VALUES ('4d4mzBxOyK8U4duDLUaD8z', '01a2df29-54a4-7c72-982b-a69031d33d67', 1, 1799040357540);
INSERT INTO legate.claims VALUES ('vOmF2CWoAUzLwA8-yozjYx', '01a2df29-54cc-75d6-a440-ebf46a2e6a6d', -1, 1799040357581);
INSERT INTO legate.journal VALUES ('01a2df29-5485-7ca7-8e61-0a6c7647fc99', '"stream:story"', '{"order":1,"at":1799040357514,"value":{"result":"hello \u0000 é 😀"}}');
INSERT INTO legate.journal VALUES ('01a2df29-5485-7ca7-8e61-0a6c7647fc99', '"artifact:1:file"', '{"order":2,"at":1799040357517}');
INSERT INTO legate.journal VALUES ('01a2df29-5491-7e6a-bebb-e6ba83320660', '"step:load"', '{"order":1,"at":1799040357524,"value":{"result":"load done"}}');
INSERT INTO legate.journal VALUES ('01a2df29-549a-72fd-ac0c-e61c683db974', '"step:quote"', '{"order":1,"at":1799040357533,"value":{"result":"quote done"}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.outbox VALUES ('01a2df29-5491-7e6a-bebb-e6ba83320660', '01a2df29-5564-7705-a0a4-98d714d443d4');
INSERT INTO legate.pseudonyms VALUES ('0g2e0LaGOsKK7yJFBafN', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"VeNAW4KaTA3VWNgwMt-B-5C3p-XKmzCOPy14fIltD8U"}');
INSERT INTO legate.pseudonyms VALUES ('0g2eF_nEVcxHxIMU_hKY', 'legate:target0g2eF_nEVcxHxIMU_hKY', 'acme', '{"issuer":"legate:target","agent":"keyed","chain":[],"mac":"p0vpip44n6C8QAtUctl1QxnAGuQNjOHozQJu1z86T1g"}');
INSERT INTO legate.pseudonyms VALUES ('0g2eZeartPkQLkr15h-J', 'H02NDkd14eT-6x6HkTbqsQ', 'acme', '{"issuer":"https://login.example.com","agent":"ops","chain":[],"mac":"ok0PvkdaXexbcqPlPfy9xiK8AKDAPnzx9lsS_AGsCMk"}');
INSERT INTO legate.replies VALUES ('01a2df29-54cc-75d6-a440-ebf46a2e6a6d', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 'greet', '"01a2df29-54cc-7df3-b96d-865cd8c84dc0"', 1799040357581, '{"message":{"messageId":"greet","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"greet"}},"answer":{"messageId":"01a2df29-54cc-75d6-a440-ebf46a2e6a6d","contextId":"01a2df29-54cc-7df3-b96d-865cd8c84dc0","role":"ROLE_AGENT","parts":[{"text":"greet done"}]}}', 0);
INSERT INTO legate.settings VALUES ('database', '16385.16608.7726819473101257732 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2df29-545e-728f-92bb-1ab5eb8b3045');
INSERT INTO legate.settings VALUES ('secret', 'O30AEBR3uzRCzuYYd2LkDOdC-0eiso-fV8FyoCjZOKdluBm-Z4oCIYv8uSbUA0sErD5B0L7ng7jfUSPfhqEAXzAI9yw9n0Y9DKHa-1yDOgrL8YhLE6iavsuRlvumTfUEur_MM8IHCBZM');
INSERT INTO legate.signing_keys VALUES (1, 'As3oFb2HHxNdwkcGMV12VP-J_XXjyGs4l9PLMtbjS-kgaghfbTYFp3FBJSwwMaLpixy9XRilb6vDdIQqymBPV3Ku35-ACRRDnq53UlSmq1uXM97Nc87GeBHxyNSXOcNIP5NeMClNFKWopyyeQJ9rHXPwB5u5__AmJ3CGDhnetxxYZJyWbCf0Qeji729XNdc2--h9qdoLyzqp01aDVPeLCohKW2hZUJlfXw', 1799040357470, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2df29-54d8-7fd3-a25a-e94dd0962cb4', '01a2df29-545b-7b09-b2c9-052be5203411', 'Test', 1799040357595, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":8,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-553c-76ec-8493-d7465eaf5003', '01a2df29-545b-7b09-b2c9-052be5203411', 'Test', 1799040357694, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":5,"denials":0,"probes":0}]');
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'tell', 'TASK_STATE_COMPLETED', 45, 1);
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'lose', 'TASK_STATE_FAILED', 45, 1);
INSERT INTO legate.task_log VALUES ('01a2df29-5485-7ca7-8e61-0a6c7647fc99', 0, 2, 1799040357510, '{"message":{"messageId":"tell","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"tell"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:57.510Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:57.510Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5485-7ca7-8e61-0a6c7647fc99', 292, 5, 1799040357513, NULL, '{"event":3,"artifact":{"artifactId":"story","name":"story","parts":[{"text":"hello"}]}},{"event":4,"artifact":{"artifactId":"story","parts":[{"text":" \u0000 é 😀"}]},"append":true},{"event":5,"artifact":{"artifactId":"story","parts":[{"text":""}]},"append":true,"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-5485-7ca7-8e61-0a6c7647fc99', 572, 6, 1799040357517, NULL, '{"event":6,"artifact":{"artifactId":"file","name":"file","parts":[{"raw":"AP8=","mediaType":"application/octet-stream","filename":"two.bin"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-5485-7ca7-8e61-0a6c7647fc99', 732, 8, 1799040357517, '{"event":8,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T05:25:57.517Z"},"metadata":{"legate":{"outcome":"completed"}}}', '{"event":7,"artifact":{"artifactId":"result","name":"result","parts":[{"data":{"length":5},"mediaType":"application/json"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-5491-7e6a-bebb-e6ba83320660', 0, 2, 1799040357521, '{"message":{"messageId":"ask","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"ask"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:57.521Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:57.521Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5491-7e6a-bebb-e6ba83320660', 290, 3, 1799040357527, '{"event":3,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Who?"}],"metadata":{"legate":{"question":"q_X1HEE5u1gnACZUnk"}}},"timestamp":"2027-01-04T05:25:57.527Z"},"metadata":{"legate":{"question":"q_X1HEE5u1gnACZUnk"}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-549a-72fd-ac0c-e61c683db974', 0, 2, 1799040357531, '{"message":{"messageId":"pay","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"pay"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:57.531Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:57.531Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-549a-72fd-ac0c-e61c683db974', 290, 3, 1799040357535, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_CGnXVBNeoWbps4i-vJ-2tK. A message cannot approve it."}]},"timestamp":"2027-01-04T05:25:57.535Z"},"metadata":{"legate":{"approval":{"id":"ap_CGnXVBNeoWbps4i-vJ-2tK","expiresAt":"2027-01-05T05:25:57.535Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-54a4-7c72-982b-a69031d33d67', 0, 2, 1799040357540, '{"message":{"messageId":"lose","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"lose"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:57.540Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:57.540Z"}},{"evidence":{"name":"lose","status":"started","at":"2027-01-04T05:25:57.540Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-54a4-7c72-982b-a69031d33d67', 372, 3, 1799040357541, '{"failure":{"summary":"a task failed","errorId":"01a2df29-54a5-7190-a5b6-971b2084e911","ending":{"delivered":0},"message":"Error: Cut off","stack":"Error: Cut off\n    at run (agent.ts:1:1)"}},{"event":3,"status":{"state":"TASK_STATE_FAILED","message":{"role":"ROLE_AGENT","parts":[{"text":"The agent failed (error id 01a2df29-54a5-7190-a5b6-971b2084e911). Whether its effect happened is unknown."}]},"timestamp":"2027-01-04T05:25:57.541Z"},"metadata":{"legate":{"outcome":"unknown","errorId":"01a2df29-54a5-7190-a5b6-971b2084e911"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2df29-5491-7e6a-bebb-e6ba83320660', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'ask', '"01a2df29-5491-7dbb-9a88-08ffa0e5997c"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1799040357527, '', 1799645157525, '{"id":"01a2df29-5491-7e6a-bebb-e6ba83320660","contextId":"01a2df29-5491-7dbb-9a88-08ffa0e5997c","agent":"Test","major":1,"startedOn":"1.0.0","skill":"ask","effect":"read","replayable":true,"action":"a2a.message.send","createdAt":1799040357521,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1799040357527,"version":3,"logSize":557,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799645157525,"parsedBytes":989,"journaled":1,"webhooks":["WX-j_q9kUX0VRmwmDxMGB2"],"waits":[{"kind":"answer","slot":"ask:name","id":"q_X1HEE5u1gnACZUnk","until":1799645157525}],"asked":{"slot":"ask:name"},"principal":{"expiresAt":1799043957000,"credentialId":"59_YoGO-4r15kyrPNi4fnsWdCmjpghgzMLdCusuvfP8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5485-7ca7-8e61-0a6c7647fc99', 4, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'tell', '"01a2df29-5485-716b-b8a2-83de9945814a"', 'TASK_STATE_COMPLETED', 'completed', 1799040357517, '', 0, '{"id":"01a2df29-5485-7ca7-8e61-0a6c7647fc99","contextId":"01a2df29-5485-716b-b8a2-83de9945814a","agent":"Test","major":1,"startedOn":"1.0.0","skill":"tell","effect":"read","replayable":true,"action":"a2a.message.send","createdAt":1799040357509,"state":"TASK_STATE_COMPLETED","updatedAt":1799040357517,"outcome":"completed","version":4,"logSize":1012,"events":8,"messages":1,"outputBytes":351,"epoch":1,"parsedBytes":999,"journaled":2,"principal":{"expiresAt":1799043957000,"credentialId":"59_YoGO-4r15kyrPNi4fnsWdCmjpghgzMLdCusuvfP8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-549a-72fd-ac0c-e61c683db974', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'pay', '"01a2df29-549a-7512-bd4e-bfc3a673d578"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1799040357535, '', 1799126757535, '{"id":"01a2df29-549a-72fd-ac0c-e61c683db974","contextId":"01a2df29-549a-7512-bd4e-bfc3a673d578","agent":"Test","major":1,"startedOn":"1.0.0","skill":"pay","effect":"external_write","replayable":true,"action":"a2a.message.send","createdAt":1799040357530,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1799040357535,"version":3,"logSize":647,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799126757535,"parsedBytes":991,"journaled":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799126757535,"id":"ap_CGnXVBNeoWbps4i-vJ-2tK"}],"principal":{"expiresAt":1799043957000,"credentialId":"59_YoGO-4r15kyrPNi4fnsWdCmjpghgzMLdCusuvfP8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-54a4-7c72-982b-a69031d33d67', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'lose', '"01a2df29-54a4-7a6e-8e26-a0fc5d0f6e81"', 'TASK_STATE_FAILED', 'unknown', 1799040357541, '', 0, '{"id":"01a2df29-54a4-7c72-982b-a69031d33d67","contextId":"01a2df29-54a4-7a6e-8e26-a0fc5d0f6e81","agent":"Test","major":1,"startedOn":"1.0.0","skill":"lose","effect":"write","replayable":false,"action":"a2a.message.send","createdAt":1799040357540,"state":"TASK_STATE_FAILED","updatedAt":1799040357541,"outcome":"unknown","version":2,"logSize":906,"events":3,"messages":1,"outputBytes":0,"epoch":1,"parsedBytes":817,"effects":{"open":1,"happened":0,"compensable":0},"principal":{"expiresAt":1799043957000,"credentialId":"59_YoGO-4r15kyrPNi4fnsWdCmjpghgzMLdCusuvfP8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.webhooks VALUES ('01a2df29-5491-7e6a-bebb-e6ba83320660', 'WX-j_q9kUX0VRmwmDxMGB2', '01a2df29-5491-7b6e-8e05-683b8d359c24', 2, '', NULL, 3, 557, 0, NULL, NULL, NULL, 1, 'Test', 'acme', 'hOjhXb8zQTLq53XdN3ar_w', 'izOog91Addd6OKNSoz4PB0', 'pOHTNSATp_GULGVujpL0AoHOjVKyy2F2Xy1YKbYN3LExkIX2dRWOWv124V4AcLjUiNK5kYO9_Q8bwhIOdnb8WCtAN0T0DUtr_ptqHUDfDQMXDVq0aNUIGDQEj6KVHd_RoL-pL8Ahn2iiHyLKuabrNLwOi4dLQVLHqL5ogc4xNx-WfAWTAoMHFzv_e3zw080aRkFPcJeYG6SIOeuHiVvR8EAmzrXV80Z8k2GHTzhTezGuytpVFdbosuA2E7ZDzFPGr4NtOcSaEmXXGEz0lN4jLmhiFbuUhvqP1_3sD6GTbOHOMMuRcmp6yZcJIp32vTJY5cHymAcHCjxI33m5f6Ni5zpZP3m5PBcyyuAwRoNLDtQr9m0JrXHlC3x-H731opaKnngRrdG4XpS_atkrdRheG65SXh_HvZifgEjBk1hUzgiiQCkrCxGEh4nsrAREhc0Ucl7bR5isAVhGTxiv-5M0VYQlNujUMlLnRl2Ot9gbI_dM5LVw9hK1Mg');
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
