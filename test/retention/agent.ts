import { agent, skill } from "legate";

export default agent({
  name: "Keeper",
  description: "Gives back what it is told",
  version: "1.0.0",
  defaultSkill: "echo",
  skills: {
    echo: skill({ description: "Echo", effect: "read", run: (text, task) => task.step("remember", () => text) }),
    reply: skill({ description: "Reply", effect: "read", reply: (text) => text }),
    ask: skill({ description: "Ask", effect: "read", run: (text, task) => task.ask("why", text) }),
    file: skill({
      description: "Make a file",
      effect: "read",
      run: (text) => new File([text.padEnd(1_100_000, ".")], "../report.txt", { type: "text/plain" }),
    }),
  },
});
