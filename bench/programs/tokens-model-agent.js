import { streamText } from "ai";
import { agent, skill } from "legate";
import { durable } from "legate/ai";
import { z } from "zod";
import { tokens } from "./tokens.js";

async function* partsOf(answer) {
  yield { type: "text-start", id: "text" };
  for await (const delta of tokens(answer)) yield { type: "text-delta", id: "text", delta };
  yield { type: "text-end", id: "text" };
  const usage = { inputTokens: { total: 100 }, outputTokens: { total: answer.count } };
  yield { type: "finish", finishReason: { unified: "stop" }, usage };
}

/** A model in this process that streams one answer. */
const modelOf = (answer) => ({
  specificationVersion: "v3",
  provider: "bench",
  modelId: "bench",
  supportedUrls: {},
  doStream: async () => ({ stream: ReadableStream.from(partsOf(answer)) }),
});

export default agent({
  name: "Benchmark",
  description: "Answers at a model's pace, through the AI SDK",
  version: "1.0.0",
  skills: {
    tokens: skill({
      description: "Stream a model's answer",
      effect: "read",
      scopes: ["bench.run"],
      input: z.object({ seed: z.int(), count: z.int(), timed: z.boolean().optional() }),
      run(answer, task) {
        const ai = durable(task);
        return ai.answer(streamText({ model: ai.model(modelOf(answer)), prompt: "Go" }));
      },
    }),
  },
});
