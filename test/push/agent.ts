import { agent, skill } from "legate";

export default agent({
  name: "Counter",
  description: "Counts aloud",
  version: "1.0.0",
  skills: {
    count: skill({
      description: "Stream the numbers below 30",
      effect: "read",
      async run(_text, task) {
        await task.stream("numbers", async function* () {
          for (let number = 0; number < 30; number++) yield `${number}`;
        });
      },
    }),
  },
});
