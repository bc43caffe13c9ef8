import { agent, skill } from "legate";
import { z } from "zod";
import { chunks, summary } from "./work.js";

export default agent({
  name: "Benchmark",
  description: "Does next to nothing, so that the runtime is what is measured",
  version: "1.0.0",
  defaultSkill: "summarize",
  skills: {
    summarize: skill({
      description: "Answer with one small artifact",
      effect: "read",
      scopes: ["bench.run"],
      input: z.object({ orderId: z.string(), cents: z.int() }),
      run: (order, task) => summary(task.text, order),
    }),
    receive: skill({
      description: "Take a document of any type",
      effect: "read",
      scopes: ["bench.run"],
      inputModes: ["*/*"],
      run: () => "Received",
    }),
    chunks: skill({
      description: "Stream one artifact in many chunks",
      effect: "read",
      scopes: ["bench.run"],
      input: z.object({ count: z.int() }),
      async run({ count }, task) {
        await task.stream("text", () => chunks(count));
      },
    }),
  },
});
