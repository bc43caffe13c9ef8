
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
INSERT INTO public.approvals VALUES ('ap_oknjTN48kJMZsIbBOlkyKT', '01a2d7a8-cc01-7a3f-96d9-b279137020a8', 'acme', 'Test', '"https://login.example.com#ada"', 1799000893449, '{"id":"ap_oknjTN48kJMZsIbBOlkyKT","taskId":"01a2d7a8-cc01-7a3f-96d9-b279137020a8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wipe","class":"destructive","args":{"reference":"75f11223-f280-49d3-a42e-ba9b82fe8cb5"},"message":{"messageId":"2bf6887d-5b51-467a-ab30-9c103d683ae8","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}},"requestedAt":"2027-01-02T18:28:13.449Z","expiresAt":"2027-01-03T18:28:13.449Z"}');
INSERT INTO public.approvals VALUES ('ap_J1M6cHUjicijACLttUKqyN', '01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 'acme', 'Test', '"https://login.example.com#ada"', 1799000893552, '{"id":"ap_J1M6cHUjicijACLttUKqyN","taskId":"01a2d7a8-cc3f-73f7-b62e-ff61abc46503","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"wait","class":"write","effect":"pay","args":{"review":true},"requestedAt":"2027-01-02T18:28:13.552Z","expiresAt":"2027-01-03T18:28:13.552Z"}');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 1, 1798914493273, 'Sb7CaBWjLfdARfCw91XJz4ZPJrf6dmdvAVfCodVAqEs', '[{"action":"signing-key.create","detail":{"kid":"e9koQBFHQ7qMrB8IKk2tQ1RnvX8MgTHJr980XFJBNmw"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 2, 1798914493438, 'MRdwqJA-SviLd4PCEKvwp324wxpFwbKi2veqDg9UuqU', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","detail":{"allowed":false,"reason":"An effect of the class destructive needs review","verdict":"review","skill":"wipe"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 3, 1798914493442, 'DEutDx4lVsZbtveokyV5k_MNv4o-eoA4GjEBdTXlS04', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc01-7a3f-96d9-b279137020a8","detail":{"skill":"wipe"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 4, 1798914493482, 'wgAHWodV2lo4MmSgrBsSdeXXG_guWTqPfUGeuxZkne4', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9","detail":{"skill":"wait"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 5, 1798914493497, 'Vd4RNv42xndETbKh40ucvoAGhTo_qtKE3hj-_M-MpWw', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9","detail":{"key":"t4a3gpE7096oEvINkwToh4","status":"started"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 6, 1798914493503, 'VYD6NAxFgcvY-vGAO3En0bHJdhLNuuoDXbGk5kmRG1M', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9","detail":{"key":"t4a3gpE7096oEvINkwToh4","status":"happened","compensation":"pending"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc3f-73f7-b62e-ff61abc46503","detail":{"skill":"wait"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 7, 1798914493534, 'WNdWZdF0AASo2_2LcZuY3Jxni6awUiBvLmCPYh2jbbE', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc3f-73f7-b62e-ff61abc46503","detail":{"key":"DwIjK-f6T7DIct1fmnWFD1","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf","detail":{"skill":"wait"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 8, 1798914493539, '2hw-P5pGGbWh1tSCqzH2CiaYXTmwLSiA1zIZE5B-jKM', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc3f-73f7-b62e-ff61abc46503","detail":{"key":"DwIjK-f6T7DIct1fmnWFD1","status":"happened","compensation":"pending"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 9, 1798914493566, 'sJxB25PeV7EErA0N-7g_wYchdPM2EkW_U-u5AjEMW9g', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf","detail":{"key":"gVRWy8ynn9KYAy3iwb7wrB","status":"started"}},{"action":"legate.effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc3f-73f7-b62e-ff61abc46503","detail":{"allowed":false,"reason":"The rule review says review","verdict":"review","rule":"review","skill":"wait"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 10, 1798914493571, 'UsY7V3Z19EzLCDYznrEjJS6qKx7eI92a4HGlO_mByxo', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc80-78cf-b000-a29ef78a3696","detail":{"skill":"wait"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 11, 1798914493579, 'PUU-gkenZ-bXm76j0_FSWdaHAB9HYcD87e6VBxwGm_c', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf","detail":{"key":"gVRWy8ynn9KYAy3iwb7wrB","status":"happened","compensation":"pending"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 12, 1798914493651, 'Qn7gjH2VVLI6bgzEeFPuHhU_eMf_5-WhbXWqMTdIwkw', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc80-78cf-b000-a29ef78a3696","detail":{"key":"3cZtZtO6gtOnwiqjlW_9gW","status":"started"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-ccc4-776a-9555-0bbc1762e78e","detail":{"skill":"wait"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 13, 1798914493667, 'BdNKo7wEBpmO1z181yEv0xlIns4R0QyNTvantqM41pk', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cc80-78cf-b000-a29ef78a3696","detail":{"key":"3cZtZtO6gtOnwiqjlW_9gW","status":"happened","compensation":"pending"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 14, 1798914493681, 'FIdViz0-oO8JZu-ss8BagyyyLhhAHo6NN6d15eslucA', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-ccc4-776a-9555-0bbc1762e78e","detail":{"key":"7JjW9sBQ8ma6tfkDPt0nx2","status":"started"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 15, 1798914493699, 'dUSerFOdKm7yEDlRUZqSUXZ7WzqoE6oVIGPuxA1dB0Q', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-ccc4-776a-9555-0bbc1762e78e","detail":{"key":"7JjW9sBQ8ma6tfkDPt0nx2","status":"happened","compensation":"pending"}},{"action":"a2a.message.send","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cd02-75b4-8e7f-14178c104d2e","detail":{"skill":"wait"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 16, 1798914493720, '2EMXHa3JZHpmzmmE99yfG3grGfQ1umnOqZ3Gn2pYgb0', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cd02-75b4-8e7f-14178c104d2e","detail":{"key":"XQoV9mEp8JDUZ4y5196-Cz","status":"started"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 17, 1798914493734, 'VyNMCku7McHDi5c2x2yq0IVzdRaXyThOc0qO93IA7ag', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-cd02-75b4-8e7f-14178c104d2e","detail":{"key":"XQoV9mEp8JDUZ4y5196-Cz","status":"happened","compensation":"pending"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 18, 1798914493816, 'M8xC5ybcPADf69paCmeRZhgScO1PnSewfFz-emMQnyQ', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"EQiYURTqgnm93oEBnoe8O8fKD2otBmCRjmXYgNAmtow"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 19, 1798914493906, 'qtiOSWSItr1KFz3S_vHZ8hUY8aRebBZ8uVfYRsdqfx8', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"EQiYURTqgnm93oEBnoe8O8fKD2otBmCRjmXYgNAmtow"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 20, 1798914493916, 'bUnSEsYr5v58d-aMmO0ukPxy2nW2mt2O4Jadc_Y4-G0', '[{"action":"token.mint","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-ccc4-776a-9555-0bbc1762e78e","detail":{"peer":"peer","audience":"peer","scopes":"","hops":3,"token":"425ccf60-c012-4a3c-913f-d8ac03955e18","expiresAt":"2027-01-02T18:33:13.000Z"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 21, 1798914493921, 'dyDY6FwRoQuXInSt32XoFw88LWsawJTsWPJbjxrksII', '[{"action":"effect","tenant":"acme","by":"0g2c7j483WATvUh61kMs","as":"user","task":"01a2d7a8-ccc4-776a-9555-0bbc1762e78e","detail":{"key":"_9fp-OPi46w0n2oF7jLbBU","status":"started"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d7a8-cb43-77f6-b345-f01b2cadf399', 22, 1798914494018, 'kaXskp2sIk9j3yy2k90p-OJ7GdqryJsPCiUhazdmgrY', '[{"action":"peer.verify","detail":{"peer":"peer","result":"verified","key":"EQiYURTqgnm93oEBnoe8O8fKD2otBmCRjmXYgNAmtow"}}]');
INSERT INTO public.claims VALUES ('EUpwurJFBRGmMeaZmvAwZs', '01a2d7a8-cc01-7a3f-96d9-b279137020a8', 1, 1798914493441);
INSERT INTO public.claims VALUES ('-vLlA5RhmhLKl0CFxtiC9o', '01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', 1, 1798914493482);
INSERT INTO public.claims VALUES ('yIQZGBKYeiEsTZbkc45Y90', '01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 1, 1798914493503);
INSERT INTO public.claims VALUES ('4lvsbOhrt2OLgn8VG-c2O7', '01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', 1, 1798914493532);
INSERT INTO public.claims VALUES ('RuJVUlDFrItIurSNVK8mIn', '01a2d7a8-cc80-78cf-b000-a29ef78a3696', 1, 1798914493569);
INSERT INTO public.claims VALUES ('Jii7bdA61OJKhRTRK450KE', '01a2d7a8-ccc4-776a-9555-0bbc1762e78e', 1, 1798914493636);
INSERT INTO public.claims VALUES ('bNIfpeJ8G96CZhpb71ZYLF', '01a2d7a8-cd02-75b4-8e7f-14178c104d2e', 1, 1798914493698);
INSERT INTO public.journal VALUES ('01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', '"effect:reserve"', '{"order":2,"at":1798914493503,"value":{"name":"reserve","key":"t4a3gpE7096oEvINkwToh4","status":"happened","startedAt":1798914493497,"result":1,"compensation":"pending"}}');
INSERT INTO public.journal VALUES ('01a2d7a8-cc3f-73f7-b62e-ff61abc46503', '"effect:reserve"', '{"order":2,"at":1798914493539,"value":{"name":"reserve","key":"DwIjK-f6T7DIct1fmnWFD1","status":"happened","startedAt":1798914493532,"result":2,"compensation":"pending"}}');
INSERT INTO public.journal VALUES ('01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', '"effect:reserve"', '{"order":2,"at":1798914493579,"value":{"name":"reserve","key":"gVRWy8ynn9KYAy3iwb7wrB","status":"happened","startedAt":1798914493554,"result":3,"compensation":"pending"}}');
INSERT INTO public.journal VALUES ('01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', '"until:sleep:nap"', '{"order":3,"at":1798914493634,"value":1798918093626}');
INSERT INTO public.journal VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', '"effect:reserve"', '{"order":2,"at":1798914493667,"value":{"name":"reserve","key":"3cZtZtO6gtOnwiqjlW_9gW","status":"happened","startedAt":1798914493636,"result":4,"compensation":"pending"}}');
INSERT INTO public.journal VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', '"artifact:1:url"', '{"order":3,"at":1798914493681}');
INSERT INTO public.journal VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', '"until:callback:Bkgpi0i-AxmWJ3rk"', '{"order":4,"at":1798914493698,"value":1799519293686}');
INSERT INTO public.journal VALUES ('01a2d7a8-ccc4-776a-9555-0bbc1762e78e', '"effect:reserve"', '{"order":2,"at":1798914493698,"value":{"name":"reserve","key":"7JjW9sBQ8ma6tfkDPt0nx2","status":"happened","startedAt":1798914493681,"result":5,"compensation":"pending"}}');
INSERT INTO public.journal VALUES ('01a2d7a8-cd02-75b4-8e7f-14178c104d2e', '"effect:reserve"', '{"order":2,"at":1798914493734,"value":{"name":"reserve","key":"XQoV9mEp8JDUZ4y5196-Cz","status":"happened","startedAt":1798914493720,"result":6,"compensation":"pending"}}');
INSERT INTO public.journal VALUES ('01a2d7a8-ccc4-776a-9555-0bbc1762e78e', '"effect:score"', '{"order":4,"at":1798914493930,"value":{"delegation":{"peer":"peer","task":"t1"},"name":"score","key":"_9fp-OPi46w0n2oF7jLbBU","status":"started","startedAt":1798914493921,"harmless":true,"result":{"deadline":1799519293921,"chain":{"hops":3,"via":["fQ-6uEZ25j-4FiGk"]},"deduplicates":false,"since":1798914493929,"round":0}}}');
INSERT INTO public.migrations VALUES (9);
INSERT INTO public.peers VALUES ('peer', 1, 'acWslZABnT10BXcwgKC0IXJhQ7qmLmWoSoOb_Mp8aDuvUDuYNelD-0JAUigjJ7HwToPlef5C8aS4CHUM41sos_JxvSj8JXSN9anaPXnm4A7AMLnmIBYCGFSkUeaWa9RdNPCePqIkRqMUoywYLJ3SUQ9IBxzLobCX-9mx5yXEMzooZFxLHa-kDqI-YJnOAZOWksEsnwgmmrfy1l8nlII_mfE_xGA-9KNZanqWJliyS7N_Bn8HNSbIUOV2wZ9xls89LfRGJxPReiG0XSnzqYWIobX5YdAo-cTQNPHjDyKI6fgAniTSSR642ziQrPGntgaEkxBJhijwMFMpAXpNqG1zJViOVsU_yCWLpvNcqcAMZU1Ixn1V2tdcpTz_Tw7dvjRzy5NhKQZZV9rk-cBUarozPIarCbbRENIZgAB9xu4CBvCuCUQwEE99KNcni4L8jsrwuw91aOOXfzjTqOIGEz7oXZuDSnqUILBBVE8EmSqXWUU9VL3XHD3oXC-jn7H4ExFdYmP9y0vJVi28NiQ0eL3wGonkdNp0jyGwz6fzi_crfTlcfmsUUa_5WGVfqAuiDaaxcC6hOnclNlmJL90_DDwdAmTOScDDVOe2WNUJOKdwGz6Fl97-jByagu1w9vGt60BL5k7knKdeeim_1gYdXiYMRkjy9dVSfDiWKF4vk-9y0aK1dZXq5jeQC1vtLVngi5EtdndQqOvOMuNgk3IpKaVh9_m7cfUZjEtcVfk5H0AwOn6tMi6T9xQsoRdgwlCxSTCSM1kJ5QiwtGqXWZyf8LYx8p2kMM91UyZsPcT5jEQ52p0lgB2jNW01telEtvWXxV1BpKyS7YY_Noma4OIxUz8dpooPzjOBN2nGRgYvclz4zWWDbTxf2f3H4f_Pk5usgwk1h2LpAV55WY9ymPGz6rmJbPSEc9niOK_lzzckVpmYSQkxu5YP-6VT6t3DHcTnJtI1xy2H5_m2mynl5Gz28RiYS-rm7B-yYMqiKsEABS07dRiFyraHFYbs0NLGVn7OJoxrYYtv8QxCtUcOuny9CdOAzPgKLGpcFQQWaBeMIWKU0NibK66qfyzpeJZEMj-p-OpdASny9ajpOX4n13EC7zm96ziQVvWF9yko9r1_OU0FM8haK71OXJo7pXbMa8r9SfpMoJblZDB8_0HjqYfae08h2zk8z3ge04PJTF0iH-SpB0fcmobA4gs_prhD9Pz3sPxOM627MEVwBYOy_b_KutgaHZxEt7xcsTdrFqo-hg');
INSERT INTO public.pseudonyms VALUES ('0g2c7j483WATvUh61kMs', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"OHx0cHd--L7y-vxskbibtfeOIaF4_S8VbLzVyoY_08I"}');
INSERT INTO public.settings VALUES ('secret', 'EUmbQeIi7i7bx2XFiU82gdMZnrwtBJqXUjEnmye3O_6i-moPrG1og5Een86YYcMV4UCW0HuKUYLwEbcFuKAxbrBvzVtXpG43v37w5wfGZ-7q7Ro');
INSERT INTO public.settings VALUES ('environment', 'development');
INSERT INTO public.settings VALUES ('revision', '01a2d7a8-cb59-762b-9a3b-ddb19b479918');
INSERT INTO public.settings VALUES ('retention Test', 'd5Io9AEz1Xvrmr99w3iY0ZGHEt6nZpeIto-HRD0IQkfl9ehcOjNUsnk1-bLvEobpdEn_mHZ6eeS8Q6fuJSV3iNmxTbWnintIvPPOt7kvg9K7AzNhC10FYlOpRMBKuy6Z7sKc2SGVWQx-e6gCNnp00faVPalSdNR2OyBnX67MnKJkw94so9UW-djkGWXgITS8C53zRN2oB0YcjgWJjXm1Uvtm5tE8h9t3PtBdJ2ZP8OL4PlR3VlBwssbtdUHq2PgET-rxIK3lPQ3KRzn5098W-R-cWpMs_X7UZ2VJbHoHcl7uDixCf94ETe6JMp3FZzJx883JeQiQyHhtRXza5F7SMXBamjpkzcHg4cHazay8HD-3OKIsIJquozXtnmuWtFBEayT0zc58_NjqytZGU11vFKaYT0Ib0wA');
INSERT INTO public.signing_keys VALUES (1, 'rMmBU1Ii7ba-6GTatKi17PHoSKqpLR4w1rDZfcwwJbXt1eIZ4mYXhOKfdlOAUJ9CiEEE5nodvtsxTnnj3jjWgu5dgR8UcnMBZ6Jxbuyj-LI1L5kacmcdOhTY4-GSHnDi3jLE8hrCWYXkTykezHv3kDYmjSpF88AgTEHYOalC40On6PsV3TtTBpVLbyQTJ_9vrXp5oVfOHjyFs7ZjuSum3mIpVcwBfa2X0A', 1798914493273, NULL, NULL);
INSERT INTO public.spending VALUES ('01a2d7a8-cc01-7041-9735-934c5a0e7868', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914493448, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-cc6d-7fe9-b745-2bfdd3d44f7d', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914493570, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":3,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-ccdb-7a9d-9cf7-c28df78511be', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914493668, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-cd43-7185-bf8a-7a878d28bb42', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914493769, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":1,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-cdaa-72c0-96fc-5e690c0814ee', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914493871, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-ce0d-7eb0-8aff-4d6c95645996', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914493996, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":4,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-cee5-751c-b818-ab5ff5d4380c', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494187, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-cf49-7e6e-bf7c-1d3cf92f054b', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494285, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-cfbb-7a48-9491-baf3fc5fb26d', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494429, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d01f-767d-85e3-1262a4a86610', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494497, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d085-79b7-b11b-518f78b7a821', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494598, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d0f0-7fca-b620-55f9601c326d', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494709, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d154-7a6a-a111-0902a68d6d02', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494805, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d1b8-7110-a4cf-55d165e0f919', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914494905, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d222-7e90-a50b-15087c9524f0', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495013, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d28e-723b-8e61-32a633032571', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495119, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d2fc-7181-bcbd-da3f896c4e61', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495238, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d37b-73bc-b814-06bf228f625a', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495379, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d3e7-7cc0-ade1-0434d9871d2c', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495490, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d4b7-79ea-9745-161aeb0ffa84', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495678, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d51e-73ad-a308-1429cb1c8599', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495779, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d583-73eb-8a81-393e2d0fa42e', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495876, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d7a8-d5e9-7cd9-907c-3e0c9a647ef8', '01a2d7a8-cb47-728c-ac4a-76b4ddfa65f0', 'Test', 1798914495980, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":2,"denials":0,"probes":0}]');
INSERT INTO public.sweeps VALUES ('Test', '01a2d7a8-cf7e-74c2-bfed-411b99a56b5a', 1798914494864, '');
INSERT INTO public.task_log VALUES ('01a2d7a8-cc01-7a3f-96d9-b279137020a8', 0, 2, 1798914493441, '{"message":{"messageId":"2bf6887d-5b51-467a-ab30-9c103d683ae8","role":"ROLE_USER","parts":[{"data":{}}],"metadata":{"skillId":"wipe"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T18:28:13.441Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T18:28:13.441Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc01-7a3f-96d9-b279137020a8', 319, 3, 1798914493455, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The skill wipe is waiting for approval ap_oknjTN48kJMZsIbBOlkyKT. A message cannot approve it."}]},"timestamp":"2027-01-02T18:28:13.455Z"},"metadata":{"legate":{"approval":{"id":"ap_oknjTN48kJMZsIbBOlkyKT","expiresAt":"2027-01-03T18:28:13.449Z"}}}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', 0, 2, 1798914493482, '{"message":{"messageId":"ac7e3b78-7c61-452c-8dfb-8450788f87e5","role":"ROLE_USER","parts":[{"text":"question"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T18:28:13.482Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T18:28:13.482Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', 327, 3, 1798914493491, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T18:28:13.491Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', 480, 3, 1798914493497, '{"evidence":{"name":"reserve","key":"t4a3gpE7096oEvINkwToh4","status":"started","at":"2027-01-02T18:28:13.497Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', 593, 3, 1798914493503, '{"evidence":{"name":"reserve","key":"t4a3gpE7096oEvINkwToh4","status":"happened","at":"2027-01-02T18:28:13.503Z","compensation":"pending"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 0, 2, 1798914493503, '{"message":{"messageId":"e229b74b-651f-4734-9d37-6bb494c2f2b3","role":"ROLE_USER","parts":[{"text":"approval"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T18:28:13.503Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T18:28:13.503Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 327, 3, 1798914493518, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T18:28:13.518Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', 732, 4, 1798914493527, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Which size?"}]},"timestamp":"2027-01-02T18:28:13.527Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 480, 3, 1798914493532, '{"evidence":{"name":"reserve","key":"DwIjK-f6T7DIct1fmnWFD1","status":"started","at":"2027-01-02T18:28:13.532Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', 0, 2, 1798914493532, '{"message":{"messageId":"e86560cb-af31-479e-8d57-b75174fdcc2f","role":"ROLE_USER","parts":[{"text":"sleep"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T18:28:13.532Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T18:28:13.532Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 593, 3, 1798914493538, '{"evidence":{"name":"reserve","key":"DwIjK-f6T7DIct1fmnWFD1","status":"happened","at":"2027-01-02T18:28:13.538Z","compensation":"pending"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', 324, 3, 1798914493538, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T18:28:13.538Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', 477, 3, 1798914493554, '{"evidence":{"name":"reserve","key":"gVRWy8ynn9KYAy3iwb7wrB","status":"started","at":"2027-01-02T18:28:13.554Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 732, 4, 1798914493568, '{"event":4,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_J1M6cHUjicijACLttUKqyN. A message cannot approve it."}]},"timestamp":"2027-01-02T18:28:13.568Z"},"metadata":{"legate":{"approval":{"id":"ap_J1M6cHUjicijACLttUKqyN","expiresAt":"2027-01-03T18:28:13.552Z"}}}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', 0, 2, 1798914493569, '{"message":{"messageId":"36c52e86-35ae-4029-9200-a282ba9b3686","role":"ROLE_USER","parts":[{"text":"callback"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T18:28:13.569Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T18:28:13.569Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', 590, 3, 1798914493579, '{"evidence":{"name":"reserve","key":"gVRWy8ynn9KYAy3iwb7wrB","status":"happened","at":"2027-01-02T18:28:13.579Z","compensation":"pending"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', 327, 3, 1798914493619, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T18:28:13.619Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', 480, 3, 1798914493636, '{"evidence":{"name":"reserve","key":"3cZtZtO6gtOnwiqjlW_9gW","status":"started","at":"2027-01-02T18:28:13.636Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-ccc4-776a-9555-0bbc1762e78e', 0, 2, 1798914493636, '{"message":{"messageId":"12177d6e-1123-4abd-b5a4-9d4754061f9a","role":"ROLE_USER","parts":[{"text":"delegation"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T18:28:13.636Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T18:28:13.636Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', 593, 3, 1798914493667, '{"evidence":{"name":"reserve","key":"3cZtZtO6gtOnwiqjlW_9gW","status":"happened","at":"2027-01-02T18:28:13.667Z","compensation":"pending"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-ccc4-776a-9555-0bbc1762e78e', 329, 3, 1798914493666, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T18:28:13.666Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', 732, 4, 1798914493681, NULL, '{"event":4,"artifact":{"artifactId":"url","name":"url","parts":[{"text":"/_legate/callbacks/01a2d7a8-cc80-78cf-b000-a29ef78a3696.Bkgpi0i-AxmWJ3rk.7-39V6-zY49zu3pEqse89xtDtNhctQ8s"}]},"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2d7a8-ccc4-776a-9555-0bbc1762e78e', 482, 3, 1798914493681, '{"evidence":{"name":"reserve","key":"7JjW9sBQ8ma6tfkDPt0nx2","status":"started","at":"2027-01-02T18:28:13.681Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-ccc4-776a-9555-0bbc1762e78e', 595, 3, 1798914493698, '{"evidence":{"name":"reserve","key":"7JjW9sBQ8ma6tfkDPt0nx2","status":"happened","at":"2027-01-02T18:28:13.698Z","compensation":"pending"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cd02-75b4-8e7f-14178c104d2e', 0, 2, 1798914493698, '{"message":{"messageId":"57853a9b-887c-4c42-9f89-b6f84e467b7f","role":"ROLE_USER","parts":[{"text":"canceled"}],"metadata":{"skillId":"wait"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T18:28:13.698Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T18:28:13.698Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cd02-75b4-8e7f-14178c104d2e', 327, 3, 1798914493708, '{"event":3,"status":{"state":"TASK_STATE_WORKING","message":{"role":"ROLE_AGENT","parts":[{"text":"Reserving"}]},"timestamp":"2027-01-02T18:28:13.708Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cd02-75b4-8e7f-14178c104d2e', 480, 3, 1798914493720, '{"evidence":{"name":"reserve","key":"XQoV9mEp8JDUZ4y5196-Cz","status":"started","at":"2027-01-02T18:28:13.720Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cd02-75b4-8e7f-14178c104d2e', 593, 3, 1798914493733, '{"evidence":{"name":"reserve","key":"XQoV9mEp8JDUZ4y5196-Cz","status":"happened","at":"2027-01-02T18:28:13.733Z","compensation":"pending"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d7a8-cd02-75b4-8e7f-14178c104d2e', 732, 4, 1798914493757, '{"event":4,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Anything?"}]},"timestamp":"2027-01-02T18:28:13.757Z"}}', NULL);
INSERT INTO public.tasks VALUES ('01a2d7a8-cc01-7a3f-96d9-b279137020a8', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wipe', '"01a2d7a8-cc01-7777-8daa-0205c5b9ea04"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798914493455, '', 1799000893449, '{"id":"01a2d7a8-cc01-7a3f-96d9-b279137020a8","contextId":"01a2d7a8-cc01-7777-8daa-0205c5b9ea04","agent":"Test","major":1,"skill":"wipe","effect":"destructive","replayable":false,"principal":{"expiresAt":1798918093000,"credentialId":"B0XpdCPkChRiKkgt43h6VKgV8bpE5kZm8qYbopNjjwY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798914493441,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798914493455,"version":2,"logSize":672,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799000893449,"waits":[{"kind":"approval","slot":"approval","until":1799000893449,"id":"ap_oknjTN48kJMZsIbBOlkyKT"}]}', 0);
INSERT INTO public.tasks VALUES ('01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7a8-cc29-71b6-8ed3-1391b71d059a"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798914493527, '', 1799519293511, '{"id":"01a2d7a8-cc29-7c1b-b42b-ac8dc92375e9","contextId":"01a2d7a8-cc29-71b6-8ed3-1391b71d059a","agent":"Test","major":1,"skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798918093000,"credentialId":"B0XpdCPkChRiKkgt43h6VKgV8bpE5kZm8qYbopNjjwY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798914493481,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798914493527,"version":5,"logSize":894,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799519293511,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:size","until":1799519293511}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO public.tasks VALUES ('01a2d7a8-cc3f-73f7-b62e-ff61abc46503', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7a8-cc3f-701e-a389-3f626bf082ab"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798914493568, '', 1799000893552, '{"id":"01a2d7a8-cc3f-73f7-b62e-ff61abc46503","contextId":"01a2d7a8-cc3f-701e-a389-3f626bf082ab","agent":"Test","major":1,"skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798918093000,"credentialId":"B0XpdCPkChRiKkgt43h6VKgV8bpE5kZm8qYbopNjjwY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798914493503,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798914493568,"version":5,"logSize":1089,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799000893552,"journaled":2,"progress":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799000893552,"id":"ap_J1M6cHUjicijACLttUKqyN"}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO public.tasks VALUES ('01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf', 6, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7a8-cc5c-7ff8-bb83-68513ee6e9d7"', 'TASK_STATE_WORKING', NULL, 1798914493538, '', 1798918093626, '{"id":"01a2d7a8-cc5c-70f5-a3ad-2684e4fe1fbf","contextId":"01a2d7a8-cc5c-7ff8-bb83-68513ee6e9d7","agent":"Test","major":1,"skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798918093000,"credentialId":"B0XpdCPkChRiKkgt43h6VKgV8bpE5kZm8qYbopNjjwY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798914493532,"state":"TASK_STATE_WORKING","updatedAt":1798914493538,"version":6,"logSize":729,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798918093626,"journaled":3,"progress":1,"waits":[{"kind":"time","slot":"sleep:nap","until":1798918093626}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO public.tasks VALUES ('01a2d7a8-cc80-78cf-b000-a29ef78a3696', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7a8-cc80-7674-a84f-1fb95215a439"', 'TASK_STATE_WORKING', NULL, 1798914493619, '', 1799519293686, '{"id":"01a2d7a8-cc80-78cf-b000-a29ef78a3696","contextId":"01a2d7a8-cc80-7674-a84f-1fb95215a439","agent":"Test","major":1,"skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798918093000,"credentialId":"B0XpdCPkChRiKkgt43h6VKgV8bpE5kZm8qYbopNjjwY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798914493568,"state":"TASK_STATE_WORKING","updatedAt":1798914493619,"version":7,"logSize":932,"events":4,"messages":1,"outputBytes":242,"epoch":1,"dueAt":1799519293686,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"callback:Bkgpi0i-AxmWJ3rk","until":1799519293686}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
INSERT INTO public.tasks VALUES ('01a2d7a8-ccc4-776a-9555-0bbc1762e78e', 7, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7a8-ccc4-7075-bdb7-a3a9391ce9e8"', 'TASK_STATE_WORKING', NULL, 1798914493666, '', 1798914496431, '{"id":"01a2d7a8-ccc4-776a-9555-0bbc1762e78e","contextId":"01a2d7a8-ccc4-7075-bdb7-a3a9391ce9e8","agent":"Test","major":1,"skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798918093000,"credentialId":"B0XpdCPkChRiKkgt43h6VKgV8bpE5kZm8qYbopNjjwY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798914493635,"state":"TASK_STATE_WORKING","updatedAt":1798914493666,"version":7,"logSize":734,"events":3,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1798914496431,"journaled":4,"progress":1,"waits":[{"kind":"time","slot":"poll::score","until":1798914496431,"polls":true}],"effects":{"open":0,"happened":1,"compensable":2}}', 0);
INSERT INTO public.tasks VALUES ('01a2d7a8-cd02-75b4-8e7f-14178c104d2e', 5, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'wait', '"01a2d7a8-cd02-77cf-8045-2d24fa7c36c1"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798914493757, '', 1799519293741, '{"id":"01a2d7a8-cd02-75b4-8e7f-14178c104d2e","contextId":"01a2d7a8-cd02-77cf-8045-2d24fa7c36c1","agent":"Test","major":1,"skill":"wait","effect":"write","replayable":true,"principal":{"expiresAt":1798918093000,"credentialId":"B0XpdCPkChRiKkgt43h6VKgV8bpE5kZm8qYbopNjjwY","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798914493698,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798914493757,"version":5,"logSize":892,"events":4,"messages":1,"outputBytes":73,"epoch":1,"dueAt":1799519293741,"journaled":2,"progress":1,"waits":[{"kind":"answer","slot":"ask:never","until":1799519293741}],"effects":{"open":0,"happened":1,"compensable":1}}', 0);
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
