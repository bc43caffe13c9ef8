import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { collect, textOf } from "../../support/rest.js";
import { host, latch, movableClock } from "../../support/server.js";
import {
  asking,
  EVERYWHERE,
  echo,
  reading,
  replying,
  stateOf,
  times,
  untilAborted,
  writing,
} from "../../support/skills.js";
import { STORES } from "../../support/stores.js";
import { ALL_BINDINGS, wireCaller } from "../../support/wire.js";

const idsOf = ({ tasks }) => tasks.map(({ id }) => id);

describe.each(EVERYWHERE)("tasks on %s and %s", (kind, binding) => {
  async function start(skills) {
    const clock = movableClock();
    const server = await host(skills, { kind, seams: { clock }, ...ALL_BINDINGS });
    return { clock, caller: await wireCaller(server, binding) };
  }

  test("a list is newest first, and its filters agree with its total", async () => {
    const { clock, caller } = await start({ echo, asking });
    const made = [];
    for (const [skill, contextId] of [
      ["echo", "a"],
      ["asking", "a"],
      ["echo", "b"],
      ["asking", "b"],
    ]) {
      clock.advance(1000);
      made.push(await caller.send({ skill, contextId }));
    }
    const { timestamp } = made[2].status;
    for (const [filter, expected] of [
      [{}, [3, 2, 1, 0]],
      [{ contextId: "a" }, [1, 0]],
      [{ status: "TASK_STATE_COMPLETED" }, [2, 0]],
      [{ status: "TASK_STATE_INPUT_REQUIRED" }, [3, 1]],
      [{ status: "TASK_STATE_COMPLETED", contextId: "b" }, [2]],
      [{ status: "TASK_STATE_FAILED" }, []],
      [{ statusTimestampAfter: timestamp }, [3, 2]],
      [{ statusTimestampAfter: timestamp.replace("Z", "001Z") }, [3]],
    ]) {
      const page = await caller.list(filter);
      expect(idsOf(page), JSON.stringify(filter)).toEqual(expected.map((index) => made[index].id));
      expect(page).toMatchObject({ totalSize: expected.length, nextPageToken: "", pageSize: 50 });
    }
    expect((await caller.list()).tasks[1]).not.toHaveProperty("artifacts");
    expect((await caller.list({ includeArtifacts: true })).tasks[1]).toEqual(made[2]);
  });

  test("pages give each task once, while new ones arrive", async () => {
    const { clock, caller } = await start({ echo, asking });
    const made = await times(12, (n) => caller.send({ skill: n % 2 ? "echo" : "asking" }));
    const pages = [await caller.list({ pageSize: 4 })];
    clock.advance(1000);
    await caller.send({ skill: "echo" });
    for (const _ of [2, 3]) pages.push(await caller.list({ pageSize: 4, pageToken: pages.at(-1).nextPageToken }));
    expect(pages.flatMap(idsOf).sort()).toEqual(idsOf({ tasks: made }).sort());
    expect(pages[2]).toMatchObject({ nextPageToken: "", totalSize: 13 });
    await expect(caller.list({ pageToken: "1.2.3" })).rejects.toMatchObject({ field: "pageToken" });
  });

  test("historyLength keeps the latest messages, and 0 is not the same as none", async () => {
    const { caller } = await start({ asking });
    const { id, history } = await caller.send("first", { configuration: { historyLength: 1 } });
    expect(history.map(textOf)).toEqual(["Which colour?"]);
    expect((await caller.send({ taskId: id, text: "teal" }, { configuration: { historyLength: 0 } })).history).toBe(
      undefined,
    );
    const all = ["first", "Which colour?", "teal"];
    for (const [more, expected] of [
      [{}, all],
      [{ historyLength: 9 }, all],
      [{ historyLength: 2 }, all.slice(1)],
      [{ historyLength: 0 }],
    ]) {
      expect((await caller.get(id, more)).history?.map(textOf)).toEqual(expected);
      expect((await caller.list(more)).tasks[0].history?.map(textOf)).toEqual(expected);
    }
  });

  test("a waiting task is canceled at once, a second cancel gives it again, and it takes no answer", async () => {
    const { caller } = await start({ asking });
    const { id } = await caller.send();
    await expect(caller.send({ taskId: id, contextId: "other" })).rejects.toMatchObject({ field: "message.contextId" });
    const canceled = await caller.cancel(id);
    expect([stateOf(canceled), canceled.metadata.legate.outcome]).toEqual(["CANCELED", "canceled"]);
    expect(await caller.cancel(id)).toEqual(canceled);
    await expect(caller.send({ taskId: id })).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
  });

  test("when a cancel races completion, the first terminal state stays", async () => {
    const gates = Array.from({ length: 12 }, () => latch());
    const { caller } = await start({ race: reading((n) => gates[n].then(() => "done")) });
    const raced = await times(12, async (n) => {
      const { id } = await caller.start(`${n}`);
      const canceling = caller.cancel(id).then(stateOf, ({ code }) => code);
      await (n === 0 ? canceling : sleep(n * 3));
      gates[n].open();
      return { id, told: await canceling };
    });
    for (const { id, told } of raced) {
      const [, ...events] = await caller.all("SubscribeToTask", { id }, { "last-event-id": "2" });
      const expected = { CANCELED: ["CANCELED"], TASK_NOT_CANCELABLE: [undefined, "COMPLETED"] }[told];
      expect(events.map(({ statusUpdate }) => stateOf(statusUpdate))).toEqual(expected);
      expect(stateOf(await caller.get(id))).toBe(expected.at(-1));
    }
  });
});

