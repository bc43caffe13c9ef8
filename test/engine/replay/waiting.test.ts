import { setTimeout as sleep } from "node:timers/promises";
import { EffectRefused, WaitTimeout } from "legate";
import pLimit from "p-limit";
import { describe, expect, test, vi } from "vitest";
import { forever, paying, writing } from "../../support/effects.js";
import { textOf } from "../../support/rest.js";
import { host, latch, movableClock } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { askLast, deployed, world } from "./support.js";

const HOUR = 3_600_000;
const questionIn = (task) => textOf(task.status.message);

describe.each(STORES)("questions on %s", (kind) => {
  test("one stays on show until it is answered, and a later one queues", async () => {
    const both = writing((_, task) =>
      Promise.all([
        task.ask("receipt", "Receipt?"),
        task.sleep("soon", 700).then(async () => {
          await task.progress("Nearly there");
          return task.ask("delete", "Delete everything?");
        }),
      ]),
    );
    const agent = await deployed(both, { kind });
    const task = await agent.send();
    const { status } = task.task;
    await agent.advance(1500);
    expect(task.task.status).toEqual(status);
    expect((await task.answer("yes")).statusText).toBe("Delete everything?");
    expect((await task.answer("no")).data).toEqual(["yes", "no"]);
  });

  test("an answer to one that was replaced is not taken for the new one", async () => {
    const clock = movableClock();
    const impatient = writing(async (_, task) => {
      await task.ask("receipt", "Receipt?", { timeout: HOUR }).catch(() => {});
      return task.ask("delete", "Delete everything?");
    });
    const server = await host({ impatient }, { kind, seams: { clock } });
    const caller = await server.as();
    const [read, named, streamed] = [await caller.send(), await caller.send(), await caller.send()];
    clock.advance(HOUR);
    const { tasks } = await vi.waitFor(async () => {
      const page = await caller.list();
      expect(page.tasks.map((task) => task.status.message && questionIn(task))).toEqual(
        Array(3).fill("Delete everything?"),
      );
      return page;
    }, 15_000);
    const answer = ({ id }, metadata?) => caller.send({ taskId: id, text: "yes", metadata });

    await expect(answer(read)).rejects.toThrow("replaced a question");
    await caller.get(read.id);
    await expect(answer(read, read.status.message.metadata)).rejects.toThrow("another question");
    for await (const _ of await caller.subscribe(streamed.id)) break;
    const { metadata } = tasks.find(({ id }) => id === named.id).status.message;
    for (const task of [await answer(read), await answer(named, metadata), await answer(streamed)])
      expect(task.status.state).toBe("TASK_STATE_COMPLETED");
  });

  test("a timeout throws WaitTimeout on every run, and its count survives a bad answer and a restart", async () => {
    const schema = { "~standard": { validate: () => ({ issues: [{ message: "No" }] }) } };
    const waiting = writing(async (_, task) => {
      const late = await task
        .ask("q", "Which?", { timeout: HOUR, schema })
        .catch((error) => error instanceof WaitTimeout);
      return [late, await askLast(task)];
    });
    const agent = await deployed(waiting, { kind });
    const task = await agent.send();
    await agent.advance("30m");
    await task.answer("wrong");
    await agent.restart();
    await agent.advance("30m");
    expect((await task.answer("bye")).data).toEqual([true, "bye"]);
  });
});

