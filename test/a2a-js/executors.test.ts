import { readdirSync, readFileSync } from "node:fs";
import { Task } from "@a2a-js/sdk";
import { AgentEvent } from "@a2a-js/sdk/server";
import * as older from "a2a-js-0.3/server";
import { fromExecutor } from "legate/a2a-js";
import { describe, expect, test, vi } from "vitest";
import { collect, textOf } from "../support/rest.js";
import { host, latch } from "../support/server.js";
import { CARD, endOf, QUESTION, sdkExecutor, stateOf } from "../support/upstream.js";

/** The agent of `sdkExecutor`, as it would be written for 0.3. */
function olderExecutor() {
  const [requests, canceled, release] = [[], [], latch()];
  const said = (parts, more = {}) => ({ kind: "message", messageId: "m", role: "agent", parts, ...more });
  const words = (text) => [{ kind: "text", text }];
  const executor = {
    async execute(request, bus) {
      const { taskId, contextId, task, userMessage } = request;
      requests.push(request);
      const [{ text }, ...rest] = userMessage.parts;
      const update = (state, message?, metadata?) =>
        bus.publish({
          kind: "status-update",
          taskId,
          contextId,
          status: { state, message },
          final: state !== "working",
          metadata,
        });
      const emit = (parts, more = {}) =>
        bus.publish({ kind: "artifact-update", taskId, contextId, artifact: { artifactId: "a-1", parts }, ...more });
      if (text === "reply") return bus.publish(said(words("hi")));
      if (!task)
        bus.publish({ kind: "task", id: taskId, contextId, status: { state: "submitted" }, history: [userMessage] });
      if (text === "throw") throw new Error("password hunter2");
      if (text === "reject") return update("rejected", said(words("Not today")));
      if (text === "sign in") return update("auth-required", said(words("Sign in first")));
      if (text === "ask") {
        emit([], { artifact: { artifactId: "draft", parts: words("draft") } });
        const parts = QUESTION.parts.map((part) => ({ kind: part.text ? "text" : "data", ...part }));
        return update("input-required", said(parts, { metadata: QUESTION.metadata }), { cart: 7 });
      }
      if (text === "hold") {
        update("working", said(words("Counting")));
        emit(words("one "));
        // In 0.3 an executor may return, and publish later.
        return void release.then(() => {
          for (const word of ["two ", "three"]) emit(words(word), { append: true });
          update("completed");
        });
      }
      emit([...words(`echo ${text}`), ...rest]);
      update("completed");
      bus.finished();
    },
    cancelTask: async (taskId) => void canceled.push(taskId),
  };
  return { executor, requests, canceled, release: release.open };
}

const OLDER_CARD = { ...CARD, protocolVersion: "0.3.0", url: "http://localhost:4000/", defaultOutputModes: ["text"] };

