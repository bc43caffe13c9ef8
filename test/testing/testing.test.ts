import { skill } from "legate";
import { crashTest, testAgent } from "legate/testing";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { forever, paying, writing } from "../support/effects.js";
import { agentOf } from "../support/server.js";

async function tested(only, options?) {
  const agent = await testAgent(agentOf({ only }), options);
  onTestFinished(() => agent.close());
  return agent;
}

describe("testAgent", () => {
  test.each([
    [undefined, 3],
    [{ replay: false }, 1],
  ])("with %j shows a write outside an effect %i times", async (options, times) => {
    const write = vi.fn();
    const careless = writing(async (_, task) => {
      write();
      await task.step("a", () => 1);
      await task.step("b", () => 2);
    });
    await (await tested(careless, options)).send();
    expect(write).toHaveBeenCalledTimes(times);
  });

  test("can be closed while an action still waits for a handler, as after a test's timeout", async () => {
    const began = vi.fn(forever);
    const agent = await tested(writing(began));
    const sent = agent.send().catch((error) => error);
    await vi.waitFor(() => expect(began).toHaveBeenCalled());
    await agent.close();
    expect(await sent).toMatchObject({ message: "This test agent has been closed" });
  });

  test("calls as anyone, through the real gate", async () => {
    const agent = await tested(
      skill({ description: "Who", effect: "read", scopes: ["who"], reply: (_, { caller }) => caller }),
    );
    expect((await agent.as({ tenant: "acme", user: "ada" }).reply()).data).toMatchObject({
      tenant: "acme",
      user: "ada",
    });
    await expect(agent.as({ scopes: [] }).reply()).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    await expect(agent.send()).rejects.toThrow("Call reply()");
  });

  test("supplies credentials, holds approvers to the real rules, and shows what the handler threw", async () => {
    const sync = paying(async (_, task) => {
      const key = await task.credential("crm", { resource: "crm" });
      await task.effect("push", { args: null, run() {} });
      throw new Error(`Broken, with a key of ${key.length}`);
    });
    const task = await (await tested(sync)).send();
    await expect(task.approve()).rejects.toThrow("not waiting for an approval");
    await task.supply("0123456789");
    await expect(task.approve({ by: { agent: "test" } })).rejects.toMatchObject({ code: "PERMISSION_DENIED" });
    expect((await task.approve()).error.message).toContain("Broken, with a key of 10");
  });

  test("moves the clock through one sleep after another", async () => {
    const naps = writing(async (_, task) => {
      for (const nap of ["a", "b", "c"]) await task.sleep(nap, 3_600_000);
    });
    const agent = await tested(naps, { now: new Date("2030-01-01") });
    const task = await agent.send();
    await agent.advance("1d");
    expect(task.task.status).toMatchObject({ state: "TASK_STATE_COMPLETED", timestamp: "2030-01-01T03:00:00.000Z" });
    await expect(agent.advance("soon")).rejects.toThrow("such as 30s");
  });
});

describe("crashTest", () => {
  const crashing = (make) =>
    crashTest(
      () => agentOf({ only: make() }),
      (agent) => agent.send(),
      { replay: false },
    );

  test("passes an effect with no way to recover, and says where it ends unknown", async () => {
    const { commits, crashes } = await crashing(() => writing((_, task) => task.effect("pay", { args: 1, run() {} })));
    expect(crashes).toHaveLength(commits * 2);
    expect(crashes.filter(({ outcomes }) => outcomes[0] === "unknown")).toMatchObject([
      { when: "after", commit: 2 },
      { when: "before", commit: 3 },
    ]);
  });

  test("reports an effect that a wrong reconcile lets happen twice", async () => {
    const blind = () =>
      writing((_, task) => task.effect("pay", { args: 1, run() {}, reconcile: () => null, settleAfter: 0 }));
    await expect(crashing(blind)).rejects.toThrow('with a crash before commit 3: task.effect("pay") happened twice');
  });

  test("reports a replay that takes another path", async () => {
    const drifting = (runs = 0) => writing((_, task) => task.step(`load-${++runs}`, () => 1));
    await expect(crashing(drifting)).rejects.toThrow('task.step("load-1") was made by one run, and not by its replay');
  });
});
