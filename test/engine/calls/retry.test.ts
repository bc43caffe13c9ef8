import { APICallError, RetryError } from "ai";
import { EffectRefused } from "legate";
import { crashTest } from "legate/testing";
import { describe, expect, test } from "vitest";
import { requestedDelay } from "../../../src/engine/calls/retry-after.js";
import { paying, staged, writing } from "../../support/effects.js";
import { agentOf } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { deployed, world } from "../replay/support.js";
import { HOUR, MINUTE } from "./support.js";

/** Throws each error in turn, and then returns the number of calls. */
function failing(...errors) {
  const run = () => {
    if (++run.calls <= errors.length) throw errors[run.calls - 1];
    return run.calls;
  };
  run.calls = 0;
  return run;
}
const busy = (retryAfter = MINUTE) => new EffectRefused("Busy", { retryAfter });

describe.each(STORES)("retry on %s", (kind) => {
  test("a long pause parks the task, and the count of tries survives a restart", async () => {
    const run = failing(new Error("1"), new Error("2"), new Error("3"), new Error("4"));
    const retry = { attempts: 3, backoff: HOUR };
    const flaky = writing((_, task) => task.step("s", run, { retry }).catch(({ message }) => message));
    const agent = await deployed(flaky, { kind });
    const task = await agent.send();
    expect([task.state, run.calls]).toEqual(["TASK_STATE_WORKING", 1]);
    await agent.restart();
    await agent.advance(HOUR / 2 - 1);
    expect(run.calls).toBe(1);
    await agent.advance(HOUR / 2 + 1);
    await agent.restart();
    await agent.advance(2 * HOUR);
    expect([task.text, run.calls]).toEqual(["3", 3]);
  });

  test("one approval covers the tries of an effect that was refused for now", async () => {
    const run = failing(busy(), busy());
    const pay = paying((_, task) => task.effect("pay", { args: 1, run, once: "order", retry: { backoff: 1 } }));
    const agent = await deployed(pay, { kind });
    const task = await (await agent.send()).approve();
    await agent.advance(MINUTE - 1);
    expect([run.calls, task.approval]).toEqual([1, undefined]);
    await agent.advance(HOUR);
    expect([task.outcome, task.data, task.effects.map(({ status }) => status)]).toEqual(["completed", 3, ["happened"]]);
  });
});

test("`when` gets the live error, and ends the tries", async () => {
  const run = failing(Object.assign(new Error("Again"), { body: { again: true } }), new Error("Final"));
  const retry = { attempts: 9, backoff: 1, when: (error) => error.body?.again };
  const task = await (await staged(writing((_, task) => task.step("s", run, { retry })))).send();
  expect([task.error.message, run.calls]).toEqual(["Final", 2]);
});

test("Retry-After is read from the errors of model SDKs and HTTP clients", () => {
  const headers = new Headers({ "Retry-After": "7" });
  const aiError = new APICallError({
    message: "",
    url: "",
    requestBodyValues: {},
    responseHeaders: { "retry-after": "7" },
  });
  const date = { date: "Sun, 06 Nov 1994 08:49:30 GMT", "Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT" };
  const errors = [
    aiError,
    new RetryError({ message: "", reason: "maxRetriesExceeded", errors: [aiError] }),
    { status: 429, headers },
    { headers: { "retry-after": "9", "retry-after-ms": "7000" } },
    new Response(null, { status: 429, headers }),
    new Error("", { cause: new Response(null, { headers }) }),
    { response: { headers: date } },
    busy(7000),
  ];
  expect(errors.map((error) => requestedDelay(error))).toEqual(errors.map(() => 7000));
  const senseless = [
    null,
    "text",
    { headers: { "retry-after": "soon" } },
    { headers: [1] },
    { headers: { a: Object.create(null) } },
  ];
  expect(senseless.map((error) => requestedDelay(error))).toEqual(senseless.map(() => 0));
});

test("an effect that is not idempotent is not tried again after an error that proves nothing", async () => {
  const run = failing(new Error("Timeout"));
  const agent = await staged(writing((_, task) => task.effect("pay", { args: 1, run, retry: { backoff: 1 } })));
  expect([(await agent.send()).outcome, run.calls]).toEqual(["unknown", 1]);
});

test.each([true, false])("a cancel during a pause, with the run kept: %s", async (kept) => {
  const [refused, lost] = [failing(busy()), failing(new Error("Timeout"))];
  const { done, undoable } = world();
  const both = writing((text, task) =>
    task.effect(
      "pay",
      undoable("pay", { run: text === "lost" ? lost : refused, idempotent: true, retry: { backoff: HOUR } }),
    ),
  );
  const agent = await deployed(both, { keepsRun: () => kept });
  const task = await (await agent.send("refused")).cancel();
  expect([task.outcome, task.effects[0].status, refused.calls]).toEqual(["canceled", "not_happened", 1]);
  // Only another try can tell what became of the first.
  const doubtful = await (await agent.send("lost")).cancel();
  expect([doubtful.outcome, lost.calls, done]).toEqual(["canceled", 2, ["undo pay"]]);
});

test("a timer beats an effect that was refused, but not one that may have happened", async () => {
  const runs = { refused: failing(busy(HOUR)), lost: failing(new Error("Timeout")) };
  const racing = writing(async (text, task) => {
    const pay = () => task.effect("pay", { args: 1, run: runs[text], idempotent: true, retry: { backoff: HOUR } });
    const { winner } = await task.race("race", { pay, late: () => task.sleep("late", MINUTE) });
    await task.sleep("after", 2 * HOUR);
    return winner;
  });
  const agent = await staged(racing);
  const tasks = [await agent.send("refused"), await agent.send("lost")];
  await agent.advance(4 * HOUR);
  expect(tasks.map(({ text }) => text)).toEqual(["late", "pay"]);
  expect([runs.refused.calls, runs.lost.calls]).toEqual([1, 2]);
});

test("a refused effect happens once, wherever the server crashes", { timeout: 60_000 }, async () => {
  const fresh = () => {
    const run = failing(busy());
    return agentOf({ only: writing((_, task) => task.effect("pay", { args: 1, run, retry: { backoff: 1 } })) });
  };
  const { commits } = await crashTest(fresh, async (agent) => {
    await agent.send();
    await agent.advance(HOUR);
  });
  expect(commits).toBeGreaterThan(5);
});

test("an async retry.when is awaited", async () => {
  let tries = 0;
  const retry = { backoff: 1, when: async () => tries < 2 };
  const failing = writing((_, task) => task.step("s", () => Promise.reject(new Error(`Try ${++tries}`)), { retry }));
  expect((await (await staged(failing)).send()).error.message).toBe("Try 2");
});
