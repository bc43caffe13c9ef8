/** In a process of its own, since the test runner has a listener for unhandled rejections. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

/** Cancels a task for each `load`. Its handler starts two, and so leaves the second unawaited when the first rejects. */
const cancelEach = (loads) => `
  import { setTimeout as sleep } from "node:timers/promises";
  import { agent, skill } from "legate";
  import { testAgent } from "legate/testing";

  const untilAborted = (signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));
  for (const load of [${loads.join(",")}]) {
    let began;
    const loading = new Promise((resolve) => (began = resolve));
    async function run(_, task) {
      await task.effect("hold", { args: 1, run() {}, compensate: () => sleep(20) });
      const [first, second] = [load(task, "first"), load(task, "second")];
      began();
      return [await first, await second];
    }
    const only = skill({ description: "Loads", effect: "write", resumable: true, run });
    const loader = agent({ name: "Loader", description: "Loads", version: "1.0.0", skills: { only } });
    const tested = await testAgent(loader, { replay: false });
    const task = await tested.start("go");
    await loading;
    console.log((await task.cancel()).outcome);
    await tested.close();
  }`;

const runScript = (script) => promisify(execFile)(process.execPath, ["--input-type=module", "--eval", script]);

test("an abort that passes through a function which nothing awaits does not end the process", async () => {
  const loads = [
    "async ({ signal }) => sleep(60_000, 0, { signal })",
    "async ({ signal }) => untilAborted(signal).then(() => signal.throwIfAborted())",
    "async (task, name) => task.step(name, ({ signal }) => untilAborted(signal).then(() => Promise.reject(new Error())))",
    "async (task, name) => Promise.any([1, 2].map((n) => task.step(name + n, () => new Promise(() => {}))))",
  ];
  expect((await runScript(cancelEach(loads))).stdout).toBe("canceled\n".repeat(loads.length));
});

test("any other rejection still does", async () => {
  const load = `async ({ signal }) => untilAborted(signal).then(() => Promise.reject(new Error("My own mistake")))`;
  await expect(runScript(cancelEach([load]))).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Error: My own mistake"),
  });
});
