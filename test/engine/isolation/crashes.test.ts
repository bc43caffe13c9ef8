import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { delayBeforeRun, describeCrash, enterPhase, recover } from "../../../src/engine/machine/crashes.js";
import { spawnServer } from "../../support/process.js";
import { stateOf, times } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";
import { AGENT, countIn, notes, SLOW, touch } from "./support.js";

const keysFor = (kind) => ({ kind, ...(kind !== "sqlite" && { cluster: { lease: 1000, poll: 100 } }) });
const eventually = (check) => vi.waitFor(check, { timeout: 100_000, interval: 50 });
const pausedFor = async (caller, { id }) => (await caller.get(id)).metadata?.legate?.paused?.reason;

/** Starts the server again whenever it dies, as a supervisor would. */
function supervise(server) {
  let supervising = true;
  onTestFinished(() => {
    supervising = false;
  });
  void (async () => {
    // The process may be gone again before it has said that it serves.
    while ((await server.ended) && supervising) await server.start().catch(() => {});
  })();
}

test("one task that crashes the process is found among 1,000, and all the others complete", SLOW, async () => {
  const server = await spawnServer(AGENT);
  const caller = await server.as();
  const startMany = () =>
    times(20, async () => {
      for (let count = 0; count < 25; count++) await caller.start({ skill: "bystander" });
    });
  await startMany();
  const poison = await caller.start({ skill: "poison" });
  await startMany();
  supervise(server);
  touch(server, "armed");

  await eventually(async () => expect(await pausedFor(caller, poison)).toBe("crashing"));
  await eventually(async () => expect(await countIn(caller, "COMPLETED")).toBe(1000));
  // Two before it is a suspect, at most nine to halve 501, and three alone.
  expect(notes(server).length).toBeLessThanOrEqual(14);
});

test("a step with a new name in each run is no progress, and the paused task can still be refunded", SLOW, async () => {
  const server = await spawnServer(AGENT, keysFor(STORES.at(-1)));
  const caller = await server.as({ scopes: ["legate.cancel"] });
  const order = await caller.start({ skill: "order" });
  await eventually(() => expect(notes(server)).toEqual(["charge"]));
  await sleep(200);
  supervise(server);
  touch(server, "armed");

  // The suspect is held back after its fourth crash, and new work is not.
  await eventually(() => expect(notes(server)).toHaveLength(5));
  await eventually(async () => expect(stateOf(await caller.send({ skill: "echo" }))).toBe("COMPLETED"));
  expect(notes(server)).toHaveLength(5);
  await eventually(async () => expect(await pausedFor(caller, order)).toBe("crashing"));
  expect(notes(server)).toEqual(["charge", ...Array(5).fill("crash")]);

  touch(server, "fixed");
  await server.kill();
  await eventually(async () => expect(stateOf(await caller.get(order.id))).toBe("INPUT_REQUIRED"));
  await caller.cancel(order.id);
  await caller.until(order.id, "CANCELED");
  expect(notes(server).filter((line) => line !== "crash")).toEqual(["charge", "refund"]);
});

test("a task that gets further with each crash is never paused", SLOW, async () => {
  const server = await spawnServer(AGENT);
  const caller = await server.as();
  const { id } = await caller.start({ skill: "leak" });
  supervise(server);
  touch(server, "armed");
  await eventually(async () => expect(stateOf(await caller.get(id))).toBe("COMPLETED"));
  expect(notes(server)).toHaveLength(6);
});

test("plain kills pause nothing, and hold up no new task", SLOW, async () => {
  const server = await spawnServer(AGENT);
  const caller = await server.as();
  const { id } = await caller.start({ skill: "hold", text: "go" });
  for (let kills = 0; kills < 8; kills++) {
    await server.restart();
    expect(stateOf(await caller.start({ skill: "echo" }))).toBe("WORKING");
  }
  touch(server, "go");
  await caller.until(id, "COMPLETED");
});

describe("a lone task whose node dies again and again", () => {
  const pauser = { agent: { version: "1.0.0" }, settings: { deadlines: { waiting: 1 } } };

  /** Returns the number of deaths after which it is paused, if it is. `lifetime` takes the delay before the task runs. */
  function deathsUntilPaused(lifetime) {
    let task = { replayable: true, updatedAt: 0, epoch: 1, principal: { caller: {} } };
    for (let deaths = 1; deaths <= 100; deaths++) {
      task = { ...task, node: "a" };
      const { suspect } = task;
      const delay = suspect?.phase === "delayed" ? delayBeforeRun(suspect) : 0;
      const ran = lifetime(delay) - delay;
      if (suspect && suspect.phase !== "survived" && ran >= 0)
        task = enterPhase(task, task, ran < suspect.window ? "running" : "survived").task;
      task = recover(task, 0, describeCrash("a", [task]), pauser).task;
      if (task.paused) return deaths;
    }
  }
  const milliseconds = fc.integer({ min: 0, max: 600_000 });

  test("is not blamed for kills at any interval", () => {
    fc.assert(
      fc.property(milliseconds, (interval) => deathsUntilPaused(() => interval) === undefined),
      { seed: 17 },
    );
  });

  test("is blamed however long it runs before it crashes", () => {
    fc.assert(
      fc.property(milliseconds, (ms) => deathsUntilPaused((delay) => delay + ms) <= 10),
      { seed: 17 },
    );
  });
});
