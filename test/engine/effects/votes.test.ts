import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { parseConfig } from "../../../src/config/index.js";
import { openDeployment } from "../../../src/deployment/deployment.js";
import { erase, planErasure } from "../../../src/retention/erase.js";
import { paying, staged } from "../../support/effects.js";
import { createIssuer } from "../../support/issuer.js";
import { restCaller } from "../../support/rest.js";
import { tablesWith } from "../../support/retention.js";
import { host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";

const onEffect = (condition) => `action == "legate.effect" && ${condition}`;
const RULES = [
  { name: "large", when: onEffect("args.cents > 10000"), verdict: "review", approvers: 2 },
  { name: "too large", when: onEffect("args.cents > 90000"), verdict: "deny", reason: "Over the limit" },
];
const editable = z
  .object({ cents: z.int().positive(), note: z.string() })
  .refine(({ cents }) => cents !== 13, "is unlucky");

/** A task that waits to pay `cents`, and then fails if `fails` is set. */
async function waiting({ cents = 15_000, fails = false, options = { editable }, ...keys } = {}) {
  const [run, compensate] = [vi.fn(), vi.fn()];
  const pay = paying(async (_, task) => {
    await task.effect("pay", { args: { to: "acme", cents, note: "" }, run, compensate, ...options });
    if (fails) await task.ask("next", "What next?");
  });
  const server = await host({ pay }, { approvals: { clients: ["portal"] }, policy: { rules: RULES }, ...keys });
  const owner = await server.as({ agent: "shop", user: "ada", scopes: ["legate.cancel"] });
  const task = await owner.send();
  const path = `/_legate/approvals/${task.metadata.legate.approval.id}`;
  const deciding = (caller) => ({
    ...caller,
    approve: (body?) => caller.call("POST", `${path}/approve`, body),
    deny: () => caller.call("POST", `${path}/deny`),
    read: () => caller.call("GET", path),
  });
  const person = async (user, claims = {}, node = server) =>
    deciding(await node.as({ agent: "portal", user, scopes: ["legate.approve"], ...claims }));
  const paid = async () => {
    await owner.until(task.id, "COMPLETED");
    return run.mock.calls.map(([args]) => args.cents);
  };
  return { server, skills: { pay }, owner, task, run, compensate, deciding, person, paid };
}

const refused = (request, status, text = "") =>
  expect(request).rejects.toMatchObject({ status, message: expect.stringContaining(text) });

test("a rule tells a skill's effects apart by name, also when it judges an edit", async () => {
  const [run, mail] = [vi.fn(), vi.fn()];
  const pay = paying(async (_, task) => {
    await task.effect("pay", { args: { cents: 500, note: "" }, editable, run });
    await task.effect("mail", { args: { to: "ada" }, run: mail });
  });
  const rules = [
    { name: "large", when: 'call == "pay" && args.cents > 10000', verdict: "review", approvers: 2 },
    { name: "mail", when: 'call == "mail"', verdict: "allow" },
  ];
  const server = await host({ pay }, { approvals: { clients: ["portal"] }, policy: { rules } });
  const owner = await server.as({ agent: "shop", user: "ada" });
  const task = await owner.send();
  const approve = async (user) => {
    const person = await server.as({ agent: "portal", user, scopes: ["legate.approve"] });
    const path = `/_legate/approvals/${task.metadata.legate.approval.id}/approve`;
    return person.call("POST", path, { args: { cents: 15_000 } });
  };

  expect(await approve("ann")).toMatchObject({ votes: 1, approvers: 2 });
  await approve("bob");
  await owner.until(task.id, "COMPLETED");
  expect([run.mock.calls.length, mail.mock.calls.length]).toEqual([1, 1]);
});

describe.each(STORES)("votes on %s", (kind) => {
  test("of many at once, on every node, two people's count and the effect runs once", async () => {
    const { server, skills, person, paid } = await waiting({ kind });
    const nodes = [
      server,
      kind === "sqlite" ? server : await host(skills, { ...server.config, issuer: server.issuer }),
    ];
    const on = (user) => Promise.all([...nodes, ...nodes].map((node) => person(user, {}, node)));
    const statuses = async (voters) =>
      (await Promise.allSettled(voters.map((voter) => voter.approve())))
        .map(({ reason }) => reason?.status ?? 200)
        .sort();
    expect(await statuses(await on("bob"))).toEqual([200, 409, 409, 409]);
    expect(await statuses([...(await on("cy")), ...(await on("di"))])).toEqual([200, ...Array(7).fill(404)]);
    expect(await paid()).toEqual([15_000]);
  });

  test("two first votes at once both count", async () => {
    const { server, skills, person, paid } = await waiting({ kind });
    const other = kind === "sqlite" ? server : await host(skills, { ...server.config, issuer: server.issuer });
    const voters = [await person("bob"), await person("cy", {}, other)];
    const results = await Promise.all(voters.map((voter) => voter.approve()));
    expect(results.map(({ votes }) => votes).sort()).toEqual([1, 2]);
    expect(await paid()).toEqual([15_000]);
  });

  test("an approver sees what the owner has said since, and a vote that has not seen it is refused", async () => {
    const { owner, task, person, paid } = await waiting({ kind, cents: 150 });
    const bob = await person("bob");
    expect((await bob.read()).since).toEqual({ messages: [], effects: [] });
    await owner.send({ taskId: task.id, text: "actually, make it 50" });
    const since = { messages: [{ parts: [{ text: "actually, make it 50" }] }] };
    expect(await bob.call("GET", "/_legate/approvals")).toMatchObject({ approvals: [{ since }] });
    await refused(bob.approve({ seen: 0 }), 409, "has sent messages");
    await bob.approve({ seen: 1, args: { cents: 50 } });
    expect(await paid()).toEqual([50]);
  });

  test("an erased approver's vote is gone, with their name", async () => {
    const { server, person, paid } = await waiting({ kind });
    const [bob, cy] = [await person("bob-name"), await person("cy")];
    await bob.approve();
    const deployment = await openDeployment(parseConfig(server.config), { serving: false });
    try {
      await erase(deployment, planErasure(deployment, { kind: "user", tenant: "acme", user: "bob-name" }));
      expect(await tablesWith(deployment, "bob-name")).toEqual([]);
    } finally {
      await deployment.close();
    }
    expect(await bob.approve()).toMatchObject({ votes: 1 });
    await cy.approve();
    expect(await paid()).toEqual([15_000]);
  });
});

test("one person counts once: under another name, at another provider, or through a key", async () => {
  const second = await createIssuer({ issuer: "https://second.example.com" });
  const first = await createIssuer();
  const auth = { issuers: [first, second].map(({ config }) => ({ ...config, tenants: ["acme"] })) };
  const { server, run, deciding, person } = await waiting({ issuer: first, auth });
  const email = { email: "bob@example.com", email_verified: true };
  const bob = await person("bob", { scopes: ["legate.approve", "legate.admin"], ...email });
  const keyOf = async (maker, agent) => {
    const { key } = await maker.call("POST", "/_legate/keys", { agent, scopes: ["legate.approve"] });
    return deciding(restCaller(() => server.url, key));
  };
  const [one, two] = [await keyOf(bob, "one"), await keyOf(bob, "two")];
  expect(await one.approve()).toMatchObject({ votes: 1, approvers: 2 });
  for (const again of [one, two, bob]) await refused(again.approve(), 409, "needs another person");
  await refused((await person("robert", email)).approve(), 409, "cannot tell");
  const elsewhere = await second.token({ agent: "portal", user: "b0b", scopes: ["legate.approve"] });
  await expect(deciding(restCaller(() => server.url, elsewhere)).approve()).rejects.toThrow("cannot tell");
  expect(await bob.read()).toMatchObject({ votes: [{ agent: "one" }], cannotVote: expect.any(String) });
  expect(run).not.toHaveBeenCalled();
});

test("one denial is final, whatever votes there are", async () => {
  const { owner, task, run, person } = await waiting();
  await (await person("bob")).approve();
  await (await person("cy")).deny();
  await refused((await person("di")).approve(), 404);
  await owner.until(task.id, "REJECTED");
  expect(run).not.toHaveBeenCalled();
});

describe("edited arguments", () => {
  test("are what runs and what is compensated, after a restart too, and are audited", async () => {
    const { server, owner, task, run, compensate, person } = await waiting({ fails: true });
    const bob = await person("bob", { scopes: ["legate.approve", "legate.view"] });
    expect(await bob.approve({ args: { cents: 8000 } })).toMatchObject({ votes: 1, approvers: 1 });
    await owner.until(task.id, "INPUT_REQUIRED");
    await server.restart();
    await owner.cancel(task.id);
    await owner.until(task.id, "CANCELED");
    const edited = [[{ to: "acme", cents: 8000, note: "" }, expect.anything()]];
    expect([run.mock.calls, compensate.mock.calls]).toEqual([edited, edited]);
    const { entries } = await bob.call("GET", "/_legate/audit?action=approval.approve");
    expect(entries).toMatchObject([{ detail: { edited: "cents" } }]);
  });

  test("void earlier votes, and get no vote that was meant for the old arguments", async () => {
    const { person, paid } = await waiting();
    const [bob, cy] = [await person("bob"), await person("cy")];
    await bob.approve();
    expect(await cy.approve({ args: { cents: 80_000 } })).toMatchObject({ votes: 1, approvers: 2 });
    await refused(bob.approve(), 409, "has edited");
    const shown = await bob.read();
    expect(shown).toMatchObject({ args: { cents: 80_000 }, originalArgs: { cents: 15_000 }, votes: [{ user: "cy" }] });
    await refused(cy.approve({ args: shown.args }), 409, "needs another person");
    await bob.approve({ args: shown.edit });
    expect(await paid()).toEqual([80_000]);
  });

  test("are judged by policy, which can ask for more people or refuse them", async () => {
    const { person, paid } = await waiting({ cents: 100 });
    const bob = await person("bob");
    await refused(bob.approve({ args: { cents: 95_000 } }), 403, "Over the limit");
    expect(await bob.approve({ args: { cents: 20_000 } })).toMatchObject({ votes: 1, approvers: 2 });
    await (await person("cy")).approve({ args: {} });
    expect(await paid()).toEqual([100]);
  });

  test("get 400 if they break the schema, and the request stays open", async () => {
    const { run, person, paid } = await waiting({ cents: 100 });
    const bob = await person("bob");
    await refused(bob.approve({ args: { cents: -1 } }), 400, "args.cents");
    await refused(bob.approve({ args: { cents: "80" } }), 400, "args.cents");
    await refused(bob.approve({ args: { to: "bob" } }), 400, "args.to cannot be edited");
    await refused(bob.approve({ args: [80] }), 400, "must be an object");
    await refused(bob.approve({ arguments: { cents: 80 } }), 400, "arguments");
    await refused(
      (await person("ada", { scopes: ["legate.confirm"] })).approve({ args: { cents: 80 } }),
      400,
      "legate.approve",
    );
    await refused(bob.approve({ args: { cents: 13 } }), 400, "is unlucky");
    expect(await bob.read()).toMatchObject({ args: { cents: 100 }, problem: expect.stringContaining("is unlucky") });
    expect(run).not.toHaveBeenCalled();
    await bob.approve({ args: { cents: 14 } });
    expect(await paid()).toEqual([14]);
  });

  test("get 400 on an effect that is not editable", async () => {
    const { run, person } = await waiting({ cents: 150, options: {} });
    await refused((await person("bob")).approve({ args: { cents: 80 } }), 400, "not editable");
    expect(run).not.toHaveBeenCalled();
  });

  test("need an object schema", async () => {
    const agent = await staged(
      paying((_, task) => task.effect("pay", { args: { cents: 1 }, editable: z.int(), run() {} })),
    );
    expect((await agent.send()).error.message).toContain("must be an object schema");
  });
});

test("a request that one person granted opens again if policy has come to need two", async () => {
  const { server, owner, task, run, person, paid } = await waiting({ policy: { rules: [] } });
  server.config.policy = { rules: RULES };
  await server.restart();
  const [bob, cy] = [await person("bob"), await person("cy")];
  await bob.approve();
  await owner.until(task.id, "AUTH_REQUIRED");
  expect(await bob.read()).toMatchObject({ approvers: 2, votes: [] });
  expect(run).not.toHaveBeenCalled();
  for (const voter of [bob, cy]) await voter.approve();
  expect(await paid()).toEqual([15_000]);
});

test("the test kit votes on a whole skill, and shows the effects since a request opened", async () => {
  const rules = [{ name: "two", when: 'action == "a2a.message.send"', verdict: "review", approvers: 2 }];
  const both = paying((_, task) => Promise.all(["a", "b"].map((name) => task.effect(name, { args: name, run() {} }))));
  const task = await (await staged(both, { replay: true, policy: { rules } })).send();
  expect((await task.approve()).approval).toMatchObject({ approvers: 2, votes: [{ agent: "approver" }] });
  expect((await task.approve()).approval).toMatchObject({ effect: "a", since: { effects: [] } });
  expect((await task.approve()).approval).toMatchObject({
    effect: "b",
    since: { effects: [{ name: "a", status: "happened" }] },
  });
});

test("two votes that fall into one write both count", async () => {
  const pay = paying((_, task) => task.effect("pay", { args: { cents: 15_000 }, run() {} }));
  const task = await (await staged(pay, { policy: { rules: RULES } })).send();
  await Promise.all(["bob", "cy"].map((agent) => task.approve({ by: { agent } })));
  expect((await task.settled()).outcome).toBe("completed");
});

test("approvers is only for a review rule", () => {
  const rules = [{ name: "two", when: "true", verdict: "allow", approvers: 2 }];
  expect(() => parseConfig({ policy: { rules } })).toThrow("only with the verdict review");
});
