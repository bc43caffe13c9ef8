import { skill } from "legate";
import { describe, expect, test } from "vitest";
import { buildDelegationTree } from "../../../src/admin/delegations.js";
import { parseConfig } from "../../../src/config/index.js";
import { openDeployment } from "../../../src/deployment/deployment.js";
import { createStore } from "../../../src/store/store.js";
import { SCAN_LIMIT } from "../../../src/store/tenant-tasks.js";
import { copyTask } from "../../support/console.js";
import { host, latch } from "../../support/server.js";
import { STORES } from "../../support/stores.js";

const reading = (run) => skill({ description: "Reads", effect: "read", run });
const skills = {
  echo: reading((text) => text),
  fail: reading(() => Promise.reject(new Error("Broken"))),
  ask: reading((_, task) => task.ask("why", "Why?")),
  lose: skill({ description: "Writes", effect: "write", run: () => Promise.reject(new Error("Lost")) }),
};

async function operate(server, claims = {}) {
  const { call } = await server.as({ agent: "operator", scopes: ["legate.admin"], ...claims });
  const get = (path) => call("GET", `/_legate/${path}`);
  const ids = async (query) => (await get(`tasks?${query}`)).tasks.map(({ id }) => id);
  return { get, ids, cancel: (id) => call("POST", `/_legate/tasks/${id}/cancel`, {}) };
}

