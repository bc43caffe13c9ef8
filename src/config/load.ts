import { dirname, resolve } from "node:path";
import { ConfigError } from "./errors.js";
import { type Config, parseConfig, type ServerConfig } from "./index.js";

export interface LoadOptions {
  /** Top-level keys that replace the file's. */
  overrides?: ServerConfig;
  /** Where `${NAME}` is looked up. The default is the process's environment. */
  env?: NodeJS.ProcessEnv;
}

/** Reads a YAML configuration file, or throws a ConfigError that names the file, line and key of each problem. */
export async function loadConfig(
  path: string,
  { overrides = {}, env = process.env }: LoadOptions = {},
): Promise<Config> {
  const { readConfigFile } = await import("./yaml.js");
  const { values, locate } = await readConfigFile(path, env);
  try {
    const config = parseConfig({ ...values, ...overrides }, { directory: dirname(path) });
    // Rules written inline, now or later, are reloaded when this file changes.
    if (!overrides.policy && !config.policy.file) config.policy["policy" in values ? "file" : "watch"] = resolve(path);
    return config;
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError(
      error.problems.map((problem) => (Object.hasOwn(overrides, problem.path[0] ?? "") ? problem : locate(problem))),
    );
  }
}
