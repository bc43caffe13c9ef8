import { TaskNotCancelableError, TaskNotFoundError } from "a2a-js-0.3/client";
import { connect } from "legate/client";
import { describe, expect, test } from "vitest";
import { eventually, hooked, sink } from "../support/push.js";
import { collect, events } from "../support/rest.js";
import { legate, olderClient, said, WORDS, wordFor } from "../support/v03.js";

const start = (client, skill, configuration = {}) =>
  client.sendMessage({ message: said("go", { skill }), configuration: { blocking: false, ...configuration } });
const wordsOf = async (stream) => (await collect(stream)).map(wordFor);

describe("the official 0.3 client", () => {
  test("sends, and gets a task or a message", async () => {
    const client = await (await legate()).older();
    const task = await client.sendMessage({ message: said("héllo 🌍") });
    expect(task).toMatchObject({
      kind: "task",
      status: { state: "completed" },
      artifacts: [{ parts: [{ kind: "text", text: "echo héllo 🌍" }] }],
      history: [{ kind: "message", role: "user" }],
      metadata: { legate: { outcome: "completed" } },
    });
    expect(await client.getTask({ id: task.id })).toEqual(task);
    const reply = await client.sendMessage({ message: said("hi", { skill: "greet" }) });
    expect(reply).toMatchObject({ kind: "message", role: "agent", parts: [{ kind: "text", text: "hello" }] });
  });

  test("exchanges files, and data that is not an object", async () => {
    const client = await (await legate()).older();
    const answer = async (skill, part) =>
      (await client.sendMessage({ message: said("", { skill, parts: [part] }) })).artifacts[0].parts[0];
    const wrapped = (value) => ({ kind: "data", data: { value }, metadata: { data_part_compat: true } });
    const file = (text) => ({ kind: "file", file: { bytes: btoa(text), name: "a.txt", mimeType: "text/plain" } });
    expect(await answer("double", wrapped([1, 2]))).toEqual(wrapped([2, 4]));
    expect(await answer("upper", file("hi"))).toEqual(file("HI"));
  });

  test("streams to one final event, also when it repeats the send", async () => {
    const client = await (await legate()).older();
    const message = said("", { skill: "count" });
    const words = await wordsOf(client.sendMessageStream({ message }));
    expect(words.slice(0, 2)).toEqual(["task", "working"]);
    expect(words.slice(2, -1).join("")).toBe(WORDS.join(""));
    expect(words.at(-1)).toBe("completed!");
    expect(await wordsOf(client.sendMessageStream({ message }))).toEqual(["task", "completed!"]);
    expect(await wordsOf(client.sendMessageStream({ message: said("", { skill: "greet" }) }))).toEqual(["message"]);
  });

  test("is asked a question, and answers it", async () => {
    const client = await (await legate()).older();
    const asked = (await collect(client.sendMessageStream({ message: said("", { skill: "ask" }) }))).at(-1);
    expect(wordFor(asked)).toBe("input-required!");
    expect(asked.status.message).toMatchObject({ kind: "message", parts: [{ kind: "text", text: "Your name?" }] });
    const words = await wordsOf(client.sendMessageStream({ message: said("Ada", { taskId: asked.taskId }) }));
    expect(words.slice(-2)).toEqual(["Hello Ada", "completed!"]);
  });

  test("cancels a running task, but not a finished one", async () => {
    const client = await (await legate()).older();
    const { id } = await start(client, "hold");
    expect((await client.cancelTask({ id })).status.state).toBe("canceled");
    const done = await client.sendMessage({ message: said("hi") });
    await expect(client.cancelTask({ id: done.id })).rejects.toThrow(TaskNotCancelableError);
  });

  test("resubscribes to a running task, and to one that has ended", async () => {
    const { older, release } = await legate();
    const client = await older();
    const { id } = await start(client, "hold");
    const stream = client.resubscribeTask({ id });
    expect((await stream.next()).value).toMatchObject({ kind: "task", id });
    release.open();
    expect((await wordsOf(stream)).slice(-2)).toEqual(["released", "completed!"]);
    const [task, last] = await collect(client.resubscribeTask({ id }));
    expect([task.artifacts[0].parts[0].text, wordFor(last)]).toEqual(["released", "completed!"]);
  });

  test("sees nothing of another caller's task, and nothing without a credential", async () => {
    const { older, server } = await legate();
    const { id } = await start(await older(), "hold");
    for (const stranger of [await older({ agent: "other" }), await older({ tenant: "other" })]) {
      await expect(stranger.getTask({ id })).rejects.toThrow(TaskNotFoundError);
      await expect(stranger.cancelTask({ id })).rejects.toThrow(TaskNotFoundError);
      await expect(stranger.sendMessage({ message: said("", { taskId: id }) })).rejects.toThrow(TaskNotFoundError);
      await expect(stranger.listTaskPushNotificationConfig({ id })).rejects.toThrow(TaskNotFoundError);
      await expect(stranger.resubscribeTask({ id }).next()).rejects.toHaveProperty(
        "cause",
        expect.any(TaskNotFoundError),
      );
    }
    const anonymous = await olderClient(server.url, undefined);
    await expect(anonymous.getTask({ id })).rejects.toHaveProperty("errorResponse.error.code", -31401);
  });

  test("is held to a skill's scopes, which also decide its extended card", async () => {
    const { older } = await legate();
    const [plain, trusted] = [await older(), await older({ scopes: ["secrets"] })];
    const secretOf = async (client) => (await client.getAgentCard()).skills.find(({ id }) => id === "secret");
    expect(await secretOf(plain)).toBeUndefined();
    expect(Object.values((await secretOf(trusted)).security[0])).toEqual([["secrets"]]);
    await expect(plain.sendMessage({ message: said("", { skill: "secret" }) })).rejects.toThrow("lacks a scope");
    expect((await trusted.sendMessage({ message: said("", { skill: "secret" }) })).status.state).toBe("completed");
  });
});

