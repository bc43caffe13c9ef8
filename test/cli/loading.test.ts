import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { project } from "../support/command.js";
import { MAIN, spawnServer } from "../support/process.js";

const AGENT = new URL("../cluster/agent.js", import.meta.url);

const module = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const HOOKS = `import { writeSync } from "node:fs";
  export function load(url, context, next) { writeSync(2, url + "\\n"); return next(url, context); }`;
const TRACING = ["--import", module(`(await import("node:module")).register(${JSON.stringify(module(HOOKS))})`)];

const packagesIn = (trace) => [...new Set(trace.match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g))];
const run = (...args) => promisify(execFile)(process.execPath, [...TRACING, MAIN, ...args], { cwd: project() });

test("help imports no package, and no code but the commands' declarations", async () => {
  const { stderr } = await run("--help");
  expect(packagesIn(stderr)).toEqual([]);
  expect([...new Set(stderr.match(/(?<=\/dist\/)\w+/g))]).toEqual(["cli"]);
});

test("calling an agent loads nothing of the server, and serving loads nothing that is not configured", async () => {
  const server = await spawnServer(AGENT, { nodeArgs: TRACING });
  const reach = [server.url, "--token", await server.issuer.token({})];
  // The send names no skill and may be refused. It has loaded its code by then.
  const sending = run("send", ...reach, "Hello").catch((refused) => refused);
  for (const { stderr } of await Promise.all([sending, run("list", ...reach), run("card", ...reach)])) {
    expect(packagesIn(stderr)).toContain("undici");
    expect(stderr).not.toMatch(/\/dist\/(bindings|engine)\/|node_modules\/(zod|pino|jose|better-sqlite3)\//);
  }
  const served = packagesIn((await server.kill()).stderr);
  expect(served).toContain("better-sqlite3");
  expect(served.filter((name) => /jiti|undici|^pg|grpc|modelcontextprotocol|cel-js|oauth/.test(name))).toEqual([]);
});
