import { EffectRefused, skill } from "legate";
import { describe, expect, test, vi } from "vitest";
import { forever, paying, staged, writing } from "../../support/effects.js";
import { host, latch } from "../../support/server.js";
import { STORES } from "../../support/stores.js";

const lost = () => Promise.reject(new Error("socket hang up"));
const attempts = (...list) => vi.fn(() => list.shift()());
const pay = (options) => writing((_, task) => task.effect("pay", { args: 5, ...options }));

describe("an effect that gives no answer", () => {
  const declined = () => Promise.reject(new EffectRefused("Declined"));
  test.each([
    ["is unknown with no way to ask", {}, [lost], "unknown"],
    ["happened if reconcile finds it", { reconcile: () => "paid" }, [lost], "completed"],
    ["is unknown while it may still land", { reconcile: () => null, settleAfter: 60_000 }, [lost], "unknown"],
    ["did not happen once it cannot land", { reconcile: () => null, settleAfter: 0 }, [lost], "failed_before_effect"],
    ["is unknown if reconcile fails", { reconcile: lost, settleAfter: 0 }, [lost], "unknown"],
    ["is tried again if idempotent", { idempotent: true }, [lost, () => "paid"], "completed"],
    ["stays unknown when only the retry is refused", { idempotent: true }, [lost, declined], "unknown"],
    [
      "did not happen if it was ruled out before the refused retry",
      { idempotent: true, reconcile: () => null, settleAfter: 0 },
      [lost, declined],
      "failed_before_effect",
    ],
  ])("%s", async (_, options, answers, outcome) => {
    const run = attempts(...answers);
    expect((await (await staged(pay({ run, ...options }))).send()).outcome).toBe(outcome);
    expect(run).toHaveBeenCalledTimes(answers.length);
    expect(new Set(run.mock.calls.map(([, { key }]) => key)).size).toBe(1);
  });

  test("ends the task whatever the handler catches", async () => {
    const [caught, after] = [vi.fn(), vi.fn()];
    const swallowing = writing(async (_, task) => {
      await task.effect("pay", { args: 1, run: lost }).catch(caught);
      await task.effect("again", { args: 1, run: after });
    });
    expect((await (await staged(swallowing)).send()).effects).toMatchObject([{ name: "pay", status: "unknown" }]);
    expect(caught.mock.calls).toMatchObject([[{ name: "AbortError" }]]);
    expect(after).not.toHaveBeenCalled();
  });
});

test("an effect that the handler did not await is finished before the task completes", async () => {
  const run = vi.fn();
  const agent = await staged(writing((_, task) => void task.effect("pay", { args: 1, run })));
  expect(await agent.send()).toMatchObject({ outcome: "completed", effects: [{ status: "happened" }] });
  expect(run).toHaveBeenCalledOnce();
});

test("a read skill cannot have an effect", async () => {
  const run = vi.fn();
  const agent = await staged(
    writing((_, task) => task.effect("pay", { args: 1, run }), { effect: "read", resumable: undefined }),
  );
  expect((await agent.send()).statusText).toContain("is in a read skill");
  expect(run).not.toHaveBeenCalled();
});

