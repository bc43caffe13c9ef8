import { EffectRefused } from "legate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { paying, staged } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { askLast, deployed, world } from "../replay/support.js";
import { HOUR } from "./support.js";

const described = (error) => [error instanceof EffectRefused, error.code, error.reason ?? null];

describe.each(STORES)('onDenied: "throw" on %s', (kind) => {
  test("a denial throws on every run, and leaves the task's other approval open", async () => {
    const { done, act } = world();
    const two = paying(async (_, task) => {
      const pay = (name) => task.effect(name, act(name, { onDenied: "throw" })).catch(described);
      const [first] = await Promise.all([pay("first"), pay("second")]);
      await askLast(task);
      return first;
    });
    const task = await (await staged(two, { kind, replay: true })).send();
    await task.deny({ reason: "Too much" });
    expect(task.approval.effect).toBe("second");
    await task.approve();
    expect([(await task.answer("end")).data, done]).toEqual([[true, "DENIED", "Too much"], ["second"]]);
  });
});

test("an expiry and a rule's denial throw DENIED, the handler's own timeout NOT_APPROVED", async () => {
  const { done, act } = world();
  const pay = paying((text, task) =>
    task
      .effect("pay", act(text, { onDenied: "throw", approvalTimeout: text === "timeout" ? 1000 : undefined }))
      .catch(described),
  );
  const policy = { rules: [{ name: "no", when: 'action == "legate.effect" && args == "rule"', verdict: "deny" }] };
  const agent = await staged(pay, { replay: true, policy, deadlines: { approval: "1h" } });
  const tasks = [await agent.send("expiry"), await agent.send("rule"), await agent.send("timeout")];
  await agent.advance(HOUR);
  expect(tasks.map(({ data }) => data[1])).toEqual(["DENIED", "DENIED", "NOT_APPROVED"]);
  expect(done).toEqual([]);
});

test("a denial that is not caught rejects the task", async () => {
  const agent = await staged(paying((_, task) => task.effect("pay", { args: 1, run() {}, onDenied: "throw" })));
  const task = await (await agent.send()).deny({ reason: "No" });
  expect([task.outcome, task.statusText]).toEqual(["rejected", "The approval was denied: No"]);
});

test("tools and delegations take it too", async () => {
  const options = { output: z.any(), onDenied: "throw" };
  const both = paying(
    async (_, task) => [
      await task.tool("tool", { tool: "box.echo", ...options }).catch(({ code }) => code),
      await task.delegate("peer", { peer: "peer", input: 1, ...options }).catch(({ code }) => code),
    ],
    { peers: ["peer"], tools: ["box.echo"] },
  );
  const policy = {
    rules: [{ name: "all", when: 'action in ["legate.tool", "legate.delegation"]', verdict: "review" }],
  };
  const standIns = { peers: { peer: () => 1 }, tools: { "box.echo": () => 1 } };
  const task = await (await deployed(both, { ...standIns, replay: true, config: { policy } })).send();
  await task.deny();
  expect((await task.deny()).data).toEqual(["DENIED", "DENIED"]);
});