describe.each([
  ["1.x", sdkExecutor, { card: CARD }],
  ["0.3", olderExecutor, { card: OLDER_CARD, sdk: older }],
])("an executor for the SDK %s", (_, make, version) => {
  async function start(options = {}) {
    const made = make();
    const server = await host(fromExecutor(made.executor, { effect: "write", ...version, ...options }));
    return { ...made, server, caller: await server.as({ user: "ada", scopes: ["legate.cancel"] }) };
  }

  test("runs once for a message, and is told who is calling", async () => {
    const { requests, server, caller } = await start();
    const parts = [{ text: "hi" }, { data: { a: 1 } }, { raw: "aGk=", mediaType: "text/plain", filename: "a.txt" }];
    const sent = { parts, messageId: "m", contextId: "c" };
    const [task, copy] = await Promise.all([caller.send(sent), caller.send(sent)]);
    expect([copy, task.artifacts[0].parts]).toEqual([task, [{ text: "echo hi" }, ...parts.slice(1)]]);
    await (await server.as({ user: "bob" })).send(sent);
    await caller.send({ contextId: "c", referenceTaskIds: [task.id] });
    const [ada, bob, again] = requests;
    expect([requests.length, ada.taskId, ada.context.user.caller.user]).toEqual([3, task.id, "ada"]);
    expect([bob.contextId, bob.context.user.userName]).not.toContain(ada.contextId);
    expect(bob.context.user.userName).not.toBe(ada.context.user.userName);
    expect(again).toMatchObject({
      contextId: ada.contextId,
      referenceTasks: [{ id: task.id, contextId: ada.contextId }],
    });
  });

  test("streams, and answers with a Message", async () => {
    const { release, caller } = await start();
    const texts = [];
    for await (const { artifactUpdate, statusUpdate } of await caller.stream("hold")) {
      const holder = artifactUpdate?.artifact ?? statusUpdate?.status.message;
      if (holder && texts.push(textOf(holder)) === 2) release();
    }
    expect(texts).toEqual(["Counting", "one ", "two ", "three"]);
    expect(await caller.send("reply")).toMatchObject({ role: "ROLE_AGENT", parts: [{ text: "hi" }] });
  });

  test("is shown its task, with history, artifacts and metadata, when an answer comes after a restart", async () => {
    const { requests, server, caller } = await start();
    const { id, status } = await caller.send("ask");
    expect(status.message).toMatchObject(QUESTION);
    await server.restart();
    expect((await caller.send({ taskId: id, text: "red" })).artifacts.map(textOf)).toEqual(["draft", "echo red"]);
    const { task, userMessage } = requests[1];
    expect(task).toMatchObject({
      id,
      artifacts: [{ artifactId: "draft" }],
      metadata: { cart: 7 },
      status: { message: task.history[1] },
    });
    expect([task.history.length, task.history[2]]).toEqual([3, userMessage]);
    const events = await collect(caller.subscribe(id, 0));
    expect(events.filter(({ artifactUpdate }) => artifactUpdate)).toHaveLength(2);
  });

  test("that wants a sign-in gets the next message", async () => {
    const { caller } = await start();
    const waiting = await caller.send("sign in");
    expect(stateOf(waiting)).toBe("AUTH_REQUIRED");
    await caller.send({ taskId: waiting.id, text: "done" });
    expect(textOf((await caller.until(waiting.id, "COMPLETED")).artifacts[0])).toBe("echo done");
  });

  test("that throws shows the caller an error id, and the log the error", async () => {
    const { server, caller } = await start();
    const task = await caller.send("throw");
    expect([endOf(task), JSON.stringify(task)]).toEqual([
      ["FAILED", "unknown"],
      expect.not.stringContaining("hunter2"),
    ]);
    expect(server.logs.find((line) => line.includes(task.metadata.legate.errorId))).toContain("hunter2");
    expect(endOf(await caller.send("reject"))).toEqual(["FAILED", "unknown"]);
  });

  test("has cancelTask called, while it works and while it waits", async () => {
    const { canceled, caller } = await start();
    const [working, waiting] = [await caller.start("hold"), await caller.send("ask")];
    expect(endOf(await caller.cancel(working.id))).toEqual(["CANCELED", "unknown"]);
    expect(endOf(await caller.cancel(waiting.id))).toEqual(["CANCELED", "canceled"]);
    expect(canceled).toEqual([working.id, waiting.id]);
  });

  test.each([
    ["write", "FAILED", 1],
    ["read", "COMPLETED", 2],
  ])("of the class %s that is cut off ends as %s, after %i runs", async (effect, state, runs) => {
    const { requests, release, server, caller } = await start({ effect });
    const { id } = await caller.start("hold");
    await vi.waitFor(() => expect(requests).toHaveLength(1));
    await server.restart();
    release();
    const task = await caller.until(id, state);
    expect([task.metadata.legate.outcome, requests.length]).toEqual([
      effect === "read" ? "completed" : "unknown",
      runs,
    ]);
  });

  test("that changes other systems waits for an approval", async () => {
    const { requests, caller } = await start({ effect: "external_write" });
    expect([stateOf(await caller.send()), requests]).toEqual(["AUTH_REQUIRED", []]);
  });
});

test("a server that is stopping lets an executor finish", async () => {
  const { executor, release } = sdkExecutor();
  const server = await host(fromExecutor(executor, { card: CARD, effect: "write" }), { deadlines: { drain: 1200 } });
  const caller = await server.as();
  const { id } = await caller.start("hold");
  setTimeout(release, 700);
  await server.restart();
  expect(endOf(await caller.get(id))).toEqual(["COMPLETED", "completed"]);
});

test("a large file is stored, and outlasts an executor that publishes its task again", async () => {
  const bytes = Buffer.alloc(1_100_000, 7);
  const executor = {
    async execute({ taskId, contextId, task }, bus) {
      const artifacts = [{ artifactId: "big", parts: [{ raw: bytes.toString("base64"), mediaType: "image/png" }] }];
      const status = { state: task ? "TASK_STATE_COMPLETED" : "TASK_STATE_INPUT_REQUIRED" };
      const fresh = Task.fromJSON({ id: taskId, contextId, status, artifacts });
      bus.publish(AgentEvent.task(task ? { ...task, status: fresh.status } : fresh));
    },
  };
  const caller = await (await host(fromExecutor(executor, { card: CARD, effect: "read" }))).as();
  const { artifacts } = await caller.send({ taskId: (await caller.send()).id });
  const served = await (await caller.request("GET", artifacts[0].parts[0].url)).arrayBuffer();
  expect(bytes.equals(Buffer.from(served))).toBe(true);
});

test.each([
  ["effect", { card: CARD }],
  ["card", { effect: "read" }],
  ['"scope"', { card: CARD, effect: "read", scope: ["a"] }],
])("fromExecutor names the option %s when it is missing or unknown", (words, options) => {
  expect(() => fromExecutor(sdkExecutor().executor, options)).toThrow(words);
});

test("nothing else in the package imports the SDK", () => {
  const root = new URL("../../src/", import.meta.url);
  const others = readdirSync(root, { recursive: true }).filter(
    (path) => path.endsWith(".ts") && !path.startsWith("a2a-js"),
  );
  const imports = /(from |import\()"(@a2a-js\/|[./]*a2a-js\/)/;
  expect(others.filter((path) => imports.test(readFileSync(new URL(path, root), "utf8")))).toEqual([]);
});
