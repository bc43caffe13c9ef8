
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
INSERT INTO public.api_keys VALUES ('01a2d66c-f6ae-78cb-ba1d-be802aa26e71', '01fa77f5f237028564cdf9f0839c5d078173ceb328e99a4e69507ec9161e150d', 'acme', 'uCqa75VL5grdgJhgYbV9u_aa4H6W2h2WEHObaDeLSYOvDy4aXuNmsW-n0OgUpjuyTY_GMnZX3M6nSA9qIoUX90XSjCtPwWTon0f3bqt1UwA-DegYmA', 1798893794990, NULL, NULL);
INSERT INTO public.approvals VALUES ('ap_WfJByU8eTe7TaNevPfv7WM', '01a2d66c-f693-7d76-9c36-2f821b24cc52', 'acme', 'Test', '"https://login.example.com#ada"', 1798980194967, '{"id":"ap_WfJByU8eTe7TaNevPfv7WM","taskId":"01a2d66c-f693-7d76-9c36-2f821b24cc52","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"pay","class":"external_write","effect":"pay","args":{"cents":5},"requestedAt":"2027-01-02T12:43:14.967Z","expiresAt":"2027-01-03T12:43:14.967Z"}');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 1, 1798893794859, 'ANp7tN3-H4lulKbbu33CaBVLIlajf2GfSCi7_84ZIL8', '[{"action":"signing-key.create","detail":{"kid":"aZzuN1b4EzzOC5MWzZt6ra_aTl0QIL77035W0SvUuls"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 2, 1798893794933, '2-_QqX2qLn6PpLZxN7HJWSCNWac5mN1QZUvZOrPf6as', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cfitiHHEiiB9d4U4Z","as":"user","task":"01a2d66c-f674-7901-a03a-d94be9239e91","detail":{"skill":"tell"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 3, 1798893794948, 'b7VsDVWJCV_MvY0JFMQRdJ0Zjohj6PXSXpdoU7snVLs', '[{"action":"task.end","task":"01a2d66c-f674-7901-a03a-d94be9239e91","detail":{"outcome":"completed"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 4, 1798893794953, 'QGmvyMmLBB39fUi06T8tygQVakLTalggO-gtKe-nND8', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cfitiHHEiiB9d4U4Z","as":"user","task":"01a2d66c-f688-7b01-a4ed-122e14f58e9d","detail":{"skill":"ask"}},{"action":"a2a.push-config.create","tenant":"acme","by":"0g2cfitiHHEiiB9d4U4Z","as":"user","task":"01a2d66c-f688-7b01-a4ed-122e14f58e9d"}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 5, 1798893794963, 'dKx9Q8yuegLeygcdq_DU0cpb8uqoALdUyJbuLYMLLYg', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cfitiHHEiiB9d4U4Z","as":"user","task":"01a2d66c-f693-7d76-9c36-2f821b24cc52","detail":{"skill":"pay"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 6, 1798893794966, 'Xi_H0YTBtH5mQyGgoqcnhKUY_Z78AXqxzT3axfCieRY', '[{"action":"legate.effect","tenant":"acme","by":"0g2cfitiHHEiiB9d4U4Z","as":"user","task":"01a2d66c-f693-7d76-9c36-2f821b24cc52","detail":{"allowed":false,"reason":"An effect of the class external_write needs review","verdict":"review","skill":"pay"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 7, 1798893794972, 'So4CeMBgPro7D7TUKlskgCFQoLfs7Jvcbb8do4v1J0Q', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cfitiHHEiiB9d4U4Z","as":"user","task":"01a2d66c-f69b-7dee-b15d-7ccd193dae4e","detail":{"skill":"lose"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 8, 1798893794975, 'nz9ExHu6h_pXjxWNUdOSz7Jzej4qtJ-zaTBZEimZdu8', '[{"action":"task.end","task":"01a2d66c-f69b-7dee-b15d-7ccd193dae4e","detail":{"outcome":"unknown","errorId":"01a2d66c-f69e-7a49-91ba-aa4bf6fd6f28"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 9, 1798893794990, 'zxdggiQyxaw5Eh2C2ROJDEcJ-eSpIwE8RA-q1k6Bzag', '[{"action":"key.create","tenant":"acme","by":"0g2cORll8khTfk_d5g5m","as":"agent","detail":{"apiKey":"01a2d66c-f6ae-78cb-ba1d-be802aa26e71","scopes":""}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 10, 1798893795065, '_pKE8-GGxs_nZxr4AE9UdGLfYtcnbFnocP5x3GkUt5w', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cfitiHHEiiB9d4U4Z","as":"user","detail":{"skill":"greet"}}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 11, 1798893795099, '-hSITIMM744PuHrTQ55zjpcIyCTj6kZy25TgwwKcngY', '[{"action":"payload.read","tenant":"acme","by":"0g2cORll8khTfk_d5g5m","as":"agent","task":"01a2d66c-f674-7901-a03a-d94be9239e91"}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 12, 1798893795111, 'fuZX2mbdPZp-1to_0wx9Z7DH97YeM0bhHo_Z3VztXN8', '[{"action":"payload.read","tenant":"acme","by":"0g2cORll8khTfk_d5g5m","as":"agent","task":"01a2d66c-f688-7b01-a4ed-122e14f58e9d"},{"action":"payload.read","tenant":"acme","by":"0g2cORll8khTfk_d5g5m","as":"agent","task":"01a2d66c-f69b-7dee-b15d-7ccd193dae4e"},{"action":"payload.read","tenant":"acme","by":"0g2cORll8khTfk_d5g5m","as":"agent","task":"01a2d66c-f693-7d76-9c36-2f821b24cc52"}]');
INSERT INTO public.audit_blocks VALUES ('01a2d66c-f61f-7972-9e33-1e7bfe43f29c', 13, 1798893795173, 'pXn30WL5DJcwSjFIF68FQFVRUszo7EQ3fzxxrSI2SLc', '[{"action":"payload.read","tenant":"acme","by":"0g2cORll8khTfk_d5g5m","as":"agent","task":"01a2d66c-f693-7d76-9c36-2f821b24cc52"}]');
INSERT INTO public.claims VALUES ('7lZCBwgS9BWz7YaGsmOVWc', '01a2d66c-f674-7901-a03a-d94be9239e91', 1, 1798893794932);
INSERT INTO public.claims VALUES ('Vr-S35Dky1TLKJ1kAxPJVI', '01a2d66c-f688-7b01-a4ed-122e14f58e9d', 1, 1798893794952);
INSERT INTO public.claims VALUES ('JmWA6y5u5exYZ6ujO6ZjK2', '01a2d66c-f693-7d76-9c36-2f821b24cc52', 1, 1798893794963);
INSERT INTO public.claims VALUES ('UXG8g6mK01hBBk_gP6jYtM', '01a2d66c-f69b-7dee-b15d-7ccd193dae4e', 1, 1798893794972);
INSERT INTO public.claims VALUES ('A_zW3ecy9Em26v09vgLped', '01a2d66c-f6f9-7b37-b935-3fa43c43d349', -1, 1798893795065);
INSERT INTO public.journal VALUES ('01a2d66c-f674-7901-a03a-d94be9239e91', '"stream:story"', '{"order":1,"at":1798893794937,"value":{"result":"hello \u0000 é 😀"}}');
INSERT INTO public.journal VALUES ('01a2d66c-f674-7901-a03a-d94be9239e91', '"artifact:1:file"', '{"order":2,"at":1798893794945}');
INSERT INTO public.journal VALUES ('01a2d66c-f688-7b01-a4ed-122e14f58e9d', '"step:load"', '{"order":1,"at":1798893794956,"value":{"result":"load done"}}');
INSERT INTO public.journal VALUES ('01a2d66c-f693-7d76-9c36-2f821b24cc52', '"step:quote"', '{"order":1,"at":1798893794964,"value":{"result":"quote done"}}');
INSERT INTO public.migrations VALUES (9);
INSERT INTO public.outbox VALUES ('01a2d66c-f688-7b01-a4ed-122e14f58e9d', '01a2d66c-f775-79cc-8be7-f2ddb39c1c6d');
INSERT INTO public.pseudonyms VALUES ('0g2cfitiHHEiiB9d4U4Z', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"l5ORlr2j2VAoVqW8mpPaeO_VD6OwZMAil48O3oLuXgQ"}');
INSERT INTO public.pseudonyms VALUES ('0g2cORll8khTfk_d5g5m', 'H02NDkd14eT-6x6HkTbqsQ', 'acme', '{"issuer":"https://login.example.com","agent":"ops","chain":[],"mac":"k9yLtLuK_DxDe7UYB5y8fDSBttg4HL3U_R79Fpv_Yp8"}');
INSERT INTO public.replies VALUES ('01a2d66c-f6f9-7b37-b935-3fa43c43d349', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 'greet', '"01a2d66c-f6f9-7f65-a9f3-a1208a634beb"', 1798893795065, '{"message":{"messageId":"greet","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"greet"}},"answer":{"messageId":"01a2d66c-f6f9-7b37-b935-3fa43c43d349","contextId":"01a2d66c-f6f9-7f65-a9f3-a1208a634beb","role":"ROLE_AGENT","parts":[{"text":"greet done"}]}}', 0);
INSERT INTO public.settings VALUES ('secret', 'HPiOLhBlP-xuUeSDH5CDo1AtErJKaByX7zJFcmXINFysJCVJQ4TP_JnO39lVUlVrJfFC-vqF83KlwTVfKGocJQnzU1xO_b5_Oz35j_rkyIfeEVM');
INSERT INTO public.settings VALUES ('environment', 'development');
INSERT INTO public.settings VALUES ('revision', '01a2d66c-f62b-795a-963d-3f3e3679a02a');
INSERT INTO public.signing_keys VALUES (1, 'rvCPnAG0tNqvlKokExqVlDeHpI7bM3oU4sVa0_QD0XPfI_IUTMhKJHWg0vEmaDtoP7n0kW3UnnjzHCq8T0Aadxzc_i73Cg4GI8LXH8mnBxW7r2GU6ajqVTO3XjKkFyEWJ1LrVGW9sQVCEB7Ut3oKwWpfbkYuzfeKMwdNbyqbTFOuwAcxr9fGCdpjCL1B_lo8lTomRtdIC2BdMXiegk21hCfA4utJKNmuJA', 1798893794859, NULL, NULL);
INSERT INTO public.spending VALUES ('01a2d66c-f6ae-764c-b28a-07c701508260', '01a2d66c-f61f-7512-b531-93fdad7809d8', 'Test', 1798893794993, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":4,"denials":0,"probes":0}]');
INSERT INTO public.spending VALUES ('01a2d66c-f71b-7f98-8b82-3752aec4d7ef', '01a2d66c-f61f-7512-b531-93fdad7809d8', 'Test', 1798893795102, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":5,"denials":0,"probes":0},{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":4,"denials":0,"probes":0}]');
INSERT INTO public.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'tell', 'TASK_STATE_COMPLETED', 36, 1);
INSERT INTO public.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'lose', 'TASK_STATE_FAILED', 36, 1);
INSERT INTO public.task_log VALUES ('01a2d66c-f674-7901-a03a-d94be9239e91', 0, 2, 1798893794932, '{"message":{"messageId":"tell","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"tell"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T12:43:14.932Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T12:43:14.932Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d66c-f674-7901-a03a-d94be9239e91', 292, 5, 1798893794937, NULL, '{"event":3,"artifact":{"artifactId":"story","name":"story","parts":[{"text":"hello"}]}},{"event":4,"artifact":{"artifactId":"story","parts":[{"text":" \u0000 é 😀"}]},"append":true},{"event":5,"artifact":{"artifactId":"story","parts":[{"text":""}]},"append":true,"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2d66c-f674-7901-a03a-d94be9239e91', 572, 6, 1798893794945, NULL, '{"event":6,"artifact":{"artifactId":"file","name":"file","parts":[{"raw":"AP8=","mediaType":"application/octet-stream","filename":"two.bin"}]},"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2d66c-f674-7901-a03a-d94be9239e91', 732, 8, 1798893794948, '{"event":8,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-02T12:43:14.948Z"},"metadata":{"legate":{"outcome":"completed"}}}', '{"event":7,"artifact":{"artifactId":"result","name":"result","parts":[{"data":{"length":5},"mediaType":"application/json"}]},"lastChunk":true}');
INSERT INTO public.task_log VALUES ('01a2d66c-f688-7b01-a4ed-122e14f58e9d', 0, 2, 1798893794952, '{"message":{"messageId":"ask","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"ask"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T12:43:14.952Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T12:43:14.952Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d66c-f688-7b01-a4ed-122e14f58e9d', 290, 3, 1798893794959, '{"event":3,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Who?"}]},"timestamp":"2027-01-02T12:43:14.959Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d66c-f693-7d76-9c36-2f821b24cc52', 0, 2, 1798893794963, '{"message":{"messageId":"pay","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"pay"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T12:43:14.963Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T12:43:14.963Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d66c-f693-7d76-9c36-2f821b24cc52', 290, 3, 1798893794968, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_WfJByU8eTe7TaNevPfv7WM. A message cannot approve it."}]},"timestamp":"2027-01-02T12:43:14.968Z"},"metadata":{"legate":{"approval":{"id":"ap_WfJByU8eTe7TaNevPfv7WM","expiresAt":"2027-01-03T12:43:14.967Z"}}}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d66c-f69b-7dee-b15d-7ccd193dae4e', 0, 2, 1798893794972, '{"message":{"messageId":"lose","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"lose"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T12:43:14.972Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T12:43:14.972Z"}},{"evidence":{"name":"lose","status":"started","at":"2027-01-02T12:43:14.972Z"}}', NULL);
INSERT INTO public.task_log VALUES ('01a2d66c-f69b-7dee-b15d-7ccd193dae4e', 372, 3, 1798893794975, '{"event":3,"status":{"state":"TASK_STATE_FAILED","message":{"role":"ROLE_AGENT","parts":[{"text":"The agent failed (error id 01a2d66c-f69e-7a49-91ba-aa4bf6fd6f28). Whether its effect happened is unknown."}]},"timestamp":"2027-01-02T12:43:14.975Z"},"metadata":{"legate":{"outcome":"unknown","errorId":"01a2d66c-f69e-7a49-91ba-aa4bf6fd6f28"}}}', NULL);
INSERT INTO public.tasks VALUES ('01a2d66c-f693-7d76-9c36-2f821b24cc52', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'pay', '"01a2d66c-f693-798c-ba64-37daccc6ff1c"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798893794968, '', 1798980194967, '{"id":"01a2d66c-f693-7d76-9c36-2f821b24cc52","contextId":"01a2d66c-f693-798c-ba64-37daccc6ff1c","agent":"Test","major":1,"skill":"pay","effect":"external_write","replayable":true,"principal":{"expiresAt":1798897394000,"credentialId":"Q-goH3TIMhCBggF8iDX67zKuXJNj4F92t46uuA2Smn8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798893794963,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798893794968,"version":3,"logSize":647,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1798980194967,"journaled":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1798980194967,"id":"ap_WfJByU8eTe7TaNevPfv7WM"}]}', 0);
INSERT INTO public.tasks VALUES ('01a2d66c-f674-7901-a03a-d94be9239e91', 4, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'tell', '"01a2d66c-f674-745b-a81b-945350c56e0a"', 'TASK_STATE_COMPLETED', 'completed', 1798893794948, '', 0, '{"id":"01a2d66c-f674-7901-a03a-d94be9239e91","contextId":"01a2d66c-f674-745b-a81b-945350c56e0a","agent":"Test","major":1,"skill":"tell","effect":"read","replayable":true,"principal":{"expiresAt":1798897394000,"credentialId":"Q-goH3TIMhCBggF8iDX67zKuXJNj4F92t46uuA2Smn8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798893794932,"state":"TASK_STATE_COMPLETED","updatedAt":1798893794948,"outcome":"completed","version":4,"logSize":1012,"events":8,"messages":1,"outputBytes":351,"epoch":1,"journaled":2}', 0);
INSERT INTO public.tasks VALUES ('01a2d66c-f688-7b01-a4ed-122e14f58e9d', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'ask', '"01a2d66c-f688-7674-994a-150c0a06b574"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798893794959, '', 1799498594957, '{"id":"01a2d66c-f688-7b01-a4ed-122e14f58e9d","contextId":"01a2d66c-f688-7674-994a-150c0a06b574","agent":"Test","major":1,"skill":"ask","effect":"read","replayable":true,"principal":{"expiresAt":1798897394000,"credentialId":"Q-goH3TIMhCBggF8iDX67zKuXJNj4F92t46uuA2Smn8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798893794952,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798893794959,"version":3,"logSize":445,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799498594957,"journaled":1,"webhooks":["ObzoTLSK3DYicbuVra6ope"],"waits":[{"kind":"answer","slot":"ask:name","until":1799498594957}]}', 0);
INSERT INTO public.tasks VALUES ('01a2d66c-f69b-7dee-b15d-7ccd193dae4e', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'lose', '"01a2d66c-f69b-7bc2-9b1b-834f8bc56e03"', 'TASK_STATE_FAILED', 'unknown', 1798893794975, '', 0, '{"id":"01a2d66c-f69b-7dee-b15d-7ccd193dae4e","contextId":"01a2d66c-f69b-7bc2-9b1b-834f8bc56e03","agent":"Test","major":1,"skill":"lose","effect":"write","replayable":false,"principal":{"expiresAt":1798897394000,"credentialId":"Q-goH3TIMhCBggF8iDX67zKuXJNj4F92t46uuA2Smn8","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798893794971,"state":"TASK_STATE_FAILED","updatedAt":1798893794975,"outcome":"unknown","version":2,"logSize":713,"events":3,"messages":1,"outputBytes":0,"epoch":1,"effects":{"open":1,"happened":0,"compensable":0}}', 0);
INSERT INTO public.webhooks VALUES ('01a2d66c-f688-7b01-a4ed-122e14f58e9d', 'ObzoTLSK3DYicbuVra6ope', '01a2d66c-f689-714e-89a4-4b30e3bf16bd', 2, '', NULL, 3, 445, 0, NULL, NULL, NULL, 1, 'Test', 'acme', 'hOjhXb8zQTLq53XdN3ar_w', '_jQbYM3i5i95snUzgn2Omy', 'SBdhMqRnnuPf0pZ9nPQINhNMAuBovHQUs7k5bckfhkR_pu_bKL_LUOgk9kR2r-JMw516bVdi4VFdHuO5uvmIf9uPHIpZ3FpVsBsKvL5l4dhuB_174SRLSsKzkiV3GKBB769eAsElXxE8qnkQegiUoYqdJx3xtoenMuPB2oFjoukSOy6pc_zMrfsRR05If2ebbeoXNNCNBWVG3oLW4Xt3oj4lQrYo6wqAjgV-y59JBmrriN4_JdNXqOeq8yQoSNa7OhvZ69maKIHrw5tbmFlyQzwgK4Gz4vMkMc022SNucPNMD7uPaXZCvQ2ZC2UPBHghFBEsQIdPBkMQWLLqH37O4slP5vw4pILLKma245KjD71nIUBNwABKY6COtn2t_KT_lqcWjY2uR0F4VDHVAiMYdNHNlay7xQicUpuzg_8b7yaMp9oHEZoZKBnyUEX3nv9YmfamtfVxg_jXsgRJt-p5VZKPp45FbRRk8jesgCrKYO47Fkq8MNF0dQ');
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