describe("a 0.3 caller's webhook", () => {
  async function listening() {
    const receiver = await sink();
    const agent = await legate({ egress: { allow: [receiver.url] } });
    const states = () => receiver.taken.map(({ event }) => `${event.kind} ${event.status?.state}`);
    return { ...agent, receiver, states, client: await agent.older() };
  }

  test("gets a Task for each status, the last with its artifacts", async () => {
    const { client, receiver, states } = await listening();
    const authentication = { schemes: ["Bearer", "Basic"], credentials: "key" };
    await start(client, "count", { pushNotificationConfig: { url: receiver.url, token: "mine", authentication } });
    await eventually(() => expect(states()).toEqual(["task submitted", "task working", "task completed"]));
    const { headers, event } = receiver.taken.at(-1);
    expect(event.artifacts[0].parts.map(({ text }) => text).join("")).toBe(WORDS.join(""));
    expect(headers).toMatchObject({
      "content-type": "application/json",
      "x-a2a-notification-token": "mine",
      authorization: "Bearer key",
    });
  });

  test("is set, read, listed and deleted, and goes by its task's id if it has none", async () => {
    const { client, receiver, states, release } = await listening();
    const { id } = await start(client, "hold");
    const set = (config) => client.setTaskPushNotificationConfig({ taskId: id, pushNotificationConfig: config });
    const named = await set({ id: "named", url: receiver.url });
    await set({ url: `${receiver.url}/replaced` });
    const unnamed = await set({ url: `${receiver.url}/kept` });
    expect(unnamed).toEqual({ taskId: id, pushNotificationConfig: { id, url: `${receiver.url}/kept` } });
    expect(await client.getTaskPushNotificationConfig({ id })).toEqual(unnamed);
    expect(await client.getTaskPushNotificationConfig({ id, pushNotificationConfigId: "named" })).toEqual(named);
    await client.deleteTaskPushNotificationConfig({ id, pushNotificationConfigId: "named" });
    expect(await client.listTaskPushNotificationConfig({ id })).toEqual([unnamed]);
    release.open();
    await eventually(() => expect(states().at(-1)).toBe("task completed"));
    await expect(set({ url: "no url" })).rejects.toThrow(/pushNotificationConfig\.url is refused/);
  });

  test("leaves a 1.0 caller's in the 1.0 form", async () => {
    const { server, receiver } = await listening();
    await (await server.as()).send("hi", hooked({ url: receiver.url }));
    await receiver.got(["task", "WORKING", "echo hi", "COMPLETED"]);
  });
});

