import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Config, ServerConfig } from "../config/index.js";

const NAMES = ["legate.yaml", "legate.yml"];

/** The file that `--config` names, else this folder's legate.yaml, else the one beside the agent's file. */
export const configFile = (named: string | undefined, agentFile = "."): string | undefined =>
  named ?? [...NAMES, ...NAMES.map((name) => join(dirname(agentFile), name))].find((file) => existsSync(file));

/** A command's configuration: its file's, else the defaults. */
export async function findConfig(named: string | undefined, overrides: ServerConfig = {}): Promise<Config> {
  const file = configFile(named);
  if (file === undefined) return (await import("../config/index.js")).parseConfig(overrides);
  return (await import("../config/load.js")).loadConfig(file, { overrides });
}
