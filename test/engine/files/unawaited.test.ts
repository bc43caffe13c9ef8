import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { reading } from "../../support/files.js";
import { host } from "../../support/server.js";

async function* broken() {
  yield Buffer.from("a");
  throw new Error("the source broke");
}

test("a stream that fails while its handler goes on fails the task, unless the handler hears of it", async () => {
  const going = (then) =>
    reading(async (_, task) => {
      const call = task.artifact("a", broken());
      await sleep(50);
      return then(call);
    });
  const server = await host({
    silent: going(() => undefined),
    giving: going(() => "done"),
    chained: going((call) => call.catch(() => "done")),
    caught: going(async (call) => {
      try {
        await call;
      } catch {
        return "done";
      }
    }),
  });
  const caller = await server.as();
  const stateOf = async (skill) => (await caller.send({ skill })).status.state;
  for (const skill of ["silent", "giving"]) expect(await stateOf(skill), skill).toBe("TASK_STATE_FAILED");
  for (const skill of ["chained", "caught"]) expect(await stateOf(skill), skill).toBe("TASK_STATE_COMPLETED");
  expect(server.logs.join()).toContain("the source broke");
});
