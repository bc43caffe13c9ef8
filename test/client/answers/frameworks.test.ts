/** What real frameworks do to an answer, and what each reader makes of it. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { examine } from "../../../src/check/examine.js";
import { legate, project } from "../../support/command.js";
import { collect, textOf } from "../../support/rest.js";
import { latch } from "../../support/server.js";
import { ANSWER, startAgent } from "./agent.js";
import { outcome, READERS, startClient, startDelegation, startGateway } from "./readers.js";

const PYTHON = { card: "v03", subscription: "python" };
const WRITES = { peer: { effect: "write" } };

/** A pace that holds the work before one step, until `open` is called. */
function pausedAt(step) {
  const held = latch();
  return { open: held.open, pace: (next) => (next === step ? held : sleep(20)) };
}

const WHOLE = {
  "the Python SDK 0.3 loses its stream": { ...PYTHON, fault: "breaks", pace: () => sleep(150) },
  "a subscription opens without the Task": { subscription: "bare", fault: "breaks", pace: () => sleep(150) },
  "Messages with one id hold a token each": { carrier: "messages" },
  "it is only in a WORKING message and the history": { carrier: "working message" },
  "it is only in the history of a polled task": { carrier: "working message", card: "v10polled" },
  "a polled task lists fragments under one id": { store: "fragments", card: "v10polled" },
  "a Message ends a task that stays WORKING": { carrier: "final message" },
  "it is one Message": { carrier: "message" },
  "the last event has no blank line, and no task is kept": { framing: "unterminated", store: "forgets" },
  "the stream is lines of JSON": { framing: "lines" },
  "the last Task holds only the last chunk": { carrier: "chunks, then a Task", store: "last" },
  "the last Task holds only the first chunk": { carrier: "chunks, then a Task", store: "first" },
  "a late chunk is already in the last Task": { carrier: "chunks, then a Task", fault: "late" },
  "each Message repeats the text so far": { carrier: "messages with the text so far" },
  "events are labelled text/plain": { framing: "mislabelled", fault: "stays open" },
  "pings hold JSON": { framing: "pings" },
  "a time has no zone": { sloppy: true },
  "the card offers streams that the agent refuses": { refusesStreams: true },
  "the last chunk follows COMPLETED": { fault: "late", store: "forgets" },
};

describe.each(Object.keys(READERS))("%s", (name) => {
  test("has the whole answer, from one message, wherever the agent puts it", async () => {
    const { agent, read } = await READERS[name](name === "the client" ? {} : WRITES);
    const readOne = async ([how, habits]) => {
      const order = agent.order(habits);
      return [how, { ...(await read(order)), runs: order.runs }];
    };
    const got = Object.fromEntries(await Promise.all(Object.entries(WHOLE).map(readOne)));
    expect(got).toEqual(Object.fromEntries(Object.keys(WHOLE).map((how) => [how, { text: ANSWER, runs: 1 }])));
  });

  test("fails where part of the answer is gone, and says why a handler threw", async () => {
    const { agent, read } = await READERS[name]();
    const lost = { fault: "breaks", at: 2 };
    const habits = [
      { ...lost, store: "nothing" },
      { ...lost, store: "first" },
      { ...lost, carrier: "messages" },
      { ...PYTHON, carrier: "throws" },
    ];
    const code = name === "task.delegate" ? "INVALID_OUTPUT" : "INCOMPLETE_ANSWER";
    expect(await Promise.all(habits.map((one) => read(agent.order(one))))).toEqual([
      { error: expect.stringContaining(code) },
      { error: expect.stringContaining(code) },
      { error: expect.any(String) },
      { error: expect.stringMatching(/FAILED The warehouse is closed/) },
    ]);
  });

  test("fails where the agent streams an error, and stores what came before it as COMPLETED", async () => {
    const { agent, read } = await READERS[name]();
    const habits = ["throws, and completes", "throws after a message, and completes"].flatMap((carrier) => [
      { carrier },
      { ...PYTHON, carrier },
    ]);
    expect(await Promise.all(habits.map((one) => read(agent.order(one))))).toEqual(
      habits.map(() => ({ error: expect.stringMatching(/FAILED The warehouse is closed/) })),
    );
  });

  test("makes one request for a plain answer, and opens no stream with streaming: false", async () => {
    const methodsWith = async (entry) => {
      const { agent, read } = await READERS[name](name === "the client" ? entry : { peer: entry });
      const order = agent.order({ carrier: "artifact" });
      expect(await read(order)).toEqual({ text: ANSWER });
      return order.methods;
    };
    expect(await methodsWith({})).toEqual(["SendStreamingMessage"]);
    expect((await methodsWith({ streaming: false })).filter((method) => method !== "GetTask")).toEqual(["SendMessage"]);
  });
});

