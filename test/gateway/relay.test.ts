import { describe, expect, test, vi } from "vitest";
import { collect, textOf } from "../support/rest.js";
import { STORES } from "../support/stores.js";
import { endOf, guarded, QUESTION, stateOf } from "../support/upstream.js";

const POLLED = { capabilities: { streaming: false } };

describe.each([
  ...STORES.map((kind) => [`an agent that streams, on ${kind}`, { kind }]),
  ["an agent that is polled", { card: POLLED }],
])("in front of %s", (_, options) => {
  test("parts and metadata pass both ways unchanged, and no id does", async () => {
    const { upstream, caller } = await guarded(options);
    const parts = [{ text: "hi" }, { data: { a: [1, null] }, metadata: { kind: "order" } }];
    const metadata = { skillId: "anything", trace: { depth: 2 } };
    const task = await caller.send({ parts, metadata, messageId: "m", contextId: "c" });
    expect(endOf(task)).toEqual(["COMPLETED", "completed"]);
    expect(task.artifacts).toEqual([
      { artifactId: "a-1", name: "answer", parts: [{ text: "echo hi" }, parts[1]], metadata: { by: "desk" } },
    ]);
    const [{ message }] = upstream.requests;
    expect(message).toMatchObject({ parts, metadata });
    for (const id of [message.messageId, message.contextId, message.taskId])
      expect(JSON.stringify(task)).not.toContain(id);
  });

  test("a question keeps its structure, and its answer reaches the same task after a restart", async () => {
    const { upstream, server, caller } = await guarded(options);
    const asked = await caller.send("ask");
    expect(asked.status).toMatchObject({
      state: "TASK_STATE_INPUT_REQUIRED",
      message: { ...QUESTION, taskId: asked.id },
    });
    expect(asked.metadata.legate).toEqual({ skill: "desk" });
    await server.restart();
    const done = await caller.send({ taskId: asked.id, text: "red", data: { colour: "red" } });
    expect(done.artifacts.map(textOf)).toEqual(["draft", "echo red"]);
    expect(done.history.map(textOf)).toEqual(["ask", "Which colour?", "red"]);
    const [first, second] = upstream.requests;
    expect([second.taskId, second.message.parts[1]]).toEqual([first.taskId, { data: { colour: "red" } }]);
    const events = await collect(caller.subscribe(asked.id, 0));
    expect(events.flatMap((event) => event.artifactUpdate?.artifact.artifactId ?? [])).toEqual(["draft", "a-1"]);
  });

  test("events arrive as they happen, and a restart in mid task reattaches without repeating any", async () => {
    const { upstream, server, caller } = await guarded({ ...options, effect: "write" });
    const seen = [];
    const events = await caller.stream("hold");
    while (!seen.at(-1)?.artifactUpdate) seen.push((await events.next()).value);
    await server.restart();
    await expect(collect(events)).rejects.toMatchObject({ reason: "UNAVAILABLE" });
    upstream.release();
    const { id } = seen[0].task;
    const all = [...seen, ...(await collect(caller.subscribe(id, seen.at(-1).id))).slice(1)];
    expect(all.map((event) => event.id)).toEqual(all.map((_, index) => index + 1));
    expect(all.map(({ artifactUpdate }) => (artifactUpdate ? textOf(artifactUpdate.artifact) : "")).join("")).toBe(
      "one two three",
    );
    const task = await caller.get(id);
    expect([endOf(task), textOf(task.artifacts[0])]).toEqual([["COMPLETED", "completed"], "one two three"]);
    expect(task.metadata.legate.effects).toMatchObject([{ name: "message 1", status: "happened" }]);
    expect(upstream.requests).toHaveLength(1);
  });

  test.each([
    ["read", "hold", "canceled"],
    ["write", "hold", "unknown"],
    ["read", "ask", "canceled"],
    ["write", "ask", "canceled"],
  ])("a cancel reaches a %s agent that was told to %s", async (effect, text, outcome) => {
    const { upstream, caller } = await guarded({ ...options, effect });
    const { id } = await caller.start(text);
    await vi.waitFor(async () => expect((await caller.get(id)).artifacts).toHaveLength(1), 5000);
    if (text === "ask") await caller.until(id, "INPUT_REQUIRED");
    expect(endOf(await caller.cancel(id))).toEqual(["CANCELED", outcome]);
    expect(upstream.canceled).toEqual([upstream.requests[0].taskId]);
  });
});

