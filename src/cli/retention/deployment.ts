import { existsSync } from "node:fs";
import { type Deployment, openDeployment } from "../../server/deployment.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";

/** Works on a deployment beside its servers. A missing store is a mistake: erasing from an empty one would succeed. */
export async function withDeployment(options: { config?: string }, work: (deployment: Deployment) => Promise<void>) {
  const config = await findConfig(options.config);
  if (config.store.kind === "sqlite" && !existsSync(config.store.path)) {
    throw new UsageError(`There is no store at ${config.store.path}. Name the server's configuration with --config`);
  }
  const deployment = await openDeployment(config, { serving: false });
  await work(deployment).finally(deployment.close);
}
