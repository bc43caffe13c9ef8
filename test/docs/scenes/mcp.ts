import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { skill as define, type Skill } from "legate";
import { testAgent } from "legate/testing";
import { z } from "zod";
import { agentOf, end, served } from "./stage.js";

const defined: Skill[] = [];
const skill: typeof define = (definition) => {
  const made = define(definition);
  defined.push(made);
  return made;
};

// mcp.md: description: "Restart a service

const agent = agentOf({ restart: defined[0] });

// mcp.md: await using app

const task = await app.send({ service: "web" });
await task.approve();
assert.deepEqual(task.data, { pod: "web-2" });

let refunds = 0;
const order = { orderId: "A-1" };
const input = z.object({ orderId: z.string() });
const refund = skill({ description: "Refund", effect: "write", input, run: () => ++refunds });
const { url } = await served(agentOf({ refund }), { mcp: { endpoint: true } });
const client = new Client({ name: "reader", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
for (const _time of [1, 2]) {
  // mcp.md: client.callTool(
}
assert.equal(refunds, 1);
end();
