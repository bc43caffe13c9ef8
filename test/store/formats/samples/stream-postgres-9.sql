
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.begin_batch(writer text, batch bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    PERFORM begin_writing();
    UPDATE writers SET committed = batch WHERE id = writer AND settled < batch;
    IF NOT FOUND THEN RAISE 'The writer has given up on this batch' USING ERRCODE = 'LG002'; END IF;
  END $$;
CREATE FUNCTION public.begin_writing() RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    PERFORM set_config('lock_timeout', '1500', true), set_config('idle_in_transaction_session_timeout', '5000', true),
      -- A plan made while a table was small is kept as it grows, so it must use the indexes.
      set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
      set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),
      CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END;
  END $$;
CREATE FUNCTION public.count_deleted() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    INSERT INTO task_counts
    SELECT owner, agent, skill, state, pg_backend_pid() % 61, sum(total) FROM (SELECT owner, agent, skill, state, -1 AS total FROM before WHERE outcome IS NOT NULL) t
    GROUP BY 1, 2, 3, 4 HAVING sum(total) <> 0 ORDER BY 1, 2, 3, 4 ON CONFLICT (owner, agent, skill, state, shard) DO UPDATE SET total = task_counts.total + excluded.total;
    RETURN NULL;
  END $$;
CREATE FUNCTION public.count_finished() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    INSERT INTO task_counts
    SELECT owner, agent, skill, state, pg_backend_pid() % 61, sum(total) FROM (SELECT owner, agent, skill, state, 1 AS total FROM after WHERE outcome IS NOT NULL UNION ALL SELECT owner, agent, skill, state, -1 AS total FROM before WHERE outcome IS NOT NULL) t
    GROUP BY 1, 2, 3, 4 HAVING sum(total) <> 0 ORDER BY 1, 2, 3, 4 ON CONFLICT (owner, agent, skill, state, shard) DO UPDATE SET total = task_counts.total + excluded.total;
    RETURN NULL;
  END $$;
CREATE FUNCTION public.end_stalled_writers() RETURNS void
    LANGUAGE sql
    AS $$
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'ClientRead' AND query_start < now() - interval '1400 ms'
      AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'writers'::regclass AND mode = 'RowExclusiveLock');
  $$;
CREATE FUNCTION public.refuse_batch() RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    RAISE 'A row was changed by another writer' USING ERRCODE = 'LG001';
  END $$;
