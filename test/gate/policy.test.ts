import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { compileRule } from "../../src/gate/rules/compile.js";
import { BINDINGS, bearer, commandsOn, eventually, expectDone, expectRefused, gated } from "../support/gate.js";
import { loopback, scratchFolder } from "../support/loopback.js";
import { textOf } from "../support/rest.js";
import { STORES } from "../support/stores.js";

const rule = (verdict, when, more = {}) => ({ name: `${verdict}-${when.length}`, verdict, when, ...more });
const ruled = (...rules) => gated({ policy: { rules } });
const refund = (cents, fee = 0) => ({ skill: "refund", data: { cents, fee } });
const isHeld = (task) => task.metadata.legate.approval !== undefined;
const SMALL = rule("allow", 'skill == "refund" && args.cents <= 2000');

test.each(BINDINGS)("a denied request on %s gets 403 and makes no task", async (binding) => {
  const server = await ruled(
    rule("deny", 'caller.agent == "rogue" && action.startsWith("a2a.message.")', { reason: "Not you" }),
    rule("deny", 'action == "a2a.task.get" && !signed'),
  );
  const [rogue, other] = await Promise.all([server.as({ agent: "rogue" }), server.as()]);
  expectRefused(await server.send(binding, bearer(rogue.token)), 403, /Not you/);
  expect([(await rogue.list()).totalSize, server.ran]).toEqual([0, []]);
  const { id } = await other.send({ skill: "echo" });
  expectRefused(await server.on(binding, bearer(other.token), "GetTask", { id }), 403);
});

test("allow waives review on the effect's own arguments, and the strictest rule wins", async () => {
  const server = await ruled(
    SMALL,
    rule("review", 'action == "legate.effect" && args.cents == 13'),
    rule("deny", 'action == "legate.effect" && args.cents > 1e6'),
  );
  const caller = await server.as();
  expect((await caller.send(refund(2000))).status.state).toBe("TASK_STATE_COMPLETED");
  expect(isHeld(await caller.send(refund(2000, 1)))).toBe(true);
  expect(isHeld(await caller.send(refund(13)))).toBe(true);
  const denied = await caller.send(refund(1, 2e6));
  expect([denied.status.state, denied.metadata.legate.outcome]).toEqual(["TASK_STATE_REJECTED", "rejected"]);
  expect(server.ran).toEqual([{ cents: 2000 }]);
});

test("an allow that fails does not match, and any other rule that fails denies", async () => {
  const caller = await (
    await ruled(rule("allow", "args.missing < 1"), rule("review", 'skill == "echo" && args.missing'))
  ).as();
  expect(isHeld(await caller.send(refund(1)))).toBe(true);
  await expect(caller.send({ skill: "echo" })).rejects.toThrow(/could not be evaluated/);
});

test("rules on a skill's input leave its permitted tasks readable", async () => {
  const caller = await (
    await ruled(rule("deny", 'skill == "refund" && args.cents > 5000'), rule("review", 'skill == "refund"'))
  ).as();
  await expect(caller.send(refund(5001))).rejects.toMatchObject({ status: 403 });
  const { id } = await caller.send(refund(10));
  expect(isHeld(await caller.get(id))).toBe(true);
});

test("a follow-up is judged on what it says", async () => {
  const server = await ruled(
    rule("deny", 'skill == "ask" && args.contains("bribe")'),
    rule("review", 'skill == "ask" && args == "odd"'),
  );
  const caller = await server.as();
  const { id: taskId } = await caller.send({ skill: "ask" });
  for (const text of ["a bribe", "odd"])
    await expect(caller.send({ taskId, text })).rejects.toMatchObject({ status: 403 });
  expect((await caller.send({ taskId, text: "because" })).status.state).toBe("TASK_STATE_COMPLETED");
});

test("auth_required waits for the owner's token with the rule's scopes", async () => {
  const server = await ruled(rule("auth_required", 'skill == "echo"', { scopes: ["step.up"] }));
  const [weak, strong] = await Promise.all([server.as(), server.as({ scopes: ["step.up"] })]);
  const task = await weak.send({ skill: "echo" });
  expect([task.status.state, server.ran]).toEqual(["TASK_STATE_AUTH_REQUIRED", []]);
  const path = `/_legate/tasks/${task.id}/credentials/${encodeURIComponent("policy::step.up")}`;
  await expect(weak.call("POST", path, {})).rejects.toMatchObject({ status: 403 });
  await strong.call("POST", path, {});
  await weak.until(task.id, "COMPLETED");
});

