/** A development server leaves its address beside its keys, so that commands send those keys to it and to no other. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type DevelopmentKeys, findDevelopmentKeys } from "../gate/identity/development.js";
import { configFile, findConfig } from "./config.js";

export interface LocalServer {
  url: URL;
  keys: DevelopmentKeys;
}

const FILE = "serving.json";

export function announce(directory: string, url: string): void {
  const file = join(directory, FILE);
  writeFileSync(file, JSON.stringify({ url, pid: process.pid }), { mode: 0o600 });
  process.once("exit", () => rmSync(file, { force: true }));
}

/** The development server of this folder, or of a configuration, while it runs. */
export async function findLocalServer(config: string | undefined): Promise<LocalServer | undefined> {
  const directory = await stateDirectory(config);
  if (!existsSync(join(directory, FILE))) return undefined;
  const { url, pid } = JSON.parse(readFileSync(join(directory, FILE), "utf8")) as { url: string; pid: number };
  // A server that was killed leaves the file behind, and anything may have taken its port.
  const keys = isRunning(pid) ? findDevelopmentKeys(directory) : undefined;
  return keys && { url: new URL(url), keys };
}

async function stateDirectory(named: string | undefined): Promise<string> {
  if (configFile(named) === undefined) return ".legate";
  // A file that nobody asked for must not stop a call: it may need variables that only the server's shell has.
  const config = await findConfig(named).catch((error) => (named ? Promise.reject(error) : undefined));
  return config ? (await import("../server/deployment.js")).directoryOf(config) : ".legate";
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
