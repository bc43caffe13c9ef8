/** A development server writes its address to a file, so that commands send its keys to that server only. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isLoopback } from "../client/network.js";
import { type DevelopmentKeys, findDevelopmentKeys } from "../gate/identity/development.js";
import { findConfig } from "./config.js";

interface ServerFile {
  url: string;
  pid: number;
  directory: string;
}

const FILE = "serving.json";
const LOCAL_DIRECTORY = ".legate";

/** Returns undefined if the file is missing or half written. */
function readServerFile(file: string): ServerFile | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** Writes the file beside the keys, for commands with `--config`, and under this folder, for those without. */
export function writeServerFile(directory: string, url: string): void {
  const serverFile: ServerFile = { url, pid: process.pid, directory };
  for (const folder of new Set([directory, resolve(LOCAL_DIRECTORY)])) {
    const file = join(folder, FILE);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(file, JSON.stringify(serverFile), { mode: 0o600 });
    } catch {
      // The folder may be read-only, which must not stop the server.
      continue;
    }
    process.once("exit", () => readServerFile(file)?.pid === process.pid && rmSync(file, { force: true }));
  }
}

/** Finds the running development server that was last started in this folder or with this configuration. */
export async function findLocalServer(
  config: string | undefined,
): Promise<{ url: URL; keys: DevelopmentKeys } | undefined> {
  const folder =
    config === undefined
      ? LOCAL_DIRECTORY
      : (await import("../deployment/deployment.js")).dataDirectory(await findConfig(config));
  const serverFile = readServerFile(join(folder, FILE));
  // A killed server leaves its file behind, and another program may have taken its port.
  if (!serverFile || !isRunning(serverFile.pid)) return undefined;
  const url = new URL(serverFile.url);
  const keys = isLoopback(url) ? findDevelopmentKeys(serverFile.directory) : undefined;
  return keys && { url, keys };
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
