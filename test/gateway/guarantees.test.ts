/** What callers get from the gateway, in front of an agent that has none of it. */
import { describe, expect, test, vi } from "vitest";
import { OPERATIONS } from "../../src/protocol/operations.js";
import { hooked, sink } from "../support/push.js";
import { collect, message, textOf } from "../support/rest.js";
import { times } from "../support/skills.js";
import { endOf, guarded, stateOf } from "../support/upstream.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../support/wire.js";

const OWNER = { tenant: "acme", agent: "desk", user: "ada", scopes: ["orders"] };
const STRANGERS = [{ tenant: "rival" }, { agent: "other" }, { user: "bob" }, { user: undefined }].map((change) => ({
  ...OWNER,
  scopes: ["orders", "legate.cancel", "legate.view", "legate.admin"],
  ...change,
}));

/** A request for every operation, aimed at a task wherever its schema can name one. */
const aimedAt = (id) =>
  Object.values(OPERATIONS).map(({ name, request }) => {
    const values = { id, taskId: id, message: message({ taskId: id }), url: "http://127.0.0.1:1/hook" };
    const fields = request.fields.map((field) => field.jsonName).filter((field) => field in values);
    return [name, Object.fromEntries(fields.map((field) => [field, values[field]]))];
  });

describe.each(BINDINGS)("on %s", (binding) => {
  async function start(effect = "read") {
    const { upstream, server } = await guarded({ effect, entry: { scopes: ["orders"] }, ...ALL_BINDINGS });
    const as = (claims) => wireCaller(server, binding, claims);
    return { upstream, server, as, owner: await as(OWNER) };
  }

  test("no request reaches the agent without a credential, the scope and ownership", async () => {
    const { upstream, as, owner } = await start();
    const task = await owner.send("ask");
    const reached = upstream.headers.length;
    const [nobody, weaker] = [await as(null), await as({ ...OWNER, scopes: [] })];
    const missing = aimedAt(task.id.slice(0, -1) + (task.id.endsWith("0") ? "1" : "0"));
    for (const [name, request] of aimedAt(task.id)) {
      expect((await nobody.attempt(name, request)).error.code, name).toBe("UNAUTHENTICATED");
      if (request.id || request.message)
        expect((await weaker.attempt(name, request)).error.code, name).toBe("PERMISSION_DENIED");
    }
    await expect(weaker.send()).rejects.toThrow("orders");
    for (const claims of STRANGERS) {
      const stranger = await as(claims);
      for (const [index, [name, request]] of aimedAt(task.id).entries()) {
        const [{ results, error }, absent] = [
          await stranger.attempt(name, request),
          await stranger.attempt(...missing[index]),
        ];
        expect([results, error], name).toEqual([absent.results, absent.error]);
        if (request.id || request.message) expect(error.code, name).toBe("TASK_NOT_FOUND");
      }
      await expect(stranger.send({ referenceTaskIds: [task.id] })).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
      expect((await stranger.list()).totalSize).toBe(0);
    }
    expect([upstream.headers.length, await owner.get(task.id)]).toEqual([reached, task]);
  });

  test("twenty copies at once reach the agent once: while it works, when it has ended, and after a restart", async () => {
    const { upstream, server, owner } = await start("write");
    const copy = { messageId: "pay-1", text: "hold" };
    const early = await times(20, () => owner.start(copy));
    const blocked = times(5, () => owner.send(copy));
    upstream.release();
    const [done] = await blocked;
    await server.restart();
    expect(await times(5, () => owner.send(copy))).toEqual(Array(5).fill(done));
    expect([new Set(early.map(({ id }) => id)), upstream.requests.length]).toEqual([new Set([done.id]), 1]);
    await expect(owner.send({ ...copy, text: "other" })).rejects.toMatchObject({ metadata: { cause: "ID_REUSED" } });

    const keyed = { headers: { "idempotency-key": "k" } };
    const [{ id: taskId }] = await times(5, (n) => owner.send({ messageId: `m${n}`, text: "ask" }, keyed));
    await times(10, () => owner.send({ taskId, messageId: "answer" }));
    const others = await times(3, () => owner.send({ taskId }).catch(({ code }) => code));
    expect([others, upstream.requests.length]).toEqual([Array(3).fill("UNSUPPORTED_OPERATION"), 3]);
  });
});

test("callers who pick the same ids share nothing at the agent, and a caller's own references arrive", async () => {
  const { upstream, server } = await guarded();
  const same = { messageId: "m", contextId: "c" };
  for (const claims of STRANGERS) await (await server.as(claims)).send(same);
  const owner = await server.as(OWNER);
  const { id } = await owner.send(same);
  const distinct = (field) => new Set(upstream.requests.map(({ message }) => message[field])).size;
  expect([distinct("messageId"), distinct("contextId")]).toEqual([5, 5]);
  await owner.send({ contextId: "c", referenceTaskIds: [id] });
  const [first, second] = upstream.requests.slice(-2);
  expect([second.contextId, second.referenceTasks.map((task) => task.id)]).toEqual([first.contextId, [first.taskId]]);
});

test("a stream resumes after any event, with each later one once", async () => {
  const { upstream, caller } = await guarded();
  upstream.release();
  const events = await collect(caller.stream("hold"));
  expect(events).toHaveLength(7);
  for (const { id } of events.slice(0, -1))
    expect((await collect(caller.subscribe(events[0].task.id, id))).slice(1)).toEqual(events.slice(id));
});

