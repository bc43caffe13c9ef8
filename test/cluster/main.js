// npm run soak -- [--minutes 30] [--store sqlite] [--seed 1] [--rate 1.5]
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { startVitest } from "vitest/node";

const STORES = ["sqlite", "postgres"];

const number = (isValid, wanted) => (text) => {
  if (text.trim() !== "" && isValid(Number(text))) return Number(text);
  throw new InvalidArgumentError(`It must be ${wanted}.`);
};
const positive = number((value) => value > 0 && value <= 10_000, "a number above 0, and at most 10000");

const { store, ...options } = new Command("npm run soak --")
  .description("Run mixed load through crashes, and check every task and the memory of a long-lived node")
  .option("--minutes <number>", "how long the load lasts", positive, 30)
  .addOption(new Option("--store <kind>", "only this store, and not both at once").choices(STORES))
  .option("--seed <number>", "fixes the work and the faults", number(Number.isInteger, "a whole number"), 1)
  .option("--rate <number>", "new tasks a second, on each store", positive, 1.5)
  .parse()
  .opts();

// An interrupted run skips the harness's own cleaning. PostgreSQL may run as another user, who must get through here.
const scratch = mkdtempSync(join(tmpdir(), "legate-soak-"));
chmodSync(scratch, 0o711);
process.env.TMPDIR = scratch;
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

mkdirSync(".legate", { recursive: true });
const folder = mkdtempSync(resolve(".legate", "soak-"));
console.log(`What is printed here is also kept in ${folder}`);

await startVitest("test", [], {
  watch: false,
  config: "test/cluster/vitest.config.ts",
  provide: { soak: { stores: store ? [store] : STORES, folder, ...options } },
});
