import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forever } from "../support/effects.js";
import { spawnServer } from "../support/process.js";
import { host, latch } from "../support/server.js";
import { echo, reading, resultOf, stateOf } from "../support/skills.js";

const CARELESS = new URL("careless.js", import.meta.url);
const SLOW = { timeout: 60_000 };

test(
  "a forgotten promise, and a throw from a timer or a listener, are logged and stop no other task",
  SLOW,
  async () => {
    const server = await spawnServer(CARELESS);
    const caller = await server.as();
    const charge = await caller.start({ skill: "charge", text: "go" });
    const ends = [];
    for (const skill of ["forget", "timer", "listener"]) ends.push(stateOf(await caller.send({ skill })));
    expect(ends).toEqual(["COMPLETED", "COMPLETED", "FAILED"]);
    writeFileSync(join(server.folder, "go"), "");
    await caller.until(charge.id, "COMPLETED");
    const { code, stderr } = await server.kill("SIGTERM");
    expect(code).toBe(0);
    for (const text of ["A forgotten promise", "From a timer", "From a listener"]) expect(stderr).toContain(text);
  },
);

test("handlers that ignore their signal do not hold up a shutdown, and their tasks are not lost", SLOW, async () => {
  const server = await spawnServer(CARELESS, { deadlines: { drain: 300 } });
  const caller = await server.as();
  const [read, write] = await Promise.all(["deaf", "charge"].map((skill) => caller.start({ skill, text: "go" })));
  expect((await server.kill("SIGTERM")).code).toBe(0);
  writeFileSync(join(server.folder, "go"), "");
  await server.start();
  expect(resultOf(await caller.until(read.id, "COMPLETED")).text).toBe("resumed");
  expect((await caller.until(write.id, "FAILED")).metadata.legate.outcome).toBe("unknown");
});

test("a step that never returns gives up its place at a cancel or a timeout, and slows nothing after", async () => {
  const stuck = (_, task) => task.step("stuck", forever);
  const skills = { echo, canceled: reading(stuck), late: reading(stuck, { timeout: 50 }) };
  const caller = await (await host(skills, { limits: { running: 1 } })).as();
  const tracked = () => Object.getOwnPropertySymbols(Promise.resolve()).length;
  const before = tracked();
  expect(stateOf(await caller.cancel((await caller.start({ skill: "canceled" })).id))).toBe("CANCELED");
  expect(stateOf(await caller.send({ skill: "late" }))).toBe("FAILED");
  expect(stateOf(await caller.send({ skill: "echo" }))).toBe("COMPLETED");
  // While calls are tracked, each promise carries that state.
  expect(tracked()).toBe(before);
});

test("what a handler does after its deadline changes nothing", async () => {
  const [wake, finished] = [latch(), latch()];
  const late = reading(
    async (_, task) => {
      await wake;
      await task.artifact("late", "x").catch(finished.open);
      return "late";
    },
    { timeout: 50 },
  );
  const caller = await (await host({ late })).as();
  const failed = await caller.send();
  wake.open();
  expect(await finished).toMatchObject({ name: "AbortError" });
  expect(await caller.get(failed.id)).toEqual(failed);
});
