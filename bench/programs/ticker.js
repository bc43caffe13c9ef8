import { setTimeout as sleep } from "node:timers/promises";
import { agent, skill } from "legate";
import { z } from "zod";

export default agent({
  name: "Ticker",
  description: "Tells the time, so that a subscriber knows how old each event is",
  version: "1.0.0",
  skills: {
    tick: skill({
      description: "Stream the system's monotonic time, in nanoseconds, every 25 ms",
      effect: "read",
      input: z.object({ seconds: z.number() }),
      async run({ seconds }, task) {
        await task.stream("times", async function* () {
          for (let tick = 0; tick < seconds * 40; tick++)
            yield await sleep(25).then(() => `${process.hrtime.bigint()}`);
        });
      },
    }),
  },
});
