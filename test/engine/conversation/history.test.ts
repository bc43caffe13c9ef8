import { testAgent } from "legate/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { paying } from "../../support/effects.js";
import { textOf } from "../../support/rest.js";
import { agentOf, host, latch, movableClock } from "../../support/server.js";
import { asking, reading, replying, resultOf, stateOf } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";

const said = async ({ conversation }, options?) => (await conversation.history(options)).map(textOf);
const skills = {
  asking,
  task: reading(() => undefined),
  reply: replying(() => "ok"),
  secret: replying(() => "42", { scopes: ["admin"] }),
  recall: replying((text, request) => said(request, text === "default" ? undefined : { last: Number(text) })),
};

async function conversing(more = {}, options = {}) {
  const server = await host({ ...skills, ...more }, options);
  const caller = await server.as();
  const say = (skill, text?, by = caller) => by.send({ contextId: "c", skill, text });
  const recall = async (last = "default") => (await say("recall", last)).parts[0].data;
  return { server, caller, say, recall };
}

describe.each(STORES)("a conversation's history on %s", (kind) => {
  test("has every turn in order, though the clock goes back before each", async () => {
    const clock = movableClock();
    const { caller, server, say, recall } = await conversing({}, { kind, seams: { clock } });
    const back = () => clock.advance(-3_600_000);
    await say("task", "one").then(back);
    await say("reply", "two").then(back);
    await server.restart();
    const { id } = await say("asking", "three");
    await caller.send({ taskId: id, text: "teal" }).then(back);
    expect(await recall()).toEqual(["one", "two", "ok", "three", "Which colour?", "teal", "teal"]);
  });

  test("is the same on a replay, though earlier turns have gone on", async () => {
    const [seen, started, finish] = [[], latch(), latch()];
    const slow = replying(() => started.open() ?? finish.then(() => "late"));
    const twice = reading(async (_, task) => {
      seen.push(await said(task));
      await task.ask("go", "Ready?");
    });
    const { server, caller, say } = await conversing({ slow, twice }, { kind });
    const replied = say("slow");
    await started;
    const earlier = await say("asking", "Paint");
    const later = await say("twice");
    finish.open();
    await replied;
    await caller.send({ taskId: earlier.id, text: "teal" });
    await server.restart();
    await caller.send({ taskId: later.id });
    expect(seen).toEqual(Array(2).fill(["Paint", "Which colour?"]));
  });

  test("gives the latest turns that the caller may read, and warns when the default leaves some out", async () => {
    const { server, say, recall } = await conversing({}, { kind });
    for (let turn = 0; turn <= 100; turn++) await say("task", `${turn}`);
    await say("secret", "hidden", await server.as({ scopes: ["admin"] }));
    const warnings = () => server.logs.filter((line) => line.includes("latest 100 turns"));
    expect([await recall("2"), warnings()]).toEqual([["99", "100"], []]);
    const latest = await recall();
    expect([latest.length, latest[0], warnings().length]).toEqual([101, "2", 1]);
    expect((await recall("1000"))[0]).toBe("0");
  });
});

test("a history that is too large, or a wrong number of turns, is an error that says what to write", async () => {
  const large = reading(() => "x".repeat(65 * 2 ** 20));
  const count = reading(async (last, task) => (await said(task, { last: Number(last) })).length);
  const { caller, say } = await conversing({ large, count });
  const { id } = await caller.start({ contextId: "c", skill: "large" });
  await expect
    .poll(async () => stateOf((await caller.list()).tasks.find((task) => task.id === id)), { timeout: 30_000 })
    .toBe("COMPLETED");
  expect(textOf((await say("count", "1")).status.message)).toContain("over 64 MiB");
  expect(resultOf(await say("count", "1")).data).toBe(1);
  expect(textOf((await say("count", "-1")).status.message)).toContain("whole number");
}, 40_000);

test("a history has what a turn remembered and how it ended, and none of Legate's own words", async () => {
  let failing = true;
  const refund = paying(async (_, task) => {
    await task.ask("amount", "How much?", { schema: z.number() });
    task.remember("call", { tool: "pay" });
    await task.effect("pay", { args: {}, run: () => {} });
    await task.step("receipt", () => (failing ? Promise.reject(new Error("down")) : undefined));
    return "Paid";
  });
  const agent = await testAgent(agentOf({ refund, recall: reading((_, task) => task.conversation.history()) }));
  onTestFinished(() => agent.close());
  const recall = async () =>
    (await agent.send("", { skill: "recall", contextId: "c" })).data.filter(({ taskId }) => taskId === task.id);
  let task = await agent.send("Refund", { skill: "refund", contextId: "c" });
  await task.answer("lots").then(() => task.answer(5));
  await task.approve();
  expect(JSON.stringify(task.task)).not.toContain("tool");

  const history = await recall();
  expect(history.map(({ parts: [{ text, data }] }) => text ?? data)).toEqual([
    "Refund",
    "How much?",
    "lots",
    "How much?",
    5,
    { tool: "pay" },
  ]);
  expect(history.at(-1)).toMatchObject({
    role: "ROLE_AGENT",
    metadata: { legate: { remembered: "call", outcome: "failed_after_effect", effects: [{ status: "happened" }] } },
  });

  failing = false;
  const retry = await task.retry();
  expect(await recall()).toEqual([]);
  task = retry;
  expect((await recall()).slice(-2).map(({ metadata }) => metadata.legate)).toMatchObject([
    { remembered: "call" },
    { outcome: "completed" },
  ]);
});
