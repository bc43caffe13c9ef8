// agent.test.ts
import { testAgent } from "legate/testing";
import { expect, onTestFinished, test } from "vitest";
import support from "./agent.js";
import { refunds } from "./shop.js";

test("refunds once, after an approval and a restart", async () => {
  const agent = await testAgent(support);
  onTestFinished(() => agent.close());
  const task = await agent.send("Please refund A-1001");
  expect(task.approval?.args).toEqual({ order: "A-1001", cents: 4900 });
  expect(refunds.size).toBe(0);

  await agent.restart();
  await task.approve();
  expect(task.text).toContain("on its way");
  expect([...refunds.values()]).toEqual([4900]);
});
