/** A run that does not come back to its effects starts none, and its task is paused. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { describe, expect, test, vi } from "vitest";
import { paying, writing } from "../../support/effects.js";
import { host, movableClock } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { askLast, deployed, world } from "./support.js";

const DIVERGED = { state: "TASK_STATE_WORKING", paused: { reason: "diverged" } };

describe.each(STORES)("on %s", (kind) => {
  const named = (name, act) =>
    writing(async (_, task) => {
      await task.effect(await name(task), act("pay"));
      await askLast(task);
    });

  test.each([
    ["at random", () => `pay-${randomUUID()}`],
    [
      "after a race with a plain timer",
      (task) => Promise.race([task.step("quote", () => sleep(60, "quoted")), sleep(20, "late")]),
    ],
  ])("an effect that is named %s happens once", async (_, name) => {
    const { done, act } = world();
    const task = await (await (await deployed(named(name, act), { kind })).send()).answer("bye");
    expect([task, done]).toMatchObject([DIVERGED, ["pay"]]);
  });

  test("a renamed effect pauses its task, which completes after a rollback", async () => {
    const { done, act } = world();
    const [before, after] = ["pay", "charge"].map((name) => named(() => name, act));
    const agent = await deployed(before, { kind });
    const task = await agent.send();
    await agent.deploy(after);
    await task.answer("bye");
    expect(task.paused).toMatchObject({
      call: 'task.effect("pay")',
      problem: expect.stringContaining('task.effect("charge")'),
    });
    expect(task.task.metadata.legate.paused.reason).toBe("diverged");
    expect(agent.logs).toContainEqual(
      expect.objectContaining({ task: task.id, reason: "diverged", call: 'task.effect("pay")' }),
    );
    await expect(task.answer("hello?")).rejects.toThrow("is paused");
    await agent.deploy(before, "1.0.0");
    expect([task.outcome, task.task.metadata.legate.paused, done]).toEqual(["completed", undefined, ["pay"]]);
  });

  test.each([
    ["returns", () => "Refunded"],
    ["throws", () => Promise.reject(new Error("A new bug"))],
    ["rejects", (task) => task.reject("No")],
  ])("a handler that %s before an approved effect does not end its task", async (_, instead) => {
    const { done, act } = world();
    const memory = new Set();
    const forgetful = paying((_, task) =>
      memory.has(task.id) ? instead(task) : memory.add(task.id) && task.effect("refund", act("refund")),
    );
    const agent = await deployed(forgetful, { kind });
    const task = await (await agent.send()).approve();
    expect([task, done]).toMatchObject([DIVERGED, []]);
    memory.clear();
    await agent.restart();
    expect([task.outcome, done]).toEqual(["completed", ["refund"]]);
  });

  test("a new effect waits for a slower branch to come back to an old one", async () => {
    const { done, act } = world();
    const agent = await deployed(
      named(() => "pay", act),
      { kind, stall: 5000 },
    );
    const task = await agent.send();
    const reached = () => done.push("reached");
    await agent.deploy(
      writing(async (_, task) => {
        await Promise.all([
          task.effect("mail", act("mail")),
          sleep(100).then(() => reached() && task.effect("pay", act("pay"))),
        ]);
        await askLast(task);
      }),
    );
    expect([(await task.answer("bye")).outcome, done]).toEqual(["completed", ["pay", "reached", "mail"]]);
  });

  test("a task that stays paused ends with what its evidence says", async () => {
    const { act } = world();
    const agent = await deployed(named(randomUUID.bind(null, undefined), act), { kind });
    const task = await (await agent.send()).answer("bye");
    await agent.advance("6d");
    expect(task).toMatchObject(DIVERGED);
    await agent.advance("1d");
    expect([task.outcome, task.paused]).toEqual(["failed_after_effect", undefined]);
  });

  test("a limiter's slot that was lost with a run pauses the task after 30 s, and is named", async () => {
    const [{ done, act }, clock, limit] = [world(), movableClock(), pLimit(1)];
    const limited = paying((_, task) => limit(() => task.effect("pay", act("pay"))));
    const server = await host({ limited }, { kind, seams: { clock } });
    const [caller, approver] = [await server.as(), await server.as({ agent: "ops", scopes: ["legate.approve"] })];
    const { id, metadata } = await caller.send();
    await server.restart();
    await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`);
    await vi.waitFor(() => expect(limit.pendingCount).toBe(1));
    await vi.waitFor(
      async () => {
        clock.advance(31_000);
        expect((await caller.get(id)).metadata.legate.paused?.reason).toBe("diverged");
      },
      { timeout: 15_000, interval: 700 },
    );
    expect([server.logs.join(), done]).toEqual([expect.stringContaining("limiter"), []]);
  });

  test("a task is paused while no node has its major version", async () => {
    const { done, act } = world();
    const pay = paying(async (_, task) => (await task.effect("pay", act("pay"))) ?? task.startedOn);
    const agent = await deployed(pay, { kind });
    const task = await agent.send();
    await agent.deploy(pay, "2.0.0");
    expect([(await task.approve()).paused.reason, done]).toEqual(["version", []]);
    await agent.deploy(pay, "1.2.0");
    expect([task.text, done]).toEqual(["1.0.0", ["pay"]]);
  });

  test.each([
    ["authorize", (check) => [{ authorize: check }, {}]],
    ["the decision service", (check) => [{}, { policy: { decide: check } }]],
  ])("a failure of %s puts a task off, for at most deadlines.waiting", async (_, wire) => {
    const { done, act } = world();
    const check = vi.fn(() => true);
    const [settings, config] = wire(check);
    const later = writing((_, task) => task.sleep("nap", 1000).then(() => task.effect("pay", act("pay"))), settings);
    const agent = await deployed(later, { kind, config: { ...config, deadlines: { waiting: "5s" } } });
    const away = () => Promise.reject(Object.assign(new Error("read"), { code: "ECONNRESET" }));
    const passing = await agent.send();
    check.mockImplementationOnce(away);
    await agent.advance("2s");
    expect([passing.outcome, done]).toEqual(["completed", ["pay"]]);
    const lasting = await agent.send();
    check.mockImplementation(away);
    await agent.advance("5s");
    expect(lasting.outcome).toBeUndefined();
    await agent.advance("3s");
    expect([lasting.outcome, done]).toEqual(["failed_before_effect", ["pay"]]);
  });

  test.each([[[]], [false]])("%j from reconcile is no proof that an effect happened", async (found) => {
    const lost = () => Promise.reject(new Error("socket hang up"));
    const pay = writing((_, task) => task.effect("pay", { args: 1, run: lost, reconcile: () => found }));
    const task = await (await deployed(pay, { kind })).send();
    expect([task.outcome, task.statusText]).toEqual([
      "unknown",
      expect.stringContaining("or null if there is no trace"),
    ]);
  });
});
