import { existsSync } from "node:fs";
import type { Config, ServerConfig } from "../server/config/index.js";

/** The file that `--config` names, else this folder's legate.yaml if it has one. */
export const configFile = (named: string | undefined): string | undefined =>
  named ?? ["legate.yaml", "legate.yml"].find((name) => existsSync(name));

/** A command's configuration: its file's, else the defaults. */
export async function findConfig(named: string | undefined, overrides: ServerConfig = {}): Promise<Config> {
  const file = configFile(named);
  if (file === undefined) return (await import("../server/config/index.js")).parseConfig(overrides);
  return (await import("../server/config/load.js")).loadConfig(file, { overrides });
}
