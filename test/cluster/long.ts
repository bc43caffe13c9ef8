// The long run, which main.js starts. It is a test only for the sake of the harness, and not a part of the suite.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { soak } from "./soak.js";

const { stores, minutes, seed, rate, folder } = inject("soak");
const ms = minutes * 60_000;
/** The mean time between outages. One costs more with three nodes, and SQLite has them for only a part of the run. */
const GAP_MS = { sqlite: 15_000, postgres: 25_000 };

test(`${minutes} minutes at ${rate} tasks a second, with seed ${seed}`, { timeout: ms * 1.5 + 900_000 }, async () => {
  const runs = stores.map(async (store) => {
    function say(text) {
      const line = `${new Date().toISOString().slice(11, 19)} ${store}: ${text}`;
      console.log(line);
      appendFileSync(join(folder, `${store}.log`), `${line}\n`);
    }
    const run = soak({ store, seed, rate, ms, gapMs: GAP_MS[store], longStreams: true, say });
    const { faults, outages, lives } = await run.catch((error) => {
      say(`FAULT the run stopped early: ${error.stack}`);
      throw error;
    });
    writeFileSync(join(folder, `${store}-outages.json`), JSON.stringify(outages));
    writeFileSync(join(folder, `${store}-servers.log`), lives.map(({ stderr }) => stderr).join("\n"));
    say(`the driver holds ${Math.round(process.memoryUsage.rss() / 2 ** 20)} MiB. The logs are in ${folder}`);
    return faults.length;
  });
  expect(await Promise.all(runs), "faults on each store").toEqual(stores.map(() => 0));
});
