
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
INSERT INTO legate.api_keys VALUES ('01a2dee8-484b-7fb3-afea-8358fa9e62d7', '0f87db469813dbc1bc79f2c25c942a785ae705c6b9c3047b7178c9444898a59e', 'acme', 'sRZE26lByyo2hyNuqOYDX1TWCuIn2apr6P_C_9jWDSSo_pJl0nACx4p4s1ZbEvqdjBMLj9ZKCJLqq2Fj3WViAGxZHUwrNAnNFG9YDaDxDniFktheA-CYnBxP2kZHIXFTdoPD-ChTPI_Y3la1wiT13yxkcmM_xF611jePXXTTbx0P4pXrvGQvLAXovFzM9fMfGuXPkx3hDsqtrWQqlNkXncCZGbQDi13CoiZg-hQ2KFyoi1BzChn4jt01ufnhIAKTsBAnDxtc5lO9aaSIjNbZxxHwU9IFaV73vLlks8DvdN8bLN-eHSwbyi3dCbKzwaW9eg', 1799036094539, NULL, NULL);
INSERT INTO legate.approvals VALUES ('ap_YmEN16FNHQyZ_LMOhZ_Zb4', '01a2dee8-471c-7927-ad5f-b7bdfde24724', 'acme', 'Test', '"https://login.example.com#ada"', 1799122494337, '{"id":"ap_YmEN16FNHQyZ_LMOhZ_Zb4","taskId":"01a2dee8-471c-7927-ad5f-b7bdfde24724","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"pay","class":"external_write","effect":"pay","args":{"cents":5},"approvers":1,"requestedAt":"2027-01-04T04:14:54.337Z","expiresAt":"2027-01-05T04:14:54.337Z"}', '', 290);
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 1, 1799036093286, 'HupXLE-JZKqEs9RLWFBmzhyFzUbAfRdj374tpqeQWHA', '[{"action":"signing-key.create","detail":{"kid":"Uozz2yGzl_fA124w1Q4ovsQ7c-euY53RxhQ8zZAqaaA"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 2, 1799036093998, 'WR3mlOP0qvkp0ioQJ2amOF4HB25bv8HL_V_WdVcpjsA', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eTW3gluPsbmPpRTY2","as":"user","task":"01a2dee8-462d-7f9e-a3ae-8938e8360425","detail":{"skill":"tell"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 3, 1799036094046, 'DdFjG0HrMEq27uLKEY2oSdU-k9uHbZeWv4VT-VYEraw', '[{"action":"task.end","task":"01a2dee8-462d-7f9e-a3ae-8938e8360425","detail":{"outcome":"completed"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 4, 1799036094134, 'QJHB9LXhm2xPTyfy1mI5658_ODgqgVJtp8wkyrJWdTg', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eTW3gluPsbmPpRTY2","as":"user","task":"01a2dee8-4694-7aee-bbd8-c965c5c546ad","detail":{"skill":"ask"}},{"action":"a2a.push-config.create","tenant":"acme","by":"0g2eTW3gluPsbmPpRTY2","as":"user","task":"01a2dee8-4694-7aee-bbd8-c965c5c546ad"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 5, 1799036094257, 'PY9annbR_NlnuMgjAdts1kDVe1dqZSXnk3gRVc_MQYQ', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eTW3gluPsbmPpRTY2","as":"user","task":"01a2dee8-471c-7927-ad5f-b7bdfde24724","detail":{"skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 6, 1799036094336, 'fbBUJqcKoJzzBR2noPV2jzL2-BobqKmDed6XYO1b4nU', '[{"action":"legate.effect","tenant":"acme","by":"0g2eTW3gluPsbmPpRTY2","as":"user","task":"01a2dee8-471c-7927-ad5f-b7bdfde24724","detail":{"allowed":false,"reason":"An effect of the class external_write needs review","verdict":"review","skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 7, 1799036094376, 'FstpCPWpqxy9d0fWrShu-KbQZ9hO5qgHloNFPhcbamU', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eTW3gluPsbmPpRTY2","as":"user","task":"01a2dee8-47a8-742b-873e-51965fdd9a45","detail":{"skill":"lose"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 8, 1799036094410, '9as8HzcX1eE4WY4_Gq4uzZ8MfLnl7OLvtk0e6RMR_u4', '[{"action":"task.end","task":"01a2dee8-47a8-742b-873e-51965fdd9a45","detail":{"outcome":"unknown","errorId":"01a2dee8-47c9-7f27-8929-71c5c02fe800"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 9, 1799036094539, 'U0Ew6p3LsLwvmDYwz7IjloJRcnlPYmynyrJmkg4KcaI', '[{"action":"key.create","tenant":"acme","by":"0g2e-iXWpyY_sELKwNQY","as":"agent","target":"0g2eDlfuyWF2-sVhq6ai","detail":{"apiKey":"01a2dee8-484b-7fb3-afea-8358fa9e62d7","scopes":""}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 10, 1799036095011, 'LXpb6HAHB6wv4RuR3fvmthazfw2QdQrwhoVFRwkjOLU', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2eTW3gluPsbmPpRTY2","as":"user","detail":{"skill":"greet"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 11, 1799036095205, 'lBIitYlYDTd4pEb9pZ29fuenw5M4OgdVSD_Q1EXVIVM', '[{"action":"payload.read","tenant":"acme","by":"0g2e-iXWpyY_sELKwNQY","as":"agent","task":"01a2dee8-462d-7f9e-a3ae-8938e8360425"},{"action":"payload.read","tenant":"acme","by":"0g2e-iXWpyY_sELKwNQY","as":"agent","task":"01a2dee8-4694-7aee-bbd8-c965c5c546ad"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 12, 1799036095224, 'zHD_j6yelZ2rosRDqyaWXoFQmop9GPT_Fs5wIYrewQI', '[{"action":"payload.read","tenant":"acme","by":"0g2e-iXWpyY_sELKwNQY","as":"agent","task":"01a2dee8-471c-7927-ad5f-b7bdfde24724"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 13, 1799036095241, 'Zn1ZUMc-FFoTR0zMPBHHNRlYWtN-hpIGT4JLw-y5VOQ', '[{"action":"payload.read","tenant":"acme","by":"0g2e-iXWpyY_sELKwNQY","as":"agent","task":"01a2dee8-47a8-742b-873e-51965fdd9a45"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2dee8-434f-7c48-9d47-754c9d056d2d', 14, 1799036095400, 'sCHHYbhAlipIcV6kwkkn6D4hy7DmhC0tVkg9CyBtFK0', '[{"action":"payload.read","tenant":"acme","by":"0g2e-iXWpyY_sELKwNQY","as":"agent","task":"01a2dee8-471c-7927-ad5f-b7bdfde24724"}]');
INSERT INTO legate.claims VALUES ('G6wBigHOJgpoF_k-hRQ1rC', '01a2dee8-462d-7f9e-a3ae-8938e8360425', 1, 1799036093997);
INSERT INTO legate.claims VALUES ('9ZEvZfO0K8VZVfMKq1ssCT', '01a2dee8-4694-7aee-bbd8-c965c5c546ad', 1, 1799036094100);
INSERT INTO legate.claims VALUES ('mW6mo8E9Yb44lCCn-60BdM', '01a2dee8-471c-7927-ad5f-b7bdfde24724', 1, 1799036094257);
INSERT INTO legate.claims VALUES ('_egMov1O2j6L5yCo32Eerj', '01a2dee8-47a8-742b-873e-51965fdd9a45', 1, 1799036094376);
INSERT INTO legate.claims VALUES ('ToLQnJap0N4CE8G9B-OjuT', '01a2dee8-4a22-78aa-a64d-40f8cbedf9ca', -1, 1799036095010);
INSERT INTO legate.journal VALUES ('01a2dee8-462d-7f9e-a3ae-8938e8360425', '"stream:story"', '{"order":1,"at":1799036094028,"value":{"result":"hello \u0000 é 😀"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-462d-7f9e-a3ae-8938e8360425', '"artifact:1:file"', '{"order":2,"at":1799036094041}');
INSERT INTO legate.journal VALUES ('01a2dee8-4694-7aee-bbd8-c965c5c546ad', '"step:load"', '{"order":1,"at":1799036094178,"value":{"result":"load done"}}');
INSERT INTO legate.journal VALUES ('01a2dee8-471c-7927-ad5f-b7bdfde24724', '"step:quote"', '{"order":1,"at":1799036094288,"value":{"result":"quote done"}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.pseudonyms VALUES ('0g2eTW3gluPsbmPpRTY2', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"YburH6wEF3ce6qQJeZdwMMgWLhw5jzcNX8K7_eKrmtA"}');
INSERT INTO legate.pseudonyms VALUES ('0g2e-iXWpyY_sELKwNQY', 'H02NDkd14eT-6x6HkTbqsQ', 'acme', '{"issuer":"https://login.example.com","agent":"ops","chain":[],"mac":"hgxm4VgQZh98kCiCCwETGavSN7F5TUO-FrfPKOjMcfg"}');
INSERT INTO legate.pseudonyms VALUES ('0g2eDlfuyWF2-sVhq6ai', 'legate:target0g2eDlfuyWF2-sVhq6ai', 'acme', '{"issuer":"legate:target","agent":"keyed","chain":[],"mac":"HJZJd-HTU2D8bJ061bta081OXd91cOBTOYp8IIPBBZk"}');
INSERT INTO legate.replies VALUES ('01a2dee8-4a22-78aa-a64d-40f8cbedf9ca', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 'greet', '"01a2dee8-4a22-7674-bd05-1d40bc60745c"', 1799036095010, '{"message":{"messageId":"greet","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"greet"}},"answer":{"messageId":"01a2dee8-4a22-78aa-a64d-40f8cbedf9ca","contextId":"01a2dee8-4a22-7674-bd05-1d40bc60745c","role":"ROLE_AGENT","parts":[{"text":"greet done"}]}}', 0);
INSERT INTO legate.settings VALUES ('database', '16384.16607.7726801020758758486 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2dee8-4366-7f19-ae2a-c96995273581');
INSERT INTO legate.settings VALUES ('secret', '6aCY_tQz95J6aetFq_lSUwClNgkIdr_eaIu8vV5e-TYowAb-sm-GEvKic-SOI5tzl-LQlcKW486NGnn-9fnt9fmZeqRYjbAO8FkBwnYP64qy-rW5DJ-LQrPCtq6Dl_A4M5-Af46oS86S');
INSERT INTO legate.settings VALUES ('retention Test', '3jrLFChjnfsNm3pV1W5l3yudIn-0YJL74BKSrXwl0KGly6UwaalELTWWX5bnTMet1OhNNjQllbz1EfNsYJ3HzVEqnm5AfyStHE9wWKNAPzQjI7bWQ1mn8QaVe7-2EfFatgmmiSbhI-tVkZPseK_ZLbCDVRaiGMthT54pXdkR31DjOSEcgCxFerO91YukGd1Jc94Hp5FVN6h-ACiamrhAGG5EbYF7JtBStUtGweNk7JvOXxcn_v_padZkf_wtBDHl0-kFUGrgvAjFBDlIkLowiX_ZRVQWc-6Gjo2u6Por_EgZ2kMTJT12GcQrpxNA6GQYjOxE4pih4mCYUYtOsFNU5_nniy_SgpPtHqJ4seVNHA8X9CLm2mc1vRCAIDhlPmvtElr49j2Ns6Ivx7geace1TOV5G4qA11Q');
INSERT INTO legate.signing_keys VALUES (1, 'CpJvArIvnbcR-h78C4BnnN5zYLajhV3m8dPnVnnArZ41vNVI_wKQ5dtClxUzxbUeVJ5VM3IN94GXcJV8Nv_uzzjG8Uggaq0evTGtf73O7Jh2pBhbWSONQ_OW0G7TNHVwtikz3lp-M9uTvaJAJAMpfyJojSb6d5StW_xfGrKWuFoTZmBHOrxPTHGJh-SCywywk4LXYV40ZhYP_ZZ6-ptt8OY8mb9cbXgaJA', 1799036093286, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2dee8-4663-7440-bed1-dfd8aabd92d9', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036094065, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-46e3-771a-acec-f57b7bda8691', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036094198, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-4759-7ab5-bcbc-9a8c2a080b15', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036094316, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-47bd-785c-b4c9-3d9db5ebec18', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036094405, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-489d-701b-80be-56aaa07cafcc', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036094647, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-4935-7b6c-9749-271cbe31f81e', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036094804, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-49bb-7561-bf12-83a872ca10b3', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036094971, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-4a39-7e42-b4ad-8038c880d585', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036095035, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-4ab1-7c61-85cb-edad6ddd14c0', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036095180, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-4b27-7752-851e-00e57e6baef1', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036095273, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":4,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-4b8b-721c-b215-21509431a0b5', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036095375, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2dee8-4bf5-73b5-9f35-4b157080862b', '01a2dee8-4351-7f8d-8e44-a1b76ac83956', 'Test', 1799036095483, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.sweeps VALUES ('Test', '01a2dee8-4826-7fbf-afe3-29b4fec4ebe0', 1799036095515, '{"walk":"claims","after":""}');
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'tell', 'TASK_STATE_COMPLETED', 20, 1);
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'lose', 'TASK_STATE_FAILED', 20, 1);
INSERT INTO legate.task_log VALUES ('01a2dee8-462d-7f9e-a3ae-8938e8360425', 0, 2, 1799036093997, '{"message":{"messageId":"tell","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"tell"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:53.997Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:53.997Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-462d-7f9e-a3ae-8938e8360425', 292, 5, 1799036094028, NULL, '{"event":3,"artifact":{"artifactId":"story","name":"story","parts":[{"text":"hello"}]}},{"event":4,"artifact":{"artifactId":"story","parts":[{"text":" \u0000 é 😀"}]},"append":true},{"event":5,"artifact":{"artifactId":"story","parts":[{"text":""}]},"append":true,"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2dee8-462d-7f9e-a3ae-8938e8360425', 572, 6, 1799036094041, NULL, '{"event":6,"artifact":{"artifactId":"file","name":"file","parts":[{"raw":"AP8=","mediaType":"application/octet-stream","filename":"two.bin"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2dee8-462d-7f9e-a3ae-8938e8360425', 732, 8, 1799036094046, '{"event":8,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T04:14:54.046Z"},"metadata":{"legate":{"outcome":"completed"}}}', '{"event":7,"artifact":{"artifactId":"result","name":"result","parts":[{"data":{"length":5},"mediaType":"application/json"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2dee8-4694-7aee-bbd8-c965c5c546ad', 0, 2, 1799036094100, '{"message":{"messageId":"ask","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"ask"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:54.100Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:54.100Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-4694-7aee-bbd8-c965c5c546ad', 290, 3, 1799036094212, '{"event":3,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Who?"}],"metadata":{"legate":{"question":"q_yRqF8YaRXtUg_5kq"}}},"timestamp":"2027-01-04T04:14:54.212Z"},"metadata":{"legate":{"question":"q_yRqF8YaRXtUg_5kq"}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-471c-7927-ad5f-b7bdfde24724', 0, 2, 1799036094257, '{"message":{"messageId":"pay","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"pay"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:54.257Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:54.257Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-471c-7927-ad5f-b7bdfde24724', 290, 3, 1799036094338, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_YmEN16FNHQyZ_LMOhZ_Zb4. A message cannot approve it."}]},"timestamp":"2027-01-04T04:14:54.338Z"},"metadata":{"legate":{"approval":{"id":"ap_YmEN16FNHQyZ_LMOhZ_Zb4","expiresAt":"2027-01-05T04:14:54.337Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-47a8-742b-873e-51965fdd9a45', 0, 2, 1799036094376, '{"message":{"messageId":"lose","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"lose"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:14:54.376Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:14:54.376Z"}},{"evidence":{"name":"lose","status":"started","at":"2027-01-04T04:14:54.376Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2dee8-47a8-742b-873e-51965fdd9a45', 372, 3, 1799036094409, '{"failure":{"summary":"a task failed","errorId":"01a2dee8-47c9-7f27-8929-71c5c02fe800","ending":{"delivered":0},"message":"Error: Cut off","stack":"Error: Cut off\n    at run (agent.ts:1:1)"}},{"event":3,"status":{"state":"TASK_STATE_FAILED","message":{"role":"ROLE_AGENT","parts":[{"text":"The agent failed (error id 01a2dee8-47c9-7f27-8929-71c5c02fe800). Whether its effect happened is unknown."}]},"timestamp":"2027-01-04T04:14:54.409Z"},"metadata":{"legate":{"outcome":"unknown","errorId":"01a2dee8-47c9-7f27-8929-71c5c02fe800"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2dee8-471c-7927-ad5f-b7bdfde24724', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'pay', '"01a2dee8-471c-7a95-aaf8-4baf7369b2db"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1799036094338, '', 1799122494337, '{"id":"01a2dee8-471c-7927-ad5f-b7bdfde24724","contextId":"01a2dee8-471c-7a95-aaf8-4baf7369b2db","agent":"Test","major":1,"startedOn":"1.0.0","skill":"pay","effect":"external_write","replayable":true,"action":"a2a.message.send","createdAt":1799036094236,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1799036094338,"version":3,"logSize":647,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799122494337,"parsedBytes":991,"journaled":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799122494337,"id":"ap_YmEN16FNHQyZ_LMOhZ_Zb4"}],"principal":{"expiresAt":1799039693000,"credentialId":"CE6TQcnGnzVnDHyIsJPrq5NwUaK0tYNpy_ALbMvVexU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-462d-7f9e-a3ae-8938e8360425', 4, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'tell', '"01a2dee8-462d-79be-90c1-9e04269a86cf"', 'TASK_STATE_COMPLETED', 'completed', 1799036094046, '', 0, '{"id":"01a2dee8-462d-7f9e-a3ae-8938e8360425","contextId":"01a2dee8-462d-79be-90c1-9e04269a86cf","agent":"Test","major":1,"startedOn":"1.0.0","skill":"tell","effect":"read","replayable":true,"action":"a2a.message.send","createdAt":1799036093997,"state":"TASK_STATE_COMPLETED","updatedAt":1799036094046,"outcome":"completed","version":4,"logSize":1012,"events":8,"messages":1,"outputBytes":351,"epoch":1,"parsedBytes":999,"journaled":2,"principal":{"expiresAt":1799039693000,"credentialId":"CE6TQcnGnzVnDHyIsJPrq5NwUaK0tYNpy_ALbMvVexU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-4694-7aee-bbd8-c965c5c546ad', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'ask', '"01a2dee8-4694-7177-9275-7736c33c0556"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1799036094212, '', 1799640894197, '{"id":"01a2dee8-4694-7aee-bbd8-c965c5c546ad","contextId":"01a2dee8-4694-7177-9275-7736c33c0556","agent":"Test","major":1,"startedOn":"1.0.0","skill":"ask","effect":"read","replayable":true,"action":"a2a.message.send","createdAt":1799036094100,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1799036094212,"version":3,"logSize":557,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799640894197,"parsedBytes":989,"journaled":1,"webhooks":["nY1OotAjpC2NY5C5tVLeIG"],"waits":[{"kind":"answer","slot":"ask:name","id":"q_yRqF8YaRXtUg_5kq","until":1799640894197}],"asked":{"slot":"ask:name"},"principal":{"expiresAt":1799039693000,"credentialId":"CE6TQcnGnzVnDHyIsJPrq5NwUaK0tYNpy_ALbMvVexU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2dee8-47a8-742b-873e-51965fdd9a45', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'lose', '"01a2dee8-47a8-7593-a218-14c122d8122f"', 'TASK_STATE_FAILED', 'unknown', 1799036094409, '', 0, '{"id":"01a2dee8-47a8-742b-873e-51965fdd9a45","contextId":"01a2dee8-47a8-7593-a218-14c122d8122f","agent":"Test","major":1,"startedOn":"1.0.0","skill":"lose","effect":"write","replayable":false,"action":"a2a.message.send","createdAt":1799036094376,"state":"TASK_STATE_FAILED","updatedAt":1799036094409,"outcome":"unknown","version":2,"logSize":906,"events":3,"messages":1,"outputBytes":0,"epoch":1,"parsedBytes":817,"effects":{"open":1,"happened":0,"compensable":0},"principal":{"expiresAt":1799039693000,"credentialId":"CE6TQcnGnzVnDHyIsJPrq5NwUaK0tYNpy_ALbMvVexU","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.webhooks VALUES ('01a2dee8-4694-7aee-bbd8-c965c5c546ad', 'nY1OotAjpC2NY5C5tVLeIG', '01a2dee8-46b6-779f-b903-eb986bd1f7ea', 3, '', NULL, 3, 557, 0, NULL, NULL, NULL, 1, 'Test', 'acme', 'hOjhXb8zQTLq53XdN3ar_w', '2rDf4Q0PD8tgzyzxnReIa2', 'MX12fmsMqCN_3ohUMG6XLypVcS7QvdlsJ2Maxj0cfGbId9NUzo4RNtu0fIweal9Ce1407FFFfNCPvl29xjoVCz9XVxxip5PN0nE72i38Sc3tAtmtrL1xCNUCTsa_eoanqglHaz89Po7kzzMsw3x3koaIImoHmU2UB426cvlDs5fkwxTQ9lZLwAWo7710SgcFCJPNEH_QmjQz9T3wYE3CyskcWp7s48kURrjRJI9o75ZsfdnHwXDfjUaSH1GAYbKRqdADlph4WVaWD3v6xiSV5Tnr_KJG71UG9ml6P59f4qhAOV0anD7QMhFByGvNHodJKdhFfRCaiQgD2hX9wahA0rKFt2Bp7BzzSsctAL3Do4BR-cJKvWnN4L7tTjhi6eaj5G4dEhtEj7Rrt9FXXHBhAcbQ2G0ZSL3GgGVLnvtQReaE_QYevrsgFSWeZNKC8KdMPs1bFdhOcSE_63V-95Q6GW3oThjcO0AAh-mmZe4Nh49YgvbqHWuSMg');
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