CREATE FUNCTION public.settle_batch(writer text, batch bigint) RETURNS boolean
    LANGUAGE sql
    AS $$
    SELECT begin_writing();
    INSERT INTO writers VALUES (writer, 0, batch)
    ON CONFLICT (id) DO UPDATE SET settled = greatest(writers.settled, batch) RETURNING committed = batch;
  $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    sealed text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    retires_at bigint,
    revoked_at bigint
);
CREATE TABLE public.approvals (
    id text NOT NULL COLLATE pg_catalog."C",
    task_id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL,
    request text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.audit_anchors (
    chain text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    mac text NOT NULL COLLATE pg_catalog."C",
    seal text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.audit_blocks (
    chain text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    at bigint NOT NULL,
    mac text NOT NULL COLLATE pg_catalog."C",
    records text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.audit_blocks ALTER COLUMN records SET STORAGE MAIN;
ALTER TABLE ONLY public.audit_blocks ALTER COLUMN records SET COMPRESSION lz4;
CREATE TABLE public.blob_pieces (
    blob text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY public.blob_pieces ALTER COLUMN bytes SET STORAGE EXTERNAL;
CREATE TABLE public.claims (
    key text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE public.controls (
    id text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL
);
CREATE TABLE public.credentials (
    task_id text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    sealed text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.erasures (
    id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    finished bigint NOT NULL
);
CREATE TABLE public.files (
    id text NOT NULL COLLATE pg_catalog."C",
    task_id text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    size bigint NOT NULL,
    held_until bigint NOT NULL,
    labels text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.journal (
    task_id text NOT NULL COLLATE pg_catalog."C",
    slot text NOT NULL COLLATE pg_catalog."C",
    entry text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.journal ALTER COLUMN entry SET COMPRESSION lz4;
CREATE TABLE public.migrations (
    version integer NOT NULL
);
CREATE TABLE public.monitored (
    tenant text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL COLLATE pg_catalog."C",
    verdict text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    skill text NOT NULL COLLATE pg_catalog."C",
    total bigint NOT NULL,
    first_at bigint NOT NULL,
    last_at bigint NOT NULL
);
CREATE TABLE public.nodes (
    id text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
CREATE TABLE public.outbox (
    task_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.peer_counts (
    peer text NOT NULL COLLATE pg_catalog."C",
    period bigint NOT NULL,
    writer text NOT NULL COLLATE pg_catalog."C",
    calls bigint NOT NULL,
    failures bigint NOT NULL,
    violations bigint NOT NULL
);
CREATE TABLE public.peers (
    name text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    sealed text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.pseudonyms (
    pseudonym text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    identity text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.replays (
    key text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
CREATE TABLE public.replies (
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
CREATE TABLE public.settings (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.signing_keys (
    generation bigint NOT NULL,
    sealed text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    retires_at bigint,
    revoked_at bigint
);
CREATE TABLE public.spending (
    id text NOT NULL COLLATE pg_catalog."C",
    node text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    spent text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.sweeps (
    agent text NOT NULL COLLATE pg_catalog."C",
    holder text NOT NULL COLLATE pg_catalog."C",
    free_at bigint NOT NULL,
    place text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.task_counts (
    owner text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    skill text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    shard bigint NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE public.task_log (
    task_id text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    last_event bigint NOT NULL,
    at bigint NOT NULL,
    notes text COLLATE pg_catalog."C",
    output text COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.task_log ALTER COLUMN notes SET COMPRESSION lz4;
ALTER TABLE ONLY public.task_log ALTER COLUMN output SET COMPRESSION lz4;
CREATE TABLE public.tasks (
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
CREATE TABLE public.tombstones (
    id text NOT NULL COLLATE pg_catalog."C",
    keys_until bigint NOT NULL,
    once_until bigint NOT NULL
);
CREATE TABLE public.webhooks (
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
CREATE TABLE public.writers (
    id text NOT NULL COLLATE pg_catalog."C",
    committed bigint NOT NULL,
    settled bigint NOT NULL
);
INSERT INTO public.audit_blocks VALUES ('01a2def7-d015-7264-905a-f0415d683f40', 1, 1799037112362, 'kRC3j3ugNQycDnk3Isua8MXGX1EeUuMn-m7edHtlGFM', '[{"action":"signing-key.create","detail":{"kid":"Fg-MDzhSGQNySoFax11_n_EiX-zXCLyzJY2I2gUde8I"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2def7-d015-7264-905a-f0415d683f40', 2, 1799037112651, 'PceOSteTYKWCIOV_sEhEinYJ0kLNVBE7EzHcglDyY_8', '[{"action":"a2a.message.stream","tenant":"acme","by":"0g2eGYOhRlYlSb1gUwJE","as":"user","task":"01a2def7-d149-763b-a0f2-4911c39140bb","detail":{"skill":"play"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2def7-d015-7264-905a-f0415d683f40', 3, 1799037112742, 'W_2LmmQqDmMqN04eJwkdoRdRA1hTY8hSGZvWi-UrXqM', '[{"action":"task.end","task":"01a2def7-d149-763b-a0f2-4911c39140bb","detail":{"outcome":"completed"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2def7-d015-7264-905a-f0415d683f40', 4, 1799037112779, 'q1axO_y_liDvQTz6kUZH2kjf5_CfzD-lzYllV3n5UgQ', '[{"action":"a2a.message.stream","tenant":"acme","by":"0g2eGYOhRlYlSb1gUwJE","as":"user","task":"01a2def7-d1cb-73cc-a203-deaaf4f72ee5","detail":{"skill":"play"}}]');
INSERT INTO public.claims VALUES ('iz_07co2D6f8b82hAzMWbr', '01a2def7-d149-763b-a0f2-4911c39140bb', 1, 1799037112649);
INSERT INTO public.claims VALUES ('-I2YX7U38ik0tyuuF_gpzh', '01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 1, 1799037112779);
INSERT INTO public.journal VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', '"step:step 8"', '{"order":1,"at":1799037112722,"value":{"result":8}}');
INSERT INTO public.journal VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', '"stream:page"', '{"order":3,"at":1799037112736,"value":{}}');
INSERT INTO public.journal VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', '"stream:plain"', '{"order":2,"at":1799037112736,"value":{}}');
INSERT INTO public.journal VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', '"stream:table"', '{"order":4,"at":1799037112736,"value":{}}');
INSERT INTO public.journal VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', '"step:step 8"', '{"order":1,"at":1799037112801,"value":{"result":8}}');
INSERT INTO public.migrations VALUES (9);
INSERT INTO public.nodes VALUES ('01a2def7-d059-7085-938e-be9bfb8a2ef8', 1799037122576);
INSERT INTO public.pseudonyms VALUES ('0g2eGYOhRlYlSb1gUwJE', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"Q6B544J03-UFKaOaaot5DIWr3d-Zk-h8-G5ax75NwKI"}');
INSERT INTO public.settings VALUES ('secret', 'UjT5HEBFP_e4tDbwB_Cc_RTKB5wZop9jxt5cUarQsL3C6uyWeFzeiXiubU9CfrE5gHn_39nfn4vEM3mGyJKAFnyNYmcD571SgqaO8PnFCAolo-U');
INSERT INTO public.settings VALUES ('environment', 'development');
INSERT INTO public.settings VALUES ('revision', '01a2def7-d029-732e-ac1b-a0ea4a1173cb');
INSERT INTO public.signing_keys VALUES (1, 'lr1pcEJq2ay4aG-pUth65EzlmYJUm32b-CZpgEh2Axvo0i3Ht0Wf65YZ1pxZ2n4zSviaryUTH4c7yP-UI4LKSqxZqXV7gX1yx7nyM5Qcc4beuhkr2DwjUT_94n0c2N0jvkNU1JtJ1IrHK2vxufi1BXQiq6hmZCc3opJaDZmSMyBeKSxtOU527WtqldtjBKxMcjoqTiwSKs6vX5-TvP7kwK8QORVFzXsnRA', 1799037112361, NULL, NULL);
INSERT INTO public.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Scripted', 'play', 'TASK_STATE_COMPLETED', 51, 1);
INSERT INTO public.task_log VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', 0, 2, 1799037112649, '{"message":{"messageId":"640c4293-aadb-409f-8f51-0509caf4ebe5","role":"ROLE_USER","parts":[{"text":"[{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"One \"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\u0000\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\\"two\\\"\\n\"},{\"kind\":\"pause\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"# \\ud83d\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"\\ude00\"},{\"kind\":\"progress\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"é \"},{\"kind\":\"step\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"a,b\\n\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"1,2\\n\"}]"}]}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:31:52.649Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:31:52.649Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', 824, 5, 1799037112699, NULL, '{"event":3,"artifact":{"artifactId":"plain","name":"plain","parts":[{"text":"One "}]}},{"event":4,"artifact":{"artifactId":"plain","parts":[{"text":"\u0000"}]},"append":true},{"event":5,"artifact":{"artifactId":"plain","parts":[{"text":"\"two\"\n"}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', 1089, 8, 1799037112717, '{"event":8,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"At 6"}]},"timestamp":"2027-01-04T04:31:52.717Z"}}', '{"event":6,"artifact":{"artifactId":"page","name":"page","description":"A page","parts":[{"text":"# ","mediaType":"text/markdown"}]}},{"event":7,"artifact":{"artifactId":"page","parts":[{"text":"😀","mediaType":"text/markdown"}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', 1481, 9, 1799037112722, NULL, '{"event":9,"artifact":{"artifactId":"plain","parts":[{"text":"é "}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', 1564, 14, 1799037112736, NULL, '{"event":10,"artifact":{"artifactId":"table","name":"table","parts":[{"text":"a,b\n","mediaType":"text/csv","filename":"table.csv"}]}},{"event":11,"artifact":{"artifactId":"table","parts":[{"text":"1,2\n","mediaType":"text/csv","filename":"table.csv"}]},"append":true},{"event":12,"artifact":{"artifactId":"plain","parts":[{"text":""}]},"append":true,"lastChunk":true},{"event":13,"artifact":{"artifactId":"page","parts":[{"text":"","mediaType":"text/markdown"}]},"append":true,"lastChunk":true},{"event":14,"artifact":{"artifactId":"table","parts":[{"text":"","mediaType":"text/csv","filename":"table.csv"}]},"append":true,"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', 2205, 15, 1799037112741, '{"event":15,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-04T04:31:52.741Z"},"metadata":{"legate":{"outcome":"completed"}}}', NULL);
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 0, 2, 1799037112779, '{"message":{"messageId":"033209d3-ced2-4642-a73b-18947664f8f7","role":"ROLE_USER","parts":[{"text":"[{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"One \"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\u0000\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"\\\"two\\\"\\n\"},{\"kind\":\"pause\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"# \\ud83d\"},{\"kind\":\"chunk\",\"to\":\"page\",\"text\":\"\\ude00\"},{\"kind\":\"progress\"},{\"kind\":\"chunk\",\"to\":\"plain\",\"text\":\"é \"},{\"kind\":\"step\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"a,b\\n\"},{\"kind\":\"chunk\",\"to\":\"table\",\"text\":\"1,2\\n\"},{\"kind\":\"hold\"}]"}]}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-04T04:31:52.779Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-04T04:31:52.779Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 844, 5, 1799037112789, NULL, '{"event":3,"artifact":{"artifactId":"plain","name":"plain","parts":[{"text":"One "}]}},{"event":4,"artifact":{"artifactId":"plain","parts":[{"text":"\u0000"}]},"append":true},{"event":5,"artifact":{"artifactId":"plain","parts":[{"text":"\"two\"\n"}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 1109, 8, 1799037112798, '{"event":8,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"At 6"}]},"timestamp":"2027-01-04T04:31:52.798Z"}}', '{"event":6,"artifact":{"artifactId":"page","name":"page","description":"A page","parts":[{"text":"# ","mediaType":"text/markdown"}]}},{"event":7,"artifact":{"artifactId":"page","parts":[{"text":"😀","mediaType":"text/markdown"}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 1501, 9, 1799037112801, NULL, '{"event":9,"artifact":{"artifactId":"plain","parts":[{"text":"é "}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 1584, 12, 1799037112813, '{"event":12,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"About to hold"}]},"timestamp":"2027-01-04T04:31:52.813Z"}}', '{"event":10,"artifact":{"artifactId":"table","name":"table","parts":[{"text":"a,b\n","mediaType":"text/csv","filename":"table.csv"}]}},{"event":11,"artifact":{"artifactId":"table","parts":[{"text":"1,2\n","mediaType":"text/csv","filename":"table.csv"}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 2010, 13, 1799037112815, NULL, '{"event":13,"artifact":{"artifactId":"plain","parts":[{"text":"soon "}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 2097, 14, 1799037112822, NULL, '{"event":14,"artifact":{"artifactId":"plain","parts":[{"text":"to "}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 2182, 15, 1799037112825, NULL, '{"event":15,"artifact":{"artifactId":"plain","parts":[{"text":"be "}]},"append":true}');
INSERT INTO public.task_log VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 2267, 16, 1799037112829, NULL, '{"event":16,"artifact":{"artifactId":"plain","parts":[{"text":"holding"}]},"append":true}');
INSERT INTO public.tasks VALUES ('01a2def7-d1cb-73cc-a203-deaaf4f72ee5', 9, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Scripted', 1, 'play', '"01a2def7-d1cb-79ca-9d75-11f6ab3e7539"', 'TASK_STATE_WORKING', NULL, 1799037112813, '01a2def7-d059-7085-938e-be9bfb8a2ef8', 0, '{"id":"01a2def7-d1cb-73cc-a203-deaaf4f72ee5","contextId":"01a2def7-d1cb-79ca-9d75-11f6ab3e7539","agent":"Scripted","major":1,"skill":"play","effect":"read","replayable":true,"principal":{"expiresAt":1799040712000,"credentialId":"7aPAp9WMH5oszn660Z0IynooF3WaJZGSysfl-SfQmEI","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.stream","createdAt":1799037112779,"state":"TASK_STATE_WORKING","updatedAt":1799037112813,"version":9,"logSize":2356,"events":16,"messages":1,"outputBytes":959,"node":"01a2def7-d059-7085-938e-be9bfb8a2ef8","epoch":1,"journaled":1,"progress":2}', 0);
INSERT INTO public.tasks VALUES ('01a2def7-d149-763b-a0f2-4911c39140bb', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Scripted', 1, 'play', '"01a2def7-d149-7dde-bc8f-0aeb31a69794"', 'TASK_STATE_COMPLETED', 'completed', 1799037112741, '', 0, '{"id":"01a2def7-d149-763b-a0f2-4911c39140bb","contextId":"01a2def7-d149-7dde-bc8f-0aeb31a69794","agent":"Scripted","major":1,"skill":"play","effect":"read","replayable":true,"principal":{"expiresAt":1799040712000,"credentialId":"7aPAp9WMH5oszn660Z0IynooF3WaJZGSysfl-SfQmEI","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.stream","createdAt":1799037112649,"state":"TASK_STATE_COMPLETED","updatedAt":1799037112741,"outcome":"completed","version":6,"logSize":2344,"events":15,"messages":1,"outputBytes":800,"epoch":1,"journaled":4,"progress":1}', 0);
INSERT INTO public.writers VALUES ('01a2def7-cfce-7d38-992f-2dbb844cc32b', 19, 0);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_anchors
    ADD CONSTRAINT audit_anchors_pkey PRIMARY KEY (chain);
ALTER TABLE ONLY public.audit_blocks
    ADD CONSTRAINT audit_blocks_pkey PRIMARY KEY (chain, number);
ALTER TABLE ONLY public.blob_pieces
    ADD CONSTRAINT blob_pieces_pkey PRIMARY KEY (blob, number);
ALTER TABLE ONLY public.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.controls
    ADD CONSTRAINT controls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.controls
    ADD CONSTRAINT controls_tenant_kind_target_key UNIQUE (tenant, kind, target);
ALTER TABLE ONLY public.credentials
    ADD CONSTRAINT credentials_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.monitored
    ADD CONSTRAINT monitored_pkey PRIMARY KEY (tenant, rule, verdict, action, skill);
ALTER TABLE ONLY public.nodes
    ADD CONSTRAINT nodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (task_id, id);
ALTER TABLE ONLY public.peer_counts
    ADD CONSTRAINT peer_counts_pkey PRIMARY KEY (peer, period, writer);
ALTER TABLE ONLY public.peers
    ADD CONSTRAINT peers_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.pseudonyms
    ADD CONSTRAINT pseudonyms_pkey PRIMARY KEY (pseudonym);
ALTER TABLE ONLY public.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.replies
    ADD CONSTRAINT replies_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT signing_keys_pkey PRIMARY KEY (generation);
ALTER TABLE ONLY public.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sweeps
    ADD CONSTRAINT sweeps_pkey PRIMARY KEY (agent);
ALTER TABLE ONLY public.task_counts
    ADD CONSTRAINT task_counts_pkey PRIMARY KEY (owner, agent, skill, state, shard);
ALTER TABLE ONLY public.task_log
    ADD CONSTRAINT task_log_pkey PRIMARY KEY (task_id, "position");
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY public.writers
    ADD CONSTRAINT writers_pkey PRIMARY KEY (id);
CREATE INDEX api_keys_by_tenant ON public.api_keys USING btree (tenant, id);
CREATE INDEX approvals_by_task ON public.approvals USING btree (task_id);
CREATE INDEX approvals_by_tenant ON public.approvals USING btree (tenant, agent, expires_at, id);
CREATE INDEX audit_blocks_by_time ON public.audit_blocks USING btree (at, chain, number);
CREATE INDEX files_by_task ON public.files USING btree (task_id, slot);
CREATE INDEX files_loose ON public.files USING btree (id) WHERE (state <> 'kept'::text);
CREATE INDEX pseudonyms_by_tenant ON public.pseudonyms USING btree (tenant, owner);
CREATE INDEX replies_by_context ON public.replies USING btree (context, owner, turn);
CREATE INDEX tasks_by_context ON public.tasks USING btree (context, owner, turn);
CREATE INDEX tasks_completed ON public.tasks USING btree (owner, agent, updated_at, id, skill) WHERE (state = 'TASK_STATE_COMPLETED'::text);
CREATE INDEX tasks_stopped ON public.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE ((outcome IS NOT NULL) AND (state <> 'TASK_STATE_COMPLETED'::text));
CREATE INDEX tasks_unfinished ON public.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE (outcome IS NULL);
CREATE INDEX tasks_unknown ON public.tasks USING btree (tenant, agent, id) WHERE (outcome = 'unknown'::text);
CREATE INDEX tasks_unsuccessful ON public.tasks USING btree (tenant, agent, id) WHERE (outcome <> 'completed'::text);
CREATE INDEX tasks_work ON public.tasks USING btree (node, due_at) WHERE (outcome IS NULL);
CREATE INDEX webhooks_dead ON public.webhooks USING btree (tenant, serial) WHERE (dead_at IS NOT NULL);
CREATE INDEX webhooks_due ON public.webhooks USING btree (agent, due_at) WHERE (due_at IS NOT NULL);
CREATE TRIGGER count_deleted AFTER DELETE ON public.tasks REFERENCING OLD TABLE AS before FOR EACH STATEMENT EXECUTE FUNCTION public.count_deleted();
CREATE TRIGGER count_finished AFTER UPDATE ON public.tasks REFERENCING OLD TABLE AS before NEW TABLE AS after FOR EACH STATEMENT EXECUTE FUNCTION public.count_finished();
