// The long run, which main.js starts. It is a test only for the sake of the harness, and not a part of the suite.
import { expect, inject, test } from "vitest";
import { soak } from "./soak.js";

const { stores, minutes, seed, rate } = inject("soak");
const ms = minutes * 60_000;

test(`${minutes} minutes at ${rate} tasks a second, with seed ${seed}`, { timeout: ms * 1.5 + 300_000 }, async () => {
  const runs = stores.map(async (store) => {
    const say = (line) => console.log(`${new Date().toISOString().slice(11, 19)} ${store}: ${line}`);
    const { faults } = await soak({ store, seed, rate, ms, gapMs: 15_000, say });
    say(`the driver holds ${Math.round(process.memoryUsage.rss() / 2 ** 20)} MiB`);
    return faults.length;
  });
  expect(await Promise.all(runs), "faults on each store").toEqual(stores.map(() => 0));
});
