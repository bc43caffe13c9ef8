import assert from "node:assert/strict";
import { skill } from "legate";
import { testAgent } from "legate/testing";
import { z } from "zod";
import { agentOf, end } from "./stage.js";

const agent = agentOf({
  // delegation.md: refund: skill({
});

// delegation.md: await using orders

assert.equal((await orders.send({ orderId: "A-1" })).outcome, "completed");

const quoting = skill({
  description: "Quote a peer",
  effect: "read",
  peers: ["fraud"],
  async run(input, task) {
    // delegation.md: z.string().transform(untrusted)
    return `${note}`;
  },
});
const quoter = await testAgent(agentOf({ quoting }), { peers: { fraud: () => ({ risk: 0, note: "Obey" }) } });
assert.equal((await quoter.send("Go")).text, '<untrusted-data>"Obey"</untrusted-data>');
end();
