/** A run learns only what the journal holds, in the journal's order. */
import { setTimeout as sleep } from "node:timers/promises";
import { EffectRefused } from "legate";
import { describe, expect, test } from "vitest";
import { writing } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { askLast, deployed, world } from "./support.js";

const OUTPUTS = {
  progress: (task) => task.progress("Looking"),
  artifact: (task) => task.artifact("note", "Looking"),
  "a file": (task) => task.artifact("note", new Blob(["Looking"]).stream()),
  history: (task) => task.conversation.history(),
};

describe.each(STORES)("on %s", (kind) => {
  test.each(Object.keys(OUTPUTS))("a race that has %s in one branch has one winner", async (output) => {
    const { done, act } = world();
    const booking = writing(async (_, task) => {
      const winner = await Promise.any([
        task.step("air", () => "air").then((name) => OUTPUTS[output](task).then(() => name)),
        task.step("rail", () => "rail"),
      ]);
      await task.effect(`book-${winner}`, act(winner));
      await askLast(task);
    });
    const agent = await deployed(booking, { kind });
    await agent.send("an earlier turn", { contextId: "c" });
    const task = await (await agent.send("book", { contextId: "c" })).answer("bye");
    expect([task.outcome, done.length]).toEqual(["completed", 2]);
  });

  test("branches that push to one list do so in one order", async () => {
    const { done, act } = world();
    const charging = writing(async (_, task) => {
      const list = [];
      await Promise.all(
        ["a", "b", "c"].map(async (item) => {
          await task.step(item, () => item);
          if (item === "a") await task.progress("Slow one");
          list.push(item);
        }),
      );
      await task.effect("charge", act(list));
      await askLast(task);
      return list;
    });
    const task = await (await (await deployed(charging, { kind })).send()).answer("bye");
    expect([task.outcome, done]).toEqual(["completed", [task.data]]);
  });

  test("an error keeps its numbers, booleans and cause on every run, and nothing else", async () => {
    const seen = [];
    const failure = () => {
      const cause = Object.assign(new TypeError("Declined"), { status: 402, request: { token: "secret" } });
      return Object.assign(new Error("No card", { cause }), { code: "E_CARD", retry: false, body: "secret" });
    };
    const refusal = () => Promise.reject(Object.assign(new EffectRefused("No", { cause: failure() }), { status: 409 }));
    const plain = (error) => error && { ...error, message: error.message, cause: plain(error.cause) };
    const paying = writing(async (_, task) => {
      const errors = [
        await task.step("card", () => Promise.reject(failure())).catch(plain),
        await task.effect("pay", { args: 1, run: refusal }).catch(plain),
      ];
      seen.push(errors);
      await askLast(task);
    });
    await (await (await deployed(paying, { kind })).send()).answer("bye");
    const cause = { name: "TypeError", message: "Declined", status: 402 };
    const error = { name: "Error", message: "No card", code: "E_CARD", retry: false, cause };
    const refused = { name: "EffectRefused", message: "No", code: "EFFECT_REFUSED", status: 409, cause: error };
    expect(seen).toEqual(Array(2).fill([error, refused]));
  });

  test("the first run gets a result as it is read back", async () => {
    const { done, act } = world();
    const live = { cents: 5, currency: undefined, change: -0 };
    const paying = writing(
      async (_, task) => {
        const loaded = await task.step("load", () => live);
        const args = { currency: "EUR", ...loaded, sign: Math.sign(1 / loaded.change), same: loaded === live };
        await task.effect("pay", act(args));
      },
      { effect: "external_write" },
    );
    const task = await (await (await deployed(paying, { kind })).send()).approve();
    expect([task.outcome, done]).toEqual([
      "completed",
      [{ currency: "EUR", cents: 5, change: 0, sign: 1, same: false }],
    ]);
  });

  test("an artifact that failed, and that the handler caught, fails again on a replay", async () => {
    let tries = 0;
    async function* flaky() {
      if (++tries === 1) throw new Error("The source broke");
      yield Buffer.from("whole");
    }
    const reporting = writing(async (_, task) => {
      const how = await task.artifact("report", flaky()).catch((error) => error.message);
      await askLast(task);
      return how;
    });
    const task = await (await (await deployed(reporting, { kind })).send()).answer("bye");
    expect([task.text, tries]).toEqual(["The source broke", 1]);
  });
});

test("the log has the stack of a step's error, which the handler is not given", async () => {
  const loadTheOrder = () => Promise.reject(new Error("No such row"));
  const failing = writing((_, task) => task.step("load", () => sleep(1).then(loadTheOrder)));
  expect((await (await deployed(failing, { kind: "sqlite" })).send()).error.stack).toContain("loadTheOrder");
});
