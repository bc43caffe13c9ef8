import { query, startPostgres } from "../../test/support/postgres.js";

/**
 * A database that has been at work reuses its WAL files. A new one creates each in the middle of a commit, so 512 MB
 * of them are made beforehand, for Legate and the peer alike.
 */
async function fillWal(url) {
  await query(url, "SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal() FROM generate_series(1, 32)");
  await query(url, "CHECKPOINT");
}

/** Gives `start` the URL of a new PostgreSQL with its default settings, fsync included, and stops it with the server. */
export const withPostgres = (start) => async (options) => {
  const postgres = await startPostgres({ durable: true });
  try {
    await fillWal(postgres.url);
    const server = await start(postgres.url)(options);
    return { ...server, stop: () => server.stop().finally(postgres.remove) };
  } catch (error) {
    await postgres.remove();
    throw error;
  }
};
