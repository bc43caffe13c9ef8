import { setTimeout as sleep } from "node:timers/promises";
import { agent, skill } from "legate";
import { z } from "zod";
import { chunks } from "../programs/work.js";

/** A skill whose input is `{ work, count }`. */
const doing = (run) =>
  skill({
    description: "One kind of work, at the size that the caller asks for",
    effect: "write",
    resumable: true,
    scopes: ["bench.run"],
    input: z.object({ work: z.string(), count: z.int().default(0) }),
    run: ({ count }, task) => run(count, task),
  });

const repeating = (call) =>
  doing(async (count, task) => {
    for (let index = 0; index < count; index++) await call(task, `call-${index}`);
    return `${count}`;
  });

export default agent({
  name: "Survey",
  description: "Does each kind of work at any size",
  version: "1.0.0",
  // The input names the skill, so that a request means the same through the gateway.
  route: ({ parts }) => parts[1].data.work,
  skills: {
    echo: doing((_, task) => task.text),
    slow: doing((count, task) => sleep(count, task.text)),
    turn: doing(async (_, task) => (await task.conversation.history()).at(-1)?.parts[0].text.concat(".") ?? "."),
    chunks: doing(async (count, task) => void (await task.stream("text", () => chunks(count)))),
    steps: repeating((task, name) => task.step(name, () => 1)),
    effects: repeating((task, name) => task.effect(name, { args: {}, run: () => 1 })),
    asks: repeating((task, name) => task.ask(name, "Which?")),
  },
});
