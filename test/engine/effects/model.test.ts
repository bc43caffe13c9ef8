import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { paying, staged } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";

const SLOTS = [0, 1, 2];
const ACTIONS = [
  "send",
  "send",
  "answer",
  "answer",
  "answer",
  "approve",
  "approve",
  "approve",
  "approve",
  "deny",
  "cancel",
  "expire",
  "restart",
];
const WAITS = ["question", "charge", "order"];

/** What a task should be: `at` is what it waits for or its outcome, and `done` is what the outside world saw. */
function next({ at, done }, action) {
  const end = (outcome, afterCharge) =>
    at === "order" ? { at: afterCharge, done: [...done, "refund"] } : { at: outcome, done };
  if (!WAITS.includes(at)) return { at, done };
  if (action === "cancel") return end("canceled", "canceled");
  if (at === "question") return { at: { answer: "charge", expire: "failed_before_effect" }[action] ?? at, done };
  if (action === "approve") return { at: at === "charge" ? "order" : "completed", done: [...done, at] };
  return action === "deny" || action === "expire" ? end("rejected", "failed_after_effect") : { at, done };
}

describe.each(STORES)("any mix of requests, expiry and restarts on %s", (kind) => {
  test("keeps the first terminal state, and runs no effect unapproved or twice", async () => {
    const world = new Map();
    const buy = paying(async (_, task) => {
      const act = (name) => () => void world.set(task.id, [...(world.get(task.id) ?? []), name]);
      const offer = await task.ask("offer", "Which?");
      await task.effect("charge", { args: offer, run: act("charge"), compensate: act("refund") });
      await task.effect("order", { args: offer, run: act("order") });
    });
    const agent = await staged(buy, { kind });
    const seen = (task) => ({
      at: task.outcome ?? task.approval?.effect ?? "question",
      done: world.get(task.id) ?? [],
    });
    const perform = (task, action) => task[action](action === "answer" ? "north" : undefined).catch(() => {});
    const reached = new Set();

    // A rival is sent at the same moment as the action, and the store may take them in either order.
    const step = fc.record({
      action: fc.constantFrom(...ACTIONS),
      slot: fc.constantFrom(...SLOTS),
      rival: fc.constantFrom(undefined, undefined, undefined, undefined, undefined, undefined, "cancel"),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 30 }), async (steps) => {
      const [tasks, models] = [[], []];
      const send = async (slot) => {
        [tasks[slot], models[slot]] = [await agent.send(), { at: "question", done: [] }];
      };
      for (const slot of SLOTS) await send(slot);
      for (const { action, slot, rival } of steps) {
        if (action === "send") await send(slot);
        else if (action === "restart") await agent.restart();
        else if (action === "expire") {
          await agent.advance("8d");
          for (const each of SLOTS) models[each] = next(models[each], action);
        } else if (rival) {
          await Promise.all([perform(tasks[slot], action), perform(tasks[slot], rival)]);
          await tasks[slot].settled();
          const orders = [
            [action, rival],
            [rival, action],
          ].map((order) => order.reduce(next, models[slot]));
          expect(orders).toContainEqual(seen(tasks[slot]));
          models[slot] = seen(tasks[slot]);
        } else {
          await perform(tasks[slot], action);
          models[slot] = next(models[slot], action);
        }
        expect(tasks.map(seen)).toEqual(models);
        for (const { at } of models) reached.add(at);
      }
    });
    const toTheEnd = (last, slot) => ["answer", "approve", "restart", last].map((action) => ({ action, slot }));
    const examples = [[["approve", "deny", "expire"].flatMap(toTheEnd)]];
    await fc.assert(property, { seed: 20, numRuns: 12, endOnFailure: true, examples });
    expect(reached.size).toBe(WAITS.length + 5);
  }, 90_000);
});
