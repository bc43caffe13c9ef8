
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
INSERT INTO legate.approvals VALUES ('ap_psHf_yXilCRTg4XIUHMeg2', '01a2d976-cce6-7842-87f6-bc9438eea5ff', 'acme', 'Test', '"https://login.example.com#ada"', 1799031171312, '{"id":"ap_psHf_yXilCRTg4XIUHMeg2","taskId":"01a2d976-cce6-7842-87f6-bc9438eea5ff","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wipe","class":"destructive","args":{"reference":"3f952816-a3fa-4492-a7ff-b4a6da12169a"},"message":{"messageId":"d1707756-e681-4ad8-a27c-80871aea9f1b","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}},"approvers":1,"requestedAt":"2027-01-03T02:52:51.312Z","expiresAt":"2027-01-04T02:52:51.312Z"}', '', 319);
INSERT INTO legate.approvals VALUES ('ap_OnJaEFYFFxaEYOwWdpWc3n', '01a2d976-cd26-780a-b880-b5fd36d8781a', 'acme', 'Test', '"https://login.example.com#ada"', 1799031171463, '{"id":"ap_OnJaEFYFFxaEYOwWdpWc3n","taskId":"01a2d976-cd26-780a-b880-b5fd36d8781a","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wait","class":"write","effect":"pay","args":{"review":true},"approvers":1,"requestedAt":"2027-01-03T02:52:51.463Z","expiresAt":"2027-01-04T02:52:51.463Z"}', '', 732);
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 1, 1798944771198, 'Us7qnRvP0lfpo_4FB65ekQmg-VmL4frQ8YrPTBmNlUo', '[{"action":"signing-key.create","detail":{"kid":"rGL-sDyM6YorEVrJqoDZ7bXdk_YTZVfZ2YPmjlU4NIA"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 2, 1798944771301, '113-m0FfIs6vM3EYjCmsQxkRLQ7XMtu5Dk-eClkZ-QU', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","detail":{"allowed":false,"reason":"An effect of the class destructive needs review","verdict":"review","skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 3, 1798944771307, 'y7ejSyTOUQlh_iiNC9Q_3uuilIxVJRkbtEURv6gsbp0', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cce6-7842-87f6-bc9438eea5ff","detail":{"skill":"wipe"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 4, 1798944771341, 'OjpKZUyAk3ZTsckJt4f4OAZdJ1MCFjC0VETH5XFaKpU', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd0d-7096-b8e1-4e198d91cee0","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 5, 1798944771367, '-MR8NvLuWmMrF9XQy46aTf4MpJX5Hy7n_Rj5BXFV3Vs', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd0d-7096-b8e1-4e198d91cee0","detail":{"key":"C_FU9VP9IFC-0wscH16zn0","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd26-780a-b880-b5fd36d8781a","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 6, 1798944771390, 'S4qOCi-V50xNAm899T2XRJ1h9HN8t3qXu9xCNnvKbKM', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd0d-7096-b8e1-4e198d91cee0","detail":{"key":"C_FU9VP9IFC-0wscH16zn0","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 7, 1798944771432, 'xeMV_VvZjrsz_SVu1NVMZsVL-hmdFyNxo_0NVZcXvLU', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd26-780a-b880-b5fd36d8781a","detail":{"key":"E9xj0OppMMONARcuSmtCgK","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd67-76d9-be55-e29b8e46719c","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 8, 1798944771442, 'cJ9KzwPYIVoSJLe218c7axpgvNABSzONGtbft-4R4EA', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd26-780a-b880-b5fd36d8781a","detail":{"key":"E9xj0OppMMONARcuSmtCgK","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 9, 1798944771458, 'vKe5bE-BrDKyfY7XBKSRy39LZAqVttRpZT3cQSHDfWc', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd67-76d9-be55-e29b8e46719c","detail":{"key":"b-SS9XrfTvkD9vSL5HwWPQ","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd82-7d0c-aa1f-13915387a152","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 10, 1798944771473, 'LmcAmyfOBaLRwsSXqFmoisR4kpxUhqcv_eZbGrj-rJ0', '[{"action":"legate.effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd26-780a-b880-b5fd36d8781a","detail":{"allowed":false,"reason":"The rule review says review","verdict":"review","rule":"review","skill":"wait"}},{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd67-76d9-be55-e29b8e46719c","detail":{"key":"b-SS9XrfTvkD9vSL5HwWPQ","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 11, 1798944771480, 'bWexJ0Lre8swPW5RVy9NiEs1eSYxKz_hcFRSnOfcPLQ', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd82-7d0c-aa1f-13915387a152","detail":{"key":"QbKgAiO34oHav47-0cxH2I","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd98-7fec-9a2e-10d10066ba4e","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 12, 1798944771490, 'C9513D4T3U7BpMcs1nVlLGNpqmxeEMrJlJit7IcO9-4', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd82-7d0c-aa1f-13915387a152","detail":{"key":"QbKgAiO34oHav47-0cxH2I","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 13, 1798944771507, 'Ka4MDWtUZHPSyO6MQdJjuLZlO6JgzRO_vmVG6xmPJY0', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd98-7fec-9a2e-10d10066ba4e","detail":{"key":"IgtuCr9kC01vy4x0TqFAnr","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cdb2-794c-9cf5-04c9d50e879b","detail":{"skill":"wait"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 14, 1798944771517, 'W6BpKDT5pgLMi8inL4WR9x2zTXrQ49qqNg6zxr5ontw', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd98-7fec-9a2e-10d10066ba4e","detail":{"key":"IgtuCr9kC01vy4x0TqFAnr","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 15, 1798944771547, 'HsoBLPte7QF3GVWJtXUOVReI5jSmTWcs7T308ufFjf4', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cdb2-794c-9cf5-04c9d50e879b","detail":{"key":"WsyU1AZdEeAs7kPxorEkrW","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 16, 1798944771569, 'naYy_aWLwTsWfqmdI-1RYr_BYgnAwXHHyKqeiWcD9Ts', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cdb2-794c-9cf5-04c9d50e879b","detail":{"key":"WsyU1AZdEeAs7kPxorEkrW","status":"happened","compensation":"pending"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 17, 1798944771619, 'qxHbEz5t1C5Cl4CcODiBAjk5DrG6lg9NnQhL15Vr-Ok', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"mclAayYHMWcwCSkCzFegJfX4gqST3OE-zbG_-dhe3AQ"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 18, 1798944771662, 'vMrDQe2AYxQupZuepOEqUcK-_DzqfHhdeJvCreM7vc8', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"mclAayYHMWcwCSkCzFegJfX4gqST3OE-zbG_-dhe3AQ"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 19, 1798944771689, 'JIXnu3exQcpuseVfSUA6yWNR7O3J-ohCBqOuaDz_gGg', '[{"action":"token.mint","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd98-7fec-9a2e-10d10066ba4e","detail":{"peer":"peer","audience":"peer","scopes":"","hops":3,"token":"a55acc8f-a830-4fa0-ae5e-074a0910da1e","expiresAt":"2027-01-03T02:57:51.000Z"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 20, 1798944771691, '5BZfJN8hQiNRlMUXrXLGy0f5PmLA6e7NcHrCntABK00', '[{"action":"effect","tenant":"acme","by":"0g2dRAEtsD9RnwwwlVgu","as":"user","task":"01a2d976-cd98-7fec-9a2e-10d10066ba4e","detail":{"key":"o2JgnSZJQhciYDbbcdfozZ","status":"started"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d976-cc62-789f-beb4-4d327a15da8b', 21, 1798944771721, '2jvDmnH4jvnLFbenZ1bqTk-opviKvtH1ebb9te-oeMY', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"mclAayYHMWcwCSkCzFegJfX4gqST3OE-zbG_-dhe3AQ"}}]');
INSERT INTO legate.claims VALUES ('h8ng8Lo37nV9Ins46NvxKO', '01a2d976-cce6-7842-87f6-bc9438eea5ff', 1, 1798944771302);
INSERT INTO legate.claims VALUES ('fKeeb0j__bcwDfV5vydF9S', '01a2d976-cd0d-7096-b8e1-4e198d91cee0', 1, 1798944771341);
INSERT INTO legate.claims VALUES ('DY8evJoTc2N2bxhZdgrR4R', '01a2d976-cd26-780a-b880-b5fd36d8781a', 1, 1798944771366);
INSERT INTO legate.claims VALUES ('-k4vxP8QtG2dnv3HIckZ83', '01a2d976-cd67-76d9-be55-e29b8e46719c', 1, 1798944771431);
INSERT INTO legate.claims VALUES ('3Po0ZcBgiobIs5xdRobIhV', '01a2d976-cd82-7d0c-aa1f-13915387a152', 1, 1798944771458);
INSERT INTO legate.claims VALUES ('2InfvlbG4LwOVg4dW8_4_t', '01a2d976-cd98-7fec-9a2e-10d10066ba4e', 1, 1798944771480);
INSERT INTO legate.claims VALUES ('OXS6S60t6QUffOYyCidyUi', '01a2d976-cdb2-794c-9cf5-04c9d50e879b', 1, 1798944771507);
INSERT INTO legate.journal VALUES ('01a2d976-cce6-7842-87f6-bc9438eea5ff', '"input"', '{"order":1,"at":1798944771302,"value":{"result":{"reference":"3f952816-a3fa-4492-a7ff-b4a6da12169a"}}}');
INSERT INTO legate.journal VALUES ('01a2d976-cd0d-7096-b8e1-4e198d91cee0', '"effect:reserve"', '{"order":2,"at":1798944771390,"value":{"name":"reserve","key":"C_FU9VP9IFC-0wscH16zn0","status":"happened","startedAt":1798944771366,"shownArgs":{"kind":"question"},"result":1,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d976-cd26-780a-b880-b5fd36d8781a', '"effect:reserve"', '{"order":2,"at":1798944771442,"value":{"name":"reserve","key":"E9xj0OppMMONARcuSmtCgK","status":"happened","startedAt":1798944771431,"shownArgs":{"kind":"approval"},"result":2,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d976-cd67-76d9-be55-e29b8e46719c', '"effect:reserve"', '{"order":2,"at":1798944771473,"value":{"name":"reserve","key":"b-SS9XrfTvkD9vSL5HwWPQ","status":"happened","startedAt":1798944771458,"shownArgs":{"kind":"sleep"},"result":3,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d976-cd67-76d9-be55-e29b8e46719c', '"until:sleep:nap"', '{"order":3,"at":1798944771480,"value":1798948371478}');
INSERT INTO legate.journal VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', '"effect:reserve"', '{"order":2,"at":1798944771490,"value":{"name":"reserve","key":"QbKgAiO34oHav47-0cxH2I","status":"happened","startedAt":1798944771480,"shownArgs":{"kind":"callback"},"result":4,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', '"artifact:1:url"', '{"order":3,"at":1798944771507}');
INSERT INTO legate.journal VALUES ('01a2d976-cd98-7fec-9a2e-10d10066ba4e', '"effect:reserve"', '{"order":2,"at":1798944771517,"value":{"name":"reserve","key":"IgtuCr9kC01vy4x0TqFAnr","status":"happened","startedAt":1798944771506,"shownArgs":{"kind":"delegation"},"result":5,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', '"until:callback:Bkgpi0i-AxmWJ3rk"', '{"order":4,"at":1798944771520,"value":1799549571518}');
INSERT INTO legate.journal VALUES ('01a2d976-cdb2-794c-9cf5-04c9d50e879b', '"effect:reserve"', '{"order":2,"at":1798944771568,"value":{"name":"reserve","key":"WsyU1AZdEeAs7kPxorEkrW","status":"happened","startedAt":1798944771547,"shownArgs":{"kind":"canceled"},"result":6,"compensation":"pending"}}');
INSERT INTO legate.journal VALUES ('01a2d976-cd98-7fec-9a2e-10d10066ba4e', '"effect:score"', '{"order":4,"at":1798944771695,"value":{"delegation":{"peer":"peer","task":"t1"},"name":"score","key":"o2JgnSZJQhciYDbbcdfozZ","status":"started","startedAt":1798944771691,"shownArgs":{"peer":"peer","scopes":[],"redelegate":true,"input":"Score it"},"harmless":true,"result":{"deadline":1799549571691,"chain":{"hops":3,"via":["JFVmKKOVabYFbsKh"]},"deduplicates":false,"since":1798944771695,"round":0}}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.peers VALUES ('peer', 1, 'kCHhYiDZtSg9WFL6HdAnkrBZVpuECpQDGPqPJsyVnx4SCJcwXiLwVHc6FO6gkbdtHxsfwZepF7O8xLKaX24N_gFQD5vUybenSSiNspzNzC_5VbFLAz6TpxJbF3Ppmu1RQ8wWK0twFXGnByE-QS1IuzLb9MrqOiPzxLsKzr9T3LdceZC1k39radJQer03ncLKTiBQDBqRuaZRdMtf_IFDp8GVzlBIKu_LhTU7ratiNiD3uDILLA7w3i8Oy5fgbH-J3nosMbPCAU57mt_Dyp-CtqcVsqV5cww4L8mYy3XCo3A3o13CduoI-7RFlVjTPq1Sbd6J1GUzVWkbWOWEB9hb8tPIeENVMJw3cYVQOCLFlt4XINu3TvzgOLREmsY6keyYSxOwyKfR3ccJw4eGjQ4FBL_x7BE5-sIOVXQU6Mkt50mmWZcXRO8G4ekCgHhsRpmGfWW_HikDn6FQksyBKvs4FJG_DdfpY4Kilowes9SzhrWnDoahmvshNUKFfvX-fbRERQw1lIuCJ64HOM9PNIjvgaA2as9ZEPGKyZqoo_eTbZ1IdOr3S5WjkicbRA6hrjsTzoHDqE0jGhvwJgzc2iik6gtrpChx6KqNV_Q-Qf5Jrm3d6UbPmJGqS-G5iIObYsn9Lr6ZcCY8jjjh2Zuv8UQJ2FSufuVUzaYCfUmtd6HHN0KdsgQf6oVivl7pBByyc485TWUMPzlfXjLcXpW6RT5HU2kgTe2ClwcYqHlCqOKtriI2hpWgmFTNou9DFk_3jLxcHw-OrqMeCq5LlsvxF84R-uVHGkZZeT6ufgaMZCvxNfK--Hr2JJ07jWw2j6P4hqfIh-DWKXF52Iar6NSM-iAcBL2C5bxy2h40BlI1hr6kDxZ4gRMmlZz4wL_CF38ERDQ0-ni9V0IPo1vJ9HNiYOqXPS5R_bnqJeygr2nl29h5IpfT2dzR-RqiILzSqQjVwGqhFDXJUGQRvP4qbaBNHCQxoJdYivDk9KbJTzGub41d10LlSQWVKwKOQ-fLnttddFUqEYn68K7fXvye7sxLN6riYErFn5Q2Qh58KmooqpnRMhmpkxRGZQNc6SF-BxQpAADP_fED-XkkEzusU0rp0pJyh632ObbssuNd0HxHY4paYRa6Sk8_FFD5oeddEcszJkxMlbN9M4qr3UOfl-qKUWAkVPkB3pwdKV2cgG56RzUdZ5IUCN0d1AHswWS3PqH9c6s_grldNJUqMg8wPMS-gMKj4a9P14jKlqpQitENOlmE6Ham42fFH8_DB6_LLdDS5h39lgVt');
INSERT INTO legate.pseudonyms VALUES ('0g2dRAEtsD9RnwwwlVgu', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"v4lTCACQEjPL2j6dhXOG9Es2pY6sQ7kKVW_vrmh0vQg"}');
INSERT INTO legate.settings VALUES ('database', '16384.16607.7726408909355860311 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2d976-cc7e-7746-aa48-c314bf0d71df');
INSERT INTO legate.settings VALUES ('secret', 'taqq0ZYK99sgNU-wywEE_7DzLdvClBMfifkEyK0DpzJ9qORpq0gUCzn72YTsqrawQ0D8ctwNXUium2yCsjGJR2cYTzZYvXKdwkI4o3gQKStww3-LMMe2iuN69PUfK78xOpEmoL2wIiiM');
INSERT INTO legate.settings VALUES ('retention Test', 'qCvNxFHSAXuoLm9eAdVWgDvacZqhKS0bzMjsNOFakbqhJs2n_FG2vrXnyLfEgHdkZk--xVD_rPQCVZOAC-n4xHBtpo7vdv45DgAM2K_PAVClrWhMsVcoSGVAQ_g916tvsaHP1DELCop0hn6pufb4CEziwjMvNkbGd99Lh8zlv7ZKPTa0RgWalk0ZadTaQ4B2Z2H97GGZmvepKXLJ2MgtuRzpCXWFTGwImnNcnuRHDhVe6c74D6W_wG6GVjk1BpdW3_6S76Kwjw3brEBl9rWlFVSTQxytccpxdig-WErDEw03ipK2eGPeJBSAABKbjpqmJhoGN5D4DIzMwlHONfhY4YbYd79XUgKkuExlnlH78fWhdARttvm7gV6o56F-qhTSiw84B6ridhOUD6vjvntH9ZbiluGXQ54');
INSERT INTO legate.signing_keys VALUES (1, 'X1exuwaOdK8vbYqjKc0Nanv4rS89jTbGVIrdnSrJeQ2lOMqSsNjYohz8aqU4rTlyJrW5vCDkGK95gGaNMVFnlv36NhqUqQzPFcT5YQB76Vm18A-IFr4h7-tAeonQw3WtC6562Dm0D30hMjZ902edrCaCrXUkR_SnsJPq7T3k8ARhnBmU3vmHrramdpKz4IbxXhaT-d5A7SgPvon5gX1yAxtPbrQBwhS5bw', 1798944771198, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2d976-cd0f-77a8-ab2a-0c843577fd40', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944771347, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-cd81-7728-b70d-f03d5ae79c45', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944771460, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-cddd-7b35-a75c-fe8d37544671', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944771568, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":3,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-ce46-7f49-8499-7af5065f5626', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944771656, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":5,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-ceab-7a25-91b4-ae0a5f94c370', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944771765, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-cf11-707b-8963-94294fc56368', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944771866, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-cf77-7cb9-a8af-db9f0cf31ebd', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944771962, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-cfdd-7a3a-9c35-dc9298fff3a4', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772063, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d041-763b-af03-fdc6346f37ee', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772163, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d0a8-72b0-8eea-3adc860c9f9e', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772267, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d10c-7bb1-979c-a931a30b957f', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772367, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d170-7227-b18b-eaeabc31e908', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772469, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d1d9-7cc2-b82c-6bc7f533a152', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772575, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d23d-7b6e-bdd4-876775685677', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772673, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d2a5-7f63-85e4-0364baf03ebc', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772775, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d309-7a76-ad48-8e2c0e8401d7', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772876, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d371-7699-b5d4-19d5f4c1487b', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944772979, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d3d5-7cf6-a9ef-e883856623a8', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944773079, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d439-78f2-b8db-1b003cfec2a5', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944773179, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d49d-7e3d-87da-df009cc529f1', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944773280, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d501-7cec-90dc-54b5cfc675ac', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944773381, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d56c-7c82-a6c3-2efbfdf4c622', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944773487, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d5d0-7196-bbc1-c247a84d6437', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944773585, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d976-d635-7eb5-85f9-9ef88a0bd39e', '01a2d976-cc63-735c-ba27-99d0af96a80b', 'Test', 1798944773689, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.sweeps VALUES ('Test', '01a2d976-d098-7c56-8d4a-956e5802614f', 1798944772437, '');
INSERT INTO legate.task_log VALUES ('01a2d976-cce6-7842-87f6-bc9438eea5ff', 0, 2, 1798944771302, '{"message":{"messageId":"d1707756-e681-4ad8-a27c-80871aea9f1b","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:52:51.302Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:52:51.302Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cce6-7842-87f6-bc9438eea5ff', 319, 3, 1798944771317, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The skill wipe is waiting for approval ap_psHf_yXilCRTg4XIUHMeg2. A message cannot approve it."}]},"timestamp":"2027-01-03T02:52:51.317Z"},"metadata":{"legate":{"approval":{"id":"ap_psHf_yXilCRTg4XIUHMeg2","expiresAt":"2027-01-04T02:52:51.312Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd0d-7096-b8e1-4e198d91cee0', 0, 2, 1798944771341, '{"message":{"messageId":"4a8289f1-02e6-43e5-9df3-28c0a531cb28","role":"ROLE_USER","parts":[{"text":"question"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:52:51.341Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:52:51.341Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd0d-7096-b8e1-4e198d91cee0', 327, 3, 1798944771344, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T02:52:51.344Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd0d-7096-b8e1-4e198d91cee0', 480, 3, 1798944771366, '{"evidence":{"name":"reserve","key":"C_FU9VP9IFC-0wscH16zn0","status":"started","at":"2027-01-03T02:52:51.366Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd26-780a-b880-b5fd36d8781a', 0, 2, 1798944771366, '{"message":{"messageId":"0ec14954-cfff-4eda-8abb-00d8e5dba239","role":"ROLE_USER","parts":[{"text":"approval"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:52:51.366Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:52:51.366Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd0d-7096-b8e1-4e198d91cee0', 593, 3, 1798944771390, '{"evidence":{"name":"reserve","key":"C_FU9VP9IFC-0wscH16zn0","status":"happened","at":"2027-01-03T02:52:51.390Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd26-780a-b880-b5fd36d8781a', 327, 3, 1798944771390, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T02:52:51.390Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd26-780a-b880-b5fd36d8781a', 480, 3, 1798944771431, '{"evidence":{"name":"reserve","key":"E9xj0OppMMONARcuSmtCgK","status":"started","at":"2027-01-03T02:52:51.431Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd67-76d9-be55-e29b8e46719c', 0, 2, 1798944771431, '{"message":{"messageId":"6222a23e-91eb-42d3-9309-4e416594329f","role":"ROLE_USER","parts":[{"text":"sleep"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:52:51.431Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:52:51.431Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd0d-7096-b8e1-4e198d91cee0', 732, 4, 1798944771441, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Which size?"}],"metadata":{"legate":{"question":"q_aLZHCxKEEdD4oWFs"}}},"timestamp":"2027-01-03T02:52:51.441Z"},"metadata":{"legate":{"question":"q_aLZHCxKEEdD4oWFs","schema":{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","properties":{"size":{"type":"integer","minimum":-9007199254740991,"maximum":9007199254740991}},"required":["size"]}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd26-780a-b880-b5fd36d8781a', 593, 3, 1798944771442, '{"evidence":{"name":"reserve","key":"E9xj0OppMMONARcuSmtCgK","status":"happened","at":"2027-01-03T02:52:51.442Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd67-76d9-be55-e29b8e46719c', 324, 3, 1798944771441, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T02:52:51.441Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd67-76d9-be55-e29b8e46719c', 477, 3, 1798944771458, '{"evidence":{"name":"reserve","key":"b-SS9XrfTvkD9vSL5HwWPQ","status":"started","at":"2027-01-03T02:52:51.458Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', 0, 2, 1798944771458, '{"message":{"messageId":"f2400f39-e3b4-450a-948d-8135a4cfeaba","role":"ROLE_USER","parts":[{"text":"callback"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:52:51.458Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:52:51.458Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd26-780a-b880-b5fd36d8781a', 732, 4, 1798944771473, '{"event":4,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_OnJaEFYFFxaEYOwWdpWc3n. A message cannot approve it."}]},"timestamp":"2027-01-03T02:52:51.473Z"},"metadata":{"legate":{"approval":{"id":"ap_OnJaEFYFFxaEYOwWdpWc3n","expiresAt":"2027-01-04T02:52:51.463Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd67-76d9-be55-e29b8e46719c', 590, 3, 1798944771473, '{"evidence":{"name":"reserve","key":"b-SS9XrfTvkD9vSL5HwWPQ","status":"happened","at":"2027-01-03T02:52:51.473Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', 327, 3, 1798944771473, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T02:52:51.473Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', 480, 3, 1798944771480, '{"evidence":{"name":"reserve","key":"QbKgAiO34oHav47-0cxH2I","status":"started","at":"2027-01-03T02:52:51.480Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd98-7fec-9a2e-10d10066ba4e', 0, 2, 1798944771480, '{"message":{"messageId":"7cfed44d-2f32-4aa2-ade2-e222fd10b427","role":"ROLE_USER","parts":[{"text":"delegation"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:52:51.480Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:52:51.480Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', 593, 3, 1798944771490, '{"evidence":{"name":"reserve","key":"QbKgAiO34oHav47-0cxH2I","status":"happened","at":"2027-01-03T02:52:51.490Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd98-7fec-9a2e-10d10066ba4e', 329, 3, 1798944771490, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T02:52:51.490Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', 732, 4, 1798944771507, NULL, '{"event":4,"artifact":{"artifactId":"url","name":"url","parts":[{"text":"/_legate/callbacks/01a2d976-cd82-7d0c-aa1f-13915387a152.Bkgpi0i-AxmWJ3rk.ScYx44lwg9WrL6kR6MLYZGyM8oEJKtSs"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d976-cd98-7fec-9a2e-10d10066ba4e', 482, 3, 1798944771506, '{"evidence":{"name":"reserve","key":"IgtuCr9kC01vy4x0TqFAnr","status":"started","at":"2027-01-03T02:52:51.506Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cdb2-794c-9cf5-04c9d50e879b', 0, 2, 1798944771507, '{"message":{"messageId":"8c83e87b-4deb-4205-90c7-c97dbe5b108d","role":"ROLE_USER","parts":[{"text":"canceled"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-03T02:52:51.507Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-03T02:52:51.507Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cd98-7fec-9a2e-10d10066ba4e', 595, 3, 1798944771517, '{"evidence":{"name":"reserve","key":"IgtuCr9kC01vy4x0TqFAnr","status":"happened","at":"2027-01-03T02:52:51.517Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cdb2-794c-9cf5-04c9d50e879b', 327, 3, 1798944771517, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-03T02:52:51.517Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cdb2-794c-9cf5-04c9d50e879b', 480, 3, 1798944771547, '{"evidence":{"name":"reserve","key":"WsyU1AZdEeAs7kPxorEkrW","status":"started","at":"2027-01-03T02:52:51.547Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cdb2-794c-9cf5-04c9d50e879b', 593, 3, 1798944771568, '{"evidence":{"name":"reserve","key":"WsyU1AZdEeAs7kPxorEkrW","status":"happened","at":"2027-01-03T02:52:51.568Z","compensation":"pending"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d976-cdb2-794c-9cf5-04c9d50e879b', 732, 4, 1798944771594, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Anything?"}],"metadata":{"legate":{"question":"q_RxZPZwLc6fUxsCkS"}}},"timestamp":"2027-01-03T02:52:51.594Z"},"metadata":{"legate":{"question":"q_RxZPZwLc6fUxsCkS"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2d976-cce6-7842-87f6-bc9438eea5ff', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wipe', '"01a2d976-cce6-76ab-81c2-fc5fed516c2e"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798944771317, '', 1799031171312, '{"id":"01a2d976-cce6-7842-87f6-bc9438eea5ff","contextId":"01a2d976-cce6-76ab-81c2-fc5fed516c2e","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wipe","effect":"destructive","replayable":false,"principal":{"expiresAt":1798948371000,"credentialId":"-WiET456x6HCawEj3DtMvxF8fCKlMtEuD4mSJy3GIrY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","input":"journal","createdAt":1798944771302,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798944771317,"version":2,"logSize":672,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799031171312,"parsedBytes":1278,"journaled":1,"waits":[{"kind":"approval","slot":"approval","until":1799031171312,"id":"ap_psHf_yXilCRTg4XIUHMeg2"}]}', 0);
INSERT INTO legate.tasks VALUES ('01a2d976-cd26-780a-b880-b5fd36d8781a', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d976-cd26-778f-9e83-ee2e8398270a"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798944771473, '', 1799031171463, '{"id":"01a2d976-cd26-780a-b880-b5fd36d8781a","contextId":"01a2d976-cd26-778f-9e83-ee2e8398270a","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798948371000,"credentialId":"-WiET456x6HCawEj3DtMvxF8fCKlMtEuD4mSJy3GIrY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944771366,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798944771473,"version":5,"logSize":1089,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799031171463,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799031171463,"id":"ap_OnJaEFYFFxaEYOwWdpWc3n"}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d976-cd0d-7096-b8e1-4e198d91cee0', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d976-cd0d-7fe0-aa12-3e0573faef1a"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798944771441, '', 1799549571403, '{"id":"01a2d976-cd0d-7096-b8e1-4e198d91cee0","contextId":"01a2d976-cd0d-7fe0-aa12-3e0573faef1a","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798948371000,"credentialId":"-WiET456x6HCawEj3DtMvxF8fCKlMtEuD4mSJy3GIrY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944771341,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798944771441,"version":5,"logSize":1206,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799549571403,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:size","id":"q_aLZHCxKEEdD4oWFs","until":1799549571403}],"asked":{"slot":"ask:size"},"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d976-cd67-76d9-be55-e29b8e46719c', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d976-cd67-78df-bf3c-250086133203"', 'TASK_STATE_WORKING', NULL, 1798944771441, '', 1798948371478, '{"id":"01a2d976-cd67-76d9-be55-e29b8e46719c","contextId":"01a2d976-cd67-78df-bf3c-250086133203","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798948371000,"credentialId":"-WiET456x6HCawEj3DtMvxF8fCKlMtEuD4mSJy3GIrY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944771431,"state":"TASK_STATE_WORKING","updatedAt":1798944771441,"version":6,"logSize":729,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798948371478,"parsedBytes":2003,"journaled":3,"progress":1,"waits":[{"kind":"time","slot":"sleep:nap","until":1798948371478}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d976-cd82-7d0c-aa1f-13915387a152', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d976-cd82-7821-8d7c-e8aaf226d2fa"', 'TASK_STATE_WORKING', NULL, 1798944771473, '', 1799549571518, '{"id":"01a2d976-cd82-7d0c-aa1f-13915387a152","contextId":"01a2d976-cd82-7821-8d7c-e8aaf226d2fa","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798948371000,"credentialId":"-WiET456x6HCawEj3DtMvxF8fCKlMtEuD4mSJy3GIrY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944771458,"state":"TASK_STATE_WORKING","updatedAt":1798944771473,"version":6,"logSize":932,"events":4,"messages":1,"outputBytes":242,"epoch":1,"dueAt":1799549571518,"parsedBytes":2015,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"callback:Bkgpi0i-AxmWJ3rk","until":1799549571518}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d976-cdb2-794c-9cf5-04c9d50e879b', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d976-cdb2-7c4c-a53c-39be364a8c70"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798944771594, '', 1799549571581, '{"id":"01a2d976-cdb2-794c-9cf5-04c9d50e879b","contextId":"01a2d976-cdb2-7c4c-a53c-39be364a8c70","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798948371000,"credentialId":"-WiET456x6HCawEj3DtMvxF8fCKlMtEuD4mSJy3GIrY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944771506,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798944771594,"version":5,"logSize":1004,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799549571581,"parsedBytes":1991,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:never","id":"q_RxZPZwLc6fUxsCkS","until":1799549571581}],"asked":{"slot":"ask:never"},"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d976-cd98-7fec-9a2e-10d10066ba4e', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d976-cd98-7382-8da0-2408b837a640"', 'TASK_STATE_WORKING', NULL, 1798944771490, '', 1798944774197, '{"id":"01a2d976-cd98-7fec-9a2e-10d10066ba4e","contextId":"01a2d976-cd98-7382-8da0-2408b837a640","agent":"Test","major":1,"startedOn":"1.0.0","skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798948371000,"credentialId":"-WiET456x6HCawEj3DtMvxF8fCKlMtEuD4mSJy3GIrY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798944771480,"state":"TASK_STATE_WORKING","updatedAt":1798944771490,"version":7,"logSize":734,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798944774197,"parsedBytes":4413,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"poll::score","until":1798944774197,"polls":true}],"effects":{"open":0,"happened":1,"compensable":2}}', 0);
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
