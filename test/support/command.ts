import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "./loopback.js";
import { MAIN } from "./process.js";

/** A folder with these files in it and no node_modules, removed after the test. */
export function project(files = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Starts the built `legate` command. Its output collects in `stdout` and `stderr`. */
export function legate(cwd, ...args) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });

  /** Waits for output that matches, and gives the match. */
  const printed = (pattern, stream = "stdout") =>
    vi.waitFor(() => {
      const [match] = pattern.exec(output[stream]) ?? [];
      if (!match) throw new Error(`Nothing matches ${pattern} in ${JSON.stringify(output)}`);
      return match;
    }, 20_000);
  return { child, ended, printed };
}

/** Runs a line as a user would paste it, and parses what it prints. */
export async function paste(line) {
  const { stdout } = await promisify(execFile)("sh", ["-c", line], { env: { ...process.env, no_proxy: "*" } });
  const answer = JSON.parse(stdout);
  if (answer.error) throw new Error(stdout);
  return answer;
}
