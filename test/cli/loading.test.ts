import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { project } from "../support/command.js";
import { loadedBy, TRACING } from "../support/loading.js";
import { MAIN, spawnServer } from "../support/process.js";

const AGENT = new URL("../cluster/agent.js", import.meta.url);

const node = (args, cwd) => promisify(execFile)(process.execPath, [...TRACING, ...args], { cwd });
const run = (...args) => node([MAIN, ...args], project());
const matching = (names, pattern) => names.filter((name) => pattern.test(name));

test("help imports no package, and no code but the commands' declarations", async () => {
  expect(loadedBy(await run("--help"))).toEqual({ folders: ["cli"], packages: [] });
});

test("an agent's file gets the API for authors and nothing else", async () => {
  const { folders, packages } = loadedBy(await node(["-e", 'import("legate")'], "."));
  expect([folders, packages]).toEqual([["agent"], []]);
});

test("checking a configuration loads nothing that serves", async () => {
  const { folders, packages } = loadedBy(
    await node([MAIN, "config", "check"], project({ "legate.yaml": "listen: 4100" })),
  );
  expect(folders).toContain("config");
  expect(matching(folders, /admin|bindings|deployment|engine|gateway|push/)).toEqual([]);
  expect(matching(packages, /bufbuild|find-my-way|pino|sqlite|undici/)).toEqual([]);
});

test("calling an agent loads nothing of the server, and serving loads nothing that is not configured", async () => {
  const server = await spawnServer(AGENT, { nodeArgs: TRACING });
  const reach = [server.url, "--token", await server.issuer.token({})];
  // The send names no skill and may be refused. It has loaded its code by then.
  const sending = run("send", ...reach, "Hello").catch((refused) => refused);
  for (const ended of await Promise.all([sending, run("list", ...reach), run("card", ...reach)])) {
    const { folders, packages } = loadedBy(ended);
    expect(packages).toContain("undici");
    expect(matching(folders, /bindings|deployment|engine|gateway|server/)).toEqual([]);
    expect(matching(packages, /zod|pino|better-sqlite3/)).toEqual([]);
  }
  const { packages } = loadedBy(await server.kill());
  expect(packages).toContain("better-sqlite3");
  expect(matching(packages, /jiti|undici|^pg|grpc|modelcontextprotocol|cel-js|oauth/)).toEqual([]);
});