test.each(["v10", "v03", "v10polled"])("a question that is only in the history is shown (%s)", async (card) => {
  const habits = { card, carrier: "asks in its history" };
  for (const start of [startClient, startGateway]) {
    const { agent, clientFor, read } = await start();
    const asked = { error: "TASK_STATE_INPUT_REQUIRED Which order?" };
    expect(await read(agent.order(habits))).toEqual(asked);
    const order = agent.order(habits);
    expect(await outcome((await clientFor(order)).send(order.text, { historyLength: 0 }))).toEqual(asked);
  }
  const { agent, caller, input } = await startDelegation();
  expect(textOf((await caller.send(input(agent.order(habits)))).status.message)).toBe("Which order?");
});

describe("the client", () => {
  test("waits for a task of the Python SDK 0.3 without subscribing, which would repeat its chunks", async () => {
    const { agent, clientFor } = await startClient();
    const { open, pace } = pausedAt(2);
    const order = agent.order({ ...PYTHON, pace });
    const client = await clientFor(order);
    const { task } = await client.send(order.text, { returnImmediately: true });
    await vi.waitFor(() => expect(order.job.task.artifacts[0].parts).toHaveLength(2));
    const waiting = client.wait(task.id);
    await vi.waitFor(() => expect(order.methods).toHaveLength(2));
    open();
    expect((await waiting).text).toBe(ANSWER);
  });

  test("fails when it joins a task halfway, and the agent has not stored the start", async () => {
    const { agent, clientFor } = await startClient();
    const { open, pace } = pausedAt(2);
    const order = agent.order({ store: "nothing", pace });
    const client = await clientFor(order);
    const { task } = await client.send(order.text, { returnImmediately: true });
    await vi.waitFor(() => expect(order.job.task.artifacts[0].parts).toHaveLength(2));
    const waiting = client.wait(task.id);
    await vi.waitFor(() => expect(order.job.readers.size).toBe(1));
    open();
    await expect(waiting).rejects.toMatchObject({ code: "INCOMPLETE_ANSWER", taskId: task.id });
  });

  test("closes a stream that the agent leaves open after COMPLETED", async () => {
    const { agent, read } = await startClient();
    const order = agent.order({ fault: "stays open" });
    expect(await read(order)).toEqual({ text: ANSWER });
    await vi.waitFor(() => expect(order.job.dropped).toBe(true));
  });

  test.each([undefined, 0])("finds an answer in the history, where historyLength is %s", async (historyLength) => {
    const { agent, clientFor } = await startClient();
    const order = agent.order({ carrier: "working messages" });
    expect(await outcome((await clientFor(order)).send(order.text, { historyLength }))).toEqual({ text: ANSWER });
  });
});