describe("the version", () => {
  const errorOf = async (response) => (await (await response).json()).error;

  test("0.3 can be turned off, and the log then says why its callers fail", async () => {
    const { rpc, server } = await legate({ protocols: ["1.0"] });
    expect(await errorOf(rpc("message/send", { message: said("hi") }))).toMatchObject({ code: -32009 });
    await expect(olderClient(server.url, undefined)).rejects.toThrow();
    await expect(olderClient(server.url, undefined)).rejects.toThrow();
    expect(server.logs.filter((line) => line.includes("remove protocols"))).toHaveLength(1);
  });

  test("picks the methods, and 0.3 has no other binding", async () => {
    const { rpc, server } = await legate();
    const named = await rpc("message/send", { message: said("hi") }, { "a2a-version": "0.3.0" });
    expect((await named.json()).result.status.state).toBe("completed");
    expect(await errorOf(rpc("GetTask", {}))).toMatchObject({
      code: -32601,
      message: expect.stringContaining("A2A-Version: 1.0"),
    });
    expect(await errorOf(rpc("tasks/get", {}, { "a2a-version": "1.0" }))).toMatchObject({ code: -32601 });
    expect(await errorOf(rpc("tasks/get", {}, { "a2a-version": "0.2" }))).toMatchObject({ code: -32009 });
    const rest = (await server.as()).call("GET", "/tasks", undefined, { headers: { "a2a-version": "" } });
    await expect(rest).rejects.toThrow("0.3, which is served only over JSON-RPC");
  });

  test("does not make a repeated send a new one", async () => {
    const { older, server, token, runs } = await legate();
    const message = said("once");
    const first = await (await older()).sendMessage({ message });
    const current = await connect(server.url, { token });
    expect((await current.send("once", { messageId: message.messageId })).task.id).toBe(first.id);
    await current.close();
    expect(runs).toEqual(["once"]);
  });

  test("0.3 is told which part has a type that the skill does not take", async () => {
    const parts = [{ kind: "file", file: { bytes: "aGk=", mimeType: "image/png" } }];
    const error = await errorOf((await legate()).rpc("message/send", { message: said("", { parts }) }));
    expect(error).toMatchObject({ code: -32005, message: expect.stringContaining('message.parts[0] is "image/png"') });
  });

  test("0.3 names extensions in its own header", async () => {
    const uri = "https://example.com/required";
    const { rpc } = await legate({ extensions: [{ uri, required: true }] });
    expect((await errorOf(rpc("message/send", { message: said("hi") }))).message).toContain("X-A2A-Extensions");
    const response = await rpc("message/send", { message: said("hi") }, { "x-a2a-extensions": uri });
    expect(response.headers.get("x-a2a-extensions")).toBe(uri);
  });

  test("a 0.3 stream resumes, and stops at its first final event", async () => {
    const { rpc, older } = await legate();
    const client = await older();
    const { id } = await client.sendMessage({ message: said("", { skill: "ask" }) });
    await client.sendMessage({ message: said("Ada", { taskId: id }) });
    const after = async (event) => collect(events(await rpc("tasks/resubscribe", { id }, { "last-event-id": event })));
    const words = async (event) => (await after(event)).map(({ result }) => wordFor(result));
    expect(await words("1")).toEqual(["task", "working", "input-required!"]);
    expect((await words("3")).slice(-2)).toEqual(["Hello Ada", "completed!"]);
  });
});