describe.each(STORES)("races on %s", (kind) => {
  const patience = (task) => task.sleep("patience", HOUR);
  const RACES = {
    "Promise.race": (task, pay) => Promise.race([pay().then(() => "paid"), patience(task).then(() => "late")]),
    "Promise.race, through a function": (task, pay) =>
      Promise.race([
        (async () => (await pay()) ?? task.step("note", () => "paid"))(),
        patience(task).then(() => "late"),
      ]),
    "Promise.race, with the timer in a function": (task, pay) =>
      Promise.race([pay().then(() => "paid"), (async () => (await patience(task)) ?? "late")()]),
    "task.race": async (task, pay) => {
      const paid = async () => (await pay()) ?? task.step("note", () => sleep(20));
      return (await task.race("payment", { paid, late: () => patience(task) })).winner;
    },
  };

  test.each(Object.keys(RACES))("a timer does not beat an effect that has begun: %s", async (name) => {
    const [clock, began, bank] = [movableClock(), latch(), latch()];
    const run = () => began.open() ?? bank;
    const racing = paying((_, task) => RACES[name](task, () => task.effect("pay", { args: 1, run })));
    const server = await host({ racing }, { kind, seams: { clock }, deadlines: { running: "2h" } });
    const [caller, approver] = [await server.as(), await server.as({ agent: "ops", scopes: ["legate.approve"] })];
    const { id, metadata } = await caller.send();
    await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`);
    await began;
    clock.advance(HOUR);
    // Longer than the server's poll, so that the timer has been found due.
    setTimeout(bank.open, 400);
    expect(textOf((await caller.until(id, "COMPLETED")).artifacts[0])).toBe("paid");
  });

  test.each([false, true])(
    "task.race withdraws an approval through a function, with eager replay %s",
    async (replay) => {
      const { done, act } = world();
      const racing = paying(async (_, task) => {
        const byCard = async () => (await task.step("quote", () => 5)) && (await task.effect("card", act("card")));
        const { winner } = await task.race("payment", { byCard, late: () => patience(task) });
        if (winner === "late") await task.effect("wire", act("wire"));
        return [winner, await askLast(task)];
      });
      const agent = await deployed(racing, { kind, replay });
      const task = await agent.send();
      expect(task.approval.effect).toBe("card");
      await agent.advance("1h");
      expect(task.approval.effect).toBe("wire");
      expect((await task.approve()).approval).toBeUndefined();
      expect([(await task.answer("bye")).data, done]).toEqual([["late", "bye"], ["wire"]]);
    },
  );

  test("a branch that has lost starts no further call, and a stored winner stands", async () => {
    const { done, act } = world();
    const [aborted, delays] = [vi.fn(), [1, 150]];
    const racing = writing(async (_, task) => {
      const delay = delays.shift();
      const slow = async () => {
        await task.step("think", () => sleep(100));
        await task.effect("act", act("act")).catch(aborted);
      };
      const { winner } = await task.race("first", { slow, quick: () => sleep(delay) });
      await task.step("after", () => sleep(200));
      return [winner, await askLast(task)];
    });
    const task = await (await (await deployed(racing, { kind, stall: 5000 })).send()).answer("bye");
    expect([task.data, done]).toEqual([["quick", "bye"], []]);
    expect(aborted.mock.calls[0]).toMatchObject([{ name: "AbortError" }]);
  });

  test("approvalTimeout refuses an effect that has not begun, and withdraws its approval", async () => {
    const { done, act } = world();
    const impatient = paying(async (_, task) => {
      const refusal = await task.effect("pay", act("pay", { approvalTimeout: HOUR })).catch((error) => error);
      return [refusal instanceof EffectRefused && refusal.code, await askLast(task)];
    });
    const agent = await deployed(impatient, { kind });
    const [late, approved] = [await agent.send(), await (await agent.send()).approve()];
    await agent.advance("1h");
    expect([late.approval, (await late.answer("bye")).data]).toEqual([undefined, ["NOT_APPROVED", "bye"]]);
    expect([(await approved.answer("bye")).data, done]).toEqual([[false, "bye"], ["pay"]]);
  });
});

describe.each(STORES)("a module's limiter on %s", (kind) => {
  test("gets its slots back from canceled tasks, whether their steps had begun or were queued", async () => {
    const limit = pLimit(2);
    const limited = writing((text, task) =>
      Promise.all([1, 2, 3].map((n) => limit(() => task.step(`load ${n}`, text === "stuck" ? forever : () => n)))),
    );
    const agent = await deployed(limited, { kind });
    const stuck = [await agent.start("stuck"), await agent.start("stuck")];
    await vi.waitFor(() => expect(limit.pendingCount).toBe(4));
    for (const task of stuck) await task.cancel();
    expect((await agent.send("quick")).data).toEqual([1, 2, 3]);
  });

  test("works in a test that replays after every call", async () => {
    const limit = pLimit(1);
    const limited = writing((_, task) =>
      Promise.all([1, 2, 3].map((n) => limit(() => task.step(`load ${n}`, () => n)))),
    );
    expect((await (await deployed(limited, { kind, replay: true })).send()).data).toEqual([1, 2, 3]);
  });
});

describe.each(STORES)("a suspended run on %s", (kind) => {
  test("goes on where it stood, after the checks of a new run, and is replayed once it has been dropped", async () => {
    const [clock, started, authorize] = [movableClock(), vi.fn(), vi.fn(() => true)];
    const chatting = writing(
      async (_, task) => {
        started();
        for (let round = 0; round < 5; round++) await task.ask(`q${round}`, `${round}?`);
      },
      { authorize },
    );
    const caller = await (await host({ chatting }, { kind, seams: { clock } })).as();
    const { id } = await caller.send();
    for (const next of ["1?", "2?"]) expect(questionIn(await caller.send({ taskId: id }))).toBe(next);
    expect([started.mock.calls.length, authorize.mock.calls.length]).toEqual([1, 3]);
    clock.advance(61_000);
    expect(questionIn(await caller.send({ taskId: id }))).toBe("3?");
    expect(started).toHaveBeenCalledTimes(2);
    authorize.mockReturnValue(false);
    expect((await caller.send({ taskId: id })).status.state).toBe("TASK_STATE_REJECTED");
  });
});
