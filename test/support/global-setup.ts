import { BIN, query, startPostgres } from "./postgres.js";

/** Starts the one PostgreSQL in which each test gets a schema. */
export default async function setup({ provide }) {
  if (!BIN) {
    const reason = "PostgreSQL is not installed (apt-get install postgresql, or set POSTGRES_BIN)";
    if (process.env.CI) throw new Error(reason);
    console.warn(`Skipping the tests on PostgreSQL: ${reason}`);
    return undefined;
  }
  const server = await startPostgres({ settings: { max_connections: 400, full_page_writes: false } });
  // Checking a password that is stored for SCRAM takes 3 ms, and each server under test opens several connections.
  await query(
    server.url,
    `SET password_encryption = md5; ALTER ROLE legate PASSWORD '${new URL(server.url).password}'`,
  );
  provide("postgres", server.url);
  return server.remove;
}
