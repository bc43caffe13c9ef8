import assert from "node:assert/strict";
import { createReadStream, writeFileSync } from "node:fs";
import { type Caller, EffectRefused, type Message, parts, skill } from "legate";
import { testAgent } from "legate/testing";
import { z } from "zod";
import { agentOf, end } from "./stage.js";

const origin = { crm: "http://127.0.0.1:1" };
const orders = {
  visibleTo: (_caller: Caller, id: string) => id === "A-1",
  get: async (id: string) => ({ id }),
};
const summarize = ({ id }: { id: string }) => `${id} is on its way`;
const refund = ({ amount }: { amount: number }) => ({ refunded: amount });
const model = {
  chooseRefund: (messages: readonly Message[]) => ({ amount: Number(messages.at(-1)?.parts[0]?.text) }),
  answer: (turns: (Message | string)[]) => `${turns.length} turns`,
  async *stream(prompt: string, _options: { signal: AbortSignal }) {
    yield* prompt;
  },
};
async function* query() {
  yield* [
    [1, "a"],
    [2, "b"],
  ];
}

const agent = await testAgent(
  agentOf({
    // hosting.md: explain: skill({
    // hosting.md: hours: skill({
    // files.md: report: skill({
    // files.md: measure: skill({
    chat: skill({
      description: "Chat",
      effect: "read",
      // hosting.md: conversation.history(
    }),
    visits: skill({
      description: "Count visits",
      effect: "read",
      async run(_text, { conversation }) {
        // hosting.md: conversation.state.update
        return { visits };
      },
    }),
    refunds: skill({
      description: "Refund",
      effect: "external_write",
      resumable: true,
      inbox: true,
      async run(_text, task) {
        // hosting.md: task.inbox(
      },
    }),
    streams: skill({
      description: "Stream",
      effect: "read",
      async run(prompt, task) {
        // hosting.md: task.stream("answer"
        // hosting.md: task.stream("export"
        return { text, rows };
      },
    }),
    contacts: skill({
      description: "Use a further credential",
      effect: "read",
      async run(orderId, task) {
        // telemetry.md: trace.getTracer
        // approvals.md: task.credential("crm"
        return { length: token.length };
      },
    }),
  }),
);

assert.deepEqual((await agent.send({ orderId: "A-1" }, { skill: "explain" })).data, { summary: "A-1 is on its way" });
for (const visits of [1, 2])
  assert.deepEqual((await agent.send("", { skill: "visits", contextId: "visitor" })).data, { visits });
const corrected = await (await agent.send("100", { skill: "refunds" })).send("50");
assert.deepEqual((await corrected.approve()).data, { refunded: 50 });
await assert.rejects(agent.send({ orderId: "A-2" }, { skill: "explain" }));
assert.equal((await agent.reply("When?", { skill: "hours" })).text, "Nine to five");

await agent.reply("One", { skill: "chat", contextId: "talk" });
assert.equal((await agent.reply("Two", { skill: "chat", contextId: "talk" })).text, "3 turns");

writeFileSync("orders.csv", "id\nA-1\n");
const { task } = await agent.send("Export", { skill: "report" });
assert.deepEqual(task.artifacts?.[0].parts, [
  { raw: btoa("id\nA-1\n"), filename: "orders.csv", mediaType: "text/csv" },
]);
assert.equal((await agent.send(parts({ raw: btoa("four"), mediaType: "image/png" }), { skill: "measure" })).data, 4);

assert.deepEqual((await agent.send("Hello", { skill: "streams" })).data, { text: "Hello", rows: 2 });

const waiting = await agent.send("A-1", { skill: "contacts" });
assert.equal(waiting.state, "TASK_STATE_AUTH_REQUIRED");
await waiting.supply("ten-letter");
assert.deepEqual(waiting.data, { length: 10 });
end();
