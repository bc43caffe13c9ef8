import { agent, skill } from "legate";
import { testAgent } from "legate/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { quotasSchema } from "../../src/config/quotas.js";
import { Quotas } from "../../src/gate/quotas/quotas.js";
import { RiskCounter } from "../../src/gate/quotas/risk.js";
import {
  BINDINGS,
  bearer,
  commandsOn,
  eventually,
  expectDone,
  expectRefused,
  gated,
  nextNode,
  vaultOf,
} from "../support/gate.js";
import { restCaller, textOf } from "../support/rest.js";
import { latch } from "../support/server.js";
import { STORES } from "../support/stores.js";

const hourly = (rate) => ({ rate, per: "1h" });
const full = (quota) => ({ status: 429, metadata: { quota } });

test("a caller who keeps calling keeps its debt, however many others are seen", () => {
  const quotas = new Quotas(quotasSchema.parse({ caller: hourly(1) }), { shared: false });
  const request = (owner) => () => quotas.countRequest({ owner, caller: { agent: "a" } });
  for (const owner of ["busy", "gone"]) request(owner)();
  for (let other = 0; other < 110_000; other++) {
    request(String(other))();
    if (other % 10_000 === 9999) expect(request("busy")).toThrow(/quota/);
  }
  expect(request("gone")).not.toThrow();
});

test.each(BINDINGS)("a flooding caller on %s gets 429 and does not use up its tenant's rate", async (binding) => {
  const server = await gated({ quotas: { caller: hourly(3), tenant: hourly(5), agents: { vip: { rate: "none" } } } });
  const [flooder, vip] = await Promise.all(
    ["flooder", "vip"].map(async (agent) => bearer(await server.issuer.token({ agent }))),
  );
  const answers = await Promise.all(Array.from({ length: 10 }, () => server.send(binding, flooder)));
  const refused = answers.filter(({ error }) => error);
  expect(refused).toHaveLength(7);
  expectRefused(refused[0], 429, /caller/);
  expect(Number(refused[0].headers["retry-after"])).toBeGreaterThan(1000);
  for (let send = 0; send < 2; send++) expectDone(await server.send(binding, vip));
  expectRefused(await server.send(binding, vip), 429, /tenant/);
});

test("a skill has a rate of its own, and anonymous callers share theirs", async () => {
  const open = skill({ description: "Open", effect: "read", anonymous: true, run: () => "hi" });
  const server = await gated({ skills: { open }, quotas: { skills: { echo: hourly(1) }, anonymous: hourly(2) } });
  const [first, second] = await Promise.all(["a", "b"].map((agent) => server.as({ agent })));
  await first.send({ skill: "echo" });
  await expect(second.send({ skill: "echo" })).rejects.toMatchObject(full("skill.rate"));
  for (const binding of BINDINGS.slice(1)) expectDone(await server.send(binding, {}, { skill: "open" }));
  expectRefused(await server.send("JSONRPC", {}, { skill: "open" }), 429, /Anonymous/);
  await second.send({ skill: "open" });
});

test("a task stops at its budget", async () => {
  let steps = 0;
  const loop = skill({
    description: "Loop",
    effect: "read",
    async run(_, task) {
      for (let step = 0; step < 10; step++) await task.step(`step-${step}`, () => ++steps);
    },
  });
  const caller = await (await gated({ skills: { loop }, quotas: { task: { steps: 3 } } })).as();
  expect(textOf((await caller.send({ skill: "loop" })).status.message)).toMatch(/budget of 3 steps/);
  expect(steps).toBe(3);
});

test.each([
  ["effects", (task, name) => task.effect(name, { args: {}, run: () => 1 })],
  ["delegations", (task, name) => task.delegate(name, { peer: "other", input: "Go", output: z.string() })],
])("a task may use all of its budget of %s, and no more", async (kind, call) => {
  const loop = skill({
    description: "Loop",
    effect: "write",
    resumable: true,
    peers: ["other"],
    async run(count, task) {
      for (let made = 0; made < Number(count); made++) await call(task, `call-${made}`);
    },
  });
  const looping = agent({ name: "Loop", description: "Loops", version: "1.0.0", skills: { loop } });
  await using app = await testAgent(looping, {
    config: { quotas: { task: { [kind]: 3 } } },
    peers: { other: () => "Done" },
  });
  expect((await app.send("3")).outcome).toBe("completed");
  expect((await app.send("4")).statusText).toMatch(`budget of 3 ${kind}`);
});

test("risk counts age out, and a jump is measured against the usual minute", () => {
  const behaviour = new RiskCounter();
  for (let minute = 0; minute < 3; minute++) {
    behaviour.current = { requests: 100, denials: 1, probes: 0 };
    behaviour.rotateWindow();
  }
  behaviour.current.requests = 550;
  expect(behaviour.risk).toEqual({ denials: 3, probes: 0, requests: 550, jump: 5 });
  expect(Array.from({ length: 11 }, () => behaviour.rotateWindow()).indexOf(false)).toBe(10);
});