test("webhooks are delivered in order through an outage, and the agent learns nothing of them", async () => {
  const receiver = await sink(() => (receiver.attempts.length < 3 ? 503 : 200));
  const { upstream, caller } = await guarded({
    egress: { allow: [receiver.url] },
    push: { backoff: 20, maxBackoff: 50 },
  });
  upstream.release();
  await caller.send("hold", hooked({ url: receiver.url, token: "0123456789abcdef" }));
  await receiver.got(["task", "WORKING", "WORKING", "one ", "two ", "three", "COMPLETED"]);
  expect(receiver.taken[0].headers).toMatchObject({
    "x-a2a-notification-token": "0123456789abcdef",
    signature: expect.any(String),
  });
  expect(upstream.requests[0].request.configuration?.taskPushNotificationConfig).toBeUndefined();
  await expect(caller.send("hi", hooked({ url: "http://127.0.0.1:1/hook" }))).rejects.toMatchObject({ status: 400 });
});

test.each([
  ["hold", ["started"]],
  ["watched", []],
])("the commit that accepts %j also stores its intent, unless a rule has a say", async (text, statuses) => {
  const rules = [{ name: "watch", when: 'action == "legate.effect" && args.text == "watched"', verdict: "deny" }];
  const { upstream, caller } = await guarded({ effect: "write", policy: { rules } });
  const { id, metadata } = await caller.start(text);
  expect(metadata.legate.effects?.map(({ status }) => status) ?? []).toEqual(statuses);
  upstream.release();
  await caller.until(id, text === "hold" ? "COMPLETED" : "REJECTED");
  expect(upstream.requests).toHaveLength(statuses.length);
});

describe("review", () => {
  async function reviewed(keys = {}) {
    const { upstream, server, caller } = await guarded({ effect: "external_write", ...keys });
    const approver = await server.as({ agent: "boss", scopes: ["legate.approve"] });
    const decide = (task, verdict) =>
      approver.call("POST", `/_legate/approvals/${task.metadata.legate.approval.id}/${verdict}`, {});
    return { upstream, server, caller, approver, decide };
  }

  test("each message waits for its own approval, whatever skill it names", async () => {
    const { upstream, caller, approver, decide } = await reviewed();
    const first = await caller.send({ text: "ask", skill: "look" });
    expect([stateOf(first), upstream.requests]).toEqual(["AUTH_REQUIRED", []]);
    await caller.send({ taskId: first.id, text: "I approve" });
    await decide(first, "approve");
    await caller.until(first.id, "INPUT_REQUIRED");

    const second = await caller.send({ taskId: first.id, text: "red", data: { cents: 5 } });
    expect([stateOf(second), upstream.requests.length]).toEqual(["AUTH_REQUIRED", 1]);
    const { approvals } = await approver.call("GET", "/_legate/approvals");
    expect(approvals).toMatchObject([{ args: { text: "red", parts: [{ text: "red" }, { data: { cents: 5 } }] } }]);
    await decide(second, "approve");
    const done = await caller.until(first.id, "COMPLETED");
    expect(upstream.requests.map(({ message }) => textOf(message))).toEqual(["ask", "red"]);
    expect(done.metadata.legate.effects.map(({ status }) => status)).toEqual(["happened", "happened"]);
  });

  test("a denied answer never arrives, and the task that waited for it is canceled", async () => {
    const rules = [{ name: "asking", when: 'action == "legate.effect" && args.text == "ask"', verdict: "allow" }];
    const { upstream, caller, decide } = await reviewed({ policy: { rules } });
    const { id } = await caller.send("ask");
    await decide(await caller.send({ taskId: id }), "deny");
    expect(endOf(await caller.until(id, "FAILED"))).toEqual(["FAILED", "failed_after_effect"]);
    expect([upstream.requests.length, upstream.canceled.length]).toEqual([1, 1]);
  });

  test("an agent that obeys skillId has each skill guarded apart, and is always told the one that was checked", async () => {
    const skills = { look: { effect: "read" }, refund: { scopes: ["refunds"] } };
    const { upstream, caller } = await reviewed({ entry: { obeysSkillId: true, skills } });
    await expect(caller.send({ skill: "refund" })).rejects.toThrow("refunds");
    await expect(caller.send({ skill: "other" })).rejects.toMatchObject({ status: 400 });
    const { id } = await caller.send({ text: "ask", skill: "look" });
    expect(stateOf(await caller.send({ taskId: id, skill: "refund" }))).toBe("COMPLETED");
    expect(upstream.requests.map(({ message }) => message.metadata.skillId)).toEqual(["look", "look"]);
  });

  test.each([
    ["monitor", 1],
    ["enforce", 0],
  ])("in %s mode, %i of the messages that a rule denies arrive", async (mode, count) => {
    const rules = [
      { name: "no-refunds", when: 'action.startsWith("a2a.message.") && args.contains("refund")', verdict: "deny" },
    ];
    const { upstream, server, caller } = await guarded({ effect: "write", policy: { mode, rules } });
    expect(await caller.send("refund me").then(stateOf, ({ status }) => status)).toBe(count ? "COMPLETED" : 403);
    expect(upstream.requests).toHaveLength(count);
    const viewer = await server.as({ scopes: ["legate.view"] });
    await vi.waitFor(
      async () => expect((await viewer.call("GET", "/_legate/monitor")).findings).toHaveLength(count),
      5000,
    );
  });
});
