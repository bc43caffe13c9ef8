import { agent, skill } from "legate";
import { z } from "zod";
import { textOf, tokens } from "./tokens.js";

const settings = { effect: "read", scopes: ["bench.run"] };
const input = z.object({ seed: z.int(), count: z.int(), timed: z.boolean().optional() });

export default agent({
  name: "Benchmark",
  description: "Answers at a model's pace",
  version: "1.0.0",
  skills: {
    tokens: skill({
      ...settings,
      description: "Stream an answer, a token at a time",
      input,
      async run(answer, task) {
        await task.stream("answer", () => tokens(answer));
      },
    }),
    whole: skill({
      ...settings,
      description: "Give the same answer whole",
      input,
      run: ({ seed, count }) => textOf(seed, 0, count),
    }),
    history: skill({
      ...settings,
      description: "Read the conversation many times, and tell how long each read took and what the agent had said",
      input: z.object({ reads: z.int() }),
      async reply({ reads }, { conversation }) {
        const times = [];
        let messages;
        while (times.length < reads) {
          const start = performance.now();
          messages = await conversation.history();
          times.push(performance.now() - start);
        }
        const answers = messages.filter(({ role }) => role === "ROLE_AGENT");
        return { times, answers: answers.map(({ parts }) => parts.map(({ text }) => text).join("")) };
      },
    }),
  },
});
