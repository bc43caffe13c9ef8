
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
    request text NOT NULL COLLATE pg_catalog."C"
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
INSERT INTO legate.api_keys VALUES ('01a2d7dc-e485-75f2-a290-93fdc8482a46', 'f4cc64a1cf26b2f07b9dcacdbb56187f99570adcf9c1b920b93ea9cf17b01925', 'acme', 'gnJbxAgOyhrsjryiZgj-VonudOD3ijAmvq2yVyKlpOooBTt4B6w4sbVcuhPZu6-ZcEmXqt18vto_oRsUdqgw-2g4_67bpaCwQIefKWedLBobs3Qpj1OBmWrfzBOVjdn6iOuZB47d45MTb3nuNGV8YcIl5FawXO8_oaJlu92yG6EgcX1yw8ayIHlwCTWueJbo05z9tjNYTN7sMvdoR8-YlMvj2cH1M1tf9D28z10mP4uNb3XRBDXKXsNQpGgLOXqEX3YQ15wzxdTozt-WVb3mfkVPYN_3SNYOtSROHxZ6ha-v-m7OEM_3Dc6-4njFQCDK-A', 1798917907590, NULL, NULL);
INSERT INTO legate.approvals VALUES ('ap_othzpuzrK_O0-4UGfkEcCI', '01a2d7dc-e441-7657-8989-4c13ef39968e', 'acme', 'Test', '"https://login.example.com#ada"', 1799004307549, '{"id":"ap_othzpuzrK_O0-4UGfkEcCI","taskId":"01a2d7dc-e441-7657-8989-4c13ef39968e","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"skill":"pay","class":"external_write","effect":"pay","args":{"cents":5},"requestedAt":"2027-01-02T19:25:07.549Z","expiresAt":"2027-01-03T19:25:07.549Z"}');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 1, 1798917907267, 'ucG5WP1ToMhL1Mr8qmOkoyE5h9Mz8atOGJTIaWm4iPg', '[{"action":"signing-key.create","detail":{"kid":"QkUqHODI6HHIbM2bYPWdyXFd4J0BQGajpGalNOkHECQ"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 2, 1798917907420, 'VxsM_n51pC9Xs9pUQc5JVAYiSIvRNRv3NiyZMpA3qr8', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cj4APm_9kRjMdpARE","as":"user","task":"01a2d7dc-e3dc-7acc-8151-6dd758765709","detail":{"skill":"tell"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 3, 1798917907451, 'Dejj98SqygELNApEeUDs1lWRfHiHb6mT9qANgmQcgB8', '[{"action":"task.end","task":"01a2d7dc-e3dc-7acc-8151-6dd758765709","detail":{"outcome":"completed"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 4, 1798917907473, 'UXoLzGtCsTn1RGRhOs-WWWZI_McXNlXujpZx3QpdwvU', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cj4APm_9kRjMdpARE","as":"user","task":"01a2d7dc-e411-7757-9dee-a7b049213a25","detail":{"skill":"ask"}},{"action":"a2a.push-config.create","tenant":"acme","by":"0g2cj4APm_9kRjMdpARE","as":"user","task":"01a2d7dc-e411-7757-9dee-a7b049213a25"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 5, 1798917907522, '1Mvh-RggCnbF61D3Xyc9cVW7m_eJ4NANL4K-Vmi2U5A', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cj4APm_9kRjMdpARE","as":"user","task":"01a2d7dc-e441-7657-8989-4c13ef39968e","detail":{"skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 6, 1798917907546, '6qjxAM_n-GBNP6fnutdhk7P--airpzODXAzRmlPXmLY', '[{"action":"legate.effect","tenant":"acme","by":"0g2cj4APm_9kRjMdpARE","as":"user","task":"01a2d7dc-e441-7657-8989-4c13ef39968e","detail":{"allowed":false,"reason":"An effect of the class external_write needs review","verdict":"review","skill":"pay"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 7, 1798917907572, '_2M_EbsfYQ5xRBkh3WVfaQwJeLwiGv5b-Y-LhX14lIM', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cj4APm_9kRjMdpARE","as":"user","task":"01a2d7dc-e474-781b-b943-3a16745e4edf","detail":{"skill":"lose"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 8, 1798917907576, 'Sk-eIB7n53-WSC2VkyUJVXNFqI3vdjHTic4L5XLmCl8', '[{"action":"task.end","task":"01a2d7dc-e474-781b-b943-3a16745e4edf","detail":{"outcome":"unknown","errorId":"01a2d7dc-e477-7ee7-b971-86af389af831"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 9, 1798917907590, '_6mi71Nxi57WyuKpVhMR5KOaLAwLxB9OixM0RouKnCU', '[{"action":"key.create","tenant":"acme","by":"0g2cr1kXuGTDKXwSUTmP","as":"agent","detail":{"apiKey":"01a2d7dc-e485-75f2-a290-93fdc8482a46","scopes":""}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 10, 1798917907659, 'sso1JnARXzsuclRp0nMDbBqLymN5qi7ENhCsibnArlk', '[{"action":"a2a.message.send","tenant":"acme","by":"0g2cj4APm_9kRjMdpARE","as":"user","detail":{"skill":"greet"}}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 11, 1798917907701, 'Aw3otvvR1TM_Bz2Rny_lWDbZe0Z36V4TSPnX7u8qBZU', '[{"action":"payload.read","tenant":"acme","by":"0g2cr1kXuGTDKXwSUTmP","as":"agent","task":"01a2d7dc-e3dc-7acc-8151-6dd758765709"},{"action":"payload.read","tenant":"acme","by":"0g2cr1kXuGTDKXwSUTmP","as":"agent","task":"01a2d7dc-e411-7757-9dee-a7b049213a25"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 12, 1798917907711, '1p9f-FWymjA8d5YNBIfr5ZEuhuAlqGli0JRVHACgG3g', '[{"action":"payload.read","tenant":"acme","by":"0g2cr1kXuGTDKXwSUTmP","as":"agent","task":"01a2d7dc-e441-7657-8989-4c13ef39968e"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 13, 1798917907798, 'x-XzyEwgBSAHYxoOhly-TrgjEsK73D_AyKB-RXO93bI', '[{"action":"payload.read","tenant":"acme","by":"0g2cr1kXuGTDKXwSUTmP","as":"agent","task":"01a2d7dc-e474-781b-b943-3a16745e4edf"}]');
INSERT INTO legate.audit_blocks VALUES ('01a2d7dc-e33a-754e-af75-ff7836c93f27', 14, 1798917907823, 'n-9CN9g9t4W9yxcagc_KUv3YBBxCUVSpPH-PDmfBam4', '[{"action":"payload.read","tenant":"acme","by":"0g2cr1kXuGTDKXwSUTmP","as":"agent","task":"01a2d7dc-e441-7657-8989-4c13ef39968e"}]');
INSERT INTO legate.claims VALUES ('vvJdefgcfiVz_0fcAe_qte', '01a2d7dc-e3dc-7acc-8151-6dd758765709', 1, 1798917907420);
INSERT INTO legate.claims VALUES ('uteq4CKJqvfyVFTqHZ8zVP', '01a2d7dc-e411-7757-9dee-a7b049213a25', 1, 1798917907473);
INSERT INTO legate.claims VALUES ('qKrp0jsx7CrfyF_eOWXfyI', '01a2d7dc-e441-7657-8989-4c13ef39968e', 1, 1798917907521);
INSERT INTO legate.claims VALUES ('D7TzUZ9npaZvDYcRrOfKa7', '01a2d7dc-e474-781b-b943-3a16745e4edf', 1, 1798917907572);
INSERT INTO legate.claims VALUES ('30-ZOHBsELhzzGLc_lsLXK', '01a2d7dc-e4cb-71fc-a5dc-a4a58c86ef70', -1, 1798917907659);
INSERT INTO legate.journal VALUES ('01a2d7dc-e3dc-7acc-8151-6dd758765709', '"stream:story"', '{"order":1,"at":1798917907430,"value":{"result":"hello \u0000 é 😀"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-e3dc-7acc-8151-6dd758765709', '"artifact:1:file"', '{"order":2,"at":1798917907440}');
INSERT INTO legate.journal VALUES ('01a2d7dc-e411-7757-9dee-a7b049213a25', '"step:load"', '{"order":1,"at":1798917907488,"value":{"result":"load done"}}');
INSERT INTO legate.journal VALUES ('01a2d7dc-e441-7657-8989-4c13ef39968e', '"step:quote"', '{"order":1,"at":1798917907530,"value":{"result":"quote done"}}');
INSERT INTO legate.migrations VALUES (10);
INSERT INTO legate.outbox VALUES ('01a2d7dc-e411-7757-9dee-a7b049213a25', '01a2d7dc-e562-7b81-8089-97d34293a7e0');
INSERT INTO legate.pseudonyms VALUES ('0g2cj4APm_9kRjMdpARE', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', '{"issuer":"https://login.example.com","agent":"desk","user":"ada","chain":[],"mac":"rM9l2W3TRR1j13Cy1kviVc6cTpG_azmF-dDQpJNN9qo"}');
INSERT INTO legate.pseudonyms VALUES ('0g2cr1kXuGTDKXwSUTmP', 'H02NDkd14eT-6x6HkTbqsQ', 'acme', '{"issuer":"https://login.example.com","agent":"ops","chain":[],"mac":"mqOO5F-yo5J0cZXN5lV7iU_iSG7jNjjSC3TYGoE9zTQ"}');
INSERT INTO legate.replies VALUES ('01a2d7dc-e4cb-71fc-a5dc-a4a58c86ef70', 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 'greet', '"01a2d7dc-e4cb-7a1e-9545-3484a6223f44"', 1798917907659, '{"message":{"messageId":"greet","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"greet"}},"answer":{"messageId":"01a2d7dc-e4cb-71fc-a5dc-a4a58c86ef70","contextId":"01a2d7dc-e4cb-7a1e-9545-3484a6223f44","role":"ROLE_AGENT","parts":[{"text":"greet done"}]}}', 0);
INSERT INTO legate.settings VALUES ('database', '16384.16486.7726293529912864992 00000001');
INSERT INTO legate.settings VALUES ('environment', 'development');
INSERT INTO legate.settings VALUES ('revision', '01a2d7dc-e343-7d9b-a063-26478ab0f51f');
INSERT INTO legate.settings VALUES ('secret', 'JHW3rgrCeohwaV78jC12YOq_uhpkn9cvDV9AO6iv2XoVVBBfNEqrvDWtYZvBNwBTJJ85DpMK6z3UEws1ctDaY9yf52RvmS3vOS8zTF7Cl5J6M0tXJ5L7igfMPfYmQ-iSUi19nFfiHXMF');
INSERT INTO legate.signing_keys VALUES (1, 'lCff0SJrVRep5HqXcZRuJmYaLRToWcGRzh8RFFlnlqSavN8yjuwjDlOFIIk_PNCSxqTH6sFwvCmg7XMKdR3huuVxHVyRT4PajIG-CKePip6nIuu6AD-RxJafVOvHwK21C7Xm7YezZYZmpZc4H_8QVmxh2VJICAz4qrp8deJIo3NJRJLOtuShXLYRaz9P_PW_Vd5x8NaKd7QJoVrJCDFPM3NlhJXdjdlQkQ', 1798917907267, NULL, NULL);
INSERT INTO legate.spending VALUES ('01a2d7dc-e42f-7ccd-9a9d-4d31ce391fc0', '01a2d7dc-e33c-7afd-996a-edcb80fdeee1', 'Test', 1798917907506, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-e493-7dcd-a0f8-e2541cbf1aab', '01a2d7dc-e33c-7afd-996a-edcb80fdeee1', 'Test', 1798917907604, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":2,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-e4f6-73d2-bdd4-f6eb9d09afc5', '01a2d7dc-e33c-7afd-996a-edcb80fdeee1', 'Test', 1798917907713, '[{"kind":"caller","key":"hOjhXb8zQTLq53XdN3ar_w","name":"desk","requests":4,"denials":0,"probes":0},{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":3,"denials":0,"probes":0}]');
INSERT INTO legate.spending VALUES ('01a2d7dc-e564-77c0-a869-3eac36490f06', '01a2d7dc-e33c-7afd-996a-edcb80fdeee1', 'Test', 1798917907815, '[{"kind":"caller","key":"H02NDkd14eT-6x6HkTbqsQ","name":"ops","requests":1,"denials":0,"probes":0}]');
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'tell', 'TASK_STATE_COMPLETED', 28, 1);
INSERT INTO legate.task_counts VALUES ('hOjhXb8zQTLq53XdN3ar_w', 'Test', 'lose', 'TASK_STATE_FAILED', 28, 1);
INSERT INTO legate.task_log VALUES ('01a2d7dc-e3dc-7acc-8151-6dd758765709', 0, 2, 1798917907420, '{"message":{"messageId":"tell","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"tell"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:07.420Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:07.420Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-e3dc-7acc-8151-6dd758765709', 292, 5, 1798917907430, NULL, '{"event":3,"artifact":{"artifactId":"story","name":"story","parts":[{"text":"hello"}]}},{"event":4,"artifact":{"artifactId":"story","parts":[{"text":" \u0000 é 😀"}]},"append":true},{"event":5,"artifact":{"artifactId":"story","parts":[{"text":""}]},"append":true,"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d7dc-e3dc-7acc-8151-6dd758765709', 572, 6, 1798917907440, NULL, '{"event":6,"artifact":{"artifactId":"file","name":"file","parts":[{"raw":"AP8=","mediaType":"application/octet-stream","filename":"two.bin"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d7dc-e3dc-7acc-8151-6dd758765709', 732, 8, 1798917907451, '{"event":8,"status":{"state":"TASK_STATE_COMPLETED","timestamp":"2027-01-02T19:25:07.451Z"},"metadata":{"legate":{"outcome":"completed"}}}', '{"event":7,"artifact":{"artifactId":"result","name":"result","parts":[{"data":{"length":5},"mediaType":"application/json"}]},"lastChunk":true}');
INSERT INTO legate.task_log VALUES ('01a2d7dc-e411-7757-9dee-a7b049213a25', 0, 2, 1798917907473, '{"message":{"messageId":"ask","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"ask"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:07.473Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:07.473Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-e411-7757-9dee-a7b049213a25', 290, 3, 1798917907504, '{"event":3,"status":{"state":"TASK_STATE_INPUT_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"Who?"}],"metadata":{"legate":{"question":"q_0MytxX8Jt_EZASJL"}}},"timestamp":"2027-01-02T19:25:07.504Z"},"metadata":{"legate":{"question":"q_0MytxX8Jt_EZASJL"}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-e441-7657-8989-4c13ef39968e', 0, 2, 1798917907521, '{"message":{"messageId":"pay","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"pay"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:07.521Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:07.521Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-e441-7657-8989-4c13ef39968e', 290, 3, 1798917907555, '{"event":3,"status":{"state":"TASK_STATE_AUTH_REQUIRED","message":{"role":"ROLE_AGENT","parts":[{"text":"The effect \"pay\" is waiting for approval ap_othzpuzrK_O0-4UGfkEcCI. A message cannot approve it."}]},"timestamp":"2027-01-02T19:25:07.555Z"},"metadata":{"legate":{"approval":{"id":"ap_othzpuzrK_O0-4UGfkEcCI","expiresAt":"2027-01-03T19:25:07.549Z"}}}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-e474-781b-b943-3a16745e4edf', 0, 2, 1798917907572, '{"message":{"messageId":"lose","role":"ROLE_USER","parts":[{"text":"hello"}],"metadata":{"skillId":"lose"}}},{"event":1,"status":{"state":"TASK_STATE_SUBMITTED","timestamp":"2027-01-02T19:25:07.572Z"}},{"event":2,"status":{"state":"TASK_STATE_WORKING","timestamp":"2027-01-02T19:25:07.572Z"}},{"evidence":{"name":"lose","status":"started","at":"2027-01-02T19:25:07.572Z"}}', NULL);
INSERT INTO legate.task_log VALUES ('01a2d7dc-e474-781b-b943-3a16745e4edf', 372, 3, 1798917907576, '{"event":3,"status":{"state":"TASK_STATE_FAILED","message":{"role":"ROLE_AGENT","parts":[{"text":"The agent failed (error id 01a2d7dc-e477-7ee7-b971-86af389af831). Whether its effect happened is unknown."}]},"timestamp":"2027-01-02T19:25:07.576Z"},"metadata":{"legate":{"outcome":"unknown","errorId":"01a2d7dc-e477-7ee7-b971-86af389af831"}}}', NULL);
INSERT INTO legate.tasks VALUES ('01a2d7dc-e441-7657-8989-4c13ef39968e', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'pay', '"01a2d7dc-e441-7b91-aab6-0515e8b394f7"', 'TASK_STATE_AUTH_REQUIRED', NULL, 1798917907555, '', 1799004307549, '{"id":"01a2d7dc-e441-7657-8989-4c13ef39968e","contextId":"01a2d7dc-e441-7b91-aab6-0515e8b394f7","agent":"Test","major":1,"startedOn":"1.0.0","skill":"pay","effect":"external_write","replayable":true,"principal":{"expiresAt":1798921507000,"credentialId":"fI3ixGNPLiVp8uPTlkedYgJhz5vvS2Wzt08vxuiXYRs","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917907521,"state":"TASK_STATE_AUTH_REQUIRED","updatedAt":1798917907555,"version":3,"logSize":647,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799004307549,"parsedBytes":991,"journaled":1,"waits":[{"kind":"approval","slot":"approval:pay","until":1799004307549,"id":"ap_othzpuzrK_O0-4UGfkEcCI"}]}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-e3dc-7acc-8151-6dd758765709', 4, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'tell', '"01a2d7dc-e3dc-7095-a77b-0c3cc88d8705"', 'TASK_STATE_COMPLETED', 'completed', 1798917907451, '', 0, '{"id":"01a2d7dc-e3dc-7acc-8151-6dd758765709","contextId":"01a2d7dc-e3dc-7095-a77b-0c3cc88d8705","agent":"Test","major":1,"startedOn":"1.0.0","skill":"tell","effect":"read","replayable":true,"principal":{"expiresAt":1798921507000,"credentialId":"fI3ixGNPLiVp8uPTlkedYgJhz5vvS2Wzt08vxuiXYRs","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917907420,"state":"TASK_STATE_COMPLETED","updatedAt":1798917907451,"outcome":"completed","version":4,"logSize":1012,"events":8,"messages":1,"outputBytes":351,"epoch":1,"parsedBytes":999,"journaled":2}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-e411-7757-9dee-a7b049213a25', 3, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'ask', '"01a2d7dc-e411-7ff2-b3b0-c56977cdbaef"', 'TASK_STATE_INPUT_REQUIRED', NULL, 1798917907504, '', 1799522707492, '{"id":"01a2d7dc-e411-7757-9dee-a7b049213a25","contextId":"01a2d7dc-e411-7ff2-b3b0-c56977cdbaef","agent":"Test","major":1,"startedOn":"1.0.0","skill":"ask","effect":"read","replayable":true,"principal":{"expiresAt":1798921507000,"credentialId":"fI3ixGNPLiVp8uPTlkedYgJhz5vvS2Wzt08vxuiXYRs","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917907472,"state":"TASK_STATE_INPUT_REQUIRED","updatedAt":1798917907504,"version":3,"logSize":557,"events":3,"messages":1,"outputBytes":0,"epoch":1,"dueAt":1799522707492,"parsedBytes":989,"journaled":1,"webhooks":["tu73SWfgpCzxDjYfBLJb6V"],"waits":[{"kind":"answer","slot":"ask:name","id":"q_0MytxX8Jt_EZASJL","until":1799522707492}],"asked":{"slot":"ask:name"}}', 0);
INSERT INTO legate.tasks VALUES ('01a2d7dc-e474-781b-b943-3a16745e4edf', 2, 'hOjhXb8zQTLq53XdN3ar_w', 'acme', 'Test', 1, 'lose', '"01a2d7dc-e474-7bc8-b7e4-764ae12eb367"', 'TASK_STATE_FAILED', 'unknown', 1798917907576, '', 0, '{"id":"01a2d7dc-e474-781b-b943-3a16745e4edf","contextId":"01a2d7dc-e474-7bc8-b7e4-764ae12eb367","agent":"Test","major":1,"startedOn":"1.0.0","skill":"lose","effect":"write","replayable":false,"principal":{"expiresAt":1798921507000,"credentialId":"fI3ixGNPLiVp8uPTlkedYgJhz5vvS2Wzt08vxuiXYRs","caller":{"tenant":"acme","agent":"desk","user":"ada","scopes":[],"chain":[]},"issuer":"https://login.example.com","owner":"hOjhXb8zQTLq53XdN3ar_w","delegated":false},"action":"a2a.message.send","createdAt":1798917907572,"state":"TASK_STATE_FAILED","updatedAt":1798917907576,"outcome":"unknown","version":2,"logSize":713,"events":3,"messages":1,"outputBytes":0,"epoch":1,"parsedBytes":817,"effects":{"open":1,"happened":0,"compensable":0}}', 0);
INSERT INTO legate.webhooks VALUES ('01a2d7dc-e411-7757-9dee-a7b049213a25', 'tu73SWfgpCzxDjYfBLJb6V', '01a2d7dc-e411-799b-9d8b-a1da4653a6a1', 2, '', NULL, 3, 557, 0, NULL, NULL, NULL, 1, 'Test', 'acme', 'hOjhXb8zQTLq53XdN3ar_w', '54uU7j7YIwcxFis468Y4RM', 'B1E_B0ckKTw9Ea4yHL4PmoiwerunfdM0VyMmtulVMtEmPWDXa90WUCZBHoeasaBGv0x71yY6KZlFJMTYhvEMzjdgPMKuzXvhQTWuoy_RDyeVo9xbQqvIy6pZf498FVucxuBM5S5T4rPMYlrq5hXMbjhyozgvYc2cRHZRSWBNuVsm-hgPjIff9E_pfvsjlzgZGsNQ_M7nSudY_uhwx0gJb2de4n8sKsSuv10qVlNJsFE9wqvpRztRzvpu_nzyuvT80BKV3wBhaP2_ucNMRV-pdV1VmKzGYVWbzCuckJNOd0PJ1cwii_S3MZK0jbOKfQY-C1Yv6o8cW8evNfLEi-KNJjhB_VvV9p4ELRaZbudrPn51UZk-FKJlR1YYWGMlgpnE7nV_UkidVBRVh3_Z4MI9953dZlDRhcICUc4Y0XmbwX6XbvfCsketAgTOyYm86kjsJLKH45pAFlEaBcjWrYrK-DRNiJ_9S-9JUjkcYzPv4e6vvJl0KgBlYg');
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
ALTER TABLE ONLY legate.claims
    ADD CONSTRAINT claims_pkey PRIMARY KEY (key);
ALTER TABLE ONLY legate.controls
    ADD CONSTRAINT controls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY legate.controls
    ADD CONSTRAINT controls_tenant_kind_target_key UNIQUE (tenant, kind, target);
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
ALTER TABLE ONLY legate.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (task_id, slot);
ALTER TABLE ONLY legate.writers
    ADD CONSTRAINT writers_pkey PRIMARY KEY (id);
CREATE INDEX api_keys_by_tenant ON legate.api_keys USING btree (tenant, id);
CREATE INDEX approvals_by_task ON legate.approvals USING btree (task_id);
CREATE INDEX approvals_by_tenant ON legate.approvals USING btree (tenant, agent, expires_at, id);
CREATE INDEX audit_blocks_by_time ON legate.audit_blocks USING btree (at, chain, number);
CREATE INDEX files_by_task ON legate.files USING btree (task_id, slot);
CREATE INDEX files_loose ON legate.files USING btree (id) WHERE (state <> 'kept'::text);
CREATE INDEX flagged_tasks_by_reason ON legate.flagged_tasks USING btree (agent, reason, task_id);
CREATE INDEX pseudonyms_by_tenant ON legate.pseudonyms USING btree (tenant, owner);
CREATE INDEX replies_by_context ON legate.replies USING btree (context, owner, turn);
CREATE INDEX tasks_by_context ON legate.tasks USING btree (context, owner, turn);
CREATE INDEX tasks_completed ON legate.tasks USING btree (owner, agent, updated_at, id, skill) WHERE (state = 'TASK_STATE_COMPLETED'::text);
CREATE INDEX tasks_stopped ON legate.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE ((outcome IS NOT NULL) AND (state <> 'TASK_STATE_COMPLETED'::text));
CREATE INDEX tasks_unfinished ON legate.tasks USING btree (owner, agent, updated_at, id, skill, state) WHERE (outcome IS NULL);
CREATE INDEX tasks_unknown ON legate.tasks USING btree (tenant, agent, id) WHERE (outcome = 'unknown'::text);
CREATE INDEX tasks_unsuccessful ON legate.tasks USING btree (tenant, agent, id) WHERE (outcome <> 'completed'::text);
CREATE INDEX tasks_waiting ON legate.tasks USING btree (owner, agent, due_at, id) WHERE (COALESCE(outcome, node) = ''::text);
CREATE INDEX tasks_work ON legate.tasks USING btree (node, due_at) WHERE (outcome IS NULL);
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
