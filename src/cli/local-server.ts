/** A development server leaves word of its address, so that commands send its keys to it and to no other. */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isLoopback } from "../client/network.js";
import { type DevelopmentKeys, findDevelopmentKeys } from "../gate/identity/development.js";
import { findConfig } from "./config.js";

interface Notice {
  url: string;
  pid: number;
  /** Where the keys are. */
  directory: string;
}

const FILE = "serving.json";
const HERE = ".legate";

/** A notice that is missing or half written names no server. */
function read(file: string): Notice | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** Leaves a notice beside the keys, for commands with `--config`, and in this folder, for those without. */
export function announce(directory: string, url: string): void {
  const notice: Notice = { url, pid: process.pid, directory };
  for (const folder of new Set([directory, resolve(HERE)])) {
    const file = join(folder, FILE);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(file, JSON.stringify(notice), { mode: 0o600 });
    } catch {
      // A server can run in a folder that it cannot write to.
      continue;
    }
    process.once("exit", () => read(file)?.pid === process.pid && rmSync(file, { force: true }));
  }
}

/** The development server that was last started in this folder, or with this configuration, while it runs. */
export async function findLocalServer(
  config: string | undefined,
): Promise<{ url: URL; keys: DevelopmentKeys } | undefined> {
  const folder =
    config === undefined ? HERE : (await import("../deployment/deployment.js")).directoryOf(await findConfig(config));
  const notice = read(join(folder, FILE));
  // A server that was killed leaves its notice behind, and anything may have taken its port.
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
