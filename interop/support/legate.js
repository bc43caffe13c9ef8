import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { connect } from "../../dist/client/index.js";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export const agentFile = (name) => fileURLToPath(new URL(`../agents/${name}.js`, import.meta.url));

/** The built command, in an empty folder with no settings but `config`. It keeps its port and store across restarts. */
export async function startLegate(args, config) {
  const cwd = mkdtempSync(join(tmpdir(), "legate-interop-"));
  if (config) writeFileSync(join(cwd, "legate.yaml"), JSON.stringify(config));
  const flags = config ? ["--json", "--config", "legate.yaml"] : ["--json"];
  let child;
  let ended;
  const request = (path, headers) =>
    fetch(legate.url + path, { headers: { "a2a-version": "1.0", authorization: `Bearer ${legate.key}`, ...headers } });
  const legate = {
    url: "http://127.0.0.1:0",
    /** A development key. */
    key: "",
    log: "",
    async start() {
      const listen = ["--listen", new URL(legate.url).host];
      child = spawn(process.env.LEGATE_NODE, [MAIN, ...args, ...flags, ...listen], { cwd });
      child.stderr.setEncoding("utf8").on("data", (text) => {
        legate.log += text;
      });
      ended = once(child, "close");
      const [banner] = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
      if (typeof banner !== "string") throw new Error(`legate ${args.join(" ")} did not start: ${legate.log}`);
      legate.url = JSON.parse(banner).url;
      legate.key = readFileSync(join(cwd, ".legate/caller.key"), "utf8").trim();
    },
    /** Resolves once the process has ended. */
    stop(signal) {
      child.kill(signal);
      return ended;
    },
    connect: () => connect(legate.url, { headers: { authorization: `Bearer ${legate.key}` } }),
    /** Runs another `legate` command against this server. */
    command: (...words) => promisify(execFile)(process.env.LEGATE_NODE, [MAIN, ...words], { cwd }),
    get: async (path) => (await request(path)).json(),
    /** Every event of a task that has ended. */
    async events(id) {
      const body = await (await request(`/tasks/${id}:subscribe`, { "last-event-id": "0" })).text();
      return [...body.matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json));
    },
    async close() {
      await legate.stop("SIGKILL");
      rmSync(cwd, { recursive: true });
    },
  };
  process.on("exit", () => child.kill("SIGKILL"));
  await legate.start();
  return legate;
}
