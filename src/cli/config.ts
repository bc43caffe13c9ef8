import { existsSync } from "node:fs";
import { type Config, parseConfig, type ServerConfig } from "../server/config/index.js";
import { loadConfig } from "../server/config/load.js";

/** A command's configuration: the file that `--config` names, else this folder's legate.yaml, else the defaults. */
export async function findConfig(named: string | undefined, overrides: ServerConfig = {}): Promise<Config> {
  const file = named ?? ["legate.yaml", "legate.yml"].find((name) => existsSync(name));
  return file === undefined ? parseConfig(overrides) : loadConfig(file, { overrides });
}