describe.each(STORES)("effects on %s", (kind) => {
  test("a charge that lands after reconcile said null is not made again", async () => {
    const [landing, charges] = [latch(), []];
    const run = vi.fn(() => landing.then(() => charges.push("charge")));
    const reconcile = vi.fn(() => charges[0] ?? null);
    const agent = await staged(pay({ run, reconcile, settleAfter: 60_000 }), { kind });
    const task = await agent.start();
    await vi.waitFor(() => expect(run).toHaveBeenCalled());
    await agent.restart();
    await task.settled();
    landing.open();
    await agent.advance("1h");
    expect(reconcile).toHaveLastReturnedWith(null);
    expect([task.outcome, charges]).toEqual(["unknown", ["charge"]]);
  });

  test("one of twenty tasks with the same once pays, and another tenant's is its own", async () => {
    const run = vi.fn();
    const agent = await staged(pay({ run, once: "invoice:7" }), { kind });
    const tasks = await Promise.all(Array.from({ length: 20 }, () => agent.send()));
    expect(tasks.map((task) => task.outcome).sort()).toEqual(["completed", ...Array(19).fill("rejected")]);
    expect((await agent.as({ tenant: "other" }).send()).outcome).toBe("completed");
    expect(run).toHaveBeenCalledTimes(2);
  });

  test("an operator settles an unknown outcome once, which frees its once", async () => {
    const server = await host({ pay: pay({ run: attempts(lost, () => "paid"), once: "invoice:7" }) }, { kind });
    const caller = await server.as();
    const { id } = await caller.send();
    const settle = async (claims) =>
      (await server.as(claims)).call("POST", `/_legate/tasks/${id}/settle`, {
        happened: false,
        note: "Not at the bank",
      });
    expect((await caller.send()).metadata.legate.outcome).toBe("rejected");
    await expect(settle({})).rejects.toMatchObject({ status: 403 });
    await expect(settle({ tenant: "other", scopes: ["legate.admin"] })).rejects.toMatchObject({ status: 404 });
    await settle({ agent: "ops", scopes: ["legate.admin"] });
    await expect(settle({ agent: "ops", scopes: ["legate.admin"] })).rejects.toMatchObject({ status: 409 });
    expect(await caller.get(id)).toMatchObject({
      status: { state: "TASK_STATE_FAILED" },
      metadata: { legate: { outcome: "failed_before_effect", settlement: { note: "Not at the bank" } } },
    });
    expect((await caller.send()).metadata.legate.outcome).toBe("completed");
  });

  test("a cancel before an effect prevents it, and withdraws its approval", async () => {
    const run = vi.fn();
    const task = await (
      await staged(
        paying((_, task) => task.effect("pay", { args: 1, run })),
        { kind },
      )
    ).send();
    expect(await task.cancel()).toMatchObject({ outcome: "canceled", effects: [], approval: undefined });
    expect(run).not.toHaveBeenCalled();
  });

  test("a cancel during an effect waits for its result, and starts nothing more", async () => {
    const [began, answer, next] = [latch(), latch(), vi.fn()];
    const two = writing(async (_, task) => {
      task.signal.addEventListener("abort", () => answer.open());
      await task.effect("pay", { args: 1, run: () => Promise.all([began.open(), answer]).then(() => "paid") });
      await task.effect("ship", { args: 1, run: next });
    });
    const task = await (await staged(two, { kind })).start();
    await began;
    expect(await task.cancel()).toMatchObject({ outcome: "canceled", effects: [{ name: "pay", status: "happened" }] });
    expect(next).not.toHaveBeenCalled();
  });

  test("a cancel after effects compensates newest first, and reports the one that failed", async () => {
    const undone = [];
    const three = writing(async (_, task) => {
      await task.effect("a", { args: "a", run() {}, compensate: (name) => undone.push(name) });
      await task.effect("b", { args: "b", run() {} });
      await task.effect("c", { args: "c", run() {}, compensate: (name) => undone.push(name) && lost() });
      await task.ask("more", "More?");
    });
    const agent = await staged(three, { kind });
    const task = await agent.send();
    await agent.restart();
    await task.cancel();
    expect([task.outcome, undone]).toEqual(["canceled", ["c", "a"]]);
    expect(task.effects.map((effect) => effect.compensation)).toEqual(["done", undefined, "failed"]);
  });
});

test.each([
  ["an effect in flight is unknown", (task, hold) => task.effect("slow", { args: 1, run: hold }), "unknown", "not_run"],
  ["earlier effects are compensated", (task, hold) => task.step("slow", hold), "failed_after_effect", "done"],
])("at the deadline %s", async (_, stall, outcome, compensation) => {
  const began = latch();
  const slow = writing(async (_, task) => {
    await task.effect("pay", { args: 1, run() {}, compensate() {} });
    await stall(task, () => began.open() ?? forever());
  });
  const agent = await staged(slow);
  const task = await agent.start();
  await began;
  await agent.advance("15m");
  await task.settled();
  expect([task.outcome, task.effects[0].compensation]).toEqual([outcome, compensation]);
});

test("a skill that is one effect waits for approval before it starts, and is unknown if cut off", async () => {
  const run = vi.fn(forever);
  const agent = await staged(skill({ description: "Wipe", effect: "destructive", run }));
  const task = await agent.send("disk 3");
  expect(task.approval).toMatchObject({ args: "disk 3", class: "destructive" });
  expect(run).not.toHaveBeenCalled();
  const approved = task.approve();
  await vi.waitFor(() => expect(run).toHaveBeenCalled());
  await agent.restart();
  expect((await approved).outcome).toBe("unknown");
  expect(run).toHaveBeenCalledOnce();
});
