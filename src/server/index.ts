/** The `legate/server` entry point. */

import { type LoadOptions, loadConfig as load } from "../config/load.js";
import type { ServerConfig } from "../config/server-config.js";

export { ConfigError, type ServerConfig } from "../config/index.js";
export { type CustomAuthenticator, type CustomCaller, generateApiKey, hashApiKey } from "../gate/identity/index.js";
export type { Incoming } from "../gate/session.js";
export { type MountConfig, type Mounted, mount } from "./mount.js";
export { type Server, serve } from "./serve.js";

/** Reads a YAML configuration file for `serve`. Throws a ConfigError that names the file, line and key of each problem. */
export const loadConfig: (path: string, options?: LoadOptions) => Promise<ServerConfig> = load;
