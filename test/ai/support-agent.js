import { createGateway, generateText, stepCountIs, streamText, ToolLoopAgent, tool } from "ai";
import { agent, skill } from "legate";
import { durable, effectTool } from "legate/ai";
import { z } from "zod";

export const modelAt = (baseURL) => createGateway({ baseURL, apiKey: "test" })("mock/model");

/** The four ways to run the SDK's loop. */
export const LOOPS = {
  streamText,
  generateText,
  "agent.stream": ({ messages, ...settings }) => new ToolLoopAgent(settings).stream({ messages }),
  "agent.generate": ({ messages, ...settings }) => new ToolLoopAgent(settings).generate({ messages }),
};

/** `pay` is the bank. `modelTools` may replace the tools, and other options go to the skill. */
export function supportAgent({ url, pay, loop = streamText, modelTools, options, modelOptions, ...settings }) {
  const findOrder = tool({ inputSchema: z.object({ id: z.string() }), execute: ({ id }) => ({ id, cents: 80 }) });
  const refund = effectTool({
    description: "Refund an order",
    inputSchema: z.object({ id: z.string(), cents: z.int() }),
    execute: async ({ cents }, { key }) => {
      await pay(cents, key);
      return { paid: cents };
    },
  });
  const support = skill({
    description: "Answer questions about orders, and refund them",
    effect: "external_write",
    resumable: true,
    ...settings,
    async run(_text, task) {
      const ai = durable(task, options);
      return ai.answer(
        loop({
          model: ai.model(modelAt(url), modelOptions),
          messages: await ai.messages(),
          tools: modelTools?.(ai) ?? { findOrder: ai.step(findOrder), refund: ai.effect(refund, { idempotent: true }) },
          stopWhen: stepCountIs(100),
        }),
      );
    },
  });
  return agent({ name: "Support", description: "Looks after orders", version: "1.0.0", skills: { support } });
}

export default supportAgent({
  url: process.env.MODEL_URL,
  pay: (cents, key) => fetch(process.env.BANK_URL, { method: "POST", body: JSON.stringify({ cents, key }) }),
});
