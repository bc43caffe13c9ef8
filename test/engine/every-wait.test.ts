/** What holds for every way in which a task can wait. */
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, test, vi } from "vitest";
import { paying } from "../support/effects.js";
import { host, movableClock } from "../support/server.js";
import { EVERYWHERE, stateOf } from "../support/skills.js";
import { STORES } from "../support/stores.js";
import { ALL_BINDINGS, wireCaller } from "../support/wire.js";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");
const DAY = 86_400_000;

/** Each pause, with the state that shows it and the state in which it ends if nobody comes. */
const PAUSES = {
  question: [(task) => task.ask("q", "Which?"), "INPUT_REQUIRED", "FAILED"],
  approval: [(task) => task.effect("pay", { args: null, run() {} }), "AUTH_REQUIRED", "REJECTED"],
  credential: [(task) => task.credential("crm", { resource: "crm" }), "AUTH_REQUIRED", "FAILED"],
  callback: [(task) => task.callback("hook").wait(), "WORKING", "FAILED"],
  sleep: [(task) => task.sleep("nap", DAY), "WORKING", "COMPLETED"],
};

/** A server with one task in each pause. `held` refers weakly to what their handlers had. */
async function paused(kind) {
  const [clock, held] = [movableClock(), []];
  const wait = paying(async (name, task) => {
    const local = { name };
    held.push(new WeakRef(local), new WeakRef(task));
    await PAUSES[name][0](task);
    return local;
  });
  const server = await host({ wait }, { kind, seams: { clock }, ...ALL_BINDINGS });
  const caller = await server.as();
  const tasks = await Promise.all(
    Object.entries(PAUSES).map(async ([name, [, state, end]]) => {
      const { id } = await caller.until((await caller.start(name)).id, state);
      return { id, end };
    }),
  );
  return { server, caller, clock, held, tasks };
}

test.each(EVERYWHERE)("on %s and %s a task is canceled at once, whatever it waits for", async (kind, binding) => {
  const { server, tasks } = await paused(kind);
  const caller = await wireCaller(server, binding, { scopes: ["legate.cancel"] });
  for (const { id } of tasks) {
    const canceled = await caller.cancel(id);
    expect([stateOf(canceled), await caller.get(id)]).toEqual(["CANCELED", canceled]);
  }
});

describe.each(STORES)("on %s", (kind) => {
  test("no pause keeps its handler in memory for long, and each ends if nobody comes", async () => {
    const { caller, clock, held, tasks } = await paused(kind);
    await vi.waitFor(
      () => {
        // The node keeps a suspended run for a minute.
        clock.advance(60_000);
        collectGarbage();
        expect(held.map((reference) => reference.deref()).filter(Boolean).length).toBe(0);
      },
      { timeout: 10_000, interval: 200 },
    );
    expect(held).toHaveLength(2 * tasks.length);
    clock.advance(7 * DAY);
    for (const { id, end } of tasks) await caller.until(id, end);
  });
});
