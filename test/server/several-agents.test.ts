import { mount, serve } from "legate/server";
import { pino } from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { paying } from "../support/effects.js";
import { createIssuer } from "../support/issuer.js";
import { message, restCaller, textOf } from "../support/rest.js";
import { agentOf } from "../support/server.js";
import { asking, reading, resultOf, stateOf } from "../support/skills.js";
import { newStore, STORES } from "../support/stores.js";

const SCOPES = ["orders.read", "invoices.read"];
const logger = pino({ level: "silent" });

/** Delegates to Billing with the options in the message's data, and returns the answer or the error's code. */
const delegating = (options, task) =>
  task
    .delegate("ask", { peer: "Billing", input: "hello", output: z.any(), ...options })
    .then((answer) => ({ answer: answer.text ?? answer }))
    .catch(({ code }) => ({ code }));
const front = { input: z.any(), peers: ["Billing"], scopes: SCOPES };
const support = agentOf(
  { read: reading(delegating, front), write: paying(delegating, front) },
  { name: "Support desk", defaultSkill: "read" },
);
const billing = (pay = () => "paid") =>
  agentOf(
    {
      who: reading((_, { caller }) => caller, { scopes: ["invoices.read"] }),
      asking,
      back: reading((_, task) => delegating({ peer: "Support desk", skill: "read", input: {} }, task), {
        peers: ["Support desk"],
      }),
      pay: paying((_, task) => task.effect("pay", { args: {}, run: pay })),
    },
    { name: "Billing", defaultSkill: "who" },
  );

async function serving(config, agents = [support, billing()]) {
  const server = await serve(agents, { listen: "127.0.0.1:0", logger, cluster: { poll: 100 }, ...config });
  onTestFinished(() => server.close());
  // The REST caller's paths are absolute, so each request is given the agent's prefix.
  const at = (index, token) => {
    const { pathname } = new URL(server.agents[index].url);
    const { call } = restCaller(() => server.url, token);
    const send = async (content) =>
      (await call("POST", `${pathname}/message:send`, { message: message(content) })).task;
    return { send, call: (method, path, body?) => call(method, pathname + path, body) };
  };
  return { server, at };
}

const WHO = { data: { skill: "who", scopes: ["invoices.read"] } };

test("under development keys, an agent delegates to another with only the scopes that it passes on", async () => {
  const { server, at } = await serving(await newStore());
  const { send } = at(0, server.developmentKeys.caller);
  expect(resultOf(await send(WHO)).data.answer).toEqual({
    tenant: "default",
    agent: "Support desk",
    scopes: ["invoices.read"],
    chain: ["development"],
  });
  expect(resultOf(await send({ data: { skill: "who" } })).data).toEqual({ code: "PEER_REFUSED" });
  expect(resultOf(await send({ data: { skill: "back" } })).data.answer).toEqual({ code: "NOT_PERMITTED" });
  // A read skill reaches neither a skill that writes, nor a route that could lead to one.
  for (const skill of ["pay", undefined]) expect(stateOf(await send({ data: { skill } }))).toBe("FAILED");
});

describe.each(STORES)("under auth, on %s", (kind) => {
  test("the hop keeps the tenant and the user, and passes policy and approval at both agents", async () => {
    const [issuer, pay] = [await createIssuer(), vi.fn(() => "paid")];
    const config = { ...(await newStore(kind)), auth: { issuers: [issuer.config] } };
    const { at } = await serving(config, [support, billing(pay)]);
    const ada = at(0, await issuer.token({ agent: "shop", user: "ada", tenant: "acme", scopes: SCOPES }));
    expect(resultOf(await ada.send(WHO)).data.answer).toMatchObject({
      tenant: "acme",
      user: `${issuer.config.issuer}#ada`,
      chain: ["shop"],
    });

    const asked = await ada.send({ data: { skill: "asking" } });
    expect(textOf(asked.status.message)).toContain("Which colour?");
    expect(stateOf(await ada.send({ taskId: asked.id, text: "teal" }))).toBe("COMPLETED");

    const { id } = await ada.send({ skill: "write", data: { skill: "pay" } });
    const token = await issuer.token({ agent: "ops", tenant: "acme", scopes: ["legate.approve"] });
    for (const { call } of [at(0, token), at(1, token)]) {
      const pending = () => call("GET", "/_legate/approvals").then(({ approvals }) => approvals[0].id);
      const approval = await vi.waitFor(pending, { timeout: 15_000 });
      expect(pay).not.toHaveBeenCalled();
      await call("POST", `/_legate/approvals/${approval}/approve`);
    }
    await vi.waitFor(async () => expect(stateOf(await ada.call("GET", `/tasks/${id}`))).toBe("COMPLETED"), 15_000);
    expect(pay).toHaveBeenCalledOnce();
  });
});

test("a message supersedes a delegation that waits for approval", async () => {
  const payer = agentOf({ pay: paying(() => "paid") }, { name: "Billing" });
  const corrected = agentOf({ write: paying(delegating, { ...front, inbox: true }) });
  const { server, at } = await serving(await newStore(), [corrected, payer]);
  const { send } = at(0, server.developmentKeys.caller);
  const { id } = await send({ data: { skill: "pay" } });
  expect(resultOf(await send({ taskId: id, text: "Stop" })).data).toEqual({ code: "SUPERSEDED" });
  expect((await at(1, server.developmentKeys.approver).call("GET", "/_legate/tasks")).tasks).toEqual([]);
});

test("the called agent's policy can deny the hop", async () => {
  const rules = [{ name: "no hops", when: 'caller.agent == "Support desk"', verdict: "deny" }];
  const { server, at } = await serving({ ...(await newStore()), policy: { rules } });
  expect(resultOf(await at(0, server.developmentKeys.caller).send(WHO)).data).toEqual({ code: "PEER_REFUSED" });
});

test("mounted agents with a custom authenticator delegate without reaching their public address", async () => {
  const authenticate = vi.fn(() => ({ agent: "app", scopes: SCOPES }));
  const publicUrl = "https://app.test/a2a";
  const mounted = await mount([support, billing()], {
    ...(await newStore()),
    logger,
    publicUrl,
    auth: { authenticate },
  });
  onTestFinished(() => mounted.close());
  const response = await mounted.fetch(
    new Request(`${publicUrl}/agents/Support%20desk/message:send`, {
      method: "POST",
      headers: { "a2a-version": "1.0", "content-type": "application/json" },
      body: JSON.stringify({ message: message(WHO) }),
    }),
  );
  expect(resultOf((await response.json()).task).data.answer).toMatchObject({ agent: "Support desk", chain: ["app"] });
  expect(authenticate).toHaveBeenCalledOnce();
});

test("a peer that is neither configured nor served is an error at the start", async () => {
  await expect(serving(await newStore(), [support])).rejects.toThrow(/"Billing".*serve an agent of that name/);
});
