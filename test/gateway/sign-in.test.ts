/** A guarded agent that waits in AUTH_REQUIRED, and goes on by itself: here a Legate that wants an approval. */
import { setTimeout as sleep } from "node:timers/promises";
import { skill } from "legate";
import { expect, test, vi } from "vitest";
import { collect, textOf } from "../support/rest.js";
import { host } from "../support/server.js";
import { endOf, guarded, NO_AGENTS, stateOf } from "../support/upstream.js";

async function start({ entry = {}, ...keys } = {}) {
  const inner = await host({ pay: skill({ description: "Pays", effect: "external_write", run: () => "paid" }) });
  const bearer = await inner.issuer.token({ scope: "legate.cancel" });
  const peers = { desk: { url: inner.url, effect: "write", unsigned: true, auth: { bearer } } };
  const server = await host(NO_AGENTS, { peers, gateway: { desk: entry }, ...keys });
  const approver = await inner.as({ agent: "boss", scopes: ["legate.approve"] });
  const pending = async () => (await approver.call("GET", "/_legate/approvals")).approvals;
  const approve = async () => {
    for (const { id } of await pending()) await approver.call("POST", `/_legate/approvals/${id}/approve`, {});
  };
  return { inner, caller: await server.as({ scopes: ["legate.cancel"] }), pending, approve };
}

test("a sign-in takes no slot and none of the timeout, is shown once, and is followed to its end", async () => {
  const { caller, approve } = await start({ entry: { timeout: 1500 }, limits: { running: 1 } });
  const tasks = [await caller.send(), await caller.send()];
  expect(tasks.map(stateOf)).toEqual(["AUTH_REQUIRED", "AUTH_REQUIRED"]);
  await sleep(1600);
  await approve();
  for (const { id } of tasks) expect(textOf((await caller.until(id, "COMPLETED")).artifacts[0])).toBe("paid");
  const states = (await collect(caller.subscribe(tasks[0].id, 0))).flatMap(({ statusUpdate }) => statusUpdate ?? []);
  expect(states.map(stateOf).filter((state) => state === "AUTH_REQUIRED")).toHaveLength(1);
});

test("a message that does not end the sign-in leaves the task waiting again", async () => {
  const { caller, approve } = await start();
  const { id } = await caller.send();
  await caller.send({ taskId: id, text: "Any news?" });
  await sleep(500);
  await caller.until(id, "AUTH_REQUIRED");
  await approve();
  expect(endOf(await caller.until(id, "COMPLETED"))).toEqual(["COMPLETED", "completed"]);
});

test("a message that comes when the agent has already gone on does not cost its result", async () => {
  // The clock stands still, so the gateway does not look by itself.
  const now = Date.now();
  const { inner, caller, approve } = await start({ seams: { clock: { now: () => now } } });
  const { id } = await caller.send();
  await approve();
  const viewer = await inner.as({ scopes: ["legate.view"] });
  const outcome = async () => (await viewer.call("GET", "/_legate/tasks")).tasks[0].outcome;
  await vi.waitFor(async () => expect(await outcome()).toBe("completed"), 5000);
  const done = await caller.send({ taskId: id, text: "I have signed in" });
  expect(endOf(done)).toEqual(["COMPLETED", "completed"]);
  expect(textOf(done.artifacts[0])).toBe("paid");
});

test("a sign-in that outlasts deadlines.waiting fails the task, and cancels the agent's", async () => {
  const { caller, pending } = await start({ deadlines: { waiting: 600 } });
  const { status } = await caller.until((await caller.send()).id, "FAILED");
  expect([textOf(status.message), await pending()]).toEqual([expect.stringContaining("waited for a sign-in"), []]);
});

test.each(["read", "write"])("a cancel reaches a %s agent that waits for a sign-in", async (effect) => {
  const { upstream, caller } = await guarded({ effect });
  const { id } = await caller.send("sign in");
  expect(stateOf(await caller.cancel(id))).toBe("CANCELED");
  expect(upstream.canceled).toEqual([upstream.requests[0].taskId]);
});
