import { dirname, join, resolve } from "node:path";
import { type Logger, pino } from "pino";
import { AuditChain } from "../audit/chain.js";
import { createEgress, type Egress } from "../egress/index.js";
import { Secret } from "../keys/secret.js";
import type { Database } from "../store/database.js";
import { GroupCommit } from "../store/group-commit.js";
import { openDatabase } from "../store/open.js";
import type { Storage } from "../store/store.js";
import { type Config, ConfigError } from "./config/index.js";
import { openTelemetry, type Telemetry } from "./telemetry.js";

/** What a process shares between its agents, and what a command needs to work on a deployment. */
export interface Deployment extends Storage {
  config: Config;
  secret: Secret;
  audit: AuditChain;
  egress: Egress;
  log: Logger;
  telemetry: Telemetry;
  close(): Promise<void>;
}

export interface DeploymentOptions {
  /** False for a command that works beside a running server. */
  serving: boolean;
  /** Stands between Legate and its database, so that a test can stop the process at a chosen commit. */
  intercept?: ((database: Database) => Database) | undefined;
}

/** Where a deployment keeps its own files: beside a SQLite store, or else in `.legate`. */
export function directoryOf({ store }: Config): string {
  return store.kind === "sqlite" ? dirname(store.path) : resolve(".legate");
}

export async function openDeployment(config: Config, { serving, intercept }: DeploymentOptions): Promise<Deployment> {
  const log = config.logger ?? pino({ level: config.log.level });
  const secret = secretOf(config);
  const opened = await openDatabase(config.store, { serving, fingerprint: secret.fingerprint });
  const audit = new AuditChain(secret);
  const egress = createEgress({ allow: config.egress.allow });
  const telemetry = serving ? await openTelemetry(config.telemetry, { egress, log }) : {};
  const database = intercept?.(opened) ?? opened;
  const commits = new GroupCommit(telemetry.metrics?.commitsTo(database) ?? database, audit);
  return {
    config,
    secret,
    database,
    commits,
    audit,
    egress,
    log,
    telemetry,
    async close() {
      await telemetry.close?.();
      await egress.close();
      await commits.idle();
      await database.close();
    },
  };
}

function secretOf(config: Config): Secret {
  if (config.secret !== undefined) return Secret.parse(config.secret);
  if (config.store.kind === "sqlite") return Secret.fromFile(join(directoryOf(config), "secret"));
  const message =
    "is required with PostgreSQL: set LEGATE_SECRET to the same 32 random bytes, in base64url, on every node";
  throw new ConfigError([{ path: ["secret"], message }]);
}
