import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/server/index.js";
import { scratchFolder } from "../support/loopback.js";
import { MAIN } from "../support/process.js";
import { blocksOf } from "./pages.js";

const HASH = "0".repeat(64);
const VARIABLES = {
  DATABASE_URL: "postgres://legate@127.0.0.1/legate",
  BILLING_KEY_HASH: HASH,
  OPS_PASSWORD_HASH: `scrypt:${HASH.slice(32)}:${HASH}`,
};
const env = new Proxy(VARIABLES, { get: (known, name) => known[name] ?? randomBytes(32).toString("base64url") });

// The others are a file of policy tests, and Prometheus's own settings.
const configurations = blocksOf("yaml").filter(({ code }) => !/^(cases|scrape_configs):/m.test(code));

test.each(configurations)("$page has a valid configuration at $title", async ({ code }) => {
  const file = join(scratchFolder(), "legate.yaml");
  writeFileSync(file, code);
  await expect(loadConfig(file, { env })).resolves.toHaveProperty("listen");
});

const commands = new Map();
for (const { code } of blocksOf("sh")) {
  for (const [, words, rest] of code.matchAll(
    /^(?:npx |.* \| )?legate ([a-z][a-z-]*(?: [a-z][a-z-]*(?= |$))?)([^#\n]*)/gm,
  )) {
    commands.set(words, [...(commands.get(words) ?? []), ...(rest.match(/(?<=[ []--)[a-z][a-z-]*/g) ?? [])]);
  }
}

test.each([...commands])("legate %s exists, with the options that the pages give it", async (words, options) => {
  const [command, next] = words.split(" ");
  const args = [MAIN, ...words.split(" "), "--help"];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  // A second word is a subcommand where the command has any, and otherwise an argument.
  const isGroup = stdout.startsWith(`Usage: legate ${command} [options] [command]`);
  expect([stdout.startsWith(`Usage: legate ${command} `), isGroup && next]).toEqual([true, false]);
  expect(options.filter((option) => !new RegExp(`--${option}\\b(?!-)`).test(stdout))).toEqual([]);
});
