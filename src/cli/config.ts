import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Config, ServerConfig } from "../config/index.js";

const NAMES = ["legate.yaml", "legate.yml"];

/** Returns the file that `--config` names, else legate.yaml in this folder, else the one beside the agent's file. */
export const configFile = (named: string | undefined, agentFile = "."): string | undefined =>
  named ?? [...NAMES, ...NAMES.map((name) => join(dirname(agentFile), name))].find((file) => existsSync(file));

/** Loads a command's configuration file, or the defaults if there is none. */
export async function findConfig(named: string | undefined, overrides: ServerConfig = {}): Promise<Config> {
  const file = configFile(named);
  if (file === undefined) return (await import("../config/index.js")).parseConfig(overrides);
  return (await import("../config/load.js")).loadConfig(file, { overrides });
}
