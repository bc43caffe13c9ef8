import { skill } from "legate";
import { mount, serve } from "legate/server";
import { testAgent } from "legate/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { paying } from "../../support/effects.js";
import { textOf } from "../../support/rest.js";
import { agentOf, host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { operate, shop } from "./support.js";

const echo = skill({ description: "Echoes", effect: "read", run: (text) => text });

describe.each(STORES)("2.0.0 is deployed while a 1.x task waits for approval, on %s", (kind) => {
  async function waiting() {
    const paid = [];
    const run = (_, task) => task.effect("pay", { args: {}, run: () => `payment ${paid.push(task.startedOn)}` });
    const v1 = agentOf({ pay: paying(run, { scopes: ["pay"] }) }, { version: "1.4.0" });
    const server = await host(v1, { kind });
    const caller = await server.as({ scopes: ["pay"] });
    const { id, metadata } = await caller.send();
    const approver = await server.as({ agent: "approver", scopes: ["legate.approve"] });
    const approve = () => approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`, {});
    const deploy = (v2, previous = []) => {
      server.config.previous = previous;
      return server.restart(v2);
    };
    return { server, caller, id, paid, v1, approve, deploy };
  }

  test("the approved task pauses, says why, and goes on when its version is served beside the new one", async () => {
    const { server, caller, id, paid, v1, approve, deploy } = await waiting();
    const v2 = agentOf({ pay: echo }, { version: "2.0.0" });
    await deploy(v2);
    await approve();
    expect(await (await operate(server)).untilPaused(id)).toMatchObject({
      reason: "version",
      problem: "No node serves the skill pay in version 1.x",
    });
    expect((await caller.get(id)).metadata.legate.paused.reason).toBe("version");
    expect(server.logs.filter((line) => line.includes(id) && line.includes("--previous"))).toHaveLength(1);

    await deploy(v2, [v1]);
    await caller.until(id, "COMPLETED");
    expect(paid).toEqual(["1.4.0"]);
    expect(textOf((await caller.send("new")).artifacts[0])).toBe("new");
  });

  test("a skill that 2.0.0 dropped takes no new task, and its old ones keep their scopes", async () => {
    const { server, caller, id, v1, approve, deploy } = await waiting();
    await deploy(agentOf({ echo }, { version: "2.0.0" }), [v1]);
    const card = await caller.call("GET", "/.well-known/agent-card.json");
    expect([card.version, card.skills.map((skill) => skill.id)]).toEqual(["2.0.0", ["echo"]]);
    await expect(caller.send({ skill: "pay" })).rejects.toMatchObject({ status: 400 });

    const narrowed = await server.as({ scopes: [] });
    await expect(narrowed.get(id)).rejects.toMatchObject({ status: 403 });
    expect((await narrowed.list()).tasks).toEqual([]);
    expect((await caller.list()).tasks).toHaveLength(1);
    await approve();
    await caller.until(id, "COMPLETED");
  });

  test("its owner can still read it when 2.0.0 asks for other scopes", async () => {
    const { caller, id, v1, approve, deploy } = await waiting();
    await deploy(agentOf({ pay: { ...echo, scopes: ["payments.make"] } }, { version: "2.0.0" }), [v1]);
    await expect(caller.send()).rejects.toMatchObject({ status: 403 });
    await approve();
    await caller.until(id, "COMPLETED");
  });
});

test("within one major version, a task finishes on the version that began it", async () => {
  const done = [];
  const agent = await testAgent(shop(done));
  onTestFinished(() => agent.close());
  const old = await agent.send("order");
  await agent.restart(shop(done, { call: "charge", version: "1.1.0" }), { previous: [shop(done)] });
  const fresh = await agent.send("order");
  for (const task of [old, fresh]) await task.answer("Home");
  expect([old.text, fresh.text, done]).toEqual(["sent by 1.0.0", "sent by 1.1.0", ["paid", "paid"]]);
});

test.each([
  ["another name", [agentOf({ echo }, { name: "Other" })], /is named "Other", and no agent of that name/],
  ["the current version", [agentOf({ echo }, { version: "2.0.0" })], /Version 2.0.0 of "Test" is given twice/],
  ["one version twice", [agentOf({ echo }), agentOf({ echo })], /Version 1.0.0 of "Test" is given twice/],
  ["a file's name", ["v1.ts"], /must be a list of agents/],
])("previous is refused with %s", async (_, previous, message) => {
  const v2 = agentOf({ echo }, { version: "2.0.0" });
  await expect(serve(v2, { previous })).rejects.toThrow(message);
  await expect(mount(v2, { previous })).rejects.toThrow(message);
});

test.each([
  ["peers", /lists the peer "x.y"/],
  ["tools", /lists the tool "x.y"/],
])("the %s of a previous version must still be configured", async (key, message) => {
  const previous = [agentOf({ old: { ...echo, [key]: ["x.y"] } })];
  await expect(host(agentOf({ echo }, { version: "2.0.0" }), { previous })).rejects.toThrow(message);
});
