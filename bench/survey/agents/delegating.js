import { agent, skill } from "legate";
import { z } from "zod";
import { INPUT } from "./skills.js";

/** Has the agent of main.js, on the same server, do the work. */
const delegate = skill({
  description: "Delegate one kind of work",
  effect: "external_write",
  resumable: true,
  scopes: ["bench.run"],
  peers: ["Survey"],
  input: INPUT,
  async run({ work, count }, task) {
    const ask = (name, input) =>
      task.delegate(name, { peer: "Survey", skill: input.work, input, output: z.string(), scopes: ["bench.run"] });
    if (work !== "delegations") return (await ask("work", { work, count, text: task.text })).text;
    let sum = 0;
    for (let index = 0; index < count; index++)
      sum += Number((await ask(`call-${index}`, { work: "echo", text: "1" })).text);
    return `${sum}`;
  },
});

export default agent({ name: "Front", description: "Delegates all its work", version: "1.0.0", skills: { delegate } });
