import { describe, expect, test, vi } from "vitest";
import { checkApproverForOwner } from "../../../src/gate/approvers.js";
import { paying, staged } from "../../support/effects.js";
import { host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../../support/wire.js";

const APPROVE = ["legate.approve", "legate.confirm"];

async function waiting(kind, owner = {}) {
  const run = vi.fn(() => "paid");
  const pay = paying((text, task) => task.effect("pay", { args: { to: text }, run }));
  const server = await host({ pay }, { kind, approvals: { clients: ["portal"] }, ...ALL_BINDINGS });
  const caller = await server.as({ agent: "shopper", user: "ada", scopes: APPROVE, ...owner });
  const task = await caller.send("acme");
  const decide = async (claims, id = task.metadata.legate.approval.id) =>
    (await server.as({ scopes: APPROVE, ...claims })).call("POST", `/_legate/approvals/${id}/approve`);
  return { run, server, caller, task, decide };
}

describe.each(STORES)("approvals on %s", (kind) => {
  test("twenty at once make one charge, and none is good a second time or for another task", async () => {
    const { run, caller, task, decide } = await waiting(kind);
    const other = await caller.send("acme");
    const decided = await Promise.allSettled(Array.from({ length: 20 }, () => decide({ agent: "ops" })));
    expect(decided.map(({ reason }) => reason?.status ?? 200).sort()).toEqual([200, ...Array(19).fill(404)]);
    await caller.until(task.id, "COMPLETED");
    await expect(decide({ agent: "ops" })).rejects.toMatchObject({ status: 404 });
    expect((await caller.get(other.id)).status.state).toBe("TASK_STATE_AUTH_REQUIRED");
    expect(run).toHaveBeenCalledOnce();
  });

  test("no agent decides for the user, and nor does a message", async () => {
    const chain = { act: { sub: "shopper", act: { sub: "planner" } } };
    const { run, server, caller, task, decide } = await waiting(kind, chain);
    const refused = [
      [403, { agent: "shopper", user: "ada", ...chain }],
      [403, { agent: "shopper" }],
      [403, { agent: "planner" }],
      [403, { agent: "stranger", user: "ada" }],
      [403, { agent: "portal", user: "ada", act: { sub: "portal" } }],
      [403, { agent: "portal", user: "ada", scopes: ["legate.approve"] }],
      [403, { agent: "portal", user: "bob", scopes: ["legate.confirm"] }],
      [403, { agent: "ops", scopes: [] }],
      [404, { agent: "ops", tenant: "other" }],
    ];
    for (const [status, claims] of refused)
      await expect(decide(claims), JSON.stringify(claims)).rejects.toMatchObject({ status });
    for (const binding of BINDINGS) {
      const shopper = await wireCaller(server, binding, { agent: "shopper", user: "ada", scopes: APPROVE, ...chain });
      const after = await shopper.send({ taskId: task.id, text: "approved", data: { approved: true } });
      expect(after.metadata.legate.approval).toEqual(task.metadata.legate.approval);
    }
    expect(run).not.toHaveBeenCalled();

    await decide({ agent: "portal", user: "ada", scopes: ["legate.confirm"] });
    await caller.until(task.id, "COMPLETED");
  });

  test("the list shows who asks for exactly what, to their tenant alone", async () => {
    const { server } = await waiting(kind);
    const listed = async (claims) =>
      (await (await server.as({ scopes: APPROVE, ...claims })).call("GET", "/_legate/approvals")).approvals;
    expect(await listed({ agent: "ops" })).toMatchObject([
      { caller: { agent: "shopper", user: "ada" }, skill: "pay", effect: "pay", args: { to: "acme" } },
    ]);
    expect(await listed({ agent: "ops", tenant: "other" })).toEqual([]);
    expect(await listed({ agent: "portal", user: "bob", scopes: ["legate.confirm"] })).toEqual([]);
  });

  test("one is no good for other arguments", async () => {
    const run = vi.fn();
    let cents = 0;
    const task = await (
      await staged(
        paying((_, task) => task.effect("pay", { args: ++cents, run })),
        { kind },
      )
    ).send();
    expect(await task.approve()).toMatchObject({
      outcome: undefined,
      paused: { reason: "diverged", problem: expect.stringContaining("other args") },
    });
    expect(run).not.toHaveBeenCalled();
  });

  test("denial and expiry reject the task, unless something has happened already", async () => {
    const twice = paying(async (_, task) => {
      for (const name of ["a", "b"]) await task.effect(name, { args: name, run() {} });
    });
    const agent = await staged(twice, { kind });
    const tasks = await Promise.all([1, 2, 3, 4].map(() => agent.send()));
    await tasks[0].deny({ reason: "Too dear" });
    await (await tasks[1].approve()).deny();
    await tasks[2].approve();
    await agent.advance("24h");
    expect(tasks.map((task) => task.outcome)).toEqual([
      "rejected",
      "failed_after_effect",
      "failed_after_effect",
      "rejected",
    ]);
    expect(tasks[0].statusText).toContain("Too dear");
  });
});

test("a task that came through another Legate is still its user's own", () => {
  const caller = { tenant: "acme", chain: [], scopes: [] };
  const owner = {
    issuer: "https://planner",
    delegation: { via: ["planner"] },
    caller: { ...caller, agent: "planner", user: "https://login#ada" },
  };
  const ada = (scope) => ({
    issuer: "https://login",
    caller: { ...caller, agent: "portal", user: "ada", scopes: [scope] },
  });
  expect(() => checkApproverForOwner(ada("legate.approve"), owner)).toThrow("legate.confirm");
  expect(() => checkApproverForOwner(ada("legate.confirm"), owner)).not.toThrow();
});
