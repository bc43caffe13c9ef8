// Restate and DBOS as subjects. Their packages are in engines/, and are installed when a row first needs them.
import { execFile, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { engineLoad } from "../load/engine-calls.js";
import { onServer } from "./index.js";
import { withPostgres } from "./postgres.js";
import { startProcess } from "./process.js";

export const RESTATE = "peer Restate";
export const DBOS = "peer DBOS";

const ENGINES = join(import.meta.dirname, "../engines");
// With process ids of their own too, the programs inside all end when the first does.
const NAMESPACES = ["--map-root-user", "--net", "--pid", "--kill-child"];

function install() {
  const npm = (command, stdio) => spawnSync(`npm ${command}`, { cwd: ENGINES, shell: true, stdio }).status === 0;
  if (!npm("ls", "ignore") && !npm("ci --no-audit --no-fund --loglevel=error", ["ignore", 2, 2]))
    throw new Error(`npm ci failed in ${ENGINES}`);
}

export function dbos(options) {
  install();
  const start = withPostgres((url) => () => startProcess([join(ENGINES, "dbos.js"), url]));
  return onServer(start, engineLoad)(options);
}

/** Restate's server looks for updates when it starts and has no setting against that, so it gets only loopback. */
export async function restate({ seconds, warmup, directory: parent }) {
  const { status, stderr, error } = spawnSync("unshare", [...NAMESPACES, "ip", "link", "set", "lo", "up"]);
  if (status !== 0) {
    const cause = error?.message ?? String(stderr).trim();
    return { skipped: `it runs only in a network namespace, which needs Linux, unshare and ip (${cause})` };
  }
  install();
  const directory = mkdtempSync(join(parent, "server-"));
  const program = [process.execPath, join(ENGINES, "restate.js"), JSON.stringify({ seconds, warmup, directory })];
  const run = promisify(execFile)("unshare", [...NAMESPACES, ...program]);
  const abandon = () => run.child.kill("SIGKILL");
  process.once("exit", abandon);
  try {
    return JSON.parse((await run).stdout);
  } finally {
    process.off("exit", abandon);
    rmSync(directory, { recursive: true });
  }
}
