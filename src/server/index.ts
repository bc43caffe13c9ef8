/** The `legate/server` entry point. */

export { ConfigError, type ServerConfig } from "../config/index.js";
export { loadConfig } from "../config/load.js";
export { type CustomAuthenticator, type CustomCaller, generateApiKey, hashApiKey } from "../gate/identity/index.js";
export type { Incoming } from "../gate/session.js";
export { type MountConfig, type Mounted, mount } from "./mount.js";
export { type Server, serve } from "./serve.js";
