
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
INSERT INTO legate.api_keys VALUES ('01a2d99f-7db7-7192-aca4-58d698edde53', 'dd9d7462d1885cc5c223ac7375992a31b33cd96fa0362819fb279affa94780b3', 'acme', 'Ym0LCZSqEJ9KScsa6IrjHasX_88Eg3uGfYW3S1hCB5Y3bA9s_M4P8MzgrcHR76I_js_8VPkC_tKK09AXx8AgXx-zATA5RGqjOFCasokQZCghR1Vo9RioU4i9mawAM-81nC77x-vKS9_j0UETZEeV28pXUEwJSB3SDI0dGjIHt0fjXELxkpPPPKgcXxm3-o4hqy8lvBYE-l4LuFTqGUae9d5h63wdS9IjDhEtvkrdebZHhu55zlhpw0Da7F0YaFDSTqrJ-C4iq9RVCXH4F_uczeeV0sGJ5cPRpVGSHP3MCHjdzZC9HbKVwxd3LqP4YpsnPQ', 1798947438007, NULL, NULL);
INSERT INTO legate.approvals VALUES ('ap_RLUjWlFLJ2Bv0Fbm3-DpCR', '01a2d99f-7d4a-7211-9617-af0550f73df9', 'acme', 'Test', '"https://login.example.com#ada"', 1799033837953, '{"id":"ap_RLUjWlFLJ2Bv0Fbm3-DpCR","taskId":"01a2d99f-7d4a-7211-9617-af0550f73df9","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"pay","class":"external_write","effect":"pay","args":{"cents":5},"approvers":1,"requestedAt":"2027-01-03T03:37:17.953Z","expiresAt":"2027-01-04T03:37:17.953Z"}', '', 290);
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 1, 1798947437718, 'D6-F4KidaF5j46N3ausTVptjtJubI5uO1h6OcG8mPs8', '[{"action":"signing-key.create","detail":{"kid":"5WPT3LjtGJ-Ahqk96Y6pmdBXx7s3yosMvSrY3RUzwJc"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 2, 1798947437775, 'D62zFnU7KcnfTacA0tHtMWM2_QWKVg_1awFSQ2KCgDg', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dPw2NXBMBphE3z1xl","as":"user","task":"01a2d99f-7cce-7932-88cc-01aa05267e86","detail":{"skill":"tell"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 3, 1798947437805, 'NfLM135G-Q5SbkrSQlJMWnY12zds5oAJX6eWEbWG410', '[{"action":"task.end","task":"01a2d99f-7cce-7932-88cc-01aa05267e86","detail":{"outcome":"completed"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 4, 1798947437816, 'pKTA0DwWTUmgy97gV00b4JDXikH48DHlyopdEl0nDdk', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dPw2NXBMBphE3z1xl","as":"user","task":"01a2d99f-7cf7-742b-a387-633b2dfc49a8","detail":{"skill":"ask"}},{"action":"a2a.push-config.create","tenant":"acme","by":"0g2dPw2NXBMBphE3z1xl","as":"user","task":"01a2d99f-7cf7-742b-a387-633b2dfc49a8"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 5, 1798947437898, 'OK-8A8qbcsBq7FmHVv2MIehBv6E4EhkuAAt1xiCG4Fo', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dPw2NXBMBphE3z1xl","as":"user","task":"01a2d99f-7d4a-7211-9617-af0550f73df9","detail":{"skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 6, 1798947437948, '_BtylGG0SyDNPJzSNEwO3OpAQdBsj-KMb8EDPW7NO0M', '[{"action":"legate.effect","tenant":"acme","by":"0g2dPw2NXBMBphE3z1xl","as":"user","task":"01a2d99f-7d4a-7211-9617-af0550f73df9","detail":{"allowed":false,"reason":"An effect of the class external_write needs review","verdict":"review","skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 7, 1798947437988, 'foyPeiHLQjBoakvjAdQrtIP5ApG34uBv5v-RArrpink', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dPw2NXBMBphE3z1xl","as":"user","task":"01a2d99f-7da3-77f1-ac85-f7201b31cfe5","detail":{"skill":"lose"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 8, 1798947437993, 'Z1CmzBwc8jEovaKfOkHIyetionf2MbSVVIT6bSC9ryg', '[{"action":"task.end","task":"01a2d99f-7da3-77f1-ac85-f7201b31cfe5","detail":{"outcome":"unknown","errorId":"01a2d99f-7da9-7d65-bea1-dbd52ec6aee2"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 9, 1798947438014, '-Yv_HF7Lvdv_42Y1tj7drqqO1HbH6a4IxSIuKw1PLzs', '[{"action":"key.create","tenant":"acme","by":"0g2du71XZch__B8lwZgX","as":"agent","target":"0g2dBTNqOVbuLdA6Z56h","detail":{"apiKey":"01a2d99f-7db7-7192-aca4-58d698edde53","scopes":""}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 10, 1798947438072, 'CqtS3-5WHzHtwCDiPKAExReoDz7QbW4acsbu1VIgSZs', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dPw2NXBMBphE3z1xl","as":"user","detail":{"skill":"greet"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 11, 1798947438100, '78eThLC4JSz0F6xx2AOOlNLxp1c40hz4dVx1t33xqxw', '[{"action":"payload.read","tenant":"acme","by":"0g2du71XZch__B8lwZgX","as":"agent","task":"01a2d99f-7cce-7932-88cc-01aa05267e86"},{"action":"payload.read","tenant":"acme","by":"0g2du71XZch__B8lwZgX","as":"agent","task":"01a2d99f-7cf7-742b-a387-633b2dfc49a8"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 12, 1798947438111, 'Rxq7VG66W_FXDYA7-IieTsNpzrZFtefSR4QZXZa6qaE', '[{"action":"payload.read","tenant":"acme","by":"0g2du71XZch__B8lwZgX","as":"agent","task":"01a2d99f-7d4a-7211-9617-af0550f73df9"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 13, 1798947438118, '5xD3-lrtGOJUJzaXDP6sKODhpr-1FVQ6Xg3cJHro9wg', '[{"action":"payload.read","tenant":"acme","by":"0g2du71XZch__B8lwZgX","as":"agent","task":"01a2d99f-7da3-77f1-ac85-f7201b31cfe5"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d99f-7c90-72d9-8025-73368f770efb', 14, 1798947438149, 'KBZAq0jXHaVZUwhOLZCAB5rT62ebe2u4A5_WXYIicro', '[{"action":"payload.read","tenant":"acme","by":"0g2du71XZch__B8lwZgX","as":"agent","task":"01a2d99f-7d4a-7211-9617-af0550f73df9"}]');
INSERT INTO legate.claims VALUES ('AgXudtaQQ3ACkY0NK4nQnf', '01a2d99f-7cce-7932-88cc-01aa05267e86', 1, 1798947437774);
INSERT INTO legate.claims VALUES ('sHPfBGjrU_0O7E53o5P-5u', '01a2d99f-7cf7-742b-a387-633b2dfc49a8', 1, 1798947437816);
INSERT INTO legate.claims VALUES ('H6X-2za8NF734Wasoco8Rx', '01a2d99f-7d4a-7211-9617-af0550f73df9', 1, 1798947437898);
INSERT INTO legate.claims VALUES ('8Yge_RZbCeY3vH7jbcQZgE', '01a2d99f-7da3-77f1-ac85-f7201b31cfe5', 1, 1798947437987);
INSERT INTO legate.claims VALUES ('WDFqtohoPJSY7ehomoZqkT', '01a2d99f-7df8-7079-8caa-4e95cd743a89', -1, 1798947438072);
INSERT INTO legate.journal VALUES ('01a2d99f-7cce-7932-88cc-01aa05267e86', '"stream:story"', '{"order":1,"at":1798947437782,"value":{"result":"hello \u0000 é 😀"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-7cce-7932-88cc-01aa05267e86', '"artifact:1:file"', '{"order":2,"at":1798947437798}');
INSERT INTO legate.journal VALUES ('01a2d99f-7cf7-742b-a387-633b2dfc49a8', '"step:load"', '{"order":1,"at":1798947437824,"value":{"result":"load done"}}');
INSERT INTO legate.journal VALUES ('01a2d99f-7d4a-7211-9617-af0550f73df9', '"step:quote"', '{"order":1,"at":1798947437925,"value":{"result":"quote done"}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.outbox VALUES ('01a2d99f-7cf7-742b-a387-633b2dfc49a8', '01a2d99f-7e57-7124-a763-42f849d972b7');
INSERT INTO legate.pseudonyms VALUES ('0g2dPw2NXBMBphE3z1xl', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"l8FNt7bX6dYEj07QHFCcLizT8qi0-PAZKR1HsONPBVA"}');
INSERT INTO legate.pseudonyms VALUES ('0g2dBTNqOVbuLdA6Z56h', 'legate:target0g2dBTNqOVbuLdA6Z56h', 'acme', '{"issuer":"legate:target","agent":"keyed","chain":[],"mac":"MGGNRyefiXw_LCMz6eiUgkfiQMMtaOTwjQTF3zR5Ezk"}');
INSERT INTO legate.pseudonyms VALUES ('0g2du71XZch__B8lwZgX', 'H02NDkd14eT-6x6HkTbqsQ', 'acme', '{"issuer":"https://login.example.com","agent":"ops","chain":[],"mac":"d7wscRlykwzD8xSYv5IyOGGyzrPrnw6DnAD1_YY1FQI"}');
INSERT INTO legate.replies VALUES ('01a2d99f-7df8-7079-8caa-4e95cd743a89', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 'greet', '"01a2d99f-7df8-7396-aebc-b962c48c518f"', 1798947438072, '{"message":{"messageId":"greet","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"greet"}},"answer":{"messageId":"01a2d99f-7df8-7079-8caa-4e95cd743a89","contextId":"01a2d99f-7df8-7396-aebc-b962c48c518f","role":"ROLE_AGENT","parts":[{"text":"greet done"}]}}', 0);
INSERT INTO legate.settings VALUES ('database', '16384.16607.7726420370566713064 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2d99f-7c96-7e51-9799-09ec6a85267e');
INSERT INTO legate.settings VALUES ('secret', 'Aud3B9mH4DmOX34VyZMT1gWUI98_5NRXEdN6zk7XXAQylqVyNZDto42LA6LJ8ABq5PDWBLWLU8Ku0DGoFFeiFnDA0iQgv-z6A0vbVta93IV3TjWjCwxJ_K8M95K3E5B5rJ-U04xyNPwn');
INSERT INTO legate.signing_keys VALUES (1, 'IBtOmcRT8N5_9z1ZdE-bx2XWBQmiPXg3xy7iFGRehJek4Ak9vbhmUBeSrYFgtCsxnUWat31JRpvjseH4PWkG74Nn3EFhm9sGZDqRlY9zewysOsCxcasKidJxnUKWemGSysJjIBV4FKBVS5bvYDnCWaxz2EiIPSt0ibfiAWk2GA0mjNd6ajt2_gS9ZW3deeWNfpywjqDUK1Vvw0ym_IQv44P439xa7SJcZg', 1798947437718, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2d99f-7d21-76ca-a403-aa44c9d8300a', '01a2d99f-7c91-76ea-9cdf-337b3736daa2', 'Test', 1798947437862, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-7d89-7b85-9d5c-e023b7287d45', '01a2d99f-7c91-76ea-9cdf-337b3736daa2', 'Test', 1798947437965, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d99f-7df7-710b-95de-d4182639cf5a', '01a2d99f-7c91-76ea-9cdf-337b3736daa2', 'Test', 1798947438074, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":4,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'tell', 'TASK_STATE_COMPLETED', 43, 1);
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'lose', 'TASK_STATE_FAILED', 43, 1);
INSERT INTO legate.task_log VALUES ('01a2d99f-7cce-7932-88cc-01aa05267e86', 0, 2, 1798947437774, '{"message":{"messageId":"tell","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"tell"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:17.774Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:17.774Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-7cce-7932-88cc-01aa05267e86', 292, 5, 1798947437782, NULL, '{"event":3,"artifact":{"artifactId":"story","name":"story","parts":[{"text":"hello"}]}},{"event":4,"artifact":{"artifactId":"story","parts":[{"text":" \u0000 é 😀"}]},"append":true},{"event":5,"artifact":{"artifactId":"story","parts":[{"text":""}]},"append":true,"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d99f-7cce-7932-88cc-01aa05267e86', 572, 6, 1798947437797, NULL, '{"event":6,"artifact":{"artifactId":"file","name":"file","parts":[{"raw":"AP8=","mediaType":"application/octet-stream","filename":"two.bin"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d99f-7cce-7932-88cc-01aa05267e86', 732, 8, 1798947437805, '{"event":8,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-03T03:37:17.805Z"},"metadata":{"legate":{"outcome":"completed"}}}', '{"event":7,"artifact":{"artifactId":"result","name":"result","parts":[{"data":{"length":5},"mediaType":"application/json"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d99f-7cf7-742b-a387-633b2dfc49a8', 0, 2, 1798947437816, '{"message":{"messageId":"ask","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"ask"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:17.816Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:17.816Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-7cf7-742b-a387-633b2dfc49a8', 290, 3, 1798947437859, '{"event":3,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Who?"}],"metadata":{"legate":{"question":"q_5h5qtTNI48ZrXAKx"}}},"timestamp":"2027-01-03T03:37:17.859Z"},"metadata":{"legate":{"question":"q_5h5qtTNI48ZrXAKx"}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-7d4a-7211-9617-af0550f73df9', 0, 2, 1798947437898, '{"message":{"messageId":"pay","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"pay"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:17.898Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:17.898Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-7d4a-7211-9617-af0550f73df9', 290, 3, 1798947437963, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_RLUjWlFLJ2Bv0Fbm3-DpCR. A message cannot approve it."}]},"timestamp":"2027-01-03T03:37:17.963Z"},"metadata":{"legate":{"approval":{"id":"ap_RLUjWlFLJ2Bv0Fbm3-DpCR","expiresAt":"2027-01-04T03:37:17.953Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-7da3-77f1-ac85-f7201b31cfe5', 0, 2, 1798947437987, '{"message":{"messageId":"lose","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"lose"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T03:37:17.987Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T03:37:17.987Z"}},{"evidence":{"name":"lose","status":"started","at":"2027-01-03T03:37:17.987Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d99f-7da3-77f1-ac85-f7201b31cfe5', 372, 3, 1798947437993, '{"failure":{"summary":"a task failed","errorId":"01a2d99f-7da9-7d65-bea1-dbd52ec6aee2","ending":{"delivered":0},"message":"Error: Cut off","stack":"Error: Cut off\n    at run (agent.ts:1:1)"}},{"event":3,"status":{"state":"TASK_STATE_FAILED","message":{"role":"ROLE_AGENT","parts":[{"text":"The agent failed (error id 01a2d99f-7da9-7d65-bea1-dbd52ec6aee2). Whether its effect happened is unknown."}]},"timestamp":"2027-01-03T03:37:17.993Z"},"metadata":{"legate":{"outcome":"unknown","errorId":"01a2d99f-7da9-7d65-bea1-dbd52ec6aee2"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2d99f-7d4a-7211-9617-af0550f73df9', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'pay', '"01a2d99f-7d4a-7900-be8c-099e3806e667"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798947437963, '', 1799033837953, '{"id":"01a2d99f-7d4a-7211-9617-af0550f73df9","contextId":"01a2d99f-7d4a-7900-be8c-099e3806e667","agent":"Test","major":1,"startedOn":"1.0.0","skill":"pay","effect":"external_write","replayable":true,"action":"a2a.message.send","createdAt":1798947437898,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798947437963,"version":3,"logSize":647,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799033837953,"parsedBytes":991,"journaled":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799033837953,"id":"ap_RLUjWlFLJ2Bv0Fbm3-DpCR"}],"principal":{"expiresAt":1798951037000,"credentialId":"T3Z76WsIGHfWucJ2QX2cQHZwsEckHhuL3RECrtF4EbI","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-7cce-7932-88cc-01aa05267e86', 4, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'tell', '"01a2d99f-7cce-70c4-9f84-656cb6217081"', 'TASK_STATE_COMPLETED', 'completed', 1798947437805, '', 0, '{"id":"01a2d99f-7cce-7932-88cc-01aa05267e86","contextId":"01a2d99f-7cce-70c4-9f84-656cb6217081","agent":"Test","major":1,"startedOn":"1.0.0","skill":"tell","effect":"read","replayable":true,"action":"a2a.message.send","createdAt":1798947437774,"state":"TASK_STATE_COMPLETED","updatedAt":1798947437805,"outcome":"completed","version":4,"logSize":1012,"events":8,"messages":1,"outputBytes":351,"epoch":1,"parsedBytes":999,"journaled":2,"principal":{"expiresAt":1798951037000,"credentialId":"T3Z76WsIGHfWucJ2QX2cQHZwsEckHhuL3RECrtF4EbI","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-7cf7-742b-a387-633b2dfc49a8', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'ask', '"01a2d99f-7cf7-750a-83f1-9bb8440fd8f6"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798947437859, '', 1799552237851, '{"id":"01a2d99f-7cf7-742b-a387-633b2dfc49a8","contextId":"01a2d99f-7cf7-750a-83f1-9bb8440fd8f6","agent":"Test","major":1,"startedOn":"1.0.0","skill":"ask","effect":"read","replayable":true,"action":"a2a.message.send","createdAt":1798947437815,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798947437859,"version":3,"logSize":557,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799552237851,"parsedBytes":989,"journaled":1,"webhooks":["_YdEUsViZpwwp0ukUSDoGd"],"waits":[{"kind":"answer","slot":"ask:name","id":"q_5h5qtTNI48ZrXAKx","until":1799552237851}],"asked":{"slot":"ask:name"},"principal":{"expiresAt":1798951037000,"credentialId":"T3Z76WsIGHfWucJ2QX2cQHZwsEckHhuL3RECrtF4EbI","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d99f-7da3-77f1-ac85-f7201b31cfe5', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'lose', '"01a2d99f-7da3-7533-8fd0-44640f407617"', 'TASK_STATE_FAILED', 'unknown', 1798947437993, '', 0, '{"id":"01a2d99f-7da3-77f1-ac85-f7201b31cfe5","contextId":"01a2d99f-7da3-7533-8fd0-44640f407617","agent":"Test","major":1,"startedOn":"1.0.0","skill":"lose","effect":"write","replayable":false,"action":"a2a.message.send","createdAt":1798947437987,"state":"TASK_STATE_FAILED","updatedAt":1798947437993,"outcome":"unknown","version":2,"logSize":906,"events":3,"messages":1,"outputBytes":0,"epoch":1,"parsedBytes":817,"effects":{"open":1,"happened":0,"compensable":0},"principal":{"expiresAt":1798951037000,"credentialId":"T3Z76WsIGHfWucJ2QX2cQHZwsEckHhuL3RECrtF4EbI","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false}}', 0);
INSERT INTO legate.webhooks VALUES ('01a2d99f-7cf7-742b-a387-633b2dfc49a8', '_YdEUsViZpwwp0ukUSDoGd', '01a2d99f-7cf8-7a00-8363-27e592028abf', 3, '', NULL, 3, 557, 0, NULL, NULL, NULL, 1, 'Test', 'acme', 'hOjhXb8zQTLq53XdN3ar_w', '9BHlg-ud6g8sJf14FroV9f', 'j8D2AiATo6YO_-90TBN7_NnURmZQmXEoZ369lPrp_-TFJcshXG264SBwr4dlE0bZyRR_tqwzGJLLtIz77KI5e_yUKDLHxRaavZaeH_MfDnSUNRAYZTEa4uEt8meS_6mUunO2WJ_Kpp5mpypWqVjx3unxk07XTj4vGH6g83QEt6qN7Rb6Lgsf0SzTD9M-7N2LwV--RUpA8b1nzIEblxQcJK_XLeNIKN12EkwscBwYMd4SRSvVnAf2nN4WmrNhnr5qAfCWSpUObiRrRtxad1LuHpf3QlVBsr1Y8llKHtAFbdtxbrdV9IpIcrIHBOo_Ot-6vtP1BG4RySPepUj9tGOP6E7j969Q6fGwOnq4JaX4eOmPdflKqQ7qZ0JAJmotmL5Xzv8A2g1JRVwqD-cdfaKX9DbqKgBSiuBJ0LjA4zhOqVieCYjuQYo99jz8f7VN6UtyMs-qM8CyVGXIOJysFNlD-MoeUyU4nqKyHx1ZWgUEKaA6udkw-8cyFQ');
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
