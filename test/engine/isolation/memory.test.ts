import { execFileSync } from "node:child_process";
import { describe, expect, test, vi } from "vitest";
import { floodWithLargeRequests, HEAP_FLAG } from "../../../bench/load/large-requests.js";
import { estimateBytes } from "../../../src/engine/machine/parsed-bytes.js";
import { spawnServer } from "../../support/process.js";
import { collect } from "../../support/rest.js";
import { host, latch } from "../../support/server.js";
import { reading, replying, stateOf, times } from "../../support/skills.js";
import { AGENT, countIn, SLOW } from "./support.js";

/** A list that takes about this many kB once parsed, and a twentieth of that as JSON. */
const objects = (kilobytes) => ({ data: Array(kilobytes * 16).fill({}) });
const limits = { runningBytes: "1MiB" };
const OVER_SHARE = { status: 429, metadata: { quota: "caller.runningBytes" } };

test(
  "under a 512 MB heap, the largest requests of one caller stop neither the process nor another tenant",
  SLOW,
  async () => {
    const server = await spawnServer(AGENT, { nodeArgs: [HEAP_FLAG] });
    const [flooder, quiet] = [await server.as({ tenant: "loud" }), await server.as({ tenant: "quiet" })];
    const bearer = ({ token }) => `Bearer ${token}`;
    const seen = await floodWithLargeRequests({
      url: server.url,
      flooder: bearer(flooder),
      quiet: bearer(quiet),
      seconds: 2,
    });

    expect(new Set(seen.quiet)).toEqual(new Set([200]));
    expect(new Set(seen.flooder)).toEqual(new Set([200, 429]));
    const accepted = seen.flooder.filter((status) => status === 200).length;
    const completed = async () =>
      (await flooder.list("?status=TASK_STATE_COMPLETED&pageSize=1&historyLength=0")).totalSize;
    await vi.waitFor(async () => expect(await completed()).toBe(accepted), { timeout: 60_000, interval: 500 });
  },
);

test("the estimate is never less than half of what V8 takes", () => {
  const items = [
    () => ({}),
    () => [],
    (n) => n / 2,
    (n) => ({ [`k${n}`]: 0 }),
    (n) => `€${n}`,
    (id) => ({ id, tags: ["a"] }),
  ];
  const lists = items.map((item) => Array.from({ length: 50_000 }, (_, n) => item(n)));
  const script = `
    const used = () => (gc(), process.memoryUsage().heapUsed), kept = [];
    for (const text of JSON.parse(fs.readFileSync(0, "utf8"))) {
      const before = used();
      kept.push(JSON.parse(text));
      console.log(used() - before);
    }`;
  const input = JSON.stringify(lists.map((list) => JSON.stringify(list)));
  const taken = execFileSync(process.execPath, ["--expose-gc", "-e", script], { input, encoding: "utf8" }).split("\n");
  for (const [at, list] of lists.entries()) expect(estimateBytes(list)).toBeGreaterThan(Number(taken[at]) / 2);
  expect(Number(taken[0])).toBeGreaterThan(50_000 * 32);
});

test("a page of tasks ends early by what they take once parsed", SLOW, async () => {
  const server = await host({ echo: reading(() => "ok") }, { limits: { runningBytes: "1GiB" } });
  const caller = await server.as();
  for (let count = 0; count < 3; count++) await caller.start(objects(34_000));
  const page = await caller.list("?historyLength=0");
  expect(page.tasks).toHaveLength(2);
  expect((await caller.list(`?historyLength=0&pageToken=${page.nextPageToken}`)).tasks).toHaveLength(1);
});

