/** A development server writes its address to a file, so that commands send its keys to that server only. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isLoopback } from "../client/network.js";
import { type DevelopmentKeys, findDevelopmentKeys } from "../gate/identity/development.js";
import { findConfig } from "./config.js";

interface Notice {
  url: string;
  pid: number;
  directory: string;
}

const FILE = "serving.json";
const HERE = ".legate";

/** Returns undefined if the file is missing or half written. */
function read(file: string): Notice | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** Writes the file beside the keys, for commands with `--config`, and under this folder, for those without. */
export function announce(directory: string, url: string): void {
  const notice: Notice = { url, pid: process.pid, directory };
  for (const folder of new Set([directory, resolve(HERE)])) {
    const file = join(folder, FILE);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(file, JSON.stringify(notice), { mode: 0o600 });
    } catch {
      // The folder may be read-only, which must not stop the server.
      continue;
    }
    process.once("exit", () => read(file)?.pid === process.pid && rmSync(file, { force: true }));
  }
}

/** Finds the running development server that was last started in this folder or with this configuration. */
export async function findLocalServer(
  config: string | undefined,
): Promise<{ url: URL; keys: DevelopmentKeys } | undefined> {
  const folder =
    config === undefined ? HERE : (await import("../deployment/deployment.js")).directoryOf(await findConfig(config));
  const notice = read(join(folder, FILE));
  // A killed server leaves its file behind, and another program may have taken its port.
  if (!notice || !isRunning(notice.pid)) return undefined;
  const url = new URL(notice.url);
  const keys = isLoopback(url) ? findDevelopmentKeys(notice.directory) : undefined;
  return keys && { url, keys };
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
