import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { POSTGRES, STORES } from "../support/stores.js";
import { compare } from "./memory.js";
import { soak, underLoad } from "./soak.js";

const LOAD = { seed: 1, rate: 2, surge: 14 };
const OPTIONS = { timeout: 240_000 };
/**
 * Each restart takes time, so the rest is left to the long run. The deploy uses `kill -9`, and the rolling
 * restart below uses SIGTERM.
 */
const ROUNDS = {
  sqlite: ["restored backup", "safe deploy"],
  postgres: ["restored backup", "stale failover", "kill -9", "paused node", "dropped connections", "database crash"],
};

describe.each(STORES)("mixed load on %s", (store) => {
  it("loses and repeats nothing through outages and restores", OPTIONS, async () => {
    const { faults, tasks } = await soak({ ...LOAD, store, ms: 0, gapMs: 200, kinds: ROUNDS[store] });
    expect(faults).toEqual([]);
    expect(tasks.filter((task) => task.outcome === "completed").length).toBeGreaterThan(20);
    expect(tasks.filter((task) => task.afterRestore && task.id)).not.toEqual([]);
  });
});

it.skipIf(!POSTGRES)("a rolling restart leaves no task's outcome unknown", OPTIONS, async () => {
  const { faults, tasks } = await underLoad({ ...LOAD, store: "postgres" }, async ({ nodes, restart }, { load }) => {
    for (const node of nodes) {
      load.surge();
      await sleep(100);
      await restart(node, "SIGTERM");
    }
  });
  expect(faults).toEqual([]);
  expect(tasks.length).toBeGreaterThan(20);
});

it("the memory check finds a slow leak, and passes a warm-up and a spike", () => {
  const life = (mib) => Array.from({ length: 40 }, (_, at) => ({ heap: mib(at) * 2 ** 20, resident: 2 ** 27 }));
  expect(compare(life((at) => 30 + at / 8)).faults).toEqual(["heap memory grew by 2.5 MiB, and may by 2.0"]);
  expect(compare(life((at) => (at === 35 ? 90 : 20 + Math.min(at, 9)))).faults).toEqual([]);
});
