import { expect, test } from "vitest";
import { staged, writing } from "../../support/effects.js";

const run = () => 1;
const MISTAKES = [
  [
    'task.step("a") has an unknown option "retries". Use any of: retry, limit',
    (task) => task.step("a", run, { retries: 3 }),
  ],
  ['unknown option "retry.max"', (task) => task.step("a", run, { retry: { max: 3 } })],
  ["needs its retry to be an object", (task) => task.step("a", run, { retry: 3 })],
  ["needs retry.attempts to be a whole number", (task) => task.step("a", run, { retry: { attempts: 0 } })],
  ["needs limit.key to be a string", (task) => task.step("a", run, { limit: { concurrency: 1 } })],
  ['unknown option "idempotant"', (task) => task.effect("a", { args: 1, run, idempotant: true })],
  ['needs onDenied to be "throw"', (task) => task.effect("a", { args: 1, run, onDenied: true })],
  ['unknown option "timeOut"', (task) => task.ask("a", "Which?", { timeOut: 1 })],
  ['unknown option "shema"', (task) => task.callback("a", { shema: 1 })],
  ['unknown option "scope"', (task) => task.credential("a", { resource: "crm", scope: "read" })],
  ['unknown option "type"', (task) => task.artifact("a", "text", { type: "text/csv" })],
  ['unknown option "retry"', (task) => task.stream("a", run, { retry: {} })],
  ['unknown option "arguments"', (task) => task.tool("a", { arguments: {} })],
  ['unknown option "agent"', (task) => task.delegate("a", { agent: "peer" })],
  ['unknown option "limit"', (task) => task.map("a", [], run, { limit: 1 })],
  ["needs a list of items", (task) => task.map("a", "text", run)],
  ['task.spend has an unknown option "dollars"', (task) => task.spend({ dollars: 1 })],
  ["needs tokens to be a number", (task) => task.spend({ tokens: Number.NaN })],
];

test("a wrong option fails the task with advice, even if the handler catches the error", async () => {
  const mistaken = writing(async (text, task) => {
    try {
      await MISTAKES[Number(text)][1](task);
    } catch {}
  });
  const agent = await staged(mistaken);
  for (const [index, [advice]] of MISTAKES.entries())
    expect((await agent.send(String(index))).statusText).toContain(advice);
});

test("history refuses a number in place of its options", async () => {
  const task = await (await staged(writing((_, task) => task.conversation.history(5)))).send();
  expect(task.error.message).toContain("such as { last: 20 }");
});
