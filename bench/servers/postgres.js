import { startPostgres } from "../../test/support/postgres.js";

/** Gives `start` the URL of a new PostgreSQL with its default settings, fsync included, and stops it with the server. */
export const withPostgres = (start) => async (options) => {
  const postgres = await startPostgres({ durable: true });
  try {
    const server = await start(postgres.url)(options);
    return { ...server, stop: () => server.stop().finally(postgres.remove) };
  } catch (error) {
    await postgres.remove();
    throw error;
  }
};
