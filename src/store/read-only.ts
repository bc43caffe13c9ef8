/** Opens a store without changing it, even while servers run: no migration, no lock and no lease. */
import { existsSync, realpathSync } from "node:fs";
import { raw, type Sql } from "sql-template-tag";
import { type Database, StoreError } from "./database.js";
import { migrationsAfter } from "./migrations/index.js";
import type { StoreLocation } from "./open.js";
import type { PostgresLocation } from "./postgres/location.js";

type Reader = Pick<Database, "read" | "close"> & { formatQuery: string };

/** The returned database silently discards commits. */
export async function openReadOnly(location: StoreLocation): Promise<Database> {
  let reader: Reader | undefined;
  try {
    reader = await (location.kind === "sqlite" ? sqliteReader(location.path) : postgresReader(location));
    const [row] = await reader.read<{ format: number }>(raw(reader.formatQuery));
    if (!row?.format) throw new Error(`no server has used it yet. ${NAME_THE_CONFIG}`);
    // This only validates the version: every released format stores tasks, logs and journals in the same tables.
    migrationsAfter(row.format, "The store");
    const { read, close } = reader;
    return { read, close, commit: async () => [], now: raw("NULL"), signals: { publish() {}, subscribe() {} } };
  } catch (cause) {
    await reader?.close();
    if (cause instanceof StoreError) throw cause;
    throw new StoreError("STORE_UNREADABLE", `Cannot read the store: ${(cause as Error).message}`, { cause });
  }
}

const NAME_THE_CONFIG = "Name the server's configuration with --config";

async function sqliteReader(path: string): Promise<Reader> {
  if (!existsSync(path)) throw new Error(`there is no file ${path}. ${NAME_THE_CONFIG}`);
  const { default: Sqlite } = await import("better-sqlite3");
  const { createStatementCache } = await import("./sqlite/connection.js");
  (await import("./sqlite/addon.js")).checkAddon();
  (await import("./sqlite/wal-pairing.js")).checkWalPairing(realpathSync(path));
  const db = new Sqlite(path, { readonly: true });
  const prepare = createStatementCache(db);
  return {
    formatQuery: "SELECT user_version AS format FROM pragma_user_version",
    read: async <Row>(query: Sql) => prepare(query.sql).all(...query.values) as Row[],
    close: async () => void db.close(),
  };
}

async function postgresReader(location: PostgresLocation): Promise<Reader> {
  const { createConnector } = await import("./postgres/open.js");
  const { sqlState } = await import("./postgres/connection.js");
  const client = await createConnector(location).connect({ pipeline: true });
  const explain = (error: unknown) => {
    throw sqlState(error) === "42P01" ? new Error(`the database has no Legate tables. ${NAME_THE_CONFIG}`) : error;
  };
  return {
    formatQuery: "SELECT max(version) AS format FROM migrations",
    read: ({ text, values }) => client.inSchema(() => client.query({ text, values })).then(({ rows }) => rows, explain),
    close: () => client.close(),
  };
}