describe("a guarded agent", () => {
  test("has the metadata of its task and of an artifact's event shown, but for what is Legate's", async () => {
    const { caller } = await guarded();
    const events = await collect(caller.stream("ask"));
    expect(events.find((event) => event.artifactUpdate).artifactUpdate.metadata).toEqual({ tokens: 2 });
    expect((await caller.get(events[0].task.id)).metadata).toEqual({ cart: 7, legate: { skill: "desk" } });
  });

  test.each(["read", "write"])(
    "of the class %s is told of a cancel that came before it named its task",
    async (effect) => {
      const { upstream, caller } = await guarded({ effect });
      const { id } = await caller.start("slow");
      await vi.waitFor(() => expect(upstream.requests).toHaveLength(1));
      const canceled = caller.cancel(id);
      setTimeout(upstream.release, 100);
      await canceled;
      await vi.waitFor(() => expect(upstream.canceled).toHaveLength(1), 5000);
      await caller.until(id, "CANCELED");
    },
  );

  test("that answers with a Message is answered for with one, also on a retry", async () => {
    const { upstream, caller } = await guarded();
    const reply = await caller.send({ text: "reply", messageId: "m", contextId: "c" });
    expect(reply).toEqual({
      messageId: expect.any(String),
      contextId: "c",
      role: "ROLE_AGENT",
      parts: [{ text: "hi" }],
      metadata: { a: 1 },
    });
    expect(await caller.send({ text: "reply", messageId: "m", contextId: "c" })).toEqual(reply);
    expect(upstream.requests).toHaveLength(1);
    expect(await collect(caller.stream({ text: "reply", messageId: "m", contextId: "c" }))).toMatchObject([
      { message: reply },
    ]);
  });

  test.each([
    ["read", "fail", "FAILED", "failed_before_effect", "Out of stock"],
    ["write", "fail", "FAILED", "unknown", "Out of stock"],
    ["read", "reject", "REJECTED", "rejected", "Not today"],
    ["write", "reject", "FAILED", "unknown", "Not today"],
  ])("of the class %s that is told to %s ends as %s, %s", async (effect, text, state, outcome, words) => {
    const task = await (await guarded({ effect })).caller.send(text);
    expect([...endOf(task), textOf(task.status.message)]).toEqual([state, outcome, words]);
  });

  test("that wants a sign-in gets the owner's next message, also across a restart", async () => {
    const { upstream, server, caller } = await guarded({ effect: "write" });
    for (const restarts of [false, true]) {
      const waiting = await caller.send("sign in");
      expect([stateOf(waiting), textOf(waiting.status.message)]).toEqual(["AUTH_REQUIRED", "Sign in first"]);
      if (restarts) await server.restart();
      await caller.until(waiting.id, "AUTH_REQUIRED");
      await caller.send({ taskId: waiting.id, text: "done" });
      expect(textOf((await caller.until(waiting.id, "COMPLETED")).artifacts[0])).toBe("echo done");
    }
    expect(upstream.requests).toHaveLength(4);
  });

  test.each([
    ["streams", {}],
    ["is polled", POLLED],
  ])(
    "that %s, and still shows its question while it works on the answer, is waited for after a restart",
    async (_, card) => {
      const { upstream, server, caller } = await guarded({ effect: "write", card });
      const { id } = await caller.send("ask");
      await caller.start({ taskId: id, text: "think" });
      await vi.waitFor(() => expect(upstream.requests).toHaveLength(2));
      const before = upstream.headers.length;
      await server.restart();
      await vi.waitFor(() => expect(upstream.headers.length).toBeGreaterThan(before + 1), 5000);
      upstream.release();
      const { history } = await caller.until(id, "COMPLETED", 5000);
      expect([history.map(textOf), upstream.requests.length]).toEqual([["ask", "Which colour?", "think"], 2]);
    },
  );

  test("that passes its deadline is canceled", async () => {
    const { upstream, caller } = await guarded({ effect: "write", entry: { timeout: 500 } });
    expect(endOf(await caller.send("hold"))).toEqual(["FAILED", "unknown"]);
    await vi.waitFor(() => expect(upstream.canceled).toHaveLength(1));
  });
});
