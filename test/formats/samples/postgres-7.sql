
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
    messages text NOT NULL COLLATE pg_catalog."C"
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
    record text NOT NULL COLLATE pg_catalog."C"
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
INSERT INTO public.api_keys VALUES ('01a2d60e-981f-7553-83e7-ac158926aa24', '620c03c01363dfe761ac9123a6bfb1bef1ae2d285d48bc1b6c29899146848f6c', 'acme', 'SV2RoskwqQFcCo3D0B6s_xSMo8tC77wtoupf4ug-5rGe_wG0pTpdLCIm04-7-KqnB3GkzwRY5KTr9zr1sWbHQ1b67WOFy5Y1wBTgG61NyaiLavktpQ', 1798887610399, NULL, NULL);
INSERT INTO public.approvals VALUES ('ap_FP2-d3zCLaSwWURc4mUgvD', '01a2d60e-9807-72cd-9b92-4593bde6c90e', 'acme', 'Test', '"https://login.example.com#ada"', 1798974010383, '{"id":"ap_FP2-d3zCLaSwWURc4mUgvD","taskId":"01a2d60e-9807-72cd-9b92-4593bde6c90e","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"pay","class":"external_write","effect":"pay","args":{"cents":5},"requestedAt":"2027-01-02T11:00:10.383Z","expiresAt":"2027-01-03T11:00:10.383Z"}');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 1, 1798887610315, 'hUqolvpelbl0ojMMyzPmqcHeFmJo9cokez-2S54GOws', '[{"action":"signing-key.create","detail":{"kid":"VA_eJHTxmREAIarcwev8N1ZMKPVIh8TIu1YkhChKUXE"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 2, 1798887610357, '5RJkDzJgL44i7qN9ox9sINvsTfJQr0Bh8UpBR9tY7Ds', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cPC0ABUQgoOuS5x9D","as":"user","task":"01a2d60e-97f4-79dc-ab88-d43659bcca63","detail":{"skill":"tell"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 3, 1798887610363, 'YoWMoM8CE5y6Jq45NILXG4Q7k9lmXcpwveCNpY6Wfi8', '[{"action":"task.end","task":"01a2d60e-97f4-79dc-ab88-d43659bcca63","detail":{"outcome":"completed"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 4, 1798887610367, 'MwOrh3S5bhAwCzUCh5hv4Ej6Df-LC4cxMoijg1hz_r4', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cPC0ABUQgoOuS5x9D","as":"user","task":"01a2d60e-97fe-7ab9-b43c-2a50998ed955","detail":{"skill":"ask"}},{"action":"a2a.push-config.create","tenant":"acme","by":"0g2cPC0ABUQgoOuS5x9D","as":"user","task":"01a2d60e-97fe-7ab9-b43c-2a50998ed955"}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 5, 1798887610375, 'YfKtfm5DPs-SdAbMShciOXY2bgtI0Q5Atp1wESgLPv4', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cPC0ABUQgoOuS5x9D","as":"user","task":"01a2d60e-9807-72cd-9b92-4593bde6c90e","detail":{"skill":"pay"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 6, 1798887610382, 'mlRP0bBaQAWclwcG0hlGtc83TMPATrPZ3nvkL1CSl-0', '[{"action":"legate.effect","tenant":"acme","by":"0g2cPC0ABUQgoOuS5x9D","as":"user","task":"01a2d60e-9807-72cd-9b92-4593bde6c90e","detail":{"allowed":false,"reason":"An effect of the class external_write needs review","verdict":"review","skill":"pay"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 7, 1798887610393, 'faWDiW5eDEU9UnWbSojfKAc7bN8n8sYXNhV-iS_RFzA', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cPC0ABUQgoOuS5x9D","as":"user","task":"01a2d60e-9818-7ac9-a95a-36aecc14bfa4","detail":{"skill":"lose"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 8, 1798887610395, 'xjZvHwwF6ZWCIJZnvk1VSKYPJoHB4FqXEZV7UwbQ9Uc', '[{"action":"task.end","task":"01a2d60e-9818-7ac9-a95a-36aecc14bfa4","detail":{"outcome":"unknown","errorId":"01a2d60e-981b-7653-884a-7519b086f668"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 9, 1798887610399, 'Hln4_6-xGG-yfrLxNKIvK4gvWCZtF3AuLrQfkSL0Tto', '[{"action":"key.create","tenant":"acme","by":"0g2cPz1s-2LwcBwqgkN9","as":"agent","detail":{"apiKey":"01a2d60e-981f-7553-83e7-ac158926aa24","scopes":""}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 10, 1798887610418, 'BHTRyl0DkRYOKDSvS5olppcdKdZwFgzzcZtwaP6b-QI', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cPC0ABUQgoOuS5x9D","as":"user","detail":{"skill":"greet"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 11, 1798887610431, 'OdAbyka7mqxL3_nr3o6NMmGRri-GWYW-nOasVBAKWbs', '[{"action":"payload.read","tenant":"acme","by":"0g2cPz1s-2LwcBwqgkN9","as":"agent","task":"01a2d60e-97fe-7ab9-b43c-2a50998ed955"},{"action":"payload.read","tenant":"acme","by":"0g2cPz1s-2LwcBwqgkN9","as":"agent","task":"01a2d60e-97f4-79dc-ab88-d43659bcca63"}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 12, 1798887610457, 'u0AHRvngkDFj7pYQ-wKCWVFOtiSsje6a8pevHvmdPi8', '[{"action":"payload.read","tenant":"acme","by":"0g2cPz1s-2LwcBwqgkN9","as":"agent","task":"01a2d60e-9807-72cd-9b92-4593bde6c90e"}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 13, 1798887610464, 'tNsCUWPVMt_gOQzD5fvCXmZCvK_-o4rpkhonpvpWDbc', '[{"action":"payload.read","tenant":"acme","by":"0g2cPz1s-2LwcBwqgkN9","as":"agent","task":"01a2d60e-9818-7ac9-a95a-36aecc14bfa4"}]');
INSERT INTO public.audit_blocks VALUES ('01a2d60e-97c6-7571-9d17-e51d83f3775e', 14, 1798887610482, '0tQxqGlLIuM8au8A8-AdGhMcf-NxRTCWwTRVHx2uwXs', '[{"action":"payload.read","tenant":"acme","by":"0g2cPz1s-2LwcBwqgkN9","as":"agent","task":"01a2d60e-9807-72cd-9b92-4593bde6c90e"}]');
INSERT INTO public.claims VALUES ('U9jwA4oB3lLoVCPXbMXt-0', '01a2d60e-97f4-79dc-ab88-d43659bcca63', 1, 1798887610356);
INSERT INTO public.claims VALUES ('yiG9rk4aKzmpmHXid9VuOD', '01a2d60e-97fe-7ab9-b43c-2a50998ed955', 1, 1798887610367);
INSERT INTO public.claims VALUES ('pJ_i_lsQw5dxLKVGGV1L2H', '01a2d60e-9807-72cd-9b92-4593bde6c90e', 1, 1798887610375);
INSERT INTO public.claims VALUES ('DzeOJQGidEnnO96m6-b_P2', '01a2d60e-9818-7ac9-a95a-36aecc14bfa4', 1, 1798887610393);
INSERT INTO public.claims VALUES ('RgWhzQZzFnE4cge__j_tMH', '01a2d60e-9832-70a8-a866-418a35c0f1d6', -1, 1798887610418);
INSERT INTO public.journal VALUES ('01a2d60e-97f4-79dc-ab88-d43659bcca63', '"stream:story"', '{"order":1,"at":1798887610359,"value":{"result":"hello \u0000 é 😀"}}');
INSERT INTO public.journal VALUES ('01a2d60e-97f4-79dc-ab88-d43659bcca63', '"artifact:1:file"', '{"order":2,"at":1798887610361}');
INSERT INTO public.journal VALUES ('01a2d60e-97fe-7ab9-b43c-2a50998ed955', '"step:load"', '{"order":1,"at":1798887610369,"value":{"result":"load done"}}');
INSERT INTO public.journal VALUES ('01a2d60e-9807-72cd-9b92-4593bde6c90e', '"step:quote"', '{"order":1,"at":1798887610378,"value":{"result":"quote done"}}');
INSERT INTO public.migrations VALUES (7);
INSERT INTO public.outbox VALUES ('01a2d60e-97fe-7ab9-b43c-2a50998ed955', '01a2d60e-9883-730e-9f39-589128ca2394');
INSERT INTO public.pseudonyms VALUES ('0g2cPC0ABUQgoOuS5x9D', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"wIpRZTllfA6UxOy-8yInPMTG3zfZVg5PuKbAR9-6AWk"}');
INSERT INTO public.pseudonyms VALUES ('0g2cPz1s-2LwcBwqgkN9', 'H02NDkd14eT-6x6HkTbqsQ', 'acme', '{"issuer":"https://login.example.com","agent":"ops","chain":[],"mac":"Q7gO4cVr6ds80XUToYDOWF73rFZXMZ9knT_2nZx-E_g"}');
INSERT INTO public.replies VALUES ('01a2d60e-9832-70a8-a866-418a35c0f1d6', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 'greet', '"01a2d60e-9832-7b63-82f5-1ed29839cfba"', 1798887610418, '{"message":{"messageId":"greet","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"greet"}},"answer":{"messageId":"01a2d60e-9832-70a8-a866-418a35c0f1d6","contextId":"01a2d60e-9832-7b63-82f5-1ed29839cfba","role":"ROLE_AGENT","parts":[{"text":"greet done"}]}}');
INSERT INTO public.settings VALUES ('secret', 'XfIdIBbV18cZdZA-');
INSERT INTO public.settings VALUES ('environment', 'development');
INSERT INTO public.settings VALUES ('revision', '01a2d60e-981f-70c8-9c0f-db677e2a6a38');
INSERT INTO public.signing_keys VALUES (1, 'sQwe0F-squDyL8nA2yPvmSWBgH4jrTF3Bc-VLqvtmQH8V0QSWs9-09Rj3sw2kwMT6iwyd8_DLAO-gaVnNMr7zM0H5cwYv3C7n3heSgSYnmVqlCIgrjYUQjOaV_3AOoeNOKrtUkbRwPYBIduggMN8vPZRhb-g0lYFjffQVU5_mMkQxYVYwp6Lvl5wPzLsbqjEn_1cA4H_cD-fRUcRqTnoafv6f_FNG0Girw', 1798887610315, NULL, NULL);
INSERT INTO public.spending VALUES ('01a2d60e-9844-7bc0-97d1-13146d26cbc0', '01a2d60e-97c6-7136-9135-b183e3ac4bbc', 'Test', 1798887610438, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":8,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":5,"denials":0,"probes":0}]');
INSERT INTO public.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'tell', 'TASK_STATE_COMPLETED', 2, 1);
INSERT INTO public.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'lose', 'TASK_STATE_FAILED', 2, 1);
INSERT INTO public.task_log VALUES ('01a2d60e-97f4-79dc-ab88-d43659bcca63', 0, 2, 1798887610356, '{"message":{"messageId":"tell","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"tell"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T11:00:10.356Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T11:00:10.356Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d60e-97f4-79dc-ab88-d43659bcca63', 292, 5, 1798887610359, NULL, '{"event":3,"artifact":{"artifactId":"story","name":"story","parts":[{"text":"hello"}]}},{"event":4,"artifact":{"artifactId":"story","parts":[{"text":" \u0000 é 😀"}]},"append":true},{"event":5,"artifact":{"artifactId":"story","parts":[{"text":""}]},"append":true,"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2d60e-97f4-79dc-ab88-d43659bcca63', 572, 6, 1798887610361, NULL, '{"event":6,"artifact":{"artifactId":"file","name":"file","parts":[{"raw":"AP8=","mediaType":"application/octet-stream","filename":"two.bin"}]},"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2d60e-97f4-79dc-ab88-d43659bcca63', 732, 8, 1798887610363, '{"event":8,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-02T11:00:10.363Z"},"metadata":{"legate":{"outcome":"completed"}}}', '{"event":7,"artifact":{"artifactId":"result","name":"result","parts":[{"data":{"length":5},"mediaType":"application/json"}]},"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2d60e-97fe-7ab9-b43c-2a50998ed955', 0, 2, 1798887610367, '{"message":{"messageId":"ask","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"ask"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T11:00:10.367Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T11:00:10.367Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d60e-97fe-7ab9-b43c-2a50998ed955', 290, 3, 1798887610370, '{"event":3,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Who?"}]},"timestamp":"2027-01-02T11:00:10.370Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d60e-9807-72cd-9b92-4593bde6c90e', 0, 2, 1798887610375, '{"message":{"messageId":"pay","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"pay"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T11:00:10.375Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T11:00:10.375Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d60e-9807-72cd-9b92-4593bde6c90e', 290, 3, 1798887610383, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_FP2-d3zCLaSwWURc4mUgvD. A message cannot approve it."}]},"timestamp":"2027-01-02T11:00:10.383Z"},"metadata":{"legate":{"approval":{"id":"ap_FP2-d3zCLaSwWURc4mUgvD","expiresAt":"2027-01-03T11:00:10.383Z"}}}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d60e-9818-7ac9-a95a-36aecc14bfa4', 0, 2, 1798887610393, '{"message":{"messageId":"lose","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"lose"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T11:00:10.393Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T11:00:10.393Z"}},{"evidence":{"name":"lose","status":"started","at":"2027-01-02T11:00:10.393Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d60e-9818-7ac9-a95a-36aecc14bfa4', 372, 3, 1798887610395, '{"event":3,"status":{"state":"TASK_STATE_FAILED","message":{"role":"ROLE_AGENT","parts":[{"text":"The agent failed (error id 01a2d60e-981b-7653-884a-7519b086f668). Whether its effect happened is unknown."}]},"timestamp":"2027-01-02T11:00:10.395Z"},"metadata":{"legate":{"outcome":"unknown","errorId":"01a2d60e-981b-7653-884a-7519b086f668"}}}', NULL);
INSERT INTO public.tasks VALUES ('01a2d60e-9807-72cd-9b92-4593bde6c90e', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'pay', '"01a2d60e-9807-7609-923a-b3f98d000617"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798887610383, '', 1798974010383, '{"id":"01a2d60e-9807-72cd-9b92-4593bde6c90e","contextId":"01a2d60e-9807-7609-923a-b3f98d000617","agent":"Test","major":1,"skill":"pay","effect":"external_write","replayable":true,"principal":{"expiresAt":1798891210000,"credentialId":"6VrLYAxxkY9ROMtaga9-Xfba8T0sku3J2N1-mdgNvjM","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798887610375,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798887610383,"version":3,"logSize":647,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1798974010383,"journaled":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1798974010383,"id":"ap_FP2-d3zCLaSwWURc4mUgvD"}]}');
INSERT INTO public.tasks VALUES ('01a2d60e-97f4-79dc-ab88-d43659bcca63', 4, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'tell', '"01a2d60e-97f4-739a-a80c-7d50a1adc91e"', 'TASK_STATE_COMPLETED', 'completed', 1798887610363, '', 0, '{"id":"01a2d60e-97f4-79dc-ab88-d43659bcca63","contextId":"01a2d60e-97f4-739a-a80c-7d50a1adc91e","agent":"Test","major":1,"skill":"tell","effect":"read","replayable":true,"principal":{"expiresAt":1798891210000,"credentialId":"6VrLYAxxkY9ROMtaga9-Xfba8T0sku3J2N1-mdgNvjM","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798887610356,"state":"TASK_STATE_COMPLETED","updatedAt":1798887610363,"outcome":"completed","version":4,"logSize":1012,"events":8,"messages":1,"outputBytes":351,"epoch":1,"journaled":2}');
INSERT INTO public.tasks VALUES ('01a2d60e-97fe-7ab9-b43c-2a50998ed955', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'ask', '"01a2d60e-97fe-7f53-99b6-64ef2e1fa042"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798887610370, '', 1799492410370, '{"id":"01a2d60e-97fe-7ab9-b43c-2a50998ed955","contextId":"01a2d60e-97fe-7f53-99b6-64ef2e1fa042","agent":"Test","major":1,"skill":"ask","effect":"read","replayable":true,"principal":{"expiresAt":1798891210000,"credentialId":"6VrLYAxxkY9ROMtaga9-Xfba8T0sku3J2N1-mdgNvjM","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798887610366,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798887610370,"version":3,"logSize":445,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799492410370,"journaled":1,"webhooks":["c-ZhHXmsq7GotvNvzqTFLw"],"waits":[{"kind":"answer","slot":"ask:name","until":1799492410370}]}');
INSERT INTO public.tasks VALUES ('01a2d60e-9818-7ac9-a95a-36aecc14bfa4', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'lose', '"01a2d60e-9818-7130-b906-a30bf0152ce4"', 'TASK_STATE_FAILED', 'unknown', 1798887610395, '', 0, '{"id":"01a2d60e-9818-7ac9-a95a-36aecc14bfa4","contextId":"01a2d60e-9818-7130-b906-a30bf0152ce4","agent":"Test","major":1,"skill":"lose","effect":"write","replayable":false,"principal":{"expiresAt":1798891210000,"credentialId":"6VrLYAxxkY9ROMtaga9-Xfba8T0sku3J2N1-mdgNvjM","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798887610392,"state":"TASK_STATE_FAILED","updatedAt":1798887610395,"outcome":"unknown","version":2,"logSize":713,"events":3,"messages":1,"outputBytes":0,"epoch":1,"effects":{"open":1,"happened":0,"compensable":0}}');
INSERT INTO public.webhooks VALUES ('01a2d60e-97fe-7ab9-b43c-2a50998ed955', 'c-ZhHXmsq7GotvNvzqTFLw', '01a2d60e-97ff-7e5a-9e80-10890264ca78', 2, '', NULL, 3, 445, 0, NULL, NULL, NULL, 1, 'Test', 'acme', 'hOjhXb8zQTLq53XdN3ar_w', 'CKB9j01RakyzoA0Kz_oTl7', 'cLlEGsxFhJUpJBUR8sAf12fDGG-i13F1UaiNCnc7MyqgEJHOVvFp1H-ZOfZyNBDGGalcIi9Lq6B3Hwgz5X8JpdJlvedKmsq-YnZElyh50bM3pzljaC8o7-6hFS8UgEdDD0HDNcTQ2-TUDiBawSus0CDD2BqUvUJ1D5hsvTeY5Z32TrEko1Zejyyr3ZVUCrwrxYbobz3D11gJY9sO8-HihibUT5ighfVOYc1AlBVDNZp8g9nX2jnxLPVrQQBa6GhHwsSR85REk12J9wIuG1hJzx_ayNzr7BfO4bMKv6s82DSvTZHZdxL3sOYJLb3iVTY2zj7EZNCrMrUxIlT6b2d4-bgsLKTG9wOsHxQkRdIfo7O05qBkBmBOVJZwC5K7TWVpW7BKnWOES-AMWHiKBSFl3uZAK4jjHI411s1XPCf0VBKH73Y9nd__XQyrRJ3LJF-C6HMOOOb417UICB8s3YGn7CqGwMUXtZbHG6xQ_76Hx_iLVaSbSaOSvg');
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
CREATE INDEX replies_by_context ON public.replies USING btree (context, owner);
CREATE INDEX tasks_by_context ON public.tasks USING btree (context, owner);
CREATE INDEX tasks_finished ON public.tasks USING btree (owner, agent, updated_at, id) WHERE (outcome IS NOT NULL);
CREATE INDEX tasks_unfinished ON public.tasks USING btree (owner, agent, updated_at, id) WHERE (outcome IS NULL);
CREATE INDEX tasks_unknown ON public.tasks USING btree (tenant, agent, id) WHERE (outcome = 'unknown'::text);
CREATE INDEX tasks_unsuccessful ON public.tasks USING btree (tenant, agent, id) WHERE (outcome <> 'completed'::text);
CREATE INDEX tasks_work ON public.tasks USING btree (node, due_at) WHERE (outcome IS NULL);
CREATE INDEX webhooks_dead ON public.webhooks USING btree (tenant, serial) WHERE (dead_at IS NOT NULL);
CREATE INDEX webhooks_due ON public.webhooks USING btree (agent, due_at) WHERE (due_at IS NOT NULL);
CREATE TRIGGER count_deleted AFTER DELETE ON public.tasks REFERENCING OLD TABLE AS before FOR EACH STATEMENT EXECUTE FUNCTION public.count_deleted();
CREATE TRIGGER count_finished AFTER UPDATE ON public.tasks REFERENCING OLD TABLE AS before NEW TABLE AS after FOR EACH STATEMENT EXECUTE FUNCTION public.count_finished();
