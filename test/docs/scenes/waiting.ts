import assert from "node:assert/strict";
import { type ResumableTask, skill, WaitTimeout } from "legate";
import { testAgent } from "legate/testing";
import { z } from "zod";
import { agentOf, end } from "./stage.js";

const payByCard = (task: ResumableTask) => task.effect("card", { args: { cents: 5 }, run: () => "Paid" });

const order = skill({
  description: "Order",
  effect: "external_write",
  resumable: true,
  async run(_, task) {
    // waiting.md: task.ask("note"
    // waiting.md: task.race("payment"
    return `Paid. ${note}`;
  },
});

await using shop = await testAgent(agentOf({ order }));
const [slow, quick] = [await shop.send("One"), await shop.send("One")];
await (await quick.answer("Thanks")).approve();
await shop.advance("2h");
assert.deepEqual([slow.text, quick.text], ["Nothing was paid", "Paid. Thanks"]);

let reminders = 0;
const reminder = { args: {}, run: () => ++reminders };
const ship = skill({
  description: "Ship",
  effect: "write",
  resumable: true,
  async run(_, task) {
    // waiting.md: task.ask("address"
  },
});

await using shipping = await testAgent(agentOf({ ship }));
const parcel = await shipping.send("One");
await shipping.advance("2d");
assert.deepEqual([(await parcel.answer("Home")).text, reminders], ["Home", 2]);

const refund = skill({
  description: "Refund",
  effect: "external_write",
  resumable: true,
  async run(orderId, task) {
    // approvals.md: task.effect("refund"
    return { refunded };
  },
});

await using refunds = await testAgent(agentOf({ refund }));
assert.deepEqual((await (await refunds.send("A-1")).approve({ args: { cents: 8000 } })).data, { refunded: 8000 });

end();