describe.each(STORES)("the operators' API on %s", (kind) => {
  test("finds a tenant's tasks by state, outcome, skill, id, context and caller", async () => {
    const server = await host(skills, { kind });
    const [ada, bot] = [await server.as({ agent: "shop", user: "Ada_L" }), await server.as({ agent: "bot" })];
    const done = await ada.send({ skill: "echo", contextId: "order 7" });
    const [failed, asking, lost] = [
      await bot.send({ skill: "fail" }),
      await bot.send({ skill: "ask" }),
      await bot.send({ skill: "lose" }),
    ];
    await (await server.as({ tenant: "globex", agent: "bot" })).send({ skill: "ask", contextId: "order 7" });
    const { get, ids } = await operate(server);

    const expected = {
      "": [done, failed, asking, lost],
      "pageSize=200": [done, failed, asking, lost],
      "state=TASK_STATE_FAILED": [failed, lost],
      "state=TASK_STATE_INPUT_REQUIRED": [asking],
      "outcome=none": [asking],
      "outcome=unknown": [lost],
      "outcome=completed&skill=echo": [done],
      "outcome=completed&skill=fail": [],
      [`q=${failed.id}`]: [failed],
      [`q=${failed.id.slice(-8)}`]: [failed],
      "q=order 7": [done],
      "q=ada_": [done],
      "q=bo&outcome=none": [asking],
      "q=a_a": [],
      "q=%25": [],
      "q=Test": [],
    };
    for (const [query, tasks] of Object.entries(expected)) {
      expect(await ids(query), query).toEqual(
        tasks
          .map(({ id }) => id)
          .sort()
          .reverse(),
      );
    }
    const first = await get("tasks?pageSize=3");
    expect([...first.tasks.map(({ id }) => id), ...(await ids(`pageToken=${first.nextPageToken}`))]).toEqual(
      await ids(""),
    );
    expect((await get("overview")).open).toEqual({ states: { TASK_STATE_INPUT_REQUIRED: 1 }, unknown: 1, exact: true });
    for (const query of ["q=%00", "state=DONE", "pageSize=0", "pageSize=201", "pageSize=1000000", "pageToken=x"]) {
      await expect(ids(query), query).rejects.toMatchObject({ status: 400 });
    }
  });

  test("reads a stretch at a time behind another tenant's tasks, and misses none", async () => {
    const server = await host(skills, { kind });
    const [ours, theirs] = [await server.as(), await server.as({ tenant: "globex" })];
    const [done, lost] = [await ours.send({ skill: "echo" }), await ours.send({ skill: "lose" })];
    const from = Date.now() - 600_000;
    await copyTask(server, done.id, { count: 3, from });
    await copyTask(server, lost.id, { count: 1, from: from + 10 });
    await copyTask(server, (await theirs.send({ skill: "echo" })).id, { count: SCAN_LIMIT + 100, from: from + 1000 });
    const { get, ids } = await operate(server);

    const first = await get("tasks?skill=echo");
    expect(first).toMatchObject({ tasks: [{ id: done.id }], nextPageToken: expect.stringMatching(/^.{13}$/) });
    expect(await get(`tasks?skill=echo&pageToken=${first.nextPageToken}`)).toMatchObject({
      tasks: { length: 3 },
      nextPageToken: "",
    });
    expect(await ids("outcome=unknown")).toHaveLength(2);

    const newer = await get("overview?range=1h");
    const older = await get(`overview?range=1h&pageToken=${newer.nextPageToken}`);
    expect(newer.skills.echo.outcomes).toEqual({ completed: 1 });
    expect(older).toMatchObject({ from: newer.from, nextPageToken: "" });
    expect(older.skills.echo).toEqual({ outcomes: { completed: 3 }, durations: { 25: 3 } });
    expect(older.buckets[Math.floor((from - older.from) / older.step)].outcomes.completed).toBeGreaterThan(0);
  });

  test("gives a timeline in order, and its payloads only on record", async () => {
    const work = reading(async (_, task) => {
      await task.step("load", () => ({ secret: "payload-step" }));
      await task.step("link", () => "https://a.example/_legate/callbacks/a.b.payload-token");
      await task.step("large", () => "😀".repeat(40_000));
      await task.stream("story", async function* () {
        yield* ["payload-", "story"];
      });
      return "payload-result";
    });
    const server = await host({ work }, { kind });
    const { id } = await (await server.as()).send("payload-message");
    const { get } = await operate(server, { scopes: ["legate.view"] });
    const readings = async () => (await get("audit?action=payload.read")).entries;

    const bare = await get(`tasks/${id}`);
    const names = bare.timeline.map((one) => one.name ?? one.state ?? one.kind);
    expect(names.filter((name) => name !== "TASK_STATE_WORKING" && name !== "TASK_STATE_SUBMITTED")).toEqual([
      "message",
      "load",
      "link",
      "large",
      "story",
      "result",
      "TASK_STATE_COMPLETED",
    ]);
    expect(bare.complete).toBe(false);
    expect(JSON.stringify(bare)).not.toContain("payload-");
    expect(await readings()).toEqual([]);

    const shown = JSON.stringify([await get(`tasks/${id}?payloads=true`)]).match(/payload-\w+/g);
    expect(shown).toEqual(["payload-message", "payload-step", "payload-story", "payload-result"]);
    await get(`tasks/${id}?payloads=true`);
    expect(await readings()).toMatchObject([{ task: id, caller: { agent: "operator" } }]);
  });
});

test("a read with `after` waits for the task's next change", async () => {
  const [started, go] = [latch(), latch()];
  const server = await host({ slow: reading(() => Promise.resolve(started.open()).then(() => go)) });
  const { id } = await (await server.as()).start();
  await started;
  const { get } = await operate(server);
  const { task } = await get(`tasks/${id}`);
  const next = get(`tasks/${id}?after=${task.version}`);
  await get("me");
  go.open();
  expect((await next).task).toMatchObject({ outcome: "completed" });
});

