import { setTimeout as sleep } from "node:timers/promises";
import { verifyAgentCardSignature } from "@a2a-js/sdk";
import { skill } from "legate";
import { hashApiKey, serve } from "legate/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { generateDevelopmentKey } from "../../src/gate/identity/api-keys.js";
import { verifyCard } from "../../src/keys/card-signature.js";
import { Keyring } from "../../src/keys/keyring.js";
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
import { restCaller } from "../support/rest.js";
import { agentOf, latch } from "../support/server.js";
import { STORES } from "../support/stores.js";

const published = async (server, name) => (await fetch(`${server.url}/.well-known/${name}`)).json();
const kidsOf = async (server) => (await published(server, "jwks.json")).keys.map(({ kid }) => kid);

const skills = {
  open: skill({ description: "Open", effect: "read", anonymous: true, run: () => "hi" }),
  purge: skill({
    description: "Purge",
    effect: "destructive",
    scopes: ["orders.purge"],
    input: z.object({ before: z.string() }),
    run() {},
  }),
};

test("the official SDK verifies the served card with the published key", async () => {
  // The SDK logs each signature that is not over its own reading of the card.
  const logged = vi.spyOn(console, "debug").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const server = await gated({ skills });
  const [card, { keys }] = await Promise.all([published(server, "agent-card.json"), published(server, "jwks.json")]);
  const verify = verifyAgentCardSignature(async (kid) => keys.find((key) => key.kid === kid));
  await verify(card);
  await expect(verify({ ...card, name: "Other" })).rejects.toThrow();
  expect(keys[0]).not.toHaveProperty("d");
  expect(await published(server, "http-message-signatures-directory")).toEqual({ keys });
});

test.each(BINDINGS)("on %s a private skill is shown only to callers who may use it", async (binding) => {
  const rules = [{ name: "no-interns", when: 'skill == "purge" && caller.agent == "intern"', verdict: "deny" }];
  const server = await gated({ skills, policy: { rules } });
  const extended = async (claims) =>
    server.on(binding, claims ? bearer(await server.issuer.token(claims)) : {}, "GetExtendedAgentCard", {});
  const scopes = ["orders.purge"];
  const hidden = [await published(server, "agent-card.json"), await published(server, "oauth-protected-resource")];
  for (const claims of [{}, { agent: "intern", scopes }]) hidden.push((await extended(claims)).results[0]);
  expect(JSON.stringify(hidden)).not.toMatch(/purge/i);
  expectRefused(await extended(undefined), 401);

  const [card] = (await extended({ scopes })).results;
  expect(card.capabilities.extensions[0].params.skills.purge.input.required).toEqual(["before"]);
  await verifyCard(card, await published(server, "jwks.json"));
});

test("production refuses a development store, development keys and no auth", async () => {
  const { store, secret } = await gated().then((server) => server.close().then(() => server.config));
  await expect(gated({ store, secret, environment: "production" })).rejects.toThrow(/made for development/);
  const key = generateDevelopmentKey();
  const server = await gated({ environment: "production", auth: { apiKeys: [{ hash: hashApiKey(key), agent: "a" }] } });
  expectRefused(await server.send("JSONRPC", bearer(key)), 401, /development/);
  await server.close();
  await expect(serve(agentOf(skills), { ...server.config, auth: undefined })).rejects.toThrow(/auth: is required/);
});

test("a send that is still waiting when its key is revoked does not get the result", async () => {
  const [began, held] = [latch(), latch()];
  const run = () => {
    began.open();
    return held.then(() => "secret");
  };
  const server = await gated({ skills: { slow: skill({ description: "Slow", effect: "read", run }) } });
  const legate = commandsOn(server);
  const [{ id, key }] = (await legate("keys", "create", "--agent", "billing")).lines;
  const caller = restCaller(() => server.url, key);
  const sent = caller.send({ skill: "slow" }).catch((error) => error);
  await began;
  await Promise.all([legate("keys", "revoke", id), sleep(1100)]);
  await eventually(() => expect(caller.list()).rejects.toMatchObject({ status: 401 }));
  held.open();
  expect(await sent).toMatchObject({ status: 401, message: expect.stringContaining("revoked") });
});

describe.each(STORES)("keys on %s", (kind) => {
  test("a key made by the command works until it is revoked, on every binding and node", async () => {
    const server = await gated({ kind });
    const legate = commandsOn(server);
    const [{ id, key }] = (await legate("keys", "create", "--agent", "billing", "--scopes", "a", "b")).lines;
    const next = await nextNode(server, kind);
    for (const binding of BINDINGS) expectDone(await next.send(binding, { "x-api-key": key }));
    expect(await legate("keys", "revoke", id)).toMatchObject({ code: 0 });
    await eventually(async () => expectRefused(await next.on("JSONRPC", { "x-api-key": key }, "ListTasks", {}), 401));
    for (const binding of BINDINGS) expectRefused(await next.send(binding, bearer(key)), 401, /revoked/);
    expect(next.ran).toHaveLength(3);
    const listed = await legate("keys", "list");
    expect(listed.lines).toMatchObject([
      { id, scopes: ["a", "b"], revokedAt: expect.any(String) },
      { kind: "signing" },
    ]);
    expect(listed.stdout).not.toContain(key);
  });

  test("a rotated key hands its tasks to the new one, and an admin gives only scopes they hold", async () => {
    const server = await gated({ kind });
    const admin = await server.as({ scopes: ["legate.admin", "a"] });
    const create = (scopes) => admin.call("POST", "/_legate/keys", { agent: "billing", scopes });
    await expect(create(["legate.approve"])).rejects.toMatchObject({ status: 403 });
    const first = await create(["a"]);
    const old = restCaller(() => server.url, first.key);
    const { id: taskId } = await old.send({ skill: "ask" });

    const foreign = await server.as({ tenant: "other", scopes: ["legate.admin"] });
    await expect(foreign.call("DELETE", `/_legate/keys/${first.id}`)).rejects.toMatchObject({ status: 404 });
    expect((await foreign.call("GET", "/_legate/keys")).apiKeys).toEqual([]);

    const rotate = () => admin.call("POST", `/_legate/keys/${first.id}/rotate`, { overlap: 0 });
    const { key } = await rotate();
    await expect(rotate()).rejects.toMatchObject({ status: 409 });
    await expect(old.list()).rejects.toMatchObject({ status: 401 });
    expect((await restCaller(() => server.url, key).send({ taskId })).status.state).toBe("TASK_STATE_COMPLETED");
  });

  test("nodes share the signing key through a rotation and a revocation", async () => {
    const server = await gated({ kind });
    const before = await published(server, "jwks.json");
    const next = await nextNode(server, kind);
    expect(await published(next, "jwks.json")).toEqual(before);
    const [{ kid }] = (await commandsOn(server)("keys", "rotate", "signing")).lines;
    await eventually(async () => expect(await kidsOf(next)).toEqual([kid, before.keys[0].kid]));
    await verifyCard(await published(next, "agent-card.json"), before);

    const keyring = await Keyring.open(await vaultOf(server));
    for (const key of keyring.all) await keyring.revoke(key);
    await eventually(async () => {
      expect(await kidsOf(next)).toEqual([keyring.current.kid]);
      const card = await published(next, "agent-card.json");
      await verifyCard(card, { keys: [keyring.current.publicJwk] });
      await expect(verifyCard(card, before)).rejects.toThrow(/no trusted key/);
    });
  });
});
