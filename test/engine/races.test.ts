import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { paying, staged, writing } from "../support/effects.js";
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

  test("does not go on when its time comes while the task waits for something else", async () => {
    const escalate = vi.fn();
    const escalating = writing(async (_, task) => {
      await Promise.race([question(task), patience(task).then(() => task.effect("escalate", { run: escalate }))]);
      await task.sleep("later", DAY);
      await task.ask("more", "Anything else?");
    });
    const agent = await staged(escalating, { replay });
    const task = await (await agent.send()).answer("teal");
    await agent.advance("1d");
    expect([(await task.answer("no")).outcome, escalate.mock.calls]).toEqual(["completed", []]);
  });

  test("gives what came meanwhile when the handler comes back to it", async () => {
    const returning = writing(async (_, task) => {
      const timer = patience(task).then(() => "rang");
      await Promise.race([question(task), timer]);
      await task.sleep("later", DAY);
      await task.step("work", () => sleep(20));
      return await Promise.race([task.ask("more", "Anything else?"), timer]);
    });
    const agent = await staged(returning, { replay });
    const task = await (await agent.send()).answer("teal");
    await agent.advance("1d");
    expect(task.text).toBe("rang");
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
    [
      "an await beside a race that is written by hand",
      (task) => {
        const [answer, timer] = [question(task), patience(task)];
        const awaiting = (async () => await answer)();
        void new Promise((resolve, reject) => [answer, timer].map((call) => call.then(resolve, reject)));
        return awaiting;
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

test("a callback that lost a race does not go on when it is posted to", async () => {
  const ship = vi.fn();
  let url: string;
  const impatient = writing(async (_, task) => {
    const paid = task.callback("paid");
    url = paid.url;
    await Promise.race([paid.wait().then(() => task.effect("ship", { run: ship })), question(task)]);
    await task.ask("more", "Anything else?");
  });
  const caller = await (await host({ impatient })).as();
  const { id } = await caller.send();
  await caller.send({ taskId: id });
  const posted = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body: "{}" });
  expect(posted.ok).toBe(true);
  await caller.until(id, "INPUT_REQUIRED");
  await caller.send({ taskId: id });
  expect(ship).not.toHaveBeenCalled();
});

test.each([
  ["stays undone", false],
  ["runs when the handler comes back to it", true],
])("an effect whose approval lost a race, and that policy then allows, %s", async (_, comesBack) => {
  const [clock, pay] = [movableClock(), vi.fn()];
  const impatient = writing(async (_, task) => {
    const paying = task.effect("pay", { args: 1, run: pay });
    await Promise.race([paying, patience(task)]);
    await question(task);
    await task.step("work", () => sleep(20));
    if (comesBack) await paying;
  });
  const rules = [{ name: "ask", when: 'action == "legate.effect"', verdict: "review" }];
  const strict = await host({ impatient }, { seams: { clock }, policy: { rules } });
  const caller = await strict.as();
  const { id, status } = await caller.send();
  expect(status.state).toBe("TASK_STATE_AUTH_REQUIRED");
  clock.advance(HOUR);
  await caller.until(id, "INPUT_REQUIRED");
  await strict.close();
  const { store, secret } = strict.config;
  const lenient = await host({ impatient }, { seams: { clock }, issuer: strict.issuer, store, secret });
  const { metadata } = await (await lenient.as()).send({ taskId: id });
  expect([metadata.legate.outcome, pay.mock.calls.length]).toEqual(["completed", Number(comesBack)]);
});