test("a task refuses the large answer that would take it past a quarter of the heap, and goes on", SLOW, async () => {
  const server = await spawnServer(AGENT, { nodeArgs: ["--max-old-space-size=128", "--max-semi-space-size=1"] });
  const caller = await server.as();
  const { id: taskId } = await caller.send({ skill: "chat" });
  const answer = () => caller.send({ taskId, text: "x".repeat(6_000_000) }).then(stateOf);
  await answer();
  await vi.waitFor(answer, 10_000);
  const refusal = { status: 400, message: expect.stringContaining("a quarter of the server's heap") };
  await vi.waitFor(() => expect(answer()).rejects.toMatchObject(refusal), 10_000);
  expect(stateOf(await caller.send({ taskId, text: "stop" }))).toBe("COMPLETED");
});

describe("limits.runningBytes", () => {
  test("refuses large sends of a caller over its share, and nothing else", async () => {
    const done = latch();
    const server = await host({ wait: reading(() => done), echo: reading(() => "ok") }, { limits });
    const [loud, other] = [await server.as({ sub: "loud" }), await server.as({ sub: "other" })];
    await loud.start({ skill: "wait", ...objects(5000) });

    await expect(loud.start({ skill: "echo", ...objects(100) })).rejects.toMatchObject(OVER_SHARE);
    // Parsing would have found that this is no request.
    await expect(loud.call("POST", "/message:send", "x".repeat(100_000))).rejects.toMatchObject(OVER_SHARE);
    expect(stateOf(await loud.send({ skill: "echo" }))).toBe("COMPLETED");
    expect(stateOf(await other.send({ skill: "echo", ...objects(100) }))).toBe("COMPLETED");
    done.open();
    await vi.waitFor(() => loud.send({ skill: "echo", ...objects(5000) }));
  });

  test("queues the tasks that do not fit, and loses none", async () => {
    const done = latch();
    const server = await host({ wait: reading(() => done) }, { limits });
    const callers = await times(6, (index) => server.as({ sub: `user-${index}` }));
    const tasks = [];
    for (const caller of callers) tasks.push(await caller.start(objects(400)));
    expect(tasks.map(stateOf)).toEqual([...Array(2).fill("WORKING"), ...Array(4).fill("SUBMITTED")]);
    done.open();
    await times(6, (index) => callers[index].until(tasks[index].id, "COMPLETED"));
  });

  test("counts the journals of tasks that wake, and lets a small task of the same caller past them", async () => {
    const done = latch();
    let woken = 0;
    const run = async (text, task) => {
      if (text === "large") await task.step("load", () => objects(300));
      await task.ask("go", "Go?");
      if (text === "small") return;
      woken++;
      await done;
    };
    const server = await host({ load: reading(run) }, { limits });
    const caller = await server.as();
    const tasks = await times(6, () => caller.send("large"));
    for (const { id } of tasks) await caller.start({ taskId: id });
    expect(stateOf(await caller.send({ taskId: (await caller.send("small")).id }))).toBe("COMPLETED");
    expect(woken).toBe(2);
    done.open();
    await vi.waitFor(async () => expect(await countIn(caller, "COMPLETED")).toBe(7), 10_000);
  });

  test.each([
    ["a reply", (caller, content) => caller.send({ skill: "reply", ...content })],
    ["a send whose task sleeps", (caller, content) => caller.send({ skill: "sleep", ...content })],
    ["a stream whose task sleeps", (caller, content) => collect(caller.stream({ skill: "sleep", ...content }))],
  ])("counts the message of %s until it is answered", async (_, send) => {
    const [began, done] = [latch(), latch()];
    let over = false;
    const sleep = async (_, task) => {
      began.open();
      for (let count = 0; !(await task.step(`over-${count}`, () => over)); count++) await task.sleep(`${count}`, 300);
    };
    const reply = () => {
      began.open();
      return done;
    };
    const server = await host({ reply: replying(reply), sleep: reading(sleep) }, { limits });
    const caller = await server.as();
    const first = send(caller, objects(1000));
    await began;
    await expect(send(caller, objects(1000))).rejects.toMatchObject(OVER_SHARE);
    over = true;
    done.open();
    await first;
    await send(caller, objects(1000));
  });
});
