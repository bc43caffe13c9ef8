import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { forever, paying, staged, writing } from "../../support/effects.js";
import { host, latch } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { deployed, world } from "../replay/support.js";
import { api, gauge, HOUR } from "./support.js";

const range = (length) => Array.from({ length }, (_, index) => index);

describe.each(STORES)("on %s", (kind) => {
  test("tasks of 200 jobs finish against an API that refuses a third, within their shared limit", {
    timeout: 60_000,
  }, async () => {
    const inFlight = gauge();
    const { url, bodies } = await api(async (response, body, count) => {
      await inFlight.around(() => sleep(1));
      response.writeHead(count % 3 === 0 ? 429 : 200, { "retry-after": "0.005" }).end(body);
    });
    const options = { retry: { attempts: 30, backoff: 1 }, limit: { key: "api", concurrency: 6 } };
    const post = async (job) => {
      const response = await fetch(url, { method: "POST", body: String(job) });
      if (!response.ok) throw response;
      return response.json();
    };
    const jobs = writing((_, task) =>
      task.map("jobs", range(200), (job) => task.step("post", () => post(job), options)),
    );
    const agent = await staged(jobs, { kind });
    const tasks = await Promise.all(range(3).map(() => agent.send()));
    expect(tasks.map(({ data }) => data)).toEqual(Array(3).fill(range(200)));
    expect(bodies.length).toBe(900);
    expect(inFlight.most).toBeLessThanOrEqual(6);
    expect(inFlight.most).toBeGreaterThan(1);
  });
});

test.each([
  ["kept", { keepsRun: () => true }],
  ["replayed after every call", { replay: true }],
])("nested items ask, sleep and wait for approval, with the run %s", async (_, options) => {
  const { done, act } = world();
  const nested = paying((_, task) =>
    task.map("orders", ["a", "b"], (order) =>
      task.map(
        "lines",
        new Set([1, 2]),
        async (line) => {
          await task.sleep("wait", order === "a" ? 2 * HOUR : HOUR);
          const answer = await task.ask("sure", order + line);
          await task.effect("pay", act(answer));
          return answer;
        },
        { concurrency: 1 },
      ),
    ),
  );
  const agent = await deployed(nested, options);
  const task = await agent.send();
  while (!task.outcome && !task.paused) {
    if (task.state === "TASK_STATE_INPUT_REQUIRED") await task.answer(task.statusText);
    else await (task.approval ? task.approve() : agent.advance(HOUR));
  }
  expect(task.data).toEqual([
    ["a1", "a2"],
    ["b1", "b2"],
  ]);
  expect(done.toSorted()).toEqual(["a1", "a2", "b1", "b2"]);
  expect(task.effects[0].name).toBe("orders/1/lines/0/pay");
});

test("no item starts after one has failed", async () => {
  const started = [];
  const failing = writing((_, task) =>
    task.map(
      "jobs",
      range(9),
      (job) => task.step("run", () => (started.push(job) === 1 ? Promise.reject(new Error("No")) : sleep(50))),
      { concurrency: 2 },
    ),
  );
  const task = await (await staged(failing)).send();
  expect([task.error.message, started]).toEqual(["No", [0, 1]]);
});

test("a slot is not held during an approval or a pause", async () => {
  const limit = { key: "one", concurrency: 1 };
  const calls = {
    approval: (task) => task.effect("pay", { args: 1, run() {}, limit }),
    pause: (task) => task.step("s", () => Promise.reject(new Error("No")), { limit, retry: { backoff: HOUR } }),
    free: (task) => task.step("s", () => "ran", { limit }),
  };
  const agent = await staged(paying((text, task) => calls[text](task)));
  const [waiting] = [await agent.send("approval"), await agent.send("pause")];
  expect((await agent.send("free")).text).toBe("ran");
  expect((await waiting.approve()).outcome).toBe("completed");
});

test("a cancel gives back a slot, and ends the wait for one before the effect begins", async () => {
  const limit = { key: "one", concurrency: 1 };
  const [holding, { done, act }] = [latch(), world()];
  let queued = 0;
  const limited = writing((text, task) => {
    if (text === "hold") return task.step("s", () => holding.open() ?? forever(), { limit });
    queued++;
    return task.effect("pay", act(text, { limit }));
  });
  const caller = await (await host({ limited })).as({ scope: "legate.cancel" });
  const start = (text) => caller.start({ text });
  const holder = await start("hold");
  await holding;
  const [canceled, next] = [await start("canceled"), await start("next")];
  await vi.waitFor(() => expect(queued).toBe(2));
  expect((await caller.cancel(canceled.id)).status.state).toBe("TASK_STATE_CANCELED");
  expect(done).toEqual([]);
  await caller.cancel(holder.id);
  await vi.waitFor(async () => expect((await caller.get(next.id)).status.state).toBe("TASK_STATE_COMPLETED"), 10_000);
  expect(done).toEqual(["next"]);
});

test("a replay that waits for a slot on its way to an effect is not taken for a stall", async () => {
  const limit = { key: "one", concurrency: 1 };
  const { done, act } = world();
  const version = (checks) =>
    writing(async (_, task) => {
      await Promise.all(checks.map((ms) => task.step(`check ${ms}`, () => sleep(ms), { limit })));
      await task.effect("pay", act("pay"));
      return task.ask("then", "And now?");
    });
  const agent = await deployed(version([]), {});
  const task = await agent.send();
  await agent.deploy(version([300, 1]));
  expect([(await task.answer("end")).outcome, done]).toEqual(["completed", ["pay"]]);
});

test("perSecond spaces the starts of all tasks", async () => {
  const starts = [];
  const limit = { key: "rate", perSecond: 50 };
  const paced = writing((_, task) =>
    task.map("m", range(4), () => task.step("s", () => starts.push(performance.now()), { limit })),
  );
  const agent = await staged(paced);
  const began = performance.now();
  await Promise.all([agent.send(), agent.send()]);
  expect(starts.filter((at, index) => at - began >= index * 20)).toHaveLength(8);
});

test("a call with looser numbers does not lift the limit of its key", async () => {
  const inFlight = gauge();
  const limits = [{ concurrency: 1 }, { perSecond: 1000 }, { concurrency: 5 }, { concurrency: 1 }];
  const mixed = writing((_, task) =>
    task.map("m", limits, (limit) =>
      task.step("s", () => inFlight.around(() => sleep(20)), { limit: { key: "shared", ...limit } }),
    ),
  );
  expect([(await (await staged(mixed)).send()).outcome, inFlight.most]).toEqual(["completed", 1]);
});
