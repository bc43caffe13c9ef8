/** An agent for tests that need a real process. It reports what it does in files in the working directory. */
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent, skill } from "legate";

const FIXED = existsSync("fixed");

const note = (line) => appendFileSync(process.env.NOTES ?? "notes.log", `${line}\n`);

async function until(file) {
  while (!existsSync(file)) await sleep(200);
}

/** Only one task in a test has this in its code. */
async function crashWhenArmed() {
  await until("armed");
  note("crash");
  process.kill(process.pid, "SIGKILL");
}

const reading = (description, run) => skill({ description, effect: "read", run });

export default agent({
  name: "Isolation",
  description: "Crashes, blocks and waits",
  version: FIXED ? "1.0.1" : "1.0.0",
  skills: {
    echo: reading("Returns its text", (text) => text),
    slow: reading("Holds its input for three seconds", async (input) => {
      await sleep(3000);
      return input.length;
    }),
    chat: reading("Asks until it is told to stop", async (_, task) => {
      for (let turn = 0; (await task.ask(`turn-${turn}`, "And?")) !== "stop"; turn++);
    }),
    hold: reading("Runs until a file with this name exists", (name) => until(name)),
    bystander: reading("Outlives each crash, and ends a moment after the next start", async () => {
      if (existsSync("armed")) return sleep(300);
      await until("armed");
      await sleep(5000);
    }),
    poison: reading("Crashes the process", crashWhenArmed),
    order: skill({
      description: "Charges, takes a step that never has the same name, and crashes the process",
      effect: "write",
      resumable: true,
      async run(_, task) {
        await task.effect("charge", { args: 1, run: () => note("charge"), compensate: () => note("refund") });
        if (FIXED) return task.ask("go on", "Go on?");
        await task.step(`look-${Date.now()}`, () => 1);
        await crashWhenArmed();
      },
    }),
    leak: reading("Crashes the process after each new step", async (_, task) => {
      for (let index = 0; index < 6; index++) {
        let isNew = false;
        await task.step(`part-${index}`, () => {
          isNew = true;
        });
        if (isNew) await crashWhenArmed();
      }
    }),
    block: reading("Blocks the event loop for this many milliseconds", (ms, task) =>
      task.step("compute", () => {
        note("compute");
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(ms));
      }),
    ),
    pay: skill({
      description: "Pays in an effect, whose answer comes once a file exists",
      effect: "write",
      resumable: true,
      run: (_, task) => task.effect("pay", { args: 1, run: pay }),
    }),
    payOnce: skill({ description: "The same as a skill that is one effect", effect: "write", run: pay }),
  },
});

async function pay() {
  note("pay");
  await until("paid");
  return "receipt 7";
}
