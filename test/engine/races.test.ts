import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { paying, staged, writing } from "../effects/support.js";
import { host, latch, movableClock } from "../support/server.js";
import { STORES } from "../support/stores.js";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const question = (task) => task.ask("q", "Which?");
const patience = (task) => task.sleep("patience", HOUR);

describe.each([false, true])("the loser of a race, with eager replay %s", (replay) => {
  test.each([
    ["as it is", (task) => Promise.race([question(task), patience(task)])],
    ["behind then", (task) => Promise.race([question(task).then(String), patience(task).then(() => "late")])],
    ["behind finally", (task) => Promise.race([question(task).finally(() => {}), patience(task)])],
    ["in Promise.any", (task) => Promise.any([question(task), patience(task)])],
  ])("is not asked, takes no answer and has no deadline: %s", async (_, race) => {
    const impatient = writing(async (_, task) => {
      await race(task);
      await task.sleep("later", 10 * DAY);
    });
    const agent = await staged(impatient, { replay });
    const task = await agent.send();
    expect(task.statusText).toBe("Which?");
    await agent.advance("1h");
    expect([task.state, task.statusText]).toEqual(["TASK_STATE_WORKING", ""]);
    await expect(task.answer("too late")).rejects.toThrow("not waiting for input");
    await agent.advance("10d");
    expect(task.outcome).toBe("completed");
  });

  test("does not park a handler that has gone on to other work", async () => {
    const quick = writing(async (_, task) => {
      const answer = await Promise.race([question(task), patience(task)]);
      await task.progress("Working on it");
      return sleep(20, answer);
    });
    const task = await (await staged(quick, { replay })).send();
    expect((await task.answer("teal")).text).toBe("teal");
  });

  test("is waited for again when the handler comes back to it", async () => {
    const reminding = writing(async (_, task) => {
      const answer = question(task);
      await Promise.race([answer, task.sleep("first", HOUR)]);
      await Promise.race([answer, task.sleep("second", HOUR)]);
      await sleep(10);
      return await answer;
    });
    const agent = await staged(reminding, { replay });
    const task = await agent.send();
    for (const _ of [1, 2]) {
      await agent.advance("1h");
      expect(task.statusText).toBe("Which?");
    }
    expect((await task.answer("teal")).text).toBe("teal");
  });

  test.each([
    ["Promise.all", (task) => Promise.all([question(task), patience(task)])],
    ["Promise.allSettled", (task) => Promise.allSettled([question(task), patience(task)])],
    ["one callback on both", (task) => Promise.all([question(task).then(String), patience(task).then(String)])],
    [
      "an await beside the race",
      async (task) => {
        const answer = question(task);
        void Promise.race([answer, patience(task)]);
        await answer;
      },
    ],
  ])("is none in %s", async (_, both) => {
    const agent = await staged(
      writing((_, task) => both(task).then(() => "done")),
      { replay },
    );
    const task = await agent.send();
    await agent.advance("1h");
    expect((await task.answer("teal")).text).toBe("done");
  });
});

test.each(STORES)("an approval that lost a race on %s is withdrawn while the handler still runs", async (kind) => {
  const [clock, finish, pay] = [movableClock(), latch(), vi.fn()];
  const impatient = paying(async (_, task) => {
    await Promise.race([task.effect("pay", { args: 1, run: pay }), patience(task)]);
    await task.step("instead", () => finish);
  });
  const server = await host({ impatient }, { kind, seams: { clock } });
  const [caller, approver] = [await server.as(), await server.as({ agent: "ops", scopes: ["legate.approve"] })];
  const { id, metadata } = await caller.send();
  clock.advance(HOUR);
  await vi.waitFor(
    async () => expect((await approver.call("GET", "/_legate/approvals")).approvals).toEqual([]),
    15_000,
  );
  const approving = approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`);
  await expect(approving).rejects.toMatchObject({ status: 404 });
  finish.open();
  await caller.until(id, "COMPLETED");
  expect(pay).not.toHaveBeenCalled();
});
