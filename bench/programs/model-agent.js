import { stepCountIs, streamText, tool } from "ai";
import { agent, skill } from "legate";
import { durable } from "legate/ai";
import { z } from "zod";

const WORDS = "Let me look that order up for you.".match(/\S+ ?/g);
const USAGE = { inputTokens: { total: 100 }, outputTokens: { total: 20 } };

/** A model in this process. In each turn but the last, it says a sentence and calls a tool. */
export function modelOf(turns) {
  return {
    specificationVersion: "v3",
    provider: "bench",
    modelId: "bench",
    supportedUrls: {},
    async doStream({ prompt }) {
      const turn = (prompt.length + 1) / 2;
      const call = { type: "tool-call", toolCallId: `call-${turn}`, toolName: "findOrder", input: '{"id":"A-1042"}' };
      const parts = [
        { type: "text-start", id: "text" },
        ...WORDS.map((delta) => ({ type: "text-delta", id: "text", delta })),
        { type: "text-end", id: "text" },
        ...(turn < turns ? [call] : []),
        { type: "finish", finishReason: { unified: turn < turns ? "tool-calls" : "stop" }, usage: USAGE },
      ];
      return { stream: ReadableStream.from(parts) };
    },
  };
}

export const findOrder = tool({
  inputSchema: z.object({ id: z.string() }),
  execute: ({ id }) => ({ id, cents: 1999 }),
});
const loop = (model, findOrder) =>
  streamText({ model, prompt: "Go", tools: { findOrder }, stopWhen: stepCountIs(1000) });

const looping = (run) => skill({ description: "Run a model's loop", effect: "read", scopes: ["bench.run"], run });

export default agent({
  name: "Benchmark",
  description: "A model's tool loop",
  version: "1.0.0",
  skills: {
    durable: looping((_, task) => {
      const ai = durable(task);
      return ai.answer(loop(ai.model(modelOf(task.message.metadata.turns)), ai.step(findOrder)));
    }),
    bare: looping((_, task) => loop(modelOf(task.message.metadata.turns), findOrder).text),
    cpu: skill({ description: "Tell the processor time used", effect: "read", reply: () => process.cpuUsage() }),
  },
});
