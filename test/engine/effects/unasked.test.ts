import { expect, test } from "vitest";
import { paying } from "../../support/effects.js";
import { host } from "../../support/server.js";

async function awaitingApproval(keys = {}) {
  const pay = paying((text, task) => task.effect("pay", { args: { to: text }, run: () => "paid" }));
  const server = await host({ pay }, keys);
  const caller = await server.as();
  return { server, caller, task: await caller.send("acme") };
}

test("a task in AUTH_REQUIRED takes 100 messages and their repeats, and can still be approved", async () => {
  const { server, caller, task } = await awaitingApproval();
  const send = (number) => caller.start({ taskId: task.id, messageId: `m${number}` });
  const sent = await Promise.allSettled(Array.from({ length: 103 }, (_, number) => send(number)));
  const refusals = sent.flatMap(({ reason }) => reason?.message ?? []);
  expect(refusals).toEqual(Array(3).fill(expect.stringContaining("at most 100 messages")));
  await send(sent.findIndex(({ status }) => status === "fulfilled"));

  const approver = await server.as({ agent: "ops", scopes: ["legate.approve"] });
  await approver.call("POST", `/_legate/approvals/${task.metadata.legate.approval.id}/approve`);
  await caller.until(task.id, "COMPLETED");
});

test("those messages hold no more together than one request may", async () => {
  const { caller, task } = await awaitingApproval({ limits: { bodyBytes: 10_000 } });
  const send = (length) => caller.start({ taskId: task.id, text: "x".repeat(length) });
  await send(6000);
  await expect(send(6000)).rejects.toThrow(/limits.bodyBytes/);
  expect((await send(10)).id).toBe(task.id);
});
