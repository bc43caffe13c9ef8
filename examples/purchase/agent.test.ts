import { crashTest, testAgent } from "legate/testing";
import { expect, it, onTestFinished } from "vitest";
import { purchasing } from "./agent.js";
import { startService } from "./service.js";
import { shopAt } from "./shop.js";

const keyboard = { item: "keyboard", requisition: "REQ-1" };

async function openShop() {
  const service = await startService();
  onTestFinished(service.close);
  return service;
}

async function choose(offer) {
  const service = await openShop();
  const agent = await testAgent(purchasing(shopAt(service.url)));
  onTestFinished(() => agent.close());
  const task = await agent.send(keyboard);
  expect(task.statusText).toContain("north: North Supply, 49.00");
  return { service, agent, task: await task.answer({ offer }) };
}

it("charges only once that is approved, then orders", async () => {
  const { service, task } = await choose("north");
  expect(task.approval).toMatchObject({ effect: "charge", args: { cents: 4900 } });
  expect(service.charges).toEqual([]);
  await task.approve();
  await task.approve();
  expect(task).toMatchObject({ outcome: "completed", data: { order: "order-1", charge: "charge-1", cents: 4900 } });
  expect(service.charges).toHaveLength(1);
});

it("refunds the charge when the order then fails", async () => {
  const { service, task } = await choose("outlet");
  await task.approve();
  await task.approve();
  expect(task).toMatchObject({ outcome: "failed_after_effect", statusText: "The offer is sold out" });
  expect(task.effects).toMatchObject([{ name: "charge", compensation: "done" }, { status: "not_happened" }]);
  expect(service.refunds).toMatchObject([{ charge: "charge-1" }]);
});

it("says that nothing happened when the card is declined", async () => {
  const { task } = await choose("gilded");
  expect(await task.approve()).toMatchObject({ outcome: "failed_before_effect", statusText: "The card was declined" });
});

it("does not pay for a requisition twice", async () => {
  const { service, agent, task } = await choose("north");
  await task.approve();
  const again = await agent.send(keyboard);
  expect((await again.answer({ offer: "north" })).outcome).toBe("rejected");
  expect(service.charges).toHaveLength(1);
});

it("survives a crash at every commit of a purchase that is refunded", { timeout: 90_000 }, async () => {
  let service: Awaited<ReturnType<typeof openShop>>;
  const fresh = async () => {
    service = await openShop();
    return purchasing(shopAt(service.url));
  };
  const scenario = async (agent) => {
    const task = await agent.send(keyboard);
    await task.answer({ offer: "outlet" });
    await task.approve();
    await task.approve();
    expect(service.charges).toHaveLength(1);
    expect(service.refunds).toHaveLength(task.outcome === "unknown" ? 0 : 1);
  };
  await crashTest(fresh, scenario, { replay: false });
});
