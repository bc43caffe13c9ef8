import pg from "pg";
import { type Database, StoreError } from "../database.js";
import type { StoreHealth } from "../health.js";
import type { Dialect } from "../migrations/dialect.js";
import { MIGRATIONS, migrationsAfter } from "../migrations/index.js";
import { TENANT_INDEXES } from "../migrations/tenant-indexes.js";
import { Names, settingsFor } from "./connection.js";
import { PostgresDatabase } from "./database.js";
import { PostgresSignals } from "./signals.js";
import { Writer } from "./writer.js";

const DIALECT: Dialect = { name: "postgres", text: 'TEXT COLLATE "C"', integer: "BIGINT", compact: "" };

/** Behind a pooler LISTEN hears nothing, and nodes rely on polling. */
const NO_SIGNALS = { publish() {}, subscribe() {}, async listen() {}, async close() {} };

export interface PostgresOptions {
  health: StoreHealth;
  tenantQuotas?: boolean | undefined;
}

/** Connects, and creates or migrates the tables in the first schema of the search path. */
export async function openPostgres(url: string, { health, tenantQuotas }: PostgresOptions): Promise<Database> {
  const settings = settingsFor(url);
  const { direct, channel } = await inTransaction(url, async (client) => {
    await migrate(client);
    const { rows } = await client.query(`
      SELECT pg_backend_pid() AS pid, 'writers'::regclass::oid AS store, to_regclass('tasks_by_tenant') AS indexed`);
    // Even with IF NOT EXISTS, it would lock the tables against the other nodes.
    if (tenantQuotas && !rows[0].indexed) await client.query(TENANT_INDEXES);
    // A pooler makes up the process id that it gives its clients.
    const { processID } = client as pg.Client & { processID: number };
    return { direct: rows[0].pid === processID, channel: `legate_${rows[0].store}` };
  });
  const names = new Names(direct);
  const writer = new Writer(settings, names, health);
  const signals = direct ? new PostgresSignals(settings, channel) : NO_SIGNALS;
  const database = new PostgresDatabase({ settings, names, writer, signals });
  try {
    await Promise.all([writer.open(), signals.listen()]);
    return database;
  } catch (error) {
    await database.close();
    throw unusable(error);
  }
}

/** Does `work` in one durable transaction, on a connection of its own. */
export async function inTransaction<Result>(
  url: string,
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  let client: pg.Client | undefined;
  try {
    client = new pg.Client(settingsFor(url)).on("error", () => {});
    await client.connect();
    await client.query("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on");
    const result = await work(client);
    await client.query("COMMIT");
    return result;
  } catch (error) {
    throw error instanceof StoreError ? error : unusable(error);
  } finally {
    await client?.end();
  }
}

/** Nodes that start together queue on the lock, and all but the first find nothing left to do. */
export async function migrate(client: pg.Client): Promise<void> {
  const { rows } = await client.query(`
    SELECT current_setting('server_encoding') AS encoding, pg_advisory_xact_lock(hashtext('legate ' || current_schema()))`);
  if (rows[0].encoding !== "UTF8")
    throw new Error(`its encoding is ${rows[0].encoding}. Create it with ENCODING 'UTF8'`);
  await client.query("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)");
  const { version } = (await client.query("SELECT coalesce(max(version), 0) AS version FROM migrations")).rows[0];
  const pending = migrationsAfter(version, `The database ${client.database}`);
  for (const migration of pending) await client.query(migration(DIALECT));
  if (pending.length > 0) await client.query("INSERT INTO migrations VALUES ($1)", [MIGRATIONS.length]);
}

/** Keeps only the message: an error about the URL holds the URL, and so the password. */
function unusable(error: unknown): StoreError {
  const { message, code } = error as NodeJS.ErrnoException;
  const reason = code === "ERR_INVALID_URL" ? "its URL is not valid. Percent-encode the password" : message || code;
  return new StoreError("STORE_UNREADABLE", `Cannot use the PostgreSQL store: ${reason}`);
}
