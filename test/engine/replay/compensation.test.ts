/** A compensation is never dropped. */
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { writing } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { askLast, deployed, world } from "./support.js";

const away = () => Promise.reject(new Error("503"));
const ordering = (options, before = (_task) => {}) =>
  writing(async (_, task) => {
    await before(task);
    await task.effect("charge", options);
    await askLast(task);
  });

describe.each(STORES)("on %s", (kind) => {
  test("a new step on the way to it runs, and one after it does not", async () => {
    const { done, undoable } = world();
    const agent = await deployed(ordering(undoable("charge")), { kind });
    const task = await agent.send();
    await agent.deploy(
      writing(async (_, task) => {
        await task.progress("Checking");
        await task.step("check", () => done.push("check"));
        await task.effect("charge", undoable("charge"));
        await task.step("after", () => done.push("after"));
      }),
    );
    expect([(await task.cancel()).outcome, done]).toEqual(["canceled", ["charge", "check", "undo charge"]]);
  });

  test.each([
    ["is behind a new question", ({ undoable }) => ordering(undoable("charge"), (task) => task.ask("sure", "Sure?"))],
    ["was taken out", ({ act }) => ordering(act("charge"))],
    ["belongs to an effect that is gone", () => writing(() => "nothing")],
  ])("one that %s pauses the task, and runs after a rollback", async (_, changed) => {
    const bank = world();
    const first = ordering(bank.undoable("charge"));
    const agent = await deployed(first, { kind });
    const task = await agent.send();
    await agent.deploy(changed(bank));
    expect((await task.cancel()).paused).toMatchObject({ reason: "diverged", call: 'task.effect("charge")' });
    await agent.deploy(first, "1.0.0");
    expect([task.outcome, bank.done]).toEqual(["canceled", ["charge", "undo charge"]]);
  });

  test("the pause of a canceled task names the effect that took the old one's place", async () => {
    const { undoable } = world();
    const agent = await deployed(ordering(undoable("charge")), { kind });
    const task = await agent.send();
    await agent.deploy(writing((_, task) => task.effect("bill", undoable("charge"))));
    expect((await task.cancel()).paused.problem).toContain('It made task.effect("bill")');
  });

  test("it runs although the task's input would no longer fit", async () => {
    const { done, undoable } = world();
    let late = false;
    const input = z.string().refine(() => !late, "must be in the future");
    const task = await (await deployed({ ...ordering(undoable("charge")), input }, { kind })).send("tomorrow");
    late = true;
    expect([(await task.cancel()).outcome, done]).toEqual(["canceled", ["charge", "undo charge"]]);
  });

  test.each([
    [true, "done", 2],
    [false, "failed", 1],
  ])("one that throws, with idempotent %s, ends %s", async (idempotent, compensation, tries) => {
    const compensate = vi.fn().mockImplementationOnce(away);
    const agent = await deployed(ordering({ args: 1, run() {}, idempotent, compensate }), { kind });
    expect((await (await agent.send()).cancel()).effects).toMatchObject([{ compensation }]);
    expect(new Set(compensate.mock.calls.map(([, { key }]) => key)).size).toBe(1);
    expect(compensate).toHaveBeenCalledTimes(tries);
  });

  test("one that succeeds frees its once, and one that fails does not", async () => {
    const compensate = vi.fn().mockReturnValueOnce(undefined).mockImplementation(away);
    const agent = await deployed(ordering({ args: 1, run() {}, once: "order:7", compensate }), { kind });
    await (await agent.send()).cancel();
    const again = await agent.send();
    expect(again.effects).toMatchObject([{ status: "happened" }]);
    await again.cancel();
    expect((await agent.send()).outcome).toBe("rejected");
  });

  test("a compensation that was cut off leaves its effect's place in the journal as it was", async () => {
    const { done, act, undoable } = world();
    const compensate = vi.fn().mockImplementationOnce(() => new Promise(() => {}));
    const racing = writing(async (_, task) => {
      const charging = task.effect("charge", act("charge", { idempotent: true, compensate }));
      const timer = (async () => await task.sleep("patience", 1000))();
      const winner = await Promise.race([charging.then(() => "charged"), timer.then(() => "late")]);
      await task.effect("ship", undoable(winner));
      await task.sleep("later", 2000).then(() => askLast(task));
    });
    const agent = await deployed(racing, { kind });
    const task = await agent.send();
    await agent.advance("2s");
    const canceling = task.cancel();
    await vi.waitFor(() => expect(compensate).toHaveBeenCalled(), 10_000);
    await agent.restart();
    expect([(await canceling).outcome, done]).toEqual(["canceled", ["charge", "charged", "undo charged"]]);
  });
});
