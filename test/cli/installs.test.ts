import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { scratchFolder } from "../support/loopback.js";
import { MAIN } from "../support/process.js";

const ROOT = resolve(import.meta.dirname, "../..");
const node = (cwd, ...args) => promisify(execFile)(process.execPath, args, { cwd }).catch((failure) => failure);

/** The built package in `folder`, beside a better-sqlite3 whose install script has not run. */
function install(folder, { name = "legate" } = {}) {
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  cpSync(join(ROOT, "dist"), join(folder, "dist"), { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, name }));
  mkdirSync(join(folder, "node_modules"));
  for (const entry of readdirSync(join(ROOT, "node_modules"))) {
    const [from, to] = [ROOT, folder].map((parent) => join(parent, "node_modules", entry));
    if (entry !== "better-sqlite3") symlinkSync(from, to);
    else for (const part of ["lib", "package.json"]) cpSync(join(from, part), join(to, part), { recursive: true });
  }
  return folder;
}

it.each([
  ["is missing", "node_modules/legate", /is missing.*npm rebuild better-sqlite3 --ignore-scripts=false/],
  ["is missing under pnpm", ".pnpm/legate", /is missing.*pnpm approve-builds/],
  ["is for another system", "node_modules/legate", /does not load.*npm rebuild/],
])("says in one line what to run when SQLite's addon %s", async (problem, place, remedy) => {
  const folder = install(join(scratchFolder(), place));
  if (problem === "is for another system")
    cpSync(join(folder, "package.json"), join(folder, "node_modules/better-sqlite3/build/better_sqlite3.node"));
  const agent = join(folder, "agent.js");
  cpSync(join(ROOT, "test/store/agent.js"), agent);
  const { code, stderr } = await node(folder, relative(ROOT, MAIN), "serve", agent, "--listen", "127.0.0.1:0");
  expect([code, stderr.trim().split("\n")]).toEqual([1, [expect.stringMatching(remedy)]]);
  expect(existsSync(join(folder, ".legate/legate.db"))).toBe(false);
});

it("imports legate/server where its package cannot be found by name, as in an app's bundle", async () => {
  const folder = install(scratchFolder(), { name: "an-app" });
  const script = 'import("./dist/server/index.js").then(({ mount }) => console.log(typeof mount))';
  expect(await node(folder, "-e", script)).toMatchObject({ stdout: "function\n", stderr: "" });
});
