import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { writing } from "../../support/effects.js";
import { query } from "../../support/postgres.js";
import { spawnServer } from "../../support/process.js";
import { host, latch } from "../../support/server.js";
import { resultOf, stateOf } from "../../support/skills.js";
import { POSTGRES, STORES } from "../../support/stores.js";
import { AGENT, notes, SLOW, touch } from "./support.js";

const cluster = { lease: 1000, poll: 100 };
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

/** A second node on the same store, whose notes go to the first one's file. */
function joinNode({ config: { store, secret }, folder, issuer }) {
  return spawnServer(AGENT, { store, secret, issuer, cluster, env: { NOTES: join(folder, "notes.log") } });
}

test.each(STORES)(
  "a step that blocks the event loop for three leases costs no task its run, on %s",
  SLOW,
  async (kind) => {
    const server = await spawnServer(AGENT, { kind, cluster });
    if (kind === "postgres") await joinNode(server);
    const caller = await server.as();
    const payment = await caller.start({ skill: "pay" });
    await eventually(() => expect(notes(server)).toEqual(["pay"]));

    expect(stateOf(await caller.send({ skill: "block", text: "3000" }))).toBe("COMPLETED");
    touch(server, "paid");
    expect(resultOf(await caller.until(payment.id, "COMPLETED"))).toEqual({ text: "receipt 7" });
    expect(notes(server)).toEqual(["pay", "compute"]);
    expect((await server.kill("SIGTERM")).stderr).toMatch(/the event loop was blocked for at least [2-9]\.\d s/);
  },
);

describe.runIf(POSTGRES)("a node that was suspended past its lease", () => {
  test("keeps the results that arrive late, and settles their tasks", SLOW, async () => {
    const server = await spawnServer(AGENT, { kind: "postgres", cluster });
    const caller = await server.as();
    const tasks = [await caller.start({ skill: "pay" }), await caller.start({ skill: "payOnce" })];
    await eventually(() => expect(notes(server)).toEqual(["pay", "pay"]));
    const other = await (await joinNode(server)).as();
    const records = () => Promise.all(tasks.map(async ({ id }) => (await other.get(id)).metadata?.legate));

    server.child.kill("SIGSTOP");
    onTestFinished(() => void server.child.kill("SIGCONT"));
    await eventually(async () =>
      expect(await records()).toMatchObject([{ outcome: "unknown" }, { outcome: "unknown" }]),
    );
    touch(server, "paid");
    server.child.kill("SIGCONT");

    const settled = { outcome: "failed_after_effect", effects: [{ status: "happened" }] };
    await eventually(async () => expect(await records()).toMatchObject([settled, settled]));
    expect(JSON.stringify(await query(server.config.store, "SELECT entry FROM journal"))).toContain("receipt 7");
    expect(notes(server)).toEqual(["pay", "pay"]);
  });
});

describe("a result that arrives after its node was evicted", () => {
  /** Starts a payment, and evicts the node while it is in flight. */
  async function evictedWhilePaying({ authorize = () => true, ...options }) {
    const paid = latch<string>();
    const run = vi.fn(() => paid);
    const pay = writing((_, task) => task.effect("pay", { args: 1, run, ...options }), { authorize });
    const server = await host({ pay }, { cluster });
    const caller = await server.as();
    const { id } = await caller.start();
    await eventually(() => expect(run).toHaveBeenCalled());
    new Sqlite(server.config.store.slice("sqlite:".length)).exec("DELETE FROM nodes").close();
    const logged = (text) => eventually(() => expect(server.logs.join()).toContain(text));
    await logged("this node's lease expired");
    return { caller, id, logged, paid, run };
  }

  test("is what the next run goes on with", async () => {
    let [calls, isDown] = [0, true];
    const authorize = async () => calls++ === 0 || !isDown || Promise.reject(new Error("The directory is down"));
    const { caller, id, logged, paid, run } = await evictedWhilePaying({ authorize });
    await logged("a task is postponed");
    paid.open("receipt 7");
    await logged("its result was kept");
    isDown = false;
    expect(resultOf(await caller.until(id, "COMPLETED"))).toEqual({ text: "receipt 7" });
    expect(run).toHaveBeenCalledOnce();
  });

  test("waits for a run that is looking for it, and settles the task if that finds nothing", async () => {
    const looked = latch<null>();
    const reconcile = vi.fn(() => looked);
    const { caller, id, logged, paid } = await evictedWhilePaying({ reconcile, compensate() {} });
    await eventually(() => expect(reconcile).toHaveBeenCalled());
    paid.open("receipt 7");
    await caller.get(id);
    looked.open(null);
    await logged("its result was kept");
    expect((await caller.get(id)).metadata.legate).toMatchObject({
      outcome: "failed_after_effect",
      effects: [{ status: "happened", compensation: "not_run" }],
    });
  });
});
