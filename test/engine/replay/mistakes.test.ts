/** Generated handlers with the mistakes that authors make. None of them may make an effect happen twice. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writing } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { deployed } from "./support.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 25);
const SEED = Number(process.env.PROPERTY_SEED ?? 14);
const rules = [{ name: "review", when: 'action == "legate.effect" && args.review', verdict: "review" }];

/** How a call gets its name. */
const NAMINGS = {
  fixed: (_, name) => name,
  random: (_, name) => `${name} ${randomUUID()}`,
  timer: (task, name) =>
    Promise.race([task.step(`${name} quote`, () => sleep(8, `${name} quoted`)), sleep(3, `${name} late`)]),
};

const call = fc.record({
  kind: fc.constantFrom("effect", "effect", "reviewed", "step", "ask", "ask", "pause"),
  naming: fc.constantFrom("fixed", "fixed", "fixed", "fixed", "fixed", "fixed", "random", "timer"),
  /** Whether it runs beside the call before it. */
  beside: fc.boolean(),
});

/** Edits to a list of calls. A call keeps its `id`, which stands for what it does to the world. */
const EDITS = {
  none: (calls) => calls,
  rename: (calls, at) => calls.with(at, { ...calls[at], name: "renamed" }),
  add: (calls, at, _, added) => calls.toSpliced(at, 0, { ...added, id: calls.length, name: "added" }),
  remove: (calls, at) => calls.toSpliced(at, 1),
  move: (calls, at, to) => calls.toSpliced(at, 1).toSpliced(to, 0, calls[at]),
};

const scenario = fc.record({
  calls: fc
    .array(call, { minLength: 3, maxLength: 6 })
    .map((calls) => calls.map((one, id) => ({ ...one, id, name: `call ${id}` }))),
  edit: fc.constantFrom(...Object.keys(EDITS)),
  places: fc.tuple(fc.nat(), fc.nat()),
  added: call,
  /** How many waits are answered before the edit is deployed. */
  after: fc.nat(2),
});

/** `reached` gets the effects that the run comes to, and `happened` those that it carries out. */
async function handle(calls, task, { reached, happened }) {
  async function make({ kind, naming, id, name: given }) {
    if (kind === "pause") return sleep(2);
    const name = kind === "ask" ? given : await NAMINGS[naming](task, given);
    if (kind === "ask") return task.ask(name, "Go on?");
    if (kind === "step") return task.step(name, () => id);
    reached.add(id);
    return task.effect(name, { args: { id, review: kind === "reviewed" }, run: () => happened.push(id) });
  }
  const groups = [];
  for (const one of calls) one.beside && groups.length > 0 ? groups.at(-1).push(one) : groups.push([one]);
  for (const group of groups) await Promise.all(group.map(make));
  await task.ask("last", "Done?");
}

describe.each(STORES)("on %s", { timeout: RUNS * 10_000 }, (kind) => {
  test("no effect happens twice, and no task completes past one that it did not reach", async () => {
    let current;
    // Each of its runs takes the code that is current, as after a deploy.
    const agent = await deployed(
      writing((_, task) => current(task)),
      { kind, config: { policy: { rules } } },
    );
    const ends = new Set();

    const property = fc.asyncProperty(scenario, async ({ calls, edit, places, added, after }) => {
      const happened = [];
      let [code, reached] = [calls, new Set()];
      current = (task) => {
        reached = new Set();
        return handle(code, task, { reached, happened });
      };
      const task = await agent.send();
      // An approval whose name is new on each run is never used, so the waits need a bound.
      for (let waits = 0; waits < 12 && !task.outcome && !task.paused; waits++) {
        if (waits === after) code = EDITS[edit](calls, ...places.map((place) => place % calls.length), added);
        await (task.state === "TASK_STATE_INPUT_REQUIRED" ? task.answer("yes") : task.approve());
      }

      expect(happened).toEqual([...new Set(happened)]);
      if (task.outcome) expect([task.outcome, happened.filter((id) => !reached.has(id))]).toEqual(["completed", []]);
      const isSound = edit === "none" && calls.every(({ naming }) => naming === "fixed");
      if (isSound) expect(task.outcome).toBe("completed");
      ends.add(task.outcome ?? task.paused?.reason);
    });
    await fc.assert(property, { seed: SEED + STORES.indexOf(kind), numRuns: RUNS, endOnFailure: true });
    expect([...ends]).toEqual(expect.arrayContaining(["completed", "diverged"]));
  });
});
