/** Opens a deployment's store directly, for commands that work without a running server. */
import { existsSync } from "node:fs";
import { pino } from "pino";
import type { Config } from "../config/index.js";
import { type Deployment, openDeployment } from "../deployment/deployment.js";
import { openVault, type Vault } from "../keys/vault.js";
import { findConfig } from "./config.js";
import { UsageError } from "./errors.js";
import type { CommonFlags } from "./options.js";

interface OpenStoreOptions extends CommonFlags {
  /** Whether to create a missing store. By default that is an error, since it usually means a wrong path. */
  creates?: (config: Config) => boolean;
}

export async function withDeployment(
  options: OpenStoreOptions,
  work: (deployment: Deployment) => Promise<void>,
): Promise<void> {
  const config = await findConfig(options.config);
  if (config.store.kind === "sqlite" && !existsSync(config.store.path) && !options.creates?.(config)) {
    throw new UsageError(`There is no store at ${config.store.path}. Name the server's configuration with --config`);
  }
  const logger = pino({ level: "error" }, process.stderr);
  const deployment = await openDeployment({ ...config, logger }, { serving: false });
  await work(deployment).finally(deployment.close);
}

export const withVault = (options: OpenStoreOptions, work: (vault: Vault) => Promise<void>): Promise<void> =>
  withDeployment(options, async (deployment) => work(await openVault(deployment, deployment.config.environment)));
