import { CallbackTimeout } from "legate";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { A2AError } from "../../../src/protocol/errors.js";
import { paying, staged, writing } from "../../support/effects.js";
import { host, latch, movableClock } from "../../support/server.js";
import { STORES } from "../../support/stores.js";

const HOUR = 3_600_000;

describe.each(STORES)("waits on %s", (kind) => {
  test("a sleep keeps its time across a restart", async () => {
    const agent = await staged(
      writing((_, task) => task.sleep("nap", 3 * HOUR)),
      { kind },
    );
    const task = await agent.send();
    await agent.advance("2h");
    await agent.restart();
    expect(task.state).toBe("TASK_STATE_WORKING");
    await agent.advance("1h");
    expect(task.outcome).toBe("completed");
  });

  test("a callback has one URL, refuses a body that does not fit, and takes one POST", async () => {
    const urls = new Set<string>();
    const hooked = writing(async (_, task) => {
      const hook = task.callback("hook", { schema: z.object({ ok: z.boolean() }) });
      urls.add(hook.url);
      return { got: await hook.wait(), said: await task.ask("then", "And now?") };
    });
    const agent = await staged(hooked, { kind, replay: true });
    const task = await agent.send();
    const [url] = urls;
    await agent.restart();
    await expect(agent.post(`${url.slice(0, -4)}AAAA`, { ok: true })).rejects.toMatchObject({ code: "NOT_FOUND" });
    await expect(agent.post(url, { ok: "yes" })).rejects.toThrow("does not match the callback's schema");
    await task.settled();
    await agent.post(url, { ok: true });
    await expect(agent.post(url, { ok: false })).rejects.toMatchObject({ code: "CONFLICT" });
    expect((await task.answer("bye")).data).toEqual({ got: { ok: true }, said: "bye" });
    expect(urls.size).toBe(1);
  });

  test("a POST that comes while the handler runs wins its race on every run", async () => {
    const [winners, url, posted] = [new Set(), latch<string>(), latch()];
    const racing = writing(async (_, task) => {
      const hook = task.callback("hook");
      const slow = task.step("slow", () => url.open(hook.url) ?? posted.then(() => "step"));
      const winner = await Promise.race([hook.wait(), slow]);
      await task.effect(`after-${winner}`, { args: null, run: () => void winners.add(winner) });
      await task.ask("then", "And now?");
    });
    const agent = await staged(racing, { kind });
    const task = await agent.start();
    await agent.post(await url, "post");
    posted.open();
    await (await task.settled()).answer("bye");
    expect([task.outcome, [...winners]]).toEqual(["completed", ["post"]]);
  });

  test("of two answers at once, one is taken and the other is told", async () => {
    const caller = await (await host({ ask: writing((_, task) => task.ask("q", "Which?")) }, { kind })).as();
    const { id } = await caller.send();
    const sent = await Promise.allSettled(["a", "b"].map((text) => caller.send({ taskId: id, text })));
    const taken = sent.findIndex(({ status }) => status === "fulfilled");
    expect(sent[1 - taken].reason).toMatchObject({ reason: "UNSUPPORTED_OPERATION" });
    expect((await caller.get(id)).artifacts).toMatchObject([{ parts: [{ text: "ab"[taken] }] }]);
  });

  test("a pause is canceled at once, and one that is never answered expires", async () => {
    const agent = await staged(
      writing((_, task) => task.ask("q", "Which?")),
      { kind },
    );
    const [canceled, forgotten] = [await agent.send(), await agent.send()];
    await canceled.cancel();
    await agent.advance("7d");
    expect([canceled.outcome, forgotten.outcome]).toEqual(["canceled", "failed_before_effect"]);
  });
});

test("a callback that nobody posts to times out, which the handler can catch", async () => {
  const waiting = writing((_, task) =>
    task
      .callback("hook", { timeout: HOUR })
      .wait()
      .catch((error) => String(error instanceof CallbackTimeout)),
  );
  const agent = await staged(waiting, { replay: true });
  const task = await agent.send();
  await agent.advance("1h");
  expect(task.text).toBe("true");
});

