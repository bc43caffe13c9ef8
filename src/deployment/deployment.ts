import { dirname, join, resolve } from "node:path";
import { type Logger, pino } from "pino";
import { AuditChain } from "../audit/chain.js";
import { Room } from "../bindings/room.js";
import { type Config, ConfigError } from "../config/index.js";
import { createEgress, type Egress } from "../egress/index.js";
import { readProxyVariables } from "../egress/proxy-variables.js";
import { HandlerMemory } from "../engine/isolation/memory.js";
import { SuspectsUnderTest } from "../engine/isolation/suspects.js";
import { limitsTenantRoom } from "../gate/quotas/config.js";
import { openLocked, type RootKeys } from "../keys/root.js";
import type { Secret } from "../keys/secret.js";
import type { SecretSource } from "../keys/secret-source.js";
import { Registry } from "../peers/registry.js";
import type { Database } from "../store/database.js";
import { GroupCommit } from "../store/group-commit.js";
import { guardAgainstRestores } from "../store/restore/guard.js";
import type { Storage } from "../store/store.js";
import { openTelemetry, type Telemetry } from "../telemetry/setup.js";
import { logDestination } from "./log-destination.js";

/** An open store with its keys, log and limits: everything that a process's agents share, and that commands work on. */
export interface Deployment extends Storage {
  config: Config;
  secret: Secret;
  rootKeys: RootKeys;
  audit: AuditChain;
  egress: Egress;
  /** Created on first use, so that a command which calls no peer does not need the peers' key files. */
  readonly registry: Registry;
  room: Room;
  memory: HandlerMemory;
  suspects: SuspectsUnderTest;
  log: Logger;
  telemetry: Telemetry;
  close(): Promise<void>;
}

export interface DeploymentOptions {
  /** False for a command, which may run while a server is using the store. */
  serving: boolean;
  /** Wraps the database, so that a test can simulate a crash at a chosen commit. */
  intercept?: ((database: Database) => Database) | undefined;
  /** Wraps outgoing HTTP, so that a test can answer in place of peers and tools. */
  interceptEgress?(egress: Egress): Egress;
}

/** Returns the folder for a deployment's local files: the SQLite store's folder, or else `.legate`. */
export function directoryOf({ store }: Config): string {
  return store.kind === "sqlite" ? dirname(store.path) : resolve(".legate");
}

export async function openDeployment(config: Config, options: DeploymentOptions): Promise<Deployment> {
  const { serving, intercept, interceptEgress = (egress) => egress } = options;
  const log = config.logger ?? pino({ level: config.log.level }, logDestination());
  const { database: opened, rootKeys } = await openLocked(config.store, {
    serving,
    log,
    lease: config.cluster.lease,
    source: secretOf(config),
    tenantQuotas: serving && limitsTenantRoom(config.quotas),
  });
  const { secret } = rootKeys;
  const audit = new AuditChain(secret);
  const intercepted = intercept?.(opened) ?? opened;
  const database = serving ? await guardAgainstRestores(intercepted, { audit, log }) : intercepted;
  const egress = interceptEgress(openEgress(config));
  const telemetry = serving ? await openTelemetry(config.telemetry, { egress, log }) : {};
  const commits = new GroupCommit(telemetry.metrics?.commitsTo(database) ?? database, audit);
  let registry: Registry | undefined;
  return {
    config,
    secret,
    rootKeys,
    database,
    commits,
    audit,
    egress,
    get registry() {
      registry ??= new Registry({ config, database, commits, secret, egress, log });
      return registry;
    },
    room: new Room(config.limits),
    memory: new HandlerMemory(config.limits.runningBytes),
    suspects: new SuspectsUnderTest(),
    log,
    telemetry,
    async close() {
      await registry?.close();
      await telemetry.close?.();
      await egress.close();
      await commits.idle();
      await database.close();
    },
  };
}

export const openEgress = ({ egress: { allow, proxy } }: Config): Egress =>
  createEgress({ allow, proxy: proxy ? readProxyVariables(process.env) : undefined });

export function secretOf(config: Config): SecretSource {
  if (config.secret !== undefined) return { text: config.secret };
  if (config.store.kind === "sqlite") return { file: join(directoryOf(config), "secret") };
  const message =
    "is required with PostgreSQL: set LEGATE_SECRET to the same 32 random bytes, in base64url, on every node";
  throw new ConfigError([{ path: ["secret"], message }]);
}
