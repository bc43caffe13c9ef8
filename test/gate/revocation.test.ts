import { skill } from "legate";
import { generateApiKey, hashApiKey } from "legate/server";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { writing } from "../support/effects.js";
import { httpTools } from "../support/mcp.js";
import { restCaller, textOf } from "../support/rest.js";
import { host, latch } from "../support/server.js";
import { STORES } from "../support/stores.js";

const ADMIN = { agent: "ops", scopes: ["legate.admin"] };

/** Runs `act` twenty times in one task, and revokes the task's token after the second. Returns the task at its end. */
async function revokedAfterTwo(act, { kind = "sqlite", uses = {}, ...keys } = {}) {
  const [reached, revoked] = [latch(), latch()];
  const work = writing(async (_, task) => {
    for (let turn = 1; turn <= 20; turn++) {
      // A handler cannot go on by catching the refusal.
      await act(task, `call-${turn}`).catch(() => {});
      if (turn === 2) await task.step("pause", () => Promise.all([reached.open(), revoked]).then(() => null));
    }
  }, uses);
  const server = await host({ work }, { kind, ...keys });
  const operated = kind === "postgres" ? await host({ work }, { ...server.config, issuer: server.issuer }) : server;
  const caller = await server.as({ jti: "first" });
  const { id } = await caller.start();
  await reached;
  await (await operated.as(ADMIN)).call("POST", "/_legate/controls", { kind: "credential", credential: "first" });
  await vi.waitFor(() => expect(caller.get(id)).rejects.toMatchObject({ status: 401 }), 5000);
  revoked.open();

  const renewed = await server.as({ jti: "second" });
  return vi.waitFor(async () => {
    const task = await renewed.get(id);
    expect(task.metadata.legate.outcome).toBeDefined();
    return task;
  }, 15_000);
}

describe("a token that is revoked while its task runs", () => {
  test.each(STORES)("stops the task before its next effect, and lets it compensate, on %s", async (kind) => {
    const [run, compensate] = [vi.fn(() => "done"), vi.fn()];
    const task = await revokedAfterTwo((task, name) => task.effect(name, { args: {}, run, compensate }), { kind });
    expect([run.mock.calls.length, compensate.mock.calls.length]).toEqual([2, 2]);
    expect(textOf(task.status.message)).toMatch(/has been revoked/);
  });

  test("stops it before its next delegation", async () => {
    const run = vi.fn(() => ({ risk: 0 }));
    const fraud = await host({ score: skill({ description: "Scores", effect: "read", run }) });
    const peers = {
      fraud: { url: fraud.url, effect: "read", unsigned: true, auth: { bearer: (await fraud.as()).token } },
    };
    const delegate = (task, name) => task.delegate(name, { peer: "fraud", input: name, output: z.looseObject({}) });
    const task = await revokedAfterTwo(delegate, { peers, uses: { peers: ["fraud"] } });
    expect([run.mock.calls.length, task.status.state]).toEqual([2, "TASK_STATE_REJECTED"]);
  });

  test("stops it before its next tool call, even one that only reads", async () => {
    const kit = await httpTools();
    const mcp = { servers: { kit: { ...kit.keys, tools: { echo: "read" } } } };
    const use = (task, name) => task.tool(name, { tool: "kit.echo", args: {}, output: z.looseObject({}) });
    const task = await revokedAfterTwo(use, { mcp, uses: { tools: ["kit.echo"] } });
    expect([kit.calls.length, task.status.state]).toEqual([2, "TASK_STATE_REJECTED"]);
  });
});

test("a revocation cancels the task that waits at a peer, although the caller could not have", async () => {
  const run = vi.fn(() => ({}));
  const delegate = (_, task) => task.delegate("pay", { peer: "bank", input: "all", output: z.looseObject({}) });
  const bank = await host({ pay: skill({ description: "Pays", effect: "external_write", run }) });
  const server = await host(
    { work: writing(delegate, { effect: "external_write", peers: ["bank"] }) },
    {
      peers: {
        bank: { url: bank.url, effect: "external_write", unsigned: true, auth: { mint: { audience: "bank" } } },
      },
      policy: { rules: [{ name: "reviewed-at-the-bank", when: "true", verdict: "allow" }] },
    },
  );
  bank.config.listen = new URL(bank.url).host;
  bank.config.auth.issuers = [
    { ...bank.issuer.config, tenants: ["acme"] },
    { issuer: server.url, audience: "bank", tenant: "acme" },
  ];
  await bank.restart();

  const { id, metadata } = await (await server.as({ jti: "first" })).send();
  await (await server.as(ADMIN)).call("POST", "/_legate/controls", { kind: "credential", credential: "first" });
  await (await server.as({ jti: "second" })).until(id, "REJECTED");
  const approver = await bank.as({ agent: "auditor", scopes: ["legate.approve"] });
  const approval = `/_legate/approvals/${metadata.legate.peer.approval.id}/approve`;
  await expect(approver.call("POST", approval)).rejects.toMatchObject({ status: 404 });
  expect(run).not.toHaveBeenCalled();
});

test.each([
  ["in upper case", (hex) => hex.toUpperCase()],
  ["after sha256:", (hex) => `sha256:${hex}`],
  ["with colons", (hex) => hex.toUpperCase().match(/../g).join(":")],
])("a hash that is written %s revokes the key or the certificate that has it", async (_, write) => {
  const key = generateApiKey();
  const hash = hashApiKey(key);
  const work = writing(async () => "done");
  const server = await host({ work }, { auth: { apiKeys: [{ hash, tenant: "acme", agent: "billing" }] } });
  // A certificate's id is its hash in base64url.
  const holders = [
    restCaller(() => server.url, key),
    await server.as({ jti: Buffer.from(hash, "hex").toString("base64url") }),
  ];
  for (const holder of holders) await holder.send();
  await (await server.as(ADMIN)).call("POST", "/_legate/controls", { kind: "credential", credential: write(hash) });
  for (const holder of holders) await expect(holder.send()).rejects.toMatchObject({ status: 401 });
});

test("a key that is rotated while its task runs stops nothing", async () => {
  const rotated = latch();
  const work = writing(async (_, task) => {
    await task.step("pause", () => rotated);
    return task.effect("write", { args: {}, run: () => "done" });
  });
  const server = await host({ work });
  const admin = await server.as(ADMIN);
  const old = await admin.call("POST", "/_legate/keys", { agent: "billing" });
  const { id } = await restCaller(() => server.url, old.key).start();
  const { key } = await admin.call("POST", `/_legate/keys/${old.id}/rotate`, { overlap: 0 });
  rotated.open();
  await restCaller(() => server.url, key).until(id, "COMPLETED");
});
