/** What the PostgreSQL driver needs in the database in order to commit. Part of the first migration. */
export const POSTGRES_WRITERS = `
  -- One row for each process. It holds the number of its last committed batch, and of the last that it gave up on.
  CREATE TABLE writers (id TEXT COLLATE "C" PRIMARY KEY, committed BIGINT NOT NULL, settled BIGINT NOT NULL);

  -- Settings are made for each transaction, since behind a pooler there is no session to hold them.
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

  -- Takes the row's lock, so it waits for a batch that is running. One that arrives later is turned away.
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
`;
