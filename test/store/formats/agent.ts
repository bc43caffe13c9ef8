import { skill } from "legate";
import { agentOf } from "../../support/server.js";

/** The agent whose tasks are in the samples. `ran` gets the name of each step and effect that really runs. */
export function sampleAgent(ran: string[] = []) {
  const doing = (name) => () => {
    ran.push(name);
    return `${name} done`;
  };
  return agentOf({
    tell: skill({
      description: "Finishes",
      effect: "read",
      async run(text, task) {
        await task.stream("story", async function* () {
          yield* [text, " \0 é 😀"];
        });
        await task.artifact("file", new File([new Uint8Array([0, 255])], "two.bin"));
        return { length: text.length };
      },
    }),
    ask: skill({
      description: "Waits for an answer",
      effect: "read",
      run: async (_, task) => `${await task.step("load", doing("load"))} for ${await task.ask("name", "Who?")}`,
    }),
    pay: skill({
      description: "Waits for an approval",
      effect: "external_write",
      resumable: true,
      async run(_, task) {
        await task.step("quote", doing("quote"));
        return task.effect("pay", { args: { cents: 5 }, run: doing("pay"), once: "order-1" });
      },
    }),
    lose: skill({
      description: "Ends unknown",
      effect: "write",
      run: () =>
        Promise.reject(Object.assign(new Error("Cut off"), { stack: "Error: Cut off\n    at run (agent.ts:1:1)" })),
    }),
    greet: skill({ description: "Replies", effect: "read", reply: doing("greet") }),
  });
}

export const OWNER = { agent: "desk", user: "ada" };
export const OPERATOR = { agent: "ops", scopes: ["legate.admin", "legate.approve"] };
