/** The part of format 9 that only PostgreSQL has: the commit protocol of postgres/writer.ts, blobs and compression. */
export const POSTGRES_ONLY = `
  -- One row for each process. It holds the numbers of the last batch committed and the last batch abandoned.
  CREATE TABLE writers (id TEXT COLLATE "C" PRIMARY KEY, committed BIGINT NOT NULL, settled BIGINT NOT NULL);

  -- Settings are applied in each transaction, since a pooler does not preserve session settings.
  CREATE FUNCTION begin_writing() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    PERFORM set_config('lock_timeout', '1500', true), set_config('idle_in_transaction_session_timeout', '5000', true),
      -- A plan made while a table was small is kept as it grows, so it must use the indexes.
      set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
      set_config('enable_bitmapscan', 'off', true), set_config('jit', 'off', true),
      CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END;
  END $$;

  CREATE FUNCTION begin_batch(writer TEXT, batch BIGINT) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    PERFORM begin_writing();
    UPDATE writers SET committed = batch WHERE id = writer AND settled < batch;
    IF NOT FOUND THEN RAISE 'The writer has given up on this batch' USING ERRCODE = 'LG002'; END IF;
  END $$;

  -- Returns whether a batch was committed. Locks the writer's row, so it waits for the batch if that is still running,
  -- and begin_batch rejects the batch if it arrives later.
  CREATE FUNCTION settle_batch(writer TEXT, batch BIGINT) RETURNS boolean LANGUAGE sql AS $$
    SELECT begin_writing();
    INSERT INTO writers VALUES (writer, 0, batch)
    ON CONFLICT (id) DO UPDATE SET settled = greatest(writers.settled, batch) RETURNING committed = batch;
  $$;

  CREATE FUNCTION refuse_batch() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    RAISE 'A row was changed by another writer' USING ERRCODE = 'LG001';
  END $$;

  -- A node that stalls or is cut off in the middle of a batch would otherwise keep its locks.
  CREATE FUNCTION end_stalled_writers() RETURNS void LANGUAGE sql AS $$
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'ClientRead' AND query_start < now() - interval '1400 ms'
      AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'writers'::regclass AND mode = 'RowExclusiveLock');
  $$;

  -- Encrypted bytes do not compress, so compression is turned off.
  CREATE TABLE blob_pieces (
    blob TEXT COLLATE "C" NOT NULL,
    number INTEGER NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (blob, number)
  );
  ALTER TABLE blob_pieces ALTER bytes SET STORAGE EXTERNAL;

  -- The default compression costs more than the insert itself. A server may have been built without lz4.
  ALTER TABLE audit_blocks ALTER records SET STORAGE MAIN;
  DO $$ BEGIN
    ALTER TABLE audit_blocks ALTER records SET COMPRESSION lz4;
    ALTER TABLE task_log ALTER notes SET COMPRESSION lz4, ALTER output SET COMPRESSION lz4;
    ALTER TABLE journal ALTER entry SET COMPRESSION lz4;
  EXCEPTION WHEN feature_not_supported THEN NULL;
  END $$;
`;
