import { crashTest, testAgent } from "legate/testing";
import { expect, it, vi } from "vitest";
import paying from "./paying.js";

async function scenario(agent) {
  const task = await agent.send({ cents: 500 });
  await task.approve();
  if (!task.outcome) await task.answer("Thanks");
  return task;
}

it("answers in place of a tool, which keeps its configured class", async () => {
  const pay = vi.fn(() => ({ paid: true }));
  const config = { mcp: { servers: { bank: { command: "never-started", tools: { pay: "external_write" } } } } };
  await using agent = await testAgent(paying, { config, tools: { "bank.pay": pay } });
  expect((await scenario(agent)).data).toEqual({ paid: true, note: "Thanks" });
  expect(pay).toHaveBeenCalledExactlyOnceWith({ cents: 500 }, { key: expect.any(String) });
});

it("calls a write tool at most once, at whichever commit the server dies", { timeout: 60_000 }, async () => {
  const keys = [];
  function answer(_, { key }) {
    keys.push(key);
    return { paid: true };
  }
  const { crashes } = await crashTest(paying, scenario, {
    tools: { "bank.pay": { effect: "external_write", answer } },
  });
  expect(new Set(crashes.flatMap(({ outcomes }) => outcomes))).toEqual(new Set(["completed", "unknown"]));
  expect(new Set(keys).size).toBe(keys.length);
});
