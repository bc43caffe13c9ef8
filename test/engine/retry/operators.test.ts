import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { skill } from "legate";
import { describe, expect, test, vi } from "vitest";
import { parseConfig } from "../../../src/config/index.js";
import { openDeployment } from "../../../src/deployment/deployment.js";
import { erase, planErasure } from "../../../src/retention/erase.js";
import { deleteFrom, removeTasks } from "../../../src/retention/remove-tasks.js";
import { recordRestore } from "../../../src/store/restore/restores.js";
import { legate, project } from "../../support/command.js";
import { writing } from "../../support/effects.js";
import { spawnServer } from "../../support/process.js";
import { agentOf, host } from "../../support/server.js";
import { POSTGRES, STORES } from "../../support/stores.js";
import { operate } from "../upgrades/support.js";

/** A refund that pays and then sends a mail. The mail's address is read in a step, which throws while `broken`. */
function refunds({ pay = {}, mail = {}, before = (_task) => {} } = {}) {
  const world = { broken: true, done: [] };
  const refund = writing(async (_, task) => {
    await before(task);
    await task.effect("pay", { args: { cents: 150 }, run: () => void world.done.push("paid"), ...pay });
    const to = await task.step("address", () => {
      if (world.broken && !mail.run) throw new TypeError("No address for order 7");
      return "ada";
    });
    await task.effect("mail", { args: { to }, run: () => void world.done.push("mailed"), ...(world.broken && mail) });
  });
  return Object.assign(world, { agent: agentOf({ refund }) });
}

async function start(agent, options = {}) {
  const server = await host(agent, options);
  const admin = await server.as({ agent: "console", user: "olga", scopes: ["legate.admin"] });
  const retry = (id, body = {}) => admin.call("POST", `/_legate/tasks/${id}/retry`, body);
  return { server, admin, retry, caller: await server.as(), operator: await operate(server) };
}

async function withStore({ config }, work) {
  const deployment = await openDeployment(parseConfig(config), { serving: false });
  await work(deployment).finally(deployment.close);
}

test.skipIf(!POSTGRES)("retries at the same time, on two nodes, make one task", async () => {
  const world = refunds();
  const one = await start(world.agent, { kind: "postgres" });
  const { store, secret } = one.server.config;
  const two = await start(world.agent, { store, secret, issuer: one.server.issuer });
  const { id } = await one.caller.send();
  world.broken = false;
  const results = await Promise.allSettled([one, two, one, two].map((node) => node.retry(id)));
  const [made, ...more] = results.flatMap((result) => result.value?.id ?? []);
  expect(more).toEqual([]);
  for (const { reason } of results.filter((result) => result.reason))
    expect(reason).toMatchObject({ status: 409, message: expect.stringContaining(made) });
  await two.caller.until(made, "COMPLETED");
  expect((await one.caller.get(id)).metadata.legate.retriedAs).toBe(made);
  expect(world.done).toEqual(["paid", "mailed"]);
});

describe.each(STORES)("on %s", (kind) => {
  test("a retry takes over files, once claims and callback URLs, which outlive the failed task", async () => {
    let url;
    const world = refunds({
      pay: { once: "order-7" },
      async before(task) {
        await task.artifact("receipt", new Uint8Array(1_100_000));
        const approved = task.callback("checked");
        url = approved.url;
        if (!world.broken && task.text === "first") await approved.wait();
      },
    });
    const { server, caller, retry } = await start(world.agent, { kind });
    const failed = await caller.send("first");
    const firstUrl = url;
    world.broken = false;
    const { id } = await retry(failed.id);
    await server.close();
    await withStore(server, async (deployment) => {
      const retention = { ...deployment.config.retention, once: 0 };
      await removeTasks({ ...deployment, retention }, [failed.id], Date.now());
    });
    await server.restart();
    await caller.request("POST", new URL(firstUrl).pathname, {});
    const { artifacts } = await caller.until(id, "COMPLETED");
    const file = await caller.request("GET", artifacts[0].parts[0].url);
    expect((await file.arrayBuffer()).byteLength).toBe(1_100_000);
    expect((await caller.send("second")).metadata.legate.outcome).toBe("rejected");
    expect(world.done).toEqual(["paid", "mailed"]);
  });

  test("a failed reply is counted and explained to operators, and is no refusal", async () => {
    const broken = skill({
      description: "Fails",
      effect: "read",
      reply: () => Promise.reject(new Error("No such SKU")),
    });
    const { server, caller, operator } = await start({ broken }, { kind });
    const error = await caller.send().catch((error) => error);
    const id = error.metadata.errorId;
    expect(error.message).not.toContain("SKU");
    expect((await operator.get("overview")).failedReplies).toEqual({ broken: 1 });
    expect((await operator.get("failed-replies")).replies).toEqual([{ id, skill: "broken", at: expect.any(String) }]);
    expect((await operator.get(`failed-replies/${id}`)).error.message).toBe("Error: No such SKU");
    await vi.waitFor(async () => expect(JSON.stringify(await operator.get("audit"))).toContain("INTERNAL_ERROR"));
    expect((await operator.get("decisions?allowed=false")).decisions).toEqual([]);
    const stranger = await operate(server, { tenant: "other" });
    await expect(stranger.get(`failed-replies/${id}`)).rejects.toMatchObject({ status: 404 });
  });
});

