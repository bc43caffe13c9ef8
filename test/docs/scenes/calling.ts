import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { skill } from "legate";
import { fold, type Task } from "legate/client";
import { agentOf, end, served } from "./stage.js";

const { url } = await served(
  agentOf({
    explain: skill({
      description: "Explain",
      effect: "read",
      async run(_, task) {
        await task.stream("why", async function* () {
          yield* "It is late";
        });
      },
    }),
    refund: skill({
      description: "Refund",
      effect: "read",
      run: async (_, task) => `Refunded: ${await task.ask("reason", "Why?")}`,
    }),
  }),
  { protocols: ["1.0", "0.3"] },
);
const origin = { orders: url, fraud: url };
const order = { orderId: "A-1042" };
const ask = (question: string) => `${question} Damaged`;
const keys = await (await fetch(`${url}/.well-known/jwks.json`)).text();
await writeFile("fraud.jwks.json", keys);

// calling.md: process.env.ORDERS_TOKEN
assert.equal(result.text, "It is late");

// calling.md: onQuestion:
assert.equal(refund.text, "Refunded: Why? Damaged");

// calling.md: orders.stream(
assert.deepEqual([state, text], ["TASK_STATE_COMPLETED", "It is late"]);

// calling.md: fraud.signer
assert.equal(fraud.signer?.kid, JSON.parse(keys).keys[0].kid);

const [client, taskId, deadline] = [orders, result.task?.id ?? "", Date.now() + 10_000];
// calling.md: client.call("ListTasks"
assert.deepEqual([page.totalSize, task?.status.state], [3, "TASK_STATE_COMPLETED"]);

// The server offers A2A 0.3 too, and a client with no options still gets its answer.
const desk = await connect(url);
assert.equal((await desk.send("Where is order 7?")).text, "It is late");
end();
