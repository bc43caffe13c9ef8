import { agent, skill } from "legate";
import { z } from "zod";

export default agent({
  name: "Paying",
  description: "Pays through a tool",
  version: "1.0.0",
  skills: {
    pay: skill({
      description: "Pay, then ask for a note",
      effect: "external_write",
      resumable: true,
      tools: ["bank.pay"],
      input: z.object({ cents: z.int(), hold: z.string().optional() }),
      async run(args, task) {
        const { paid } = await task.tool("pay", { tool: "bank.pay", args, output: z.object({ paid: z.boolean() }) });
        return { paid, note: await task.ask("note", "Any note?") };
      },
    }),
  },
});