test("a retry is refused once the journal is swept, and pauses before a new effect after a restore", async () => {
  const world = refunds();
  const { server, caller, operator, retry } = await start(world.agent);
  const [swept, restored] = [await caller.send(), await caller.send()];
  await server.close();
  await withStore(server, ({ commits }) =>
    commits.commit([deleteFrom("journal", [swept.id]), ...recordRestore("declared").map((query) => ({ query }))]),
  );
  await server.restart();
  world.broken = false;
  await expect(retry(swept.id)).rejects.toThrow("retention has deleted its journal");
  await expect(retry(restored.id, { dryrun: true })).rejects.toMatchObject({ status: 400 });
  const { id } = await retry(restored.id);
  expect(await operator.untilPaused(id)).toMatchObject({ reason: "restored", call: 'task.effect("mail")' });
  expect(world.done).toEqual(["paid", "paid"]);
});

test("an unknown effect is retried only once it is settled as not having happened", async () => {
  const world = refunds({ pay: { compensate() {} }, mail: { run: () => Promise.reject(new Error("Timed out")) } });
  const { caller, operator, retry } = await start(world.agent);
  const [lost, sent, undone] = [await caller.send(), await caller.send(), await caller.send()];
  expect((await operator.get(`tasks/${lost.id}`)).owed).toMatchObject([
    { name: "pay", compensation: "not_run" },
    { name: "mail", status: "unknown" },
  ]);
  for (const { id } of [lost, sent, undone])
    await operator.post(id, "settle", { happened: id === sent.id, note: "Looked" });
  await operator.post(undone.id, "compensated");
  world.broken = false;
  await expect(retry(sent.id)).rejects.toThrow('the effect "mail" happened, and has no stored result');
  await expect(retry(undone.id)).rejects.toThrow('the effect "pay" was compensated by hand');
  await caller.until((await retry(lost.id)).id, "COMPLETED");
  expect((await operator.get(`tasks/${lost.id}`)).owed).toEqual([]);
  expect(world.done).toEqual(["paid", "paid", "paid", "mailed"]);
});

test("an error is stored without credentials, and only operators who ask for payloads see it", async () => {
  const secrets = ["supplied-secret", "hunter2", "abcdefghijklmnop0123", "sk-live-0123456789abcdef"];
  const leaky = writing(async (_, task) => {
    const token = await task.credential("crm", { resource: "https://crm.test" });
    const cause = new Error(`postgres://app:${secrets[1]}@db.test, Bearer ${secrets[2]}, ${secrets[3]}`);
    await task.step("read", function readCustomer() {
      throw Object.assign(new TypeError(`Order 7 refused ${token}`, { cause }), { request: "private field" });
    });
  });
  const { caller, operator } = await start({ leaky });
  const { id } = await caller.send();
  await caller.call("POST", `/_legate/tasks/${id}/credentials/crm`, { credential: secrets[0] });
  const task = await caller.until(id, "FAILED");
  expect(JSON.stringify([task, await operator.get(`tasks/${id}`)])).not.toContain("Order 7");
  const { timeline } = await operator.get(`tasks/${id}?payloads=true`);
  const failure = timeline.find(({ kind }) => kind === "failure");
  expect(failure).toMatchObject({ errorId: task.metadata.legate.errorId, call: "read" });
  expect(failure.error.message).toBe("TypeError: Order 7 refused [credential]");
  expect(failure.error.stack).toMatch(/at readCustomer .*Caused by: Error: postgres:\/\/app:\[credential\]@db\.test/s);
  for (const hidden of [...secrets, "private field"]) expect(JSON.stringify(timeline)).not.toContain(hidden);
});

