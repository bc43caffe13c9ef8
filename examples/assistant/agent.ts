// agent.ts
import { stepCountIs, streamText } from "ai";
import { agent, skill } from "legate";
import { durable } from "legate/ai";
import { mockModel } from "./model.js";
import { findOrder, refund } from "./shop.js";

const support = skill({
  description: "Answer questions about orders, and refund them",
  effect: "external_write",
  resumable: true,
  inbox: true, // The customer may correct a request until the refund begins.
  async run(_text, task) {
    const ai = durable(task, { showTools: true });
    return ai.answer(
      streamText({
        model: ai.model(process.env.MODEL ?? mockModel),
        messages: await ai.messages(),
        tools: {
          findOrder: ai.step(findOrder),
          refund: ai.effect(refund, { idempotent: true, once: ({ order }) => `refund:${order}` }),
        },
        stopWhen: stepCountIs(10),
      }),
    );
  },
});

export default agent({ name: "Support", description: "Helps customers", version: "1.0.0", skills: { support } });
