import { skill } from "legate";
import sql, { raw } from "sql-template-tag";
import { describe, expect, test, vi } from "vitest";
import { paying, writing } from "../support/effects.js";
import { advance } from "../support/identity.js";
import { textOf } from "../support/rest.js";
import { host, latch, movableClock } from "../support/server.js";
import { asking, echo, reading, resultOf, stateOf } from "../support/skills.js";
import { POSTGRES, STORES } from "../support/stores.js";

const HOUR = 3_600_000;

/** A time of day that can be set, beside a steady time that cannot. */
const settableClock = () => ({ ...movableClock(), steady: () => performance.now() });

test("a clock that jumps forward wakes sleepers, and cuts off no running handler", async () => {
  const [held, asleep] = [latch(), latch()];
  const server = await host({
    charge: skill({ description: "Charge", effect: "write", run: () => held }),
    nap: skill({
      description: "Nap",
      effect: "read",
      run(_, task) {
        setTimeout(asleep.open, 100);
        return task.sleep("nap", 60_000);
      },
    }),
  });
  const caller = await server.as();
  const [charge, nap] = [await caller.start({ skill: "charge" }), await caller.start({ skill: "nap" })];
  await asleep;
  advance(30 * 60_000);
  await caller.until(nap.id, "COMPLETED");
  held.open();
  await caller.until(charge.id, "COMPLETED");
  expect((await caller.get(charge.id)).metadata.legate.outcome).toBe("completed");
});

describe.each(STORES)("a clock on %s", (kind) => {
  test("that jumps forward expires questions and approvals, but not past a sleep that came first", async () => {
    const clock = settableClock();
    const pay = paying((_, task) => task.effect("pay", { args: 1, run() {} }));
    const race = reading((_, task) => Promise.race([task.ask("q", "Which?"), task.sleep("patience", HOUR)]));
    const deadlines = { waiting: "2h", approval: "2h" };
    const caller = await (await host({ asking, pay, race }, { kind, seams: { clock }, deadlines })).as();
    const [asked, paid, raced] = await Promise.all(["asking", "pay", "race"].map((skill) => caller.send({ skill })));
    clock.advance(3 * HOUR);
    expect(textOf((await caller.until(asked.id, "FAILED")).status.message)).toContain("deadline passed");
    expect(textOf((await caller.until(paid.id, "REJECTED")).status.message)).toContain("expired");
    await caller.until(raced.id, "COMPLETED");
  });

  test("that is set back holds up no task that waits for room, and wakes no sleeper", async () => {
    const [clock, held, woke] = [settableClock(), latch(), vi.fn()];
    const skills = { echo, hold: reading(() => held), nap: reading((_, task) => task.sleep("nap", HOUR).then(woke)) };
    const caller = await (await host(skills, { kind, seams: { clock }, limits: { running: 1 } })).as();
    await caller.start({ skill: "nap" });
    await caller.until((await caller.start({ skill: "hold" })).id, "WORKING");
    const queued = await caller.start({ skill: "echo" });
    expect(stateOf(queued)).toBe("SUBMITTED");
    clock.advance(-3 * HOUR);
    held.open();
    await caller.until(queued.id, "COMPLETED");
    expect(woke).not.toHaveBeenCalled();
  });

  test("that is set back while the server is down holds up no task that was handed over", async () => {
    const [clock, run] = [settableClock(), vi.fn(() => "done").mockReturnValueOnce(latch())];
    const server = await host({ work: reading(run) }, { kind, seams: { clock } });
    const caller = await server.as();
    const { id } = await caller.start();
    await server.close();
    clock.advance(-3 * HOUR);
    await server.restart();
    expect(resultOf(await caller.until(id, "COMPLETED")).text).toBe("done");
  });

  test("that is set back delays no timeout, and the list still gives each task once, by its timestamp", async () => {
    const clock = settableClock();
    const stuck = reading(() => clock.advance(-3 * HOUR) ?? latch(), { timeout: 200 });
    const caller = await (await host({ echo, stuck }, { kind, seams: { clock } })).as();
    const failed = await caller.send({ skill: "stuck" });
    expect(textOf(failed.status.message)).toContain("deadline of 200 ms");
    const later = await caller.send({ skill: "echo" });
    const first = await caller.list("?pageSize=1");
    const second = await caller.list(`?pageSize=1&pageToken=${first.nextPageToken}`);
    expect([first.tasks[0].id, second.tasks[0].id, second.nextPageToken]).toEqual([failed.id, later.id, ""]);
  });
});

test("a clock that jumps forward during an effect does not pass for its settleAfter", async () => {
  const clock = settableClock();
  const run = () => clock.advance(3 * HOUR) ?? Promise.reject(new Error("Timed out"));
  const pay = writing((_, task) => task.effect("pay", { args: 1, run, reconcile: () => null, settleAfter: HOUR }));
  const caller = await (await host({ pay }, { seams: { clock } })).as();
  expect((await caller.send()).metadata.legate.outcome).toBe("unknown");
});

describe.runIf(POSTGRES)("the database's clock", () => {
  /** Two nodes, of which the first runs a task. The database's time is `offset` ahead, and `cut` stops the first's writes. */
  async function twoNodes(only) {
    const state = { offset: 0, cut: false };
    const intercept = (first) => (database) =>
      new Proxy(database, {
        get(target, name) {
          if (name === "now") return sql`(${target.now} + ${raw(String(state.offset))})`;
          if (name === "commit" && first && state.cut) return () => Promise.reject(new Error("Cut off"));
          return typeof target[name] === "function" ? target[name].bind(target) : target[name];
        },
      });
    const cluster = { lease: 2000, poll: 20 };
    const first = await host({ only }, { kind: "postgres", cluster, seams: { intercept: intercept(true) } });
    const { id } = await (await first.as()).start();
    const { store, secret } = first.config;
    const seams = { intercept: intercept(false) };
    const second = await host({ only }, { store, secret, issuer: first.issuer, cluster, seams });
    return { state, id, caller: await second.as() };
  }

  test("evicts no living node when it jumps forward", async () => {
    const held = latch();
    const { state, id, caller } = await twoNodes(writing(() => held, { resumable: false }));
    state.offset = 3 * HOUR;
    setTimeout(held.open, 1500);
    expect((await caller.until(id, "COMPLETED")).metadata.legate.outcome).toBe("completed");
  });

  test("does not keep a dead node's tasks when it is set back", async () => {
    const { state, id, caller } = await twoNodes(reading(vi.fn(() => "done").mockReturnValueOnce(latch())));
    Object.assign(state, { cut: true, offset: -3 * HOUR });
    expect(resultOf(await caller.until(id, "COMPLETED")).text).toBe("done");
    state.cut = false;
  });
});