describe("the gateway", () => {
  test("stores every chunk once across a restart, in front of the Python SDK 0.3", async () => {
    const { agent, server } = await startGateway(WRITES);
    const [down, back] = [latch(), latch()];
    const pace = (step) => ({ 6: down, 11: back })[step];
    const order = agent.order({ ...PYTHON, pace, pieces: Array.from({ length: 12 }, (_, n) => `${n} `) });
    const caller = await server.as();
    const message = { messageId: "m", role: "ROLE_USER", parts: [{ text: order.text }] };
    const configuration = { returnImmediately: true };
    const { task } = await caller.call("POST", "/agents/v03/message:send", { message, configuration });
    const stored = () => caller.call("GET", `/agents/v03/tasks/${task.id}`);
    await vi.waitFor(async () => expect(textOf((await stored()).artifacts[0])).toBe("0 1 2 3 4 5 "), 5000);
    await server.close();
    down.open();
    await server.restart();
    await vi.waitFor(() => expect(order.methods.length).toBeGreaterThan(1), 10_000);
    back.open();
    await vi.waitFor(async () => expect((await stored()).status.state).toBe("TASK_STATE_COMPLETED"), 10_000);
    expect([textOf((await stored()).artifacts[0]), order.runs]).toEqual([order.habits.pieces.join(""), 1]);
  });

  test.each(["message", "messages"])("streams one Message where the agent answers with a %s", async (carrier) => {
    const { agent, clientFor } = await startGateway();
    const order = agent.order({ carrier });
    const events = await collect((await clientFor(order)).stream(order.text));
    expect(events).toMatchObject([{ message: { role: "ROLE_AGENT", parts: [{ text: ANSWER }] } }]);
    expect(events[0].message.taskId).toBeUndefined();
  });

  test("streams the Task as soon as the agent has made one", async () => {
    const { agent, clientFor } = await startGateway();
    const { open, pace } = pausedAt(0);
    const order = agent.order({ pace });
    const stream = (await clientFor(order)).stream(order.text);
    expect((await stream[Symbol.asyncIterator]().next()).value).toHaveProperty("task");
    open();
    expect((await stream.result()).text).toBe(ANSWER);
  });
});

describe.each([
  ["the gateway", startGateway],
  ["task.delegate", startDelegation],
])("%s", (_, start) => {
  test("finishes a stream as its server stops, for an agent that cancels when that drops", async () => {
    const { agent, server, read } = await start({ ...WRITES, deadlines: { drain: 4000 } });
    const { open, pace } = pausedAt(2);
    const order = agent.order({ cancelsOnDrop: true, pace });
    const reading = read(order).catch(() => {});
    await vi.waitFor(() => expect(order.job.task.artifacts).toHaveLength(1), 5000);
    const closing = server.close();
    // Past the point, halfway to the deadline, at which other work is handed over.
    await sleep(2200);
    open();
    await closing;
    expect(order.job.task.status.state).toBe("TASK_STATE_COMPLETED");
    await reading;
  });

  test("does not take REJECTED to mean that an agent which writes did nothing", async () => {
    const { agent, server, read } = await start(WRITES);
    await read(agent.order({ carrier: "rejects" }));
    const { tasks } = await (await server.as()).call("GET", start === startGateway ? "/agents/v10/tasks" : "/tasks");
    expect(tasks[0].metadata.legate).toMatchObject({ outcome: "unknown", effects: [{ status: "unknown" }] });
  });
});

test.each(["messages", "final message"])("legate send prints the answer once, from %s", async (carrier) => {
  const order = (await startAgent()).order({ carrier });
  expect(await legate(project(), "send", order.url, order.text).ended).toMatchObject({
    code: 0,
    stdout: `${ANSWER}\n`,
  });
});

test("legate check reports each field that had to be mended", async () => {
  const order = (await startAgent()).order({ sloppy: true, carrier: "last status" });
  const findings = await examine(order.url, { connection: {}, send: { text: order.text } });
  expect(findings.filter(({ check }) => check === "answers.fields").map(({ level, saw }) => [level, saw])).toEqual([
    ["warning", expect.stringContaining("TaskStatus.timestamp must be an RFC 3339 time")],
    ["warning", "In an answer, Message.messageId is required"],
    ["warning", "In an answer, Message.metadata must be an object"],
  ]);
});