test.each([
  "args.n <= 2000",
  "args.n == 2000",
  "args.n in [1, 2000]",
  "args.n / 3 > 666.6",
  "1 + args.n * 2 == 4001",
  "args.n % 7 == 5",
  "args.f > 1",
])("JSON numbers work as written: %s", (when) =>
  expect(compileRule(rule("allow", when)).test({ args: { n: 2000, f: 1.5 } })).toBe(true),
);

test.each([
  ["skill ==", /rules\[0\]\.when: is not a valid/],
  ['caller.tenat == "a"', /tenat/],
  ["skil", /skil/],
  ["skill", /true or false/],
])("the rule %s stops the start", (when, problem) => expect(ruled(rule("deny", when))).rejects.toThrow(problem));

test("probing for tasks raises a caller's risk, and nobody else's", async () => {
  const server = await ruled(rule("review", "risk.probes >= 3 || risk.denials >= 3 || risk.jump > 50"));
  const [prober, pushy, calm] = await Promise.all(["a", "b", "c"].map((agent) => server.as({ agent })));
  const { id } = await calm.send({ skill: "echo" });
  expect(textOf((await prober.send({ skill: "echo" })).artifacts[0])).toBe("hello");
  for (let probe = 0; probe < 3; probe++) {
    await expect(prober.get(id)).rejects.toMatchObject({ status: 404 });
    await expect(pushy.call("GET", "/_legate/keys")).rejects.toMatchObject({ status: 403 });
  }
  const tasks = await Promise.all([prober, pushy, calm].map((caller) => caller.send({ skill: "echo" })));
  expect(tasks.map(isHeld)).toEqual([true, true, false]);
});

describe.each(STORES)("monitor mode on %s", (kind) => {
  test("reports what a rule would have refused, and keeps the default review", async () => {
    const rules = [
      SMALL,
      rule("deny", 'skill == "echo"', { name: "no-echo" }),
      rule("deny", 'skill == "ask"', { mode: "enforce" }),
    ];
    const server = await gated({ kind, policy: { mode: "monitor", rules } });
    const caller = await server.as({ scopes: ["legate.view"] });
    for (const binding of BINDINGS) expectDone(await server.send(binding, bearer(caller.token)));
    expect(isHeld(await caller.send(refund(1)))).toBe(true);
    await expect(caller.send({ skill: "ask" })).rejects.toMatchObject({ status: 403 });
    const findings = [{ rule: "no-echo", verdict: "deny", skill: "echo", count: 3 }];
    await eventually(async () => expect(await caller.call("GET", "/_legate/monitor")).toMatchObject({ findings }));
    expect((await commandsOn(server)("gate", "report")).lines).toMatchObject(findings);
    const stranger = await server.as({ tenant: "other", scopes: ["legate.view"] });
    expect((await stranger.call("GET", "/_legate/monitor")).findings).toEqual([]);
  });
});

test("a decision service can deny, and its failure is a no", async () => {
  const service = await loopback(async (request, response) => {
    const { input } = await json(request);
    if (input.args === "hang") return;
    response.statusCode = input.args === "crash" ? 500 : 200;
    response.end(JSON.stringify({ result: input.args !== "no" && input.caller.tenant === "acme" }));
  });
  const server = await gated({ policy: { service: { url: service.url }, timeout: 1000 } });
  const caller = await server.as();
  for (const text of ["no", "crash", "hang"])
    await expect(caller.send({ skill: "echo", text })).rejects.toMatchObject({ status: 403 });
  await caller.send({ skill: "echo", text: "yes" });
  expect(isHeld(await caller.send(refund(1)))).toBe(true);
  expect(server.ran).toEqual(["yes"]);
});

test.each([
  ["a file of its own", (rules) => ({ rules })],
  ["a whole configuration", (rules) => ({ listen: 0, policy: { rules } })],
])("rules reload from %s, and a bad one leaves the old in force", async (_, wrap) => {
  const file = join(scratchFolder(), "policy.yaml");
  const write = (rules) => writeFileSync(file, `\ufeff${JSON.stringify(wrap(rules))}\r\n`);
  write([]);
  const server = await gated({ policy: { file } });
  const caller = await server.as();
  const denied = () => expect(caller.send({ skill: "echo" })).rejects.toMatchObject({ status: 403 });
  await caller.send({ skill: "echo" });
  write([rule("deny", 'skill == "echo"')]);
  await eventually(denied);
  for (const spoil of [() => write([rule("deny", "skill ==")]), () => writeFileSync(file, "")]) {
    server.logs.length = 0;
    spoil();
    await eventually(() => expect(server.logs.join()).toContain("old rules stay"));
    await denied();
  }
  write([]);
  await eventually(() => caller.send({ skill: "echo" }));
});