describe.each(STORES)("on %s", (kind) => {
  test("sends at once cannot pass the limit on running tasks, and a retry is not held to it", async () => {
    const release = latch();
    onTestFinished(() => release.open());
    const hold = skill({ description: "Hold", effect: "read", run: () => release });
    const server = await gated({ kind, skills: { hold }, quotas: { caller: { running: 3 } } });
    const caller = await server.as();
    const first = await caller.start({ skill: "hold", messageId: "first" });
    const others = await Promise.allSettled(Array.from({ length: 12 }, () => caller.start({ skill: "hold" })));
    expect(others.filter(({ status }) => status === "fulfilled")).toHaveLength(2);
    for (const binding of BINDINGS) expectRefused(await server.send(binding, bearer(caller.token)), 429, /3 running/);
    expect((await caller.start({ skill: "hold", messageId: "first" })).id).toBe(first.id);
    await (await server.as({ agent: "other" })).send({ skill: "echo" });
    release.open();
    await eventually(() => caller.send({ skill: "echo" }));
  });

  test("waiting tasks and stored bytes count on the next node too", async () => {
    const open = skill({ description: "Open", effect: "read", anonymous: true, run: (_, task) => task.ask("a", "?") });
    const quotas = { tenants: { acme: { waiting: 2 } }, caller: { storedBytes: "10kB" }, anonymous: { waiting: 1 } };
    const server = await gated({ kind, skills: { open }, quotas });
    const anonymous = restCaller(() => server.url, undefined);
    await anonymous.send({ skill: "open" });
    await expect(anonymous.send({ skill: "open" })).rejects.toMatchObject(full("anonymous.waiting"));
    for (const agent of ["a", "b"]) await (await server.as({ agent })).send({ skill: "ask" });
    await (await server.as({ tenant: "big" })).send({ skill: "echo", text: "x".repeat(6000) });

    const next = await nextNode(server, kind);
    await expect((await next.as()).send({ skill: "ask" })).rejects.toMatchObject(full("tenant.waiting"));
    await expect((await next.as({ tenant: "big" })).send({ skill: "echo" })).rejects.toMatchObject(
      full("caller.storedBytes"),
    );
  });

  test("nodes charge each other's requests and risk, once", async () => {
    const options = { storage: await vaultOf(await gated({ kind })), agent: "Shared", shared: true };
    const [here, there] = [0, 1].map(() => new Quotas(quotasSchema.parse({ caller: hourly(5) }), options));
    const principal = { owner: "owner", caller: { tenant: "acme", agent: "caller" } };
    for (let request = 0; request < 4; request++) here.countRequest(principal);
    here.recordEvent(principal, "probes");
    for (const node of [here, there, there]) await node.reconcile();
    there.countRequest(principal);
    expect(() => there.countRequest(principal)).toThrow(/quota of 5/);
    expect(there.getRisk(principal).probes).toBe(1);
  });

  test("an operator blocks a user and switches off a skill at once, in their tenant alone", async () => {
    const server = await gated({ kind });
    const admin = await server.as({ agent: "ops", scopes: ["legate.admin"] });
    const [ada, bob, abroad] = await Promise.all(
      [{ user: "ada" }, { user: "bob" }, { user: "ada", tenant: "other", scopes: ["legate.admin"] }].map(server.as),
    );
    const viewer = await server.as({ scopes: ["legate.view"] });
    const block = { kind: "caller", user: "ada" };
    await expect(viewer.call("POST", "/_legate/controls", block)).rejects.toMatchObject({ status: 403 });
    const { id } = await admin.call("POST", "/_legate/controls", block);
    for (const binding of BINDINGS) expectRefused(await server.send(binding, bearer(ada.token)), 403, /blocked/);
    await bob.send({ skill: "echo" });

    await admin.call("POST", "/_legate/controls", { kind: "skill", skill: "echo" });
    for (const binding of BINDINGS) expectRefused(await server.send(binding, bearer(bob.token)), 403, /switched off/);
    await abroad.send({ skill: "echo" });
    expect((await viewer.call("GET", "/_legate/controls")).controls).toHaveLength(2);
    expect((await abroad.call("GET", "/_legate/controls")).controls).toEqual([]);
    await expect(abroad.call("DELETE", `/_legate/controls/${id}`)).rejects.toMatchObject({ status: 404 });
    await admin.call("DELETE", `/_legate/controls/${id}`);
    await ada.list();
  });

  test("a command blocks an agent everywhere, and its approved effect does not happen", async () => {
    const server = await gated({ kind });
    const legate = commandsOn(server);
    const [caller, approver] = await Promise.all([
      server.as(),
      server.as({ agent: "ops", scopes: ["legate.approve"] }),
    ]);
    const task = await caller.send({ skill: "refund", data: { cents: 1 } });
    const [{ id }] = (await legate("gate", "block", "--agent", "caller")).lines;
    await eventually(() => expect(caller.list()).rejects.toMatchObject({ status: 403 }));
    await approver.call("POST", `/_legate/approvals/${task.metadata.legate.approval.id}/approve`, {});
    await legate("gate", "lift", id);
    await caller.until(task.id, "REJECTED");
    expect(server.ran).toEqual([]);
  });
});
