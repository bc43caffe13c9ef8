import { crashTest } from "legate/testing";
import { describe, expect, test } from "vitest";
import { staged, writing } from "../../support/effects.js";
import { agentOf, host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { world } from "../replay/support.js";
import { HOUR } from "./support.js";

const spender = writing(async (text, task) => {
  await task.spend({ cents: Number(text) });
  return "spent";
});

describe.each(STORES)("budgets on %s", (kind) => {
  test("stop a runaway loop that catches everything, and count nothing twice across replays", async () => {
    const { done, undoable } = world();
    let turns = 0;
    const runaway = writing(async (_, task) => {
      await task.effect("hold", undoable("hold"));
      for (let turn = 0; turn < 20; turn++) {
        await task.step(`model ${turn}`, () => ++turns && task.spend({ tokens: 10 }));
        await task.spend({ tokens: 90 }).catch(() => {});
      }
    });
    const task = await (await staged(runaway, { kind, replay: true, quotas: { task: { tokens: 350 } } })).send();
    expect(task.statusText).toBe(
      "The task has spent 400 tokens, over its budget of 350, which quotas.task.tokens sets",
    );
    expect([task.outcome, turns, done]).toEqual(["failed_after_effect", 4, ["hold", "undo hold"]]);
  });

  test("of a caller and a tenant are shared by tasks, outlast a restart, and are renewed", async () => {
    const quotas = { caller: { cents: 3, budgetPeriod: "1h" }, tenant: { cents: 5 } };
    const agent = await staged(spender, { kind, replay: true, quotas });
    await agent.advance(24 * HOUR - (agent.now % (24 * HOUR)));
    expect((await agent.send("2.5")).text).toBe("spent");
    await agent.restart();
    expect((await agent.send("0.6")).statusText).toMatch(
      /^This caller has spent its budget of 3 cents, which is renewed at .*T01:00:00/,
    );
    await expect(agent.send("0")).rejects.toMatchObject({ code: "RATE_LIMITED", headers: { "retry-after": "3600" } });
    await agent.advance(HOUR);
    expect((await agent.send("1.9")).text).toBe("spent");
    await expect(agent.send("0")).rejects.toThrow("This tenant has reached its quota of 5 cents");
  });
});

test.runIf(STORES.includes("postgres"))("two nodes on postgres share a budget", async () => {
  const quotas = { caller: { cents: 10, budgetPeriod: "36500d" } };
  const first = await host({ spender }, { kind: "postgres", quotas });
  const { store, secret } = first.config;
  const second = await host({ spender }, { store, secret, quotas, issuer: first.issuer });
  expect((await (await first.as()).send({ text: "6" })).status.state).toBe("TASK_STATE_COMPLETED");
  expect((await (await second.as()).send({ text: "6" })).status.message.parts[0].text).toMatch("budget of 10 cents");
});

test("a budget that is exactly used up is not exceeded, wherever the server crashes", { timeout: 60_000 }, async () => {
  const twice = writing(async (_, task) => {
    await task.spend({ cents: 0.7 });
    await task.spend({ cents: 0.3 });
  });
  const config = { quotas: { task: { cents: 1 } } };
  const { crashes } = await crashTest(agentOf({ twice }), (agent) => agent.send(), { config, replay: false });
  expect(new Set(crashes.flatMap(({ outcomes }) => outcomes))).toEqual(new Set(["completed"]));
});

test("a task that is over its budget cannot be retried past it", async () => {
  const { done, act } = world();
  const costly = writing(async (_, task) => {
    await task.effect("first", act("first"));
    await task.spend({ tokens: 200 });
    await task.effect("second", act("second"));
  });
  const task = await (await staged(costly, { quotas: { task: { tokens: 100 } } })).send();
  await expect(task.retry()).rejects.toThrow("over its budget of 100");
  expect(done).toEqual(["first"]);
});
