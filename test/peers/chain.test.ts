import Database from "better-sqlite3";
import { decodeJwt } from "jose";
import { skill } from "legate";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { asking, chainOf, dataOf, outcomeOf, Score, statusOf, WRITES } from "../support/peers.js";
import { restCaller } from "../support/rest.js";
import { latch, movableClock } from "../support/server.js";
import { STORES } from "../support/stores.js";

const leaf = (run, settings = {}) => ({ main: skill({ description: "Answers", effect: "read", ...settings, run }) });
const scoring = (callers = []) => leaf((_, task) => callers.push(task.caller) && { risk: 1 });
const via = (options?, settings?) => ({ main: asking(options, settings) });
const ALICE = { agent: "app", user: "alice", scopes: ["a", "b", "c", "unrelated"] };
const tasksAt = async (server) => (await restCaller(() => server.url, [...server.door.tokens].at(-1)).list()).tasks;

describe.each(STORES)("a chain of Legates on %s", (kind) => {
  it("gives each hop a new and narrower token, which no other hop takes", async () => {
    const callers = [];
    const [a, b, c] = await chainOf(
      [
        { skills: via({ scopes: ["b", "c"] }, { scopes: ["a", "b", "c"] }) },
        { skills: via({ scopes: ["c"] }, { scopes: ["b", "c"] }) },
        { skills: scoring(callers) },
      ],
      { kind },
    );
    const alice = await a.as({ ...ALICE, tenant: "globex" });
    expect(dataOf(await alice.send())).toEqual({ risk: 1 });
    const user = "https://login.example.com#alice";
    expect(callers).toEqual([{ tenant: "globex", agent: "agent1", user, scopes: ["c"], chain: ["agent0", "app"] }]);

    const [[forB], [forC]] = [b.door.tokens, c.door.tokens];
    expect(decodeJwt(forB)).toMatchObject({ iss: a.door.url, aud: "hop1", sub: user, scope: "b c", tenant: "globex" });
    expect(decodeJwt(forB).exp - decodeJwt(forB).iat).toBe(300);
    expect(decodeJwt(forC).exp).toBeLessThanOrEqual(decodeJwt(forB).exp);
    expect([...b.door.tokens, ...c.door.tokens]).not.toContain(alice.token);
    expect([...c.door.tokens].filter((token) => b.door.tokens.has(token))).toEqual([]);
    for (const [server, token] of [
      [c, forB],
      [b, forC],
      [a, forB],
    ])
      await expect(restCaller(() => server.url, token).list()).rejects.toMatchObject({ status: 401 });

    const admin = await b.as({ tenant: "globex", scopes: ["legate.admin"] });
    const audit = await (await admin.request("GET", "/_legate/audit")).text();
    expect(audit).toContain("token.mint");
    expect(audit).toContain(decodeJwt(forC).jti);
    expect(audit).not.toContain(forC);
  });

  it("passes a question up two hops and the answer down, across a restart", async () => {
    const asks = leaf(async (_, task) => task.ask("risk", "How risky?", { schema: Score }));
    const [a, b] = await chainOf([{ skills: via() }, { skills: via() }, { skills: asks }], { kind });
    const alice = await a.as(ALICE);
    const waiting = await alice.send();
    expect(statusOf(waiting)).toBe("How risky?");
    const taskId = expect.any(String);
    expect(waiting.metadata.legate.peer).toMatchObject({ name: "peer", untrusted: true, taskId, peer: { taskId } });
    await b.restart();
    expect(statusOf(await alice.send({ taskId: waiting.id, data: { risk: "high" } }))).toMatch(/did not fit/);
    expect(dataOf(await alice.send({ taskId: waiting.id, data: { risk: 7 } }))).toEqual({ risk: 7 });
  });
});

