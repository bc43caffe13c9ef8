import type { Logger } from "pino";
import { type Database, StoreError } from "../database.js";
import type { StoreHealth } from "../health.js";
import { CURRENT_FORMAT, migrationsAfter } from "../migrations/index.js";
import { TENANT_INDEXES } from "../migrations/tenant-indexes.js";
import { type PostgresConnection, StatementNames } from "./connection.js";
import { Connector } from "./connector.js";
import { PostgresDatabase } from "./database.js";
import { ThreadLeaseKeeper } from "./lease-keeper.js";
import type { PostgresLocation } from "./location.js";
import { createSchema, DIALECT, revokeDefaultGrants } from "./schema.js";
import { PostgresSignals } from "./signals.js";
import { PostgresWriter } from "./writer.js";

/** LISTEN does not work behind a pooler, so nodes rely on polling there. */
const NO_SIGNALS = { publish() {}, subscribe() {}, async listen() {}, async close() {} };

type PostgresOptions = { health: StoreHealth; tenantQuotas?: boolean; lease: number; log?: Logger };

export async function openPostgres(
  location: PostgresLocation,
  { health, tenantQuotas, lease, log }: PostgresOptions,
): Promise<Database> {
  const connector = createConnector(location);
  const { direct, channel } = await inTransaction(connector, async (client) => {
    await migrate(client);
    const { rows } = await client.query(
      "SELECT 'writers'::regclass::oid AS store, to_regclass('tasks_by_tenant') AS indexed",
    );
    // Check first: even with IF NOT EXISTS, CREATE INDEX locks the tables and would block the other nodes.
    if (tenantQuotas && !rows[0].indexed) await client.query(TENANT_INDEXES);
    return { direct: client.direct, channel: `legate_${rows[0].store}` };
  });
  const names = new StatementNames(direct);
  const writer = new PostgresWriter({ connector, names, health, lease });
  const signals = direct ? new PostgresSignals(connector, channel) : NO_SIGNALS;
  const leaseKeeper = new ThreadLeaseKeeper(location, log);
  const database = new PostgresDatabase({ connector, names, writer, signals, leaseKeeper });
  try {
    await Promise.all([writer.open(), signals.listen()]);
    return database;
  } catch (error) {
    await database.close();
    throw unusable(error);
  }
}

/** Throws a StoreError if the URL is not valid. */
export function createConnector(location: PostgresLocation): Connector {
  try {
    return new Connector(location);
  } catch (error) {
    throw unusable(error);
  }
}

/** Runs `work` in one durable transaction, on a new connection. */
export async function inTransaction<Result>(
  connector: Connector,
  work: (client: PostgresConnection) => Promise<Result>,
): Promise<Result> {
  let client: PostgresConnection | undefined;
  try {
    client = await connector.connect();
    await client.query("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on");
    if (client.enterSchema) await client.query(client.enterSchema);
    const result = await work(client);
    await client.query("COMMIT");
    return result;
  } catch (error) {
    throw error instanceof StoreError ? error : unusable(error);
  } finally {
    await client?.close();
  }
}

/** Creates or migrates the schema. An advisory lock makes nodes that start together take turns. */
export async function migrate(client: PostgresConnection): Promise<void> {
  const lock = "SELECT current_setting('server_encoding') AS encoding, pg_advisory_xact_lock(hashtext($1))";
  const { rows } = await client.query(lock, [`legate ${client.schema}`]);
  if (rows[0].encoding !== "UTF8")
    throw new Error(`its encoding is ${rows[0].encoding}. Create it with ENCODING 'UTF8'`);
  await createSchema(client, client.schema);
  await client.query("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)");
  const { version } = (await client.query("SELECT coalesce(max(version), 0) AS version FROM migrations")).rows[0];
  const pending = migrationsAfter(version, `The database ${client.database}`);
  for (const migration of pending) await client.query(migration(DIALECT));
  if (pending.length > 0) await client.query("INSERT INTO migrations VALUES ($1)", [CURRENT_FORMAT]);
  await revokeDefaultGrants(client, { migrated: pending.length > 0 });
}

const unusable = (error: unknown) =>
  new StoreError("STORE_UNREADABLE", `Cannot use the PostgreSQL store: ${(error as Error).message}`);
