import type { Logger } from "pino";
import sql, { type Sql } from "sql-template-tag";
import type { Database } from "./database.js";
import { StoreHealth } from "./health.js";
import { OUTAGE_REASONS, Outage } from "./outage.js";
import type { PostgresLocation } from "./postgres/location.js";
import { readSetting } from "./settings.js";

export type StoreLocation = { kind: "sqlite"; path: string } | ({ kind: "postgres" } & PostgresLocation);

export interface OpenDatabaseOptions {
  /** False for a CLI command, which may open the store while a server is running. */
  serving: boolean;
  /** Creates the indexes for counting a tenant's tasks. They are never dropped. */
  tenantQuotas?: boolean | undefined;
  /** `cluster.lease`: how many milliseconds other nodes get, after a failover, to confirm that no commit was lost. */
  lease?: number | undefined;
  /** Receives the driver's error when the store fails. Callers are told only the kind of outage. */
  log?: Logger | undefined;
}

/** Opens and migrates a store, loading only the driver that it needs. */
export async function openDatabase(location: StoreLocation, options: OpenDatabaseOptions): Promise<Database> {
  const { serving, tenantQuotas, lease = 0, log } = options;
  const health = new StoreHealth(({ trouble, cause }) =>
    log?.error({ err: cause }, `the store is unavailable: ${OUTAGE_REASONS[trouble]}`),
  );
  const driver =
    location.kind === "sqlite"
      ? (await import("./sqlite/open.js")).openSqlite({ path: location.path, serving, tenantQuotas })
      : await (await import("./postgres/open.js")).openPostgres(location, { health, tenantQuotas, lease, log });
  return trackHealth(driver, health);
}

function trackHealth(driver: Database, health: StoreHealth): Database {
  // A read that comes after `close` fails, but says nothing of the store.
  let isClosed = false;
  const noticed = (error: unknown) => {
    if (error instanceof Outage && !isClosed) health.reportOutage(error);
    throw error;
  };
  return {
    now: driver.now,
    signals: driver.signals,
    leaseKeeper: driver.leaseKeeper,
    reindexesUnchanged: driver.reindexesUnchanged,
    hasOneServer: driver.hasOneServer,
    health,
    read: <Row>(query: Sql) => driver.read<Row>(query).catch(noticed),
    async commit(batch) {
      try {
        const refusals = await driver.commit(batch);
        health.committed();
        return refusals;
      } catch (error) {
        if (error instanceof Outage) health.failed(error);
        throw error;
      }
    },
    close() {
      isClosed = true;
      return driver.close();
    },
  };
}

/** Returns a setting, first storing `value` if it is unset. That bypasses group commit, so do it only at startup. */
export async function getOrInitSetting(database: Database, name: string, value: string): Promise<string> {
  const stored = await readSetting(database, name);
  if (stored !== undefined) return stored;
  await database.commit([[{ query: sql`INSERT INTO settings VALUES (${name}, ${value}) ON CONFLICT DO NOTHING` }]]);
  return getOrInitSetting(database, name, value);
}