describe("a chain of Legates", () => {
  const waits = (settings?) => leaf((_, task) => task.ask("never", "Well?"), settings);

  it.each([
    ["read", {}],
    ["write", WRITES],
  ])("passes a cancel down to parked %s tasks", async (effect, settings) => {
    const entry = { effect };
    const [a, b, c] = await chainOf([
      { skills: via({}, settings) },
      { skills: via({}, settings), entry },
      { skills: waits(settings), entry },
    ]);
    const alice = await a.as({ ...ALICE, scopes: ["legate.cancel"] });
    const { id } = await alice.send();
    await alice.cancel(id);
    expect(outcomeOf(await alice.until(id, "CANCELED"))).toBe("canceled");
    for (const server of [b, c]) expect((await tasksAt(server)).map(outcomeOf)).toEqual(["canceled"]);
  });

  it("passes a cancel down while it follows the peer", async () => {
    const [started, aborted] = [latch(), latch()];
    const holds = leaf((_, { signal }) => {
      signal.onabort = () => aborted.open();
      started.open();
      return aborted;
    });
    const [a] = await chainOf([{ skills: via() }, { skills: holds }]);
    const alice = await a.as(ALICE);
    const { id } = await alice.start();
    await started;
    await alice.cancel(id);
    await aborted;
    await alice.until(id, "CANCELED");
  });

  it("passes its deadline down, where it ends a task that it may not cancel", async () => {
    const entry = { effect: "write" };
    const [a, b] = await chainOf([{ skills: via({ timeout: 700 }, WRITES) }, { skills: waits(WRITES), entry }]);
    const alice = await a.as(ALICE);
    const ended = await alice.until((await alice.start()).id, "COMPLETED");
    expect(dataOf(ended)).toEqual({ code: "TIMED_OUT", happened: false });
    expect((await tasksAt(b)).map(statusOf)).toEqual(["The deadline that its caller set has passed"]);
  });

  it("shows an approval that the peer waits for, steadily, and goes on once it is given there", async () => {
    const settings = { effect: "external_write", resumable: true };
    const pays = leaf((_, task) => task.effect("pay", { args: {}, run: () => ({ risk: 2 }) }), settings);
    const [a, b] = await chainOf([
      { skills: via({}, settings) },
      { skills: pays, entry: { effect: "external_write" } },
    ]);
    const alice = await a.as(ALICE);
    const approve = async (server, id) =>
      (await server.as({ agent: "boss", scopes: ["legate.approve"] })).call(
        "POST",
        `/_legate/approvals/${id}/approve`,
        {},
      );
    const held = await alice.send();
    expect(b.door.tokens.size).toBe(0);
    await approve(a, held.metadata.legate.approval.id);
    const relayed = await vi.waitFor(async () => {
      const task = await alice.get(held.id);
      expect(task.metadata.legate.peer.approval.id).toBeDefined();
      return task;
    }, 10_000);
    const looks = b.door.tokens.size;
    await vi.waitFor(() => expect(b.door.tokens.size).toBeGreaterThan(looks + 1), 10_000);
    expect((await alice.get(held.id)).status).toEqual(relayed.status);
    await approve(b, relayed.metadata.legate.peer.approval.id);
    const ended = await alice.until(held.id, "COMPLETED");
    expect(dataOf(ended)).toEqual({ risk: 2 });
    expect(ended.metadata.legate.effects).toMatchObject([{ name: "ask", status: "happened" }]);
  });

  it("passes a credential down to the peer that asks for it, but never the caller's own", async () => {
    const needs = leaf(async (_, task) => ({
      risk: (await task.credential("bank", { resource: "https://bank.example" })).length,
    }));
    const [a] = await chainOf([{ skills: via() }, { skills: via() }, { skills: needs }]);
    const alice = await a.as(ALICE);
    const waiting = await alice.send();
    const { url, resource } = waiting.metadata.legate.credential;
    expect([resource, new URL(url).origin]).toEqual(["https://bank.example", a.door.url]);
    await expect(alice.call("POST", url, { credential: alice.token })).rejects.toMatchObject({ status: 400 });
    await alice.call("POST", url, { credential: "twelve-chars" });
    expect(dataOf(await alice.until(waiting.id, "COMPLETED"))).toEqual({ risk: 12 });
  });

  it("waits for a fresh credential once the caller's has ended", async () => {
    const [clock, callers] = [movableClock(), []];
    const late = leaf(
      async (input, task) => {
        await task.sleep("pause", 7_200_000);
        return task.delegate("ask", { peer: "peer", input, output: Score });
      },
      { peers: ["peer"] },
    );
    const [a] = await chainOf([{ skills: late, seams: { clock } }, { skills: scoring(callers) }]);
    const alice = await a.as(ALICE);
    const { id } = await alice.start();
    // The clock moves only once the task is parked: a run in flight would pass its deadline.
    const viewer = await a.as({ scopes: ["legate.view"] });
    const waits = async () => (await viewer.call("GET", `/_legate/tasks/${id}`)).task.waits;
    await vi.waitFor(async () => expect(await waits()).toHaveLength(1), 10_000);
    clock.advance(7_200_000);
    await alice.until(id, "AUTH_REQUIRED");
    expect(callers).toEqual([]);
    const { url } = (await alice.get(id)).metadata.legate.credential;
    const exp = Math.floor(clock.now() / 1000) + 3600;
    await expect((await a.as({ ...ALICE, user: "bob", exp })).call("POST", url, {})).rejects.toMatchObject({
      status: 404,
    });
    await (await a.as({ ...ALICE, exp })).call("POST", url, {});
    expect(dataOf(await alice.until(id, "COMPLETED"))).toEqual({ risk: 1 });
  });

  it("renews the token of a hop that has outlived it", async () => {
    const [clock, gate, started] = [movableClock(), latch(), latch()];
    const late = leaf(
      async (input, task) => {
        started.open();
        await task.step("work", () => gate);
        return task.delegate("ask", { peer: "peer", input, output: Score });
      },
      { peers: ["peer"] },
    );
    const [a, b] = await chainOf([{ skills: via() }, { skills: late, seams: { clock } }, { skills: scoring() }]);
    const alice = await a.as(ALICE);
    const { id } = await alice.start();
    await started;
    // The middle hop's clock stands at the end of its first token, until it has asked for another.
    const [first] = b.door.tokens;
    clock.advance(decodeJwt(first).exp * 1000 - Date.now());
    gate.open();
    await vi.waitFor(async () => expect((await tasksAt(b))[0].history.length).toBeGreaterThan(1), 10_000);
    clock.advance(-5000);
    expect(dataOf(await alice.until(id, "COMPLETED"))).toEqual({ risk: 1 });
  });

  it.each([
    ["the call forbids it", { options: { redelegate: false } }],
    ["the peer's entry forbids it", { entry: { redelegate: false } }],
    ["the chain is at its greatest depth", { keys: { delegation: { maxDepth: 1 } } }],
    ["the caller's token allows one hop", { claims: { legate: { hops: 1 } } }],
  ])("goes no further when %s", async (_, { options, entry, keys, claims }) => {
    const forwards = via({ output: z.unknown() });
    const [a, , c] = await chainOf([
      { skills: via({ ...options, output: z.unknown() }), ...keys },
      { skills: forwards, entry },
      { skills: scoring() },
    ]);
    expect(dataOf(await (await a.as({ ...ALICE, ...claims })).send())).toEqual({
      code: "NOT_PERMITTED",
      happened: false,
    });
    expect(c.door.tokens.size).toBe(0);
  });

  it("refuses a chain that an issuer wrote, if the peer is already in it", async () => {
    const [a, b] = await chainOf([{ skills: via() }, { skills: scoring() }]);
    const through = async (sub) => dataOf(await (await a.as({ ...ALICE, act: { sub: "app", act: { sub } } })).send());
    expect(await through("agent1")).toMatchObject({ code: "NOT_PERMITTED" });
    expect(b.door.tokens.size).toBe(0);
    expect(await through("someone")).toEqual({ risk: 1 });
  });

  it("parks while a slow peer works, and finds its task again after a restart", async () => {
    const [gate, callers] = [latch(), []];
    const slow = leaf((_, task) => callers.push(task.caller) && gate);
    const [a] = await chainOf([{ skills: via() }, { skills: slow }]);
    const alice = await a.as(ALICE);
    const { id } = await alice.start();
    const database = new Database(a.config.store.replace("sqlite:", ""), { readonly: true });
    const row = database.prepare("SELECT state, node FROM tasks");
    await vi.waitFor(() => expect(row.get()).toEqual({ state: "TASK_STATE_WORKING", node: "" }), 10_000);
    database.close();
    await a.restart();
    gate.open({ risk: 3 });
    expect(dataOf(await alice.until(id, "COMPLETED"))).toEqual({ risk: 3 });
    expect(callers).toHaveLength(1);
  });

  it("refuses to hand work back to an agent that it came from", async () => {
    const [a, b] = await chainOf([{ skills: via({ output: z.unknown() }) }, { skills: via() }, { skills: scoring() }]);
    b.config.peers.peer = { ...b.config.peers.peer, url: a.door.url, keys: `${a.door.url}/.well-known/jwks.json` };
    await b.restart();
    expect(dataOf(await (await a.as(ALICE)).send())).toEqual({ code: "NOT_PERMITTED", happened: false });
    expect(a.door.tokens.size).toBe(0);
  });
});
