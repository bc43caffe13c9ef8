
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
INSERT INTO legate.approvals VALUES ('ap_UBZqRRUb1fsSBMjzk_4yzY', '01a2df29-5b78-778b-a377-56ffce4b12a3', 'acme', 'Test', '"https://login.example.com#ada"', 1799126759293, '{"id":"ap_UBZqRRUb1fsSBMjzk_4yzY","taskId":"01a2df29-5b78-778b-a377-56ffce4b12a3","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wipe","class":"destructive","args":{"reference":"17855ee7-7e98-49a3-86b4-91700c24f6a3"},"message":{"messageId":"2e33b1af-187f-4acc-8425-4e0c2926e9f2","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}},"approvers":1,"requestedAt":"2027-01-04T05:25:59.293Z","expiresAt":"2027-01-05T05:25:59.293Z"}', '', 319);
INSERT INTO legate.approvals VALUES ('ap_vqDdpnI2gf--KoV20JYowL', '01a2df29-5b86-792f-9903-95e350a2a8c4', 'acme', 'Test', '"https://login.example.com#ada"', 1799126759312, '{"id":"ap_vqDdpnI2gf--KoV20JYowL","taskId":"01a2df29-5b86-792f-9903-95e350a2a8c4","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wait","class":"write","effect":"pay","args":{"review":true},"approvers":1,"requestedAt":"2027-01-04T05:25:59.312Z","expiresAt":"2027-01-05T05:25:59.312Z"}', '', 732);
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 1, 1799040359244, 'XF0R6e0iFVKsCck1wfb5vyP09O8wETooLYuwV1rQIqY', '[{"action":"signing-key.create","detail":{"kid":"ntZqC4kjKLCpjhqH24qyyw3t-rPsbZ0txMJJR1Ahk1U"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 2, 1799040359289, '-p-rZGx7c-krfI1YCMtM_QlS5-287mfdNXHZRMw_qbI', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","detail":{"allowed":false,"reason":"An effect of the class destructive needs review","verdict":"review","skill":"wipe"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b78-778b-a377-56ffce4b12a3","detail":{"skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 3, 1799040359299, 'bpQf4G3ATtdRxu5Gif9i0uG6Njz5Lbfk_s8l3wQc0mw', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b82-71c2-916d-dbb8807815a7","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 4, 1799040359302, 'VANYPP1gZyMLa3WqoyqN5EPTNEtIiLPgFjVweAb_u04', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b82-71c2-916d-dbb8807815a7","detail":{"key":"sijsNqxq9uQyg3kl906iNV","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b86-792f-9903-95e350a2a8c4","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 5, 1799040359304, 'Wy86GetqbXhn_ZKbJz6AJ2GCE7P1Z2wwIERX16w-NsY', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b82-71c2-916d-dbb8807815a7","detail":{"key":"sijsNqxq9uQyg3kl906iNV","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 6, 1799040359307, '8KDvAZCePxIJxrT8xvzx0JhGNmKpi1KhdAcsp73P9Vg', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b86-792f-9903-95e350a2a8c4","detail":{"key":"-3ATKEPAwKz2pmf_FcpcpP","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 7, 1799040359308, 'dD2Sze-COueIjbgAwBgWhil-Uz-XEIDITAqLKADMDdc', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b8c-7704-bb25-e29907981f1c","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 8, 1799040359309, 'zpRxRw4kJHEGSOR-ZjXVSl_SXJlfW3J6yg4EiiJDzVA', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b86-792f-9903-95e350a2a8c4","detail":{"key":"-3ATKEPAwKz2pmf_FcpcpP","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 9, 1799040359316, 'IQJXYm5qQEeAU5bKvoCeQTnHk_iwUxxfPazX9aLSwO4', '[{"action":"legate.effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b86-792f-9903-95e350a2a8c4","detail":{"allowed":false,"reason":"The rule review says review","verdict":"review","rule":"review","skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b8c-7704-bb25-e29907981f1c","detail":{"key":"KnAJ3qs2FDbJCqGSVR6ekS","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b94-7502-9864-b148ef7d2630","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 10, 1799040359318, 'ZYryb5cFA-IllDcKrXub8xgEfgff24DpgfeaapW3NkA', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b8c-7704-bb25-e29907981f1c","detail":{"key":"KnAJ3qs2FDbJCqGSVR6ekS","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 11, 1799040359320, '7iJJEZOAxhEVgsIDllYGfxfq3xB47IT7Zisp3sP79Rc', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b97-785f-957b-c46c7926ba23","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 12, 1799040359321, 'XjtjypVAXzAj0CCLikntBd8rpn9Jj6IYZIYqE1iBBZ4', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b94-7502-9864-b148ef7d2630","detail":{"key":"gY3-tn5qw3Iml4QnMqLtNj","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 13, 1799040359324, '8a458VKNz-rC4GLt_h66jOnpgx9ToWLPVRquyO3Szis', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b94-7502-9864-b148ef7d2630","detail":{"key":"gY3-tn5qw3Iml4QnMqLtNj","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 14, 1799040359325, '_ImvhGeQKyd3Ukbzz04Aic0KK7wAVAvua52qEyBuH90', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b97-785f-957b-c46c7926ba23","detail":{"key":"rFVUlLgvkCNN_0DK00aHp1","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 15, 1799040359326, 'iz7vkDWHoXxVhElmhhP4YYh0ENBkAgYQ8Fq8tJB2qhI', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b9e-7815-9557-a31cfce3d801","detail":{"skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b97-785f-957b-c46c7926ba23","detail":{"key":"rFVUlLgvkCNN_0DK00aHp1","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 16, 1799040359331, 'dKlqskW7XgVwC6gxjDFyoNgRcVVapKlThz_xggOlMQU', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b9e-7815-9557-a31cfce3d801","detail":{"key":"4-DogwO4ncg2pxDvoRES9Y","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 17, 1799040359333, 'pAL2uCZJA9LHkhJwdJEjJMV3L5ovDDyrLm5byx89oQU', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b9e-7815-9557-a31cfce3d801","detail":{"key":"4-DogwO4ncg2pxDvoRES9Y","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 18, 1799040359358, 'I_vZcU3IfuAP0eqOHpKy8U0JpAJNgBCUKAySdWrx3Y0', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"867JZ_cGkC0UezM9_ko5ctZ_LgjR5VF-Bri2Afmsx4A"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 19, 1799040359386, '6ksAthIOdTnbF6lTpYKdcmifu873vAmGQx0o8OIXmPM', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"867JZ_cGkC0UezM9_ko5ctZ_LgjR5VF-Bri2Afmsx4A"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 20, 1799040359387, '22iKJYbQCXlMN3GVwAoegZOtIAJtfDdq6CGtXzN2dIA', '[{"action":"token.mint","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b97-785f-957b-c46c7926ba23","detail":{"peer":"peer","audience":"peer","scopes":"","hops":3,"token":"bda93c42-350b-4a36-a37d-7ba290b458ff","expiresAt":"2027-01-04T05:30:59.000Z"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 21, 1799040359388, '2H0eR3ECSUrOSJBfhYG0ycuhnMK4pvIW5Bbci0UFKMw', '[{"action":"effect","tenant":"acme","by":"0g2eRN6SQ0cnmYNe8Vbw","as":"user","task":"01a2df29-5b97-785f-957b-c46c7926ba23","detail":{"key":"SKbxCC67BQLc4RvHpWfwig","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2df29-5b48-79f2-a244-2c6899663d2a', 22, 1799040359395, '8fHc85PF6vj78h41QjAa6UE3eWfWkzg9h0ezwUL80ww', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"867JZ_cGkC0UezM9_ko5ctZ_LgjR5VF-Bri2Afmsx4A"}}]');
INSERT INTO legate.claims VALUES ('DubvYdrOGG82IIne_hZpFc', '01a2df29-5b78-778b-a377-56ffce4b12a3', 1, 1799040359288);
INSERT INTO legate.claims VALUES ('O3cSVp2M68ibvycoVqqmhL', '01a2df29-5b82-71c2-916d-dbb8807815a7', 1, 1799040359298);
INSERT INTO legate.claims VALUES ('zeUTwhP1D3tMOxFen-dA6x', '01a2df29-5b86-792f-9903-95e350a2a8c4', 1, 1799040359302);
INSERT INTO legate.claims VALUES ('ip1sKxdi1UsfwFOoFokbdZ', '01a2df29-5b8c-7704-bb25-e29907981f1c', 1, 1799040359308);
INSERT INTO legate.claims VALUES ('deM8SoxXk2bNlUSUI7_AIF', '01a2df29-5b94-7502-9864-b148ef7d2630', 1, 1799040359316);
INSERT INTO legate.claims VALUES ('IdwNyZqP4aK6PmqoFzF4ZB', '01a2df29-5b97-785f-957b-c46c7926ba23', 1, 1799040359319);
INSERT INTO legate.claims VALUES ('tcZGEMpia6oYSQ2LFUv8Qk', '01a2df29-5b9e-7815-9557-a31cfce3d801', 1, 1799040359326);
INSERT INTO legate.journal VALUES ('01a2df29-5b78-778b-a377-56ffce4b12a3', '"input"', '{"order":1,"at":1799040359288,"value":{"result":{"reference":"17855ee7-7e98-49a3-86b4-91700c24f6a3"}}}');
INSERT INTO legate.journal VALUES ('01a2df29-5b82-71c2-916d-dbb8807815a7', '"effect:reserve"', '{"order":2,"at":1799040359304,"value":{"name":"reserve","key":"sijsNqxq9uQyg3kl906iNV","status":"happened","startedAt":1799040359302,"shownArgs":{"kind":"question"},"result":1,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2df29-5b86-792f-9903-95e350a2a8c4', '"effect:reserve"', '{"order":2,"at":1799040359309,"value":{"name":"reserve","key":"-3ATKEPAwKz2pmf_FcpcpP","status":"happened","startedAt":1799040359307,"shownArgs":{"kind":"approval"},"result":2,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2df29-5b8c-7704-bb25-e29907981f1c', '"effect:reserve"', '{"order":2,"at":1799040359317,"value":{"name":"reserve","key":"KnAJ3qs2FDbJCqGSVR6ekS","status":"happened","startedAt":1799040359316,"shownArgs":{"kind":"sleep"},"result":3,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2df29-5b8c-7704-bb25-e29907981f1c', '"until:sleep:nap"', '{"order":3,"at":1799040359321,"value":1799043959321}');
INSERT INTO legate.journal VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', '"effect:reserve"', '{"order":2,"at":1799040359324,"value":{"name":"reserve","key":"gY3-tn5qw3Iml4QnMqLtNj","status":"happened","startedAt":1799040359321,"shownArgs":{"kind":"callback"},"result":4,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', '"artifact:1:url"', '{"order":3,"at":1799040359326}');
INSERT INTO legate.journal VALUES ('01a2df29-5b97-785f-957b-c46c7926ba23', '"effect:reserve"', '{"order":2,"at":1799040359326,"value":{"name":"reserve","key":"rFVUlLgvkCNN_0DK00aHp1","status":"happened","startedAt":1799040359325,"shownArgs":{"kind":"delegation"},"result":5,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', '"until:callback:Bkgpi0i-AxmWJ3rk"', '{"order":4,"at":1799040359329,"value":1799645159328}');
INSERT INTO legate.journal VALUES ('01a2df29-5b9e-7815-9557-a31cfce3d801', '"effect:reserve"', '{"order":2,"at":1799040359333,"value":{"name":"reserve","key":"4-DogwO4ncg2pxDvoRES9Y","status":"happened","startedAt":1799040359331,"shownArgs":{"kind":"canceled"},"result":6,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2df29-5b97-785f-957b-c46c7926ba23', '"effect:score"', '{"order":4,"at":1799040359390,"value":{"delegation":{"peer":"peer","task":"t1"},"name":"score","key":"SKbxCC67BQLc4RvHpWfwig","status":"started","startedAt":1799040359388,"shownArgs":{"peer":"peer","scopes":[],"redelegate":true,"input":"Score it"},"harmless":true,"result":{"deadline":1799645159388,"chain":{"hops":3,"via":["K3fmyaHGkNjxol1B"]},"deduplicates":false,"since":1799040359390,"round":0}}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.peers VALUES ('peer', 1, '3bR-ZCyT7LSsm3pjLUj0sCkwIaEYLQFyxq3OBZo0CAIRx1KobYitYgzcv08CDHB8_LaT0HM962K2dVzsKkQMgH_LYko64CHlrFUahcWWFB7P0eovjfuHSs4ODh531XcIwpI_Jqv9dsBg0dRYgqoaXPWooCscwpi5Iswy7SvXG4f3c7MrM0OooGfsJkkAVvwIZdpPv0Zr89ELmSBafV5mXWfM7FwN3VOK0CnXh3zTeNwcSPWXCC9ciyUbk5CCX4RQliS5neqCpmCj9XQbAIqi7CUX1BjyGHfA0-PlwUMfJJLeLFL5lRilDiZoxZQlo3iUwBeBb2jW0vzK52B73HMcCUI3K1GZaVCfOyK5j50DZIXTuXNU4bqZs1p0YI1ECvpsjTYp3tpu2ke5zePpbdd3ihTLakHOskXVtb4-tWh3icFy28NINvZfc-B147nEE4P5og1MkJ98rNXV4jnNjRKfyWlEr_cRFBs53l7rMaM1OuckjY0l_YLwpe6epjM0WPDrkHGozzYQ0riPB1KZdqQQhXWvdA873n51qXydwBpQycfKrW5D9nqSdabL7GaR2EeHAevUvqMBUVu5avIdB7Pf0YiNFjdj1bNYWVNxbxTEPKvgQJCBHgFrSr0sbX1aBwxzQjUDU4uNDa10s-q_bYV6snsFKSUlFeact7XrQKY7Mkkqz679sWYRVPKDD7ak41RMukkiBH9TcmK8qhIY-nVRt9U5M9Di3cVnGL7LC3xN9uL27cc7dA8xcPxwVWSCyDCdTKNa5HkHpfFoXlyePrtFsUCJybPj8fyTmUnMpNWW-nck4hsrthnPMqHzsLL-16P5926K-zsN4H8fDMd90yPIOijiP6iIG-LMeLzwc-qokc1mvyO1FyEscIozVKl7sm4OhcQucxeKtDIl_EAuNVm0nR7L2eOETk3U9_N9ysBh6TaqS2P8RogJ7aavTWm53NxG6L-l8CetZ0_hE3afKcvSOrCA7ednR8tT26_sSiG4RTTTQFd7KYLAflsenrvrjinCzyuGoASkE32PFxqV69sdq6sxR_hZLBniK6LPQUmewNUyWHjz4TUr0qwgRP_5mKQOPO437-wix5803oY9HScJBMNHz-GTvlWk_aqQxvPhGknHux-WdT0qDnXuHiKMgb3KpezucHn7JPi1my0bZl2r-rfaaKYSYNkpjViVHiJc-26cH3gWWW8wQnJ0egxlJ3OakTzfSIgBeifpWSnqr3wb8DTjLDGv5Ve1W7BPhG7YGEEOT1W3LilT713-xh0kXF9NaJp4');
INSERT INTO legate.pseudonyms VALUES ('0g2eRN6SQ0cnmYNe8Vbw', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"AnJe0FCogEPswLxlgix8Sds6tC2oTAgK2YQv4qNyPPg"}');
INSERT INTO legate.settings VALUES ('database', '17302.17525.7726819473101257732 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2df29-5b4c-72c6-a48a-3e0b8c581ccf');
INSERT INTO legate.settings VALUES ('secret', 'MDnLTy3zKquzIsjGLxNV2qvKgfjtUpJjn9d9ot3FpR_gNkc4h98VDSZOjRmdw2pgKCIj5fZnbBOHKjyuJu_IttCbzLoHvHPk5J5eevQw6FF8IcsW-VgwPHWCgTxqKNNs6tpOl-Pi1trW');
INSERT INTO legate.settings VALUES ('retention Test', 'O39sSw11LUlNBoSqFz_8D-fX13qWQKktiiHyFykFvaQ_7G-OS3XUGg5l0esS63AU0Vcid5Tp97kCfbBf5AwwwThatbt6VPU-N9dZnNPJzELJP80ECFnmDSEqvLMgSqdt2IFXukz-L9KYoY2gl_P9vjUKCeWboEpx2TJZ2A8oqPz5-5u2L7lcM4jZ-MxsF1XIxHs_pDAh2IvAi9F3GtZjX2B3_n9-po65T5GCkJ5sZIuF9W_1hiLFQWF6Fx9MkaEiMUJFmUBN280mXT3FBf0TrgVgGLBLfVBu8z-Tm0cVxbVxDQbjNR7-FUItEDAR3ePlX6TJCi-4RgFXrwKlRM1D0yyC2Ah02iAlCADvciuSv4aN55nOuV3mi36wW4YYIkdQAohEmP-9N1fyZJwTTRtbnOa7v375FyI');
INSERT INTO legate.signing_keys VALUES (1, '-s_PL1ca9XYLq6h7VHeiRJ3HFp4JzI231Frjo_nSbrlaOVFrcXl0KveYCQbqaU62T8eSpOdWjdHiMEd0fYm1ryQPICrWsrHix-r6_nGgxRwjAZ9D-PhHBC0mPMVUoaElta1vzXfHlC1HzcCWRYpfZOLUe3d2j_zrK2iM9gz21TIvC09K-OZhlEBpK_Vjqpd7yb0loXrIeAi0DXSSZGF8b-Dm6z5T_ti53g', 1799040359244, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2df29-5bbd-7a12-8a0f-48b1cf3817d1', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040359359, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":7,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":4,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5c21-7bca-ab90-ecb90d7c1d20', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040359458, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5c86-7fb6-995a-51068ff53e23', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040359559, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5ceb-72b0-8a65-a857c200cfbd', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040359660, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5d4f-718e-a53c-35acfcdf8b65', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040359761, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5db2-708a-ab39-e5cd706457bf', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040359859, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5e17-7252-aa17-f044c235b34f', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040359959, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5e7a-7f59-b235-7cd41d2b81a5', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360059, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5edf-7e21-9b00-a83a69f1ae94', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360159, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5f43-7a04-84ef-0195341e4c2c', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360260, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-5fa7-7003-b166-277099a0aee0', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360360, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-600b-7f37-b4f3-f1be54d227e2', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360460, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-6070-79fe-ab07-462b45ffa3dc', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360561, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-60d4-7938-aa50-13144d55b1d3', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360661, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-6137-766b-b0f1-cd2dc348c765', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360760, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-619c-71f6-8d7b-4257f5c72387', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360861, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-6200-7f44-a610-543509051af2', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040360961, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-6264-7af9-bc46-9e4dea6aba01', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040361061, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-62c7-7c3f-a410-500732489946', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040361160, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-632c-70e5-b54d-8f37fa09ebe2', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040361261, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2df29-6391-7cdf-aac6-31458b76e5b4', '01a2df29-5b49-7841-8a8c-63bffdc6a07f', 'Test', 1799040361362, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.sweeps VALUES ('Test', '01a2df29-5f47-7672-b7cf-6cd623fcc979', 1799040360295, '');
INSERT INTO legate.task_log VALUES ('01a2df29-5b78-778b-a377-56ffce4b12a3', 0, 2, 1799040359288, '{"message":{"messageId":"2e33b1af-187f-4acc-8425-4e0c2926e9f2","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:59.288Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:59.288Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b78-778b-a377-56ffce4b12a3', 319, 3, 1799040359293, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The skill wipe is waiting for approval ap_UBZqRRUb1fsSBMjzk_4yzY. A message cannot approve it."}]},"timestamp":"2027-01-04T05:25:59.293Z"},"metadata":{"legate":{"approval":{"id":"ap_UBZqRRUb1fsSBMjzk_4yzY","expiresAt":"2027-01-05T05:25:59.293Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b82-71c2-916d-dbb8807815a7', 0, 2, 1799040359298, '{"message":{"messageId":"d9e973f7-baec-4e9b-bda1-7ca61a2a6622","role":"ROLE_USER","parts":[{"text":"question"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:59.298Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:59.298Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b82-71c2-916d-dbb8807815a7', 327, 3, 1799040359299, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T05:25:59.299Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b82-71c2-916d-dbb8807815a7', 480, 3, 1799040359302, '{"evidence":{"name":"reserve","key":"sijsNqxq9uQyg3kl906iNV","status":"started","at":"2027-01-04T05:25:59.302Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b86-792f-9903-95e350a2a8c4', 0, 2, 1799040359302, '{"message":{"messageId":"ae899a5c-5954-42f1-ab14-97d076471c2d","role":"ROLE_USER","parts":[{"text":"approval"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:59.302Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:59.302Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b82-71c2-916d-dbb8807815a7', 593, 3, 1799040359304, '{"evidence":{"name":"reserve","key":"sijsNqxq9uQyg3kl906iNV","status":"happened","at":"2027-01-04T05:25:59.304Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b86-792f-9903-95e350a2a8c4', 327, 3, 1799040359304, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T05:25:59.304Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b86-792f-9903-95e350a2a8c4', 480, 3, 1799040359307, '{"evidence":{"name":"reserve","key":"-3ATKEPAwKz2pmf_FcpcpP","status":"started","at":"2027-01-04T05:25:59.307Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b82-71c2-916d-dbb8807815a7', 732, 4, 1799040359308, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Which size?"}],"metadata":{"legate":{"question":"q_5pYUt6UiqgwAb3F9"}}},"timestamp":"2027-01-04T05:25:59.308Z"},"metadata":{"legate":{"question":"q_5pYUt6UiqgwAb3F9","schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"size":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}},"required":["size"]}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b8c-7704-bb25-e29907981f1c', 0, 2, 1799040359308, '{"message":{"messageId":"0a0f93eb-8744-4e69-b0dc-c9640d9be004","role":"ROLE_USER","parts":[{"text":"sleep"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:59.308Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:59.308Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b86-792f-9903-95e350a2a8c4', 593, 3, 1799040359309, '{"evidence":{"name":"reserve","key":"-3ATKEPAwKz2pmf_FcpcpP","status":"happened","at":"2027-01-04T05:25:59.309Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b8c-7704-bb25-e29907981f1c', 324, 3, 1799040359310, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T05:25:59.310Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b86-792f-9903-95e350a2a8c4', 732, 4, 1799040359316, '{"event":4,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_vqDdpnI2gf--KoV20JYowL. A message cannot approve it."}]},"timestamp":"2027-01-04T05:25:59.316Z"},"metadata":{"legate":{"approval":{"id":"ap_vqDdpnI2gf--KoV20JYowL","expiresAt":"2027-01-05T05:25:59.312Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b8c-7704-bb25-e29907981f1c', 477, 3, 1799040359316, '{"evidence":{"name":"reserve","key":"KnAJ3qs2FDbJCqGSVR6ekS","status":"started","at":"2027-01-04T05:25:59.316Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', 0, 2, 1799040359316, '{"message":{"messageId":"ae4e00c8-6313-4584-a902-40427fd3dfb4","role":"ROLE_USER","parts":[{"text":"callback"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:59.316Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:59.316Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b8c-7704-bb25-e29907981f1c', 590, 3, 1799040359317, '{"evidence":{"name":"reserve","key":"KnAJ3qs2FDbJCqGSVR6ekS","status":"happened","at":"2027-01-04T05:25:59.317Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', 327, 3, 1799040359317, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T05:25:59.317Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b97-785f-957b-c46c7926ba23', 0, 2, 1799040359319, '{"message":{"messageId":"ee68d413-f52a-49b6-b302-13162af47d2b","role":"ROLE_USER","parts":[{"text":"delegation"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:59.319Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:59.319Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', 480, 3, 1799040359321, '{"evidence":{"name":"reserve","key":"gY3-tn5qw3Iml4QnMqLtNj","status":"started","at":"2027-01-04T05:25:59.321Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b97-785f-957b-c46c7926ba23', 329, 3, 1799040359321, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T05:25:59.321Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', 593, 3, 1799040359324, '{"evidence":{"name":"reserve","key":"gY3-tn5qw3Iml4QnMqLtNj","status":"happened","at":"2027-01-04T05:25:59.324Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b97-785f-957b-c46c7926ba23', 482, 3, 1799040359325, '{"evidence":{"name":"reserve","key":"rFVUlLgvkCNN_0DK00aHp1","status":"started","at":"2027-01-04T05:25:59.325Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', 732, 4, 1799040359326, NULL, '{"event":4,"artifact":{"artifactId":"url","name":"url","parts":[{"text":"/_legate/callbacks/01a2df29-5b94-7502-9864-b148ef7d2630.Bkgpi0i-AxmWJ3rk.JbV3cVeHxcBFtwdCYEmEIFAEcficLBth"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2df29-5b97-785f-957b-c46c7926ba23', 595, 3, 1799040359326, '{"evidence":{"name":"reserve","key":"rFVUlLgvkCNN_0DK00aHp1","status":"happened","at":"2027-01-04T05:25:59.326Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b9e-7815-9557-a31cfce3d801', 0, 2, 1799040359326, '{"message":{"messageId":"5c17054a-7562-47f5-b583-94824b951e77","role":"ROLE_USER","parts":[{"text":"canceled"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T05:25:59.326Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T05:25:59.326Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b9e-7815-9557-a31cfce3d801', 327, 3, 1799040359327, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-04T05:25:59.327Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b9e-7815-9557-a31cfce3d801', 480, 3, 1799040359331, '{"evidence":{"name":"reserve","key":"4-DogwO4ncg2pxDvoRES9Y","status":"started","at":"2027-01-04T05:25:59.331Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b9e-7815-9557-a31cfce3d801', 593, 3, 1799040359333, '{"evidence":{"name":"reserve","key":"4-DogwO4ncg2pxDvoRES9Y","status":"happened","at":"2027-01-04T05:25:59.333Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2df29-5b9e-7815-9557-a31cfce3d801', 732, 4, 1799040359338, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Anything?"}],"metadata":{"legate":{"question":"q_7KcDuyCe36waFgBb"}}},"timestamp":"2027-01-04T05:25:59.338Z"},"metadata":{"legate":{"question":"q_7KcDuyCe36waFgBb"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2df29-5b78-778b-a377-56ffce4b12a3', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wipe', '"01a2df29-5b78-7810-82a3-fffde18ce1a4"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1799040359293, '', 1799126759293, '{"id":"01a2df29-5b78-778b-a377-56ffce4b12a3","contextId":"01a2df29-5b78-7810-82a3-fffde18ce1a4","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wipe","effect":"destructive","replayable":false,"action":"a2a.message.send","input":"journal","createdAt":1799040359288,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1799040359293,"version":2,"logSize":672,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799126759293,"parsedBytes":1278,"journaled":1,"waits":[{"kind":"approval","slot":"approval","until":1799126759293,"id":"ap_UBZqRRUb1fsSBMjzk_4yzY"}],"principal":{"expiresAt":1799043959000,"credentialId":"5dNCmq-A06DroHemu6AlTsqt-7SN7atrFZZf8nChbpU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5b82-71c2-916d-dbb8807815a7', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2df29-5b82-788b-b93b-caf4d65e85d1"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1799040359308, '', 1799645159307, '{"id":"01a2df29-5b82-71c2-916d-dbb8807815a7","contextId":"01a2df29-5b82-788b-b93b-caf4d65e85d1","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799040359298,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1799040359308,"version":5,"logSize":1206,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799645159307,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:size","id":"q_5pYUt6UiqgwAb3F9","until":1799645159307}],"asked":{"slot":"ask:size"},"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799043959000,"credentialId":"5dNCmq-A06DroHemu6AlTsqt-7SN7atrFZZf8nChbpU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5b86-792f-9903-95e350a2a8c4', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2df29-5b86-7612-9044-a2dc2578cfd5"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1799040359316, '', 1799126759312, '{"id":"01a2df29-5b86-792f-9903-95e350a2a8c4","contextId":"01a2df29-5b86-7612-9044-a2dc2578cfd5","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799040359302,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1799040359316,"version":5,"logSize":1089,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799126759312,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799126759312,"id":"ap_vqDdpnI2gf--KoV20JYowL"}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799043959000,"credentialId":"5dNCmq-A06DroHemu6AlTsqt-7SN7atrFZZf8nChbpU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5b94-7502-9864-b148ef7d2630', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2df29-5b94-7be1-b5e3-565460c2fc47"', 'TASK_STATE_WORKING', NULL, 1799040359317, '', 1799645159328, '{"id":"01a2df29-5b94-7502-9864-b148ef7d2630","contextId":"01a2df29-5b94-7be1-b5e3-565460c2fc47","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799040359316,"state":"TASK_STATE_WORKING","updatedAt":1799040359317,"version":6,"logSize":932,"events":4,"messages":1,"outputBytes":242,"epoch":1,"dueAt":1799645159328,"parsedBytes":2015,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"callback:Bkgpi0i-AxmWJ3rk","until":1799645159328}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799043959000,"credentialId":"5dNCmq-A06DroHemu6AlTsqt-7SN7atrFZZf8nChbpU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5b8c-7704-bb25-e29907981f1c', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2df29-5b8c-7b55-904f-b62ba5511754"', 'TASK_STATE_WORKING', NULL, 1799040359310, '', 1799043959321, '{"id":"01a2df29-5b8c-7704-bb25-e29907981f1c","contextId":"01a2df29-5b8c-7b55-904f-b62ba5511754","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799040359308,"state":"TASK_STATE_WORKING","updatedAt":1799040359310,"version":6,"logSize":729,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799043959321,"parsedBytes":2003,"journaled":3,"progress":1,"waits":[{"kind":"time","slot":"sleep:nap","until":1799043959321}],"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799043959000,"credentialId":"5dNCmq-A06DroHemu6AlTsqt-7SN7atrFZZf8nChbpU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5b97-785f-957b-c46c7926ba23', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2df29-5b97-743b-8d55-82f6ad48cdff"', 'TASK_STATE_WORKING', NULL, 1799040359321, '', 1799040361890, '{"id":"01a2df29-5b97-785f-957b-c46c7926ba23","contextId":"01a2df29-5b97-743b-8d55-82f6ad48cdff","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799040359319,"state":"TASK_STATE_WORKING","updatedAt":1799040359321,"version":7,"logSize":734,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799040361890,"parsedBytes":4413,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"poll::score","until":1799040361890,"polls":true}],"effects":{"open":0,"happened":1,"compensable":2},"principal":{"expiresAt":1799043959000,"credentialId":"5dNCmq-A06DroHemu6AlTsqt-7SN7atrFZZf8nChbpU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2df29-5b9e-7815-9557-a31cfce3d801', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2df29-5b9e-757f-a460-cb74e292dbd8"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1799040359338, '', 1799645159335, '{"id":"01a2df29-5b9e-7815-9557-a31cfce3d801","contextId":"01a2df29-5b9e-757f-a460-cb74e292dbd8","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"action":"a2a.message.send","createdAt":1799040359326,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1799040359338,"version":5,"logSize":1004,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799645159335,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:never","id":"q_7KcDuyCe36waFgBb","until":1799645159335}],"asked":{"slot":"ask:never"},"effects":{"open":0,"happened":1,"compensable":1},"principal":{"expiresAt":1799043959000,"credentialId":"5dNCmq-A06DroHemu6AlTsqt-7SN7atrFZZf8nChbpU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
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