test("the timeline names who decided, until that person is erased", async () => {
  const { server, admin, caller, operator } = await start({ asks: writing((_, task) => task.ask("size", "Size?")) });
  const { id } = await caller.send();
  await admin.call("POST", `/_legate/tasks/${id}/cancel`, {});
  const decision = async () => (await operator.get(`tasks/${id}`)).timeline.find(({ kind }) => kind === "decision");
  expect(await decision()).toMatchObject({ action: "task.cancel", by: { agent: "console", user: "olga" } });
  const subject = { kind: "user", tenant: (await operator.summary(id)).caller.tenant, user: "olga" };
  await withStore(server, (deployment) => erase(deployment, planErasure(deployment, subject), { vacuum: false }));
  expect(await decision()).toEqual({ kind: "decision", action: "task.cancel", at: expect.any(String) });
});

test("a denial that the handler caught shows as a denial, and still stands in a retry", async () => {
  const world = refunds({
    before: (task) =>
      task.effect("tip", { args: {}, onDenied: "throw", run: () => world.done.push("tipped") }).catch(() => {}),
  });
  const policy = { rules: [{ name: "tips", when: 'action == "legate.effect" && size(args) == 0', verdict: "review" }] };
  const { server, caller, operator, retry } = await start(world.agent, { policy });
  const { id, metadata } = await caller.send();
  const approver = await server.as({ agent: "desk", scopes: ["legate.approve"] });
  await approver.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/deny`, {});
  await caller.until(id, "FAILED");
  const { timeline } = await operator.get(`tasks/${id}`);
  expect(timeline.filter(({ kind, call }) => kind === "decision" || call === "approval")).toMatchObject([
    { action: "approval.deny", effect: "tip", by: { agent: "desk" } },
  ]);
  world.broken = false;
  await caller.until((await retry(id)).id, "COMPLETED");
  expect(world.done).toEqual(["paid", "mailed"]);
});

test("after a fix, legate tasks retry sends the mail and pays nothing", async () => {
  const source = (address) => `
    import { appendFileSync } from "node:fs";
    import { agent, skill } from "legate";
    const record = (line) => appendFileSync(new URL("done", import.meta.url), line + "\\n");
    const refund = skill({
      description: "Refunds",
      effect: "write",
      resumable: true,
      async run(_, task) {
        await task.effect("pay", { args: { reference: task.id }, once: "order-7", run: () => record("paid") });
        const customer = { mail: "Ada@example.com" };
        await task.step("mail", () => record("mailed " + ${address}.toLowerCase()));
      },
    });
    export default agent({ name: "Shop", description: "Sells", version: "1.0.0", skills: { refund } });`;
  const folder = project({ "agent.mjs": source("customer.email") });
  const server = await spawnServer(join(folder, "agent.mjs"));
  const caller = await server.as();
  const failed = await caller.send();
  expect(failed.metadata.legate.outcome).toBe("failed_after_effect");
  writeFileSync(join(folder, "agent.mjs"), source("customer.mail"));
  await server.restart("SIGTERM");

  const { token } = await server.as({ agent: "operator", scopes: ["legate.admin"] });
  const retry = (...args) => legate(folder, "tasks", "retry", ...args, "--url", server.url, "--token", token).ended;
  const filter = ["--failed", "--skill", "refund", "--since", "1h"];
  const stdout = `Would retry task ${failed.id}. Not repeated: pay.\n`;
  expect(await retry(...filter, "--dry-run")).toMatchObject({ code: 0, stdout });
  const { id } = JSON.parse((await retry(...filter, "--json")).stdout);
  await caller.until(id, "COMPLETED");
  expect(await retry(failed.id)).toMatchObject({ code: 1, stderr: expect.stringContaining("retried already") });
  expect(readFileSync(join(folder, "done"), "utf8")).toBe("paid\nmailed ada@example.com\n");
});
