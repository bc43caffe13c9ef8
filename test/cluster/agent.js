// Mixed work for the chaos run. The outside world is a file, in which each effect leaves one line.
import { appendFileSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, skill } from "legate";

const act = (line) => appendFileSync(process.env.WORLD, `${line}\n`);
const happened = (line) => readFileSync(process.env.WORLD, "utf8").includes(`${line}\n`);

export default agent({
  name: "Chaos",
  description: "Streams, pays, asks and sleeps",
  version: "1.0.0",
  skills: {
    write: skill({
      description: "Stream a text",
      effect: "read",
      async run(_, task) {
        await task.stream("text", async function* () {
          for (let word = 0; word < 12; word++) yield await sleep(20, `${word} `);
        });
      },
    }),
    pay: skill({
      description: "Think, then pay twice",
      effect: "write",
      resumable: true,
      async run(text, task) {
        for (const name of ["first", "second"]) {
          for (let step = 0; step < 4; step++) await task.step(`${name} ${step}`, () => sleep(30));
          await task.effect(name, {
            args: `${text} ${name}`,
            run: (line) => sleep(20, act(line) ?? true),
            reconcile: (line) => happened(line) || null,
          });
        }
      },
    }),
    ask: skill({
      description: "Sleep, then ask",
      effect: "read",
      async run(_, task) {
        await task.sleep("nap", 50);
        return task.ask("name", "Who?");
      },
    }),
    once: skill({
      description: "Act, with no way to resume",
      effect: "write",
      run: (text) => sleep(50, act(`${text} once`) ?? "done"),
    }),
  },
});
