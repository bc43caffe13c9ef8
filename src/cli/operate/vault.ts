import { once } from "node:events";
import { existsSync } from "node:fs";
import type { z } from "zod";
import { openVault, type Vault } from "../../keys/vault.js";
import { openDeployment } from "../../server/deployment.js";
import { findConfig } from "../config.js";
import { UsageError } from "../errors.js";

export interface Options {
  config?: string;
}

/**
 * Works on a deployment's store, beside its servers. Unless it `creates`, a missing store is a mistake: an empty one
 * would verify, and would take a block that stops nobody.
 */
export async function withVault(
  options: Options & { creates?: true },
  work: (vault: Vault) => Promise<void>,
): Promise<void> {
  const config = await findConfig(options.config);
  if (!options.creates && config.store.kind === "sqlite" && !existsSync(config.store.path)) {
    throw new UsageError(`There is no store at ${config.store.path}. Name the server's configuration with --config`);
  }
  const deployment = await openDeployment(config, { serving: false });
  try {
    await work(await openVault(deployment, config.environment));
  } finally {
    await deployment.close();
  }
}

/** Checks a command's options, and names the first at fault. */
export function checked<Schema extends z.ZodType>(schema: Schema, options: unknown): z.output<Schema> {
  const result = schema.safeParse(options);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] as z.core.$ZodIssue;
  throw new UsageError(`${String(path[0]).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${message}`);
}

/** Prints JSON Lines, at the reader's pace. */
export async function print(values: readonly object[]): Promise<void> {
  const lines = values.map((value) => `${JSON.stringify(value)}\n`);
  if (!process.stdout.write(lines.join(""))) await once(process.stdout, "drain");
}
