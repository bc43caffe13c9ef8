import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { query, startPostgres } from "../support/postgres.js";
import { newSecret, newStore, POSTGRES } from "../support/stores.js";
import { check } from "./checker.js";
import { LEASE_MS, seeded, startCluster, startLoad } from "./cluster.js";

/** The seed fixes the faults and the work. A round has each kind of fault once. */
const SEED = Number(process.env.CHAOS_SEED ?? 1);
const ROUNDS = Number(process.env.CHAOS_ROUNDS ?? 1);

describe.skipIf(!POSTGRES)("three nodes under load", () => {
  it(`lose and repeat nothing through faults (seed ${SEED})`, { timeout: 60_000 + ROUNDS * 30_000 }, async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.remove);
    const { nodes, callers, effects } = await startCluster({ store: postgres.url, secret: newSecret() });
    const faults = [
      (node) => node.restart("SIGKILL"),
      async (node) => {
        node.child.kill("SIGSTOP");
        await sleep(LEASE_MS * 3);
        node.child.kill("SIGCONT");
      },
      async () => {
        const drop = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'legate'";
        for (let times = 0; times < 8; times++) await Promise.all([query(postgres.url, drop), sleep(60)]);
      },
      () => postgres.crash().then(postgres.start),
    ];

    const choose = seeded(SEED);
    const load = startLoad(callers, { seed: SEED, skills: ["write", "pay", "pay", "ask", "once"], cancels: true });
    for (let round = 0; round < ROUNDS; round++) {
      for (const left = [...faults]; left.length > 0; ) {
        await sleep(500 + choose(400));
        await left.splice(choose(left.length), 1)[0](nodes[choose(nodes.length)]);
      }
    }
    await sleep(500);
    const checked = await check(callers[0], await load.stop(), effects());
    expect(checked.faults).toEqual([]);
    expect(checked.tasks.filter((task) => task.metadata.legate.outcome === "completed").length).toBeGreaterThan(12);
  });

  it("fail no resumable task in a rolling restart", { timeout: 90_000 }, async () => {
    const { nodes, callers, effects } = await startCluster(await newStore("postgres"));
    const load = startLoad(callers, { seed: SEED, skills: ["write", "pay", "ask"], cancels: false });
    for (const node of nodes) {
      await sleep(300);
      expect(await node.kill("SIGTERM")).toMatchObject({ code: 0 });
      await node.start();
    }
    const { faults, tasks } = await check(callers[0], await load.stop(), effects());
    expect(faults).toEqual([]);
    expect(new Set(tasks.map((task) => task.metadata.legate.outcome))).toEqual(new Set(["completed"]));
  });
});