describe.each(STORES)("deadlines on %s", (kind) => {
  test.each([
    ["read", reading, "failed_before_effect"],
    ["write", writing, "unknown"],
  ])("a %s handler that runs too long is aborted, and its task fails", async (_, define, outcome) => {
    const [clock, started] = [movableClock(), latch<AbortSignal>()];
    const stuck = define((_, task) => new Promise(() => started.open(task.signal)));
    const caller = await (await host({ stuck }, { kind, seams: { clock } })).as();
    const sending = caller.send();
    const signal = await started;
    clock.advance(15 * 60_000);
    const task = await sending;
    expect([stateOf(task), task.metadata.legate.outcome, signal.aborted]).toEqual(["FAILED", outcome, true]);
    expect(textOf(task.status.message)).toContain("deadline");
  });

  test("a skill's own timeout bounds a task and a reply", async () => {
    const skills = { run: reading(untilAborted, { timeout: 30 }), reply: replying(untilAborted, { timeout: 30 }) };
    const caller = await (await host(skills, { kind })).as();
    expect(stateOf(await caller.send({ skill: "run" }))).toBe("FAILED");
    await expect(caller.send({ skill: "reply" })).rejects.toMatchObject({ status: 500 });
  });

  test("a question that is never answered holds no place among the running, and expires after a restart", async () => {
    const clock = movableClock();
    const server = await host({ asking }, { kind, seams: { clock }, limits: { running: 1 } });
    const caller = await server.as();
    const [{ id }, second] = [await caller.send(), await caller.send()];
    expect(stateOf(second)).toBe("INPUT_REQUIRED");
    await server.restart();
    const following = await caller.subscribe(id);
    clock.advance(7 * 24 * 3_600_000);
    const { statusUpdate } = (await collect(following)).at(-1);
    expect([stateOf(statusUpdate), statusUpdate.metadata.legate.outcome]).toEqual(["FAILED", "failed_before_effect"]);
  });

  test("tasks beyond limits.running wait their turn", async () => {
    const held = latch();
    const run = vi.fn(() => held);
    const caller = await (await host({ slow: reading(run) }, { kind, limits: { running: 2 } })).as();
    const tasks = await times(5, () => caller.start());
    expect([run.mock.calls.length, (await caller.list("?status=TASK_STATE_SUBMITTED")).totalSize]).toEqual([2, 3]);
    held.open();
    for (const { id } of tasks) await caller.until(id, "COMPLETED");
  });
});
