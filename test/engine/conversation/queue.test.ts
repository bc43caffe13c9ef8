import { setTimeout as sleep } from "node:timers/promises";
import { crashTest, testAgent } from "legate/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { writing } from "../../support/effects.js";
import { collect, textOf } from "../../support/rest.js";
import { agentOf, host } from "../../support/server.js";
import { asking, echo, reading, resultOf, stateOf, times } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";

const taking = (whenBusy, skills) => agentOf(skills, { conversation: { whenBusy } });

/** Callers of one owner, at two nodes if the store allows it. */
async function atNodes(agent, kind) {
  const first = await host(agent, { kind });
  const { store, secret } = first.config;
  const second = kind === "sqlite" ? first : await host(agent, { store, secret, issuer: first.issuer });
  return [await first.as(), await second.as()];
}

describe.each(STORES)("a busy conversation on %s", (kind) => {
  test("queues tasks that are sent at once, and each sees all before it", async () => {
    let [running, most] = [0, 0];
    const count = reading(async (_, task) => {
      most = Math.max(most, ++running);
      const { length } = await task.conversation.history();
      await sleep(10);
      running--;
      return { earlier: length / 2 };
    });
    const callers = await atNodes(taking("queue", { count }), kind);
    const tasks = await times(6, (index) => callers[index % 2].send({ contextId: "c" }));
    expect([most, tasks.map((task) => resultOf(task).data.earlier).sort()]).toEqual([1, [0, 1, 2, 3, 4, 5]]);
  });

  test("accepts one of the tasks that are sent at once, and still answers its duplicate", async () => {
    const callers = await atNodes(taking("reject", { asking }), kind);
    const send = (index) => callers[index % 2].send({ contextId: "c", messageId: `m${index}` });
    const results = await times(6, (index) => send(index).catch((error) => error));
    const winner = results.findIndex((result) => !(result instanceof Error));
    const { id } = results[winner];
    const busy = { reason: "UNSUPPORTED_OPERATION", metadata: { cause: "CONVERSATION_BUSY", taskId: id } };
    expect(results.toSpliced(winner, 1)).toMatchObject(Array(5).fill(busy));
    expect((await send(winner)).id).toBe(id);
    expect(stateOf(await callers[0].send({ contextId: "other" }))).toBe("INPUT_REQUIRED");
    await callers[1].send({ taskId: id });
    expect(stateOf(await send(6))).toBe("INPUT_REQUIRED");
  });

  test("keeps its queue over a restart, and goes on past canceled tasks", async () => {
    const server = await host(taking("queue", { asking, echo }), { kind });
    const caller = await server.as();
    const { id, contextId } = await caller.send({ skill: "asking" });
    const [second, third] = [
      await caller.start({ skill: "echo", contextId }),
      await caller.start({ skill: "echo", contextId }),
    ];
    await server.restart();
    expect(stateOf(await caller.cancel(second.id))).toBe("CANCELED");
    await sleep(150);
    expect(stateOf(await caller.get(third.id))).toBe("SUBMITTED");
    await caller.cancel(id);
    await caller.until(third.id, "COMPLETED");
  });

  test("goes on past a paused task", async () => {
    let amount = 1;
    const pay = writing(async (_, task) => {
      await task.effect("pay", { args: { amount }, run: () => {} });
      await task.ask("go", "Ready?");
    });
    const server = await host(taking("queue", { pay, echo }), { kind });
    const caller = await server.as();
    const { id, contextId } = await caller.send({ skill: "pay" });
    const next = await caller.start({ skill: "echo", contextId });
    amount = 2;
    await server.restart();
    await caller.start({ taskId: id });
    await caller.until(next.id, "COMPLETED");
    expect((await caller.get(id)).metadata.legate.paused.reason).toBe("diverged");
  });
});

test("a crash at any commit leaves no task in the queue", async () => {
  await crashTest(taking("queue", { asking, echo }), async (agent) => {
    const first = await agent.send("one", { skill: "asking", contextId: "c" });
    const second = await agent.send("two", { skill: "echo", contextId: "c" });
    expect(second.state).toBe("TASK_STATE_SUBMITTED");
    await first.answer("teal");
    expect((await second.settled()).text).toBe("two");
  });
}, 60_000);

test("a task fails when it has been queued for deadlines.waiting", async () => {
  const nap = reading((_, task) => task.sleep("nap", 7_200_000));
  const agent = await testAgent(taking("queue", { nap }), { config: { deadlines: { waiting: "1h" } } });
  onTestFinished(() => agent.close());
  const [first, second] = [await agent.send("", { contextId: "c" }), await agent.send("", { contextId: "c" })];
  await agent.advance(3_600_000);
  expect([first.outcome, second.outcome]).toEqual([undefined, "failed_before_effect"]);
  expect(textOf(second.task.status.message)).toContain("did not end in time");
});

test("a queued task streams its wait and then its result", async () => {
  const caller = await (await host(taking("queue", { asking, echo }))).as();
  const { id, contextId } = await caller.send({ skill: "asking" });
  const events = collect(await caller.stream({ skill: "echo", contextId }));
  await caller.send({ taskId: id });
  const statuses = (await events).flatMap(({ task, statusUpdate }) => task ?? statusUpdate ?? []);
  expect(statuses.map(stateOf)).toEqual(["SUBMITTED", "SUBMITTED", "WORKING", "COMPLETED"]);
  expect(textOf(statuses[1].status.message)).toContain("queued");
});

test("a queued task still gets its turn after the agent has stopped queuing", async () => {
  const server = await host(taking("queue", { asking }));
  const caller = await server.as();
  const first = await caller.send({ contextId: "c" });
  const { id } = await caller.start({ contextId: "c" });
  await server.restart(agentOf({ asking }));
  await caller.send({ taskId: first.id });
  await caller.until(id, "INPUT_REQUIRED");
});

test("an unknown whenBusy is an authoring error", () => {
  expect(() => taking("wait", { echo })).toThrow("concurrent, queue or reject");
});

test("in a test, an action that ends a task also waits for the one queued behind it", async () => {
  const slow = writing((text, task) =>
    text === "ask" ? task.ask("sure", "Sure?") : task.step("work", () => sleep(100, "done")),
  );
  const agent = await testAgent(taking("queue", { slow }));
  onTestFinished(() => agent.close());
  const [first, second] = [await agent.send("ask", { contextId: "c" }), await agent.send("work", { contextId: "c" })];
  await first.answer("yes");
  expect(second.text).toBe("done");
});
