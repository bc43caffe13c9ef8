// Runs the commands that the checks need, in the current folder.
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

export const run = (line) => execSync(line, { encoding: "utf8", timeout: 900_000 });

/** Starts a command, and resolves with the groups of `ready` once its output matches. `stop` ends it. */
export async function start(line, ready) {
  // Its own process group, so that the signal also reaches what npx started.
  const child = spawn(line, { shell: true, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  async function stop() {
    if (child.stdout.readable) process.kill(-child.pid, "SIGTERM");
    await closed;
  }
  try {
    return { ...(await until(() => ready.exec(output))).groups, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Runs a command while `use` does, which gets what `start` gives. */
export async function running(line, ready, use) {
  const started = await start(line, ready);
  try {
    await use(started);
  } finally {
    await started.stop();
  }
}

export async function until(find) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    const found = find();
    if (found) return found;
  }
  throw new Error(`After 60 s, nothing came of ${find}`);
}
