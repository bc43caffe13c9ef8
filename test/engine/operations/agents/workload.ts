/** An agent for tests that need a real process. It writes what it does to files in the working directory. */
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, skill } from "legate";

export default agent({
  name: "Workload",
  description: "Works, writes and floods",
  version: "1.0.0",
  skills: {
    report: skill({
      description: "Streams ten lines",
      effect: "read",
      async run(text, task) {
        const title = await task.step("title", () => text);
        await task.stream("report", async function* () {
          for (let line = 0; line < 10; line++) yield await sleep(4, `${title} ${line}\n`);
        });
      },
    }),
    charge: skill({
      description: "Notes each run in charges.log",
      effect: "write",
      async run(text) {
        appendFileSync("charges.log", `${text}\n`);
        await sleep(30);
      },
    }),
    hold: skill({
      description: "Runs until a file with this name exists",
      effect: "read",
      async run(name, { signal }) {
        while (!existsSync(name)) await sleep(10, undefined, { signal });
        return "released";
      },
    }),
    flood: skill({
      description: "Streams this many megabytes",
      effect: "read",
      run: (megabytes, task) =>
        task.stream("flood", async ({ emit }) => {
          for (let chunk = 0; chunk < Number(megabytes) * 10; chunk++) await emit(`${chunk}`.padEnd(100_000, "x"));
        }),
    }),
    memory: skill({
      description: "Gives the bytes that the process holds. Needs --expose-gc",
      effect: "read",
      reply() {
        globalThis.gc();
        globalThis.gc();
        const { heapUsed, external } = process.memoryUsage();
        return heapUsed + external;
      },
    }),
  },
});
