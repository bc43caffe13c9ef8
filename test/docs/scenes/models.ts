import assert from "node:assert/strict";
import { simulateReadableStream } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { testAgent } from "legate/testing";
import { agentOf, end } from "./stage.js";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

/** Makes these tool calls, one in each turn, and then answers with the last tool's result. */
const calling = (calls: Record<string, object>) =>
  new MockLanguageModelV3({
    async doStream({ prompt }) {
      const [toolName, input] = Object.entries(calls)[prompt.filter(({ role }) => role === "tool").length] ?? [];
      const content = toolName
        ? ([{ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(input) }] as const)
        : ([
            { type: "text-start", id: "t" },
            { type: "text-delta", id: "t", delta: JSON.stringify(prompt.at(-1)) },
            { type: "text-end", id: "t" },
          ] as const);
      const finish = { type: "finish", finishReason: { unified: "stop", raw: undefined }, usage } as const;
      return { stream: simulateReadableStream({ chunks: [...content, finish] }) };
    },
  });

let model = calling({ findOrder: { id: "A-1" }, refund: { id: "A-1", cents: 80 } });
const refunded: number[] = [];
const orders = { find: async (id: string) => ({ id, cents: 80 }) };
const bank = {
  refund: async ({ cents }: { cents: number }, { idempotencyKey }: { idempotencyKey: string }) =>
    refunded.push(cents) && { refund: idempotencyKey },
};

// models.md: inbox: true

const app = await testAgent(agentOf({ support }));
assert.equal((await (await app.send("Refund A-1")).approve()).outcome, "completed");
assert.deepEqual(refunded, [80]);

model = calling({ searchTickets: { query: "late" }, askShipping: { message: "A-1?" }, askUser: { question: "Wait?" } });
const trace = skill({
  description: "Trace a parcel",
  effect: "read",
  tools: ["helpdesk.search"],
  peers: ["shipping"],
  run(prompt, task) {
    const ai = durable(task);
    // models.md: searchTickets
    // models.md: const limited
    return ai.answer(streamText({ model: limited, prompt, tools, stopWhen: stepCountIs(10) }));
  },
});
const stubs = { tools: { "helpdesk.search": () => "None" }, peers: { shipping: () => "In transit" } };
const tracing = await (await testAgent(agentOf({ trace }), stubs)).send("Where is A-1?");
assert.match((await tracing.answer("Gladly")).text, /Gladly/);
end();
