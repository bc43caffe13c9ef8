import { agent, skill } from "legate";
import { z } from "zod";

export const INPUT = z.object({ work: z.string(), count: z.int().default(0), text: z.string().optional() });

/** A skill whose input is `{ work, count }`. An MCP call has no text part, so its text is in the input too. */
export const doing = (run, options) =>
  skill({
    description: "One kind of work, at the size that the caller asks for",
    effect: "write",
    resumable: true,
    scopes: ["bench.run"],
    input: INPUT,
    run: ({ count, text }, task) => run(task, count, text ?? task.text),
    ...options,
  });

/** A skill that makes `count` calls, one after another. Each must give 1, so that the sum shows a wrong result. */
export const repeating = (call, options) =>
  doing(async (task, count, text) => {
    let sum = 0;
    for (let index = 0; index < count; index++) sum += await call(task, `call-${index}`, text);
    return `${sum}`;
  }, options);

/** The same with `task.map`. `concurrency` is a function of the count. */
export const mapping = (call, { concurrency = () => 10, ...options } = {}) =>
  doing(async (task, count) => {
    const items = Array.from({ length: count });
    const results = await task.map("items", items, () => call(task, "call"), { concurrency: concurrency(count) });
    return `${results.reduce((sum, result) => sum + result, 0)}`;
  }, options);

const cpu = skill({ description: "Tell the processor time used", effect: "read", reply: () => process.cpuUsage() });

export const agentWith = (skills, options) =>
  agent({
    name: "Survey",
    description: "Does each kind of work at any size",
    version: "1.0.0",
    // The input names the skill, so that a request means the same through the gateway.
    route: ({ parts }) => parts.find(({ data }) => data).data.work,
    skills: { ...skills, cpu },
    ...options,
  });