test("an admin cancels anyone's task in their tenant, and nobody else can see or cancel it", async () => {
  const server = await host(skills);
  const caller = await server.as();
  const [{ id }, ended] = [await caller.send({ skill: "ask" }), await caller.send({ skill: "echo" })];
  const [admin, viewer] = [await operate(server), await operate(server, { scopes: ["legate.view"] })];
  const [stranger, nobody] = [await operate(server, { tenant: "globex" }), await operate(server, { scopes: [] })];

  await expect(viewer.cancel(id)).rejects.toMatchObject({ status: 403 });
  await expect(stranger.cancel(id)).rejects.toMatchObject({ status: 404 });
  await expect(stranger.get(`tasks/${id}`)).rejects.toMatchObject({ status: 404 });
  expect(await stranger.ids(`q=${id}`)).toEqual([]);
  for (const path of ["tasks", `tasks/${id}`, "overview"])
    await expect(nobody.get(path)).rejects.toMatchObject({ status: 403 });

  await admin.cancel(id);
  expect((await admin.cancel(id)).task.outcome).toBe("canceled");
  expect((await caller.get(id)).status.state).toBe("TASK_STATE_CANCELED");
  expect((await admin.get("audit?action=task.cancel")).entries).toMatchObject([{ task: id }]);
  await expect(admin.cancel(ended.id)).rejects.toMatchObject({ reason: "TASK_NOT_CANCELABLE" });
});

test("a tree of delegations enters only the tenant's own tasks, whichever a peer names", async () => {
  const server = await host(skills);
  const [ours, theirs] = [await server.as(), await server.as({ tenant: "globex" })];
  const [root, own, foreign] = await Promise.all([ours, ours, theirs].map((caller) => caller.send({ skill: "echo" })));
  const journal = [own.id, foreign.id, root.id, "\0"].map((task, name) => ({
    slot: `effect:${name}`,
    value: { name, status: "happened", delegation: { peer: "peer", task } },
  }));
  const deployment = await openDeployment(parseConfig(server.config), { serving: false });
  const tree = await buildDelegationTree(
    createStore(deployment, "Test"),
    { id: root.id, tenant: "acme" },
    journal,
  ).finally(deployment.close);
  expect(tree.map(({ local }) => local?.outcome)).toEqual(["completed", undefined, undefined, undefined]);
});

test.each(STORES)(
  "a long task's timeline has its start, its end and its effect, and marks the gaps, on %s",
  async (kind) => {
    const long = skill({
      description: "Takes many steps",
      effect: "write",
      resumable: true,
      async run(_, task) {
        const steps = (from) => Promise.all(Array.from({ length: 600 }, (_, n) => task.step(`s${from + n}`, () => n)));
        await steps(0);
        await task.effect("pay", { args: {}, run: () => 1 });
        await steps(600);
        return "x".repeat(3_000_000);
      },
    });
    const server = await host({ long }, { kind });
    const { id } = await (await server.as()).send();
    const { timeline, complete } = await (await operate(server, { scopes: ["legate.view"] })).get(
      `tasks/${id}?payloads=true`,
    );
    const ofKind = (wanted) => timeline.filter((one) => one.kind === wanted);
    const steps = ofKind("call").map(({ name }) => name);
    expect([complete, steps.length, steps[0], steps.at(-1)]).toEqual([false, 1000, "s0", "s1199"]);
    expect(ofKind("effect").at(-1)).toMatchObject({ status: "happened", value: 1 });
    expect(ofKind("gap").map(({ of, omitted }) => [of, Math.min(omitted, 3_000_000)])).toEqual([
      ["calls", 200],
      ["characters", 3_000_000],
    ]);
    expect(timeline.at(-1).state).toBe("TASK_STATE_COMPLETED");
  },
);

test.each(STORES)("a page of approvals ends early where they are large, and none is missed, on %s", async (kind) => {
  const server = await host({ pay: skill({ description: "Pays", effect: "external_write", run: () => "" }) }, { kind });
  const caller = await server.as();
  for (let sent = 0; sent < 3; sent++) await caller.send("x".repeat(400_000));
  const { get } = await operate(server, { agent: "boss", scopes: ["legate.approve"] });
  const first = await get("approvals");
  const second = await get(`approvals?pageToken=${first.nextPageToken}`);
  expect([first.approvals.length, second.approvals.length, second.nextPageToken]).toEqual([2, 1, ""]);
});
