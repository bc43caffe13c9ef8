import { dirname, join, resolve } from "node:path";
import { type Logger, pino } from "pino";
import { AuditChain } from "../audit/chain.js";
import { MemoryBudget } from "../bindings/memory-budget.js";
import { type Config, ConfigError } from "../config/index.js";
import { createEgress, type Egress } from "../egress/index.js";
import { readProxyVariables } from "../egress/proxy-variables.js";
import { CallLimits } from "../engine/isolation/call-limits.js";
import { HandlerMemory } from "../engine/isolation/memory.js";
import { SuspectsUnderTest } from "../engine/isolation/suspects.js";
import { countsTenantUsage } from "../gate/quotas/config.js";
import { openWithRootKeys, type RootKeys } from "../keys/root-keys.js";
import type { Secret } from "../keys/secret.js";
import type { SecretSource } from "../keys/secret-source.js";
import { PeerRegistry } from "../peers/registry.js";
import type { Database } from "../store/database.js";
import { GroupCommit } from "../store/group-commit.js";
import { withRestoreBarrier } from "../store/restore/barrier.js";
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
  readonly registry: PeerRegistry;
  memoryBudget: MemoryBudget;
  memory: HandlerMemory;
  suspects: SuspectsUnderTest;
  callLimits: CallLimits;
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
export function dataDirectory({ store }: Config): string {
  return store.kind === "sqlite" ? dirname(store.path) : resolve(".legate");
}

export async function openDeployment(config: Config, options: DeploymentOptions): Promise<Deployment> {
  const { serving, intercept, interceptEgress = (egress) => egress } = options;
  const log = config.logger ?? pino({ level: config.log.level }, logDestination());
  const { database: opened, rootKeys } = await openWithRootKeys(config.store, {
    serving,
    log,
    lease: config.cluster.lease,
    source: findSecretSource(config),
    tenantQuotas: serving && countsTenantUsage(config.quotas),
  });
  const { secret } = rootKeys;
  const audit = new AuditChain(secret);
  const intercepted = intercept?.(opened) ?? opened;
  const database = serving ? await withRestoreBarrier(intercepted, { audit, log }) : intercepted;
  const egress = interceptEgress(openEgress(config));
  const telemetry = serving ? await openTelemetry(config.telemetry, { egress, log }) : {};
  const commits = new GroupCommit(telemetry.metrics?.measureCommits(database) ?? database, audit);
  let registry: PeerRegistry | undefined;
  return {
    config,
    secret,
    rootKeys,
    database,
    commits,
    audit,
    egress,
    get registry() {
      registry ??= new PeerRegistry({ config, database, commits, secret, egress, log });
      return registry;
    },
    memoryBudget: new MemoryBudget(config.limits),
    memory: new HandlerMemory(config.limits.runningBytes),
    suspects: new SuspectsUnderTest(),
    callLimits: new CallLimits(),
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

export function findSecretSource(config: Config): SecretSource {
  if (config.secret !== undefined) return { text: config.secret };
  if (config.store.kind === "sqlite") return { file: join(dataDirectory(config), "secret") };
  const message =
    "is required with PostgreSQL: set LEGATE_SECRET to the same 32 random bytes, in base64url, on every node";
  throw new ConfigError([{ path: ["secret"], message }]);
}