test("an answer goes to the newest question, not to one that lost a race", async () => {
  const impatient = writing(async (_, task) => {
    await Promise.race([task.ask("first", "First?"), task.sleep("patience", HOUR)]);
    return task.ask("second", "Second?");
  });
  const agent = await staged(impatient);
  const task = await agent.send();
  await agent.advance("1h");
  expect(task.statusText).toBe("Second?");
  expect((await task.answer("yes")).text).toBe("yes");
});

test("an approval that follows a lost question is what the task shows", async () => {
  const impatient = paying(async (_, task) => {
    await Promise.race([task.ask("first", "First?"), task.sleep("patience", HOUR)]);
    await task.effect("pay", { args: 1, run() {} });
  });
  const agent = await staged(impatient);
  const task = await agent.send();
  await agent.advance("1h");
  expect(task.state).toBe("TASK_STATE_AUTH_REQUIRED");
});

test("of two sleeps that both ran out while the server was down, the shorter wins", async () => {
  const [clock, parked] = [movableClock(), latch()];
  const racing = writing((_, task) => {
    setTimeout(parked.open, 200);
    return Promise.race([2, 1].map((hours) => task.sleep(`for-${hours}`, hours * HOUR).then(() => `${hours}h`)));
  });
  const server = await host({ racing }, { seams: { clock } });
  const caller = await server.as();
  const { id } = await caller.start();
  await parked;
  await server.close();
  clock.advance(3 * HOUR);
  await server.restart();
  expect((await caller.until(id, "COMPLETED")).artifacts[0].parts).toEqual([{ text: "1h" }]);
});

test("results that are committed together reach the handler in the order of a replay", async () => {
  const winners = new Set();
  const racing = writing(async (_, task) => {
    const slowly = async (call) => {
      await call;
      for (let hop = 0; hop < 20; hop++) await null;
      return "first";
    };
    winners.add(await Promise.race([slowly(task.step("a", () => 1)), task.step("b", () => "second")]));
    await task.ask("then", "And now?");
  });
  await (await (await staged(racing)).send()).answer("bye");
  expect([...winners]).toEqual(["first"]);
});

test("a step's error looks the same to the handler on the first run and on a replay", async () => {
  const seen = [];
  const catching = writing(async (_, task) => {
    const failure = Object.assign(new RangeError("No such row"), { code: "E_ROW" });
    const error = await task.step("load", () => Promise.reject(failure)).catch((error) => error);
    seen.push([error instanceof RangeError, error.name, error.message, error.code]);
    await task.ask("then", "And now?");
  });
  await (await (await staged(catching)).send()).answer("bye");
  expect(seen).toEqual(Array(2).fill([false, "RangeError", "No such row", "E_ROW"]));
});

test("an outage while a task resumes puts it off, and does not fail it", async () => {
  const authorize = vi.fn(() => true);
  const agent = await staged(writing((_, task) => task.ask("q", "Which?"), { authorize }));
  const task = await agent.send();
  authorize.mockRejectedValueOnce(new A2AError("UNAVAILABLE", "Away"));
  expect((await task.answer("a")).state).toBe("TASK_STATE_WORKING");
  await agent.advance("1s");
  expect(task.text).toBe("a");
});

test("no artifact is lost when a POST has the handler run again", async () => {
  const [url, posted] = [latch<string>(), latch()];
  const reporting = writing(async (_, task) => {
    const hook = task.callback("hook");
    await task.step("slow", async () => {
      await (url.open(hook.url) ?? posted);
      await task.artifact("inside", "a");
      await task.artifact("file", new Blob(["b"]));
    });
    await task.artifact("after", "c");
  });
  const agent = await staged(reporting);
  const task = await agent.start();
  await agent.post(await url, null);
  posted.open();
  expect((await task.settled()).task.artifacts.map(({ name }) => name)).toEqual(["inside", "file", "after"]);
});
