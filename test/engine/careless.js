/** An agent whose handlers misbehave. */
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, skill } from "legate";

const reading = (run, more) => skill({ description: "Reads", effect: "read", run, ...more });
const forever = () => new Promise(() => setInterval(() => {}, 1000));
const fail = (text) => {
  throw new Error(text);
};

export default agent({
  name: "Careless",
  description: "Forgets promises, throws from callbacks and ignores its signal",
  version: "1.0.0",
  skills: {
    forget: reading(() => void Promise.reject(new Error("A forgotten promise"))),
    timer: reading(() => void setTimeout(fail, 0, "From a timer")),
    listener: reading(
      (_, { signal }) => new Promise(() => signal.addEventListener("abort", () => fail("From a listener"))),
      { timeout: 50 },
    ),
    charge: reading(
      async (file) => {
        while (!existsSync(file)) await sleep(10);
      },
      { effect: "write" },
    ),
    deaf: reading((file, task) => task.step("stuck", () => (existsSync(file) ? "resumed" : forever()))),
  },
});
