import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as ai6 from "ai";
import * as ai7 from "ai-7";
import fc from "fast-check";
import { skill } from "legate";
import { chatTransport } from "legate/chat";
import { serve } from "legate/server";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { MessageContent } from "../../src/chat/content.js";
import { applyToArtifact } from "../../src/protocol/artifacts.js";
import { agentOf, latch } from "../support/server.js";

const gates = new Map();
const gate = (name) => gates.get(name) ?? gates.set(name, latch()).get(name);
const define = (run, more) => skill({ description: "A case", effect: "read", run, ...more });
const call = { toolCallId: "refund-1-1", toolName: "refund" };

const skills = {
  words: define(async (_, task) => {
    await task.progress("Thinking");
    await task.stream("answer", async ({ emit }) => {
      await emit("One, ");
      await gate(task.message.contextId);
      await emit("two");
    });
  }),
  refund: define(
    async (_, task) => {
      await task.artifact("call", { type: "tool-call", ...call, input: { cents: 5 } });
      const output = await task.effect("refund-1-1", { args: { cents: 5 }, run: () => "paid" });
      await task.artifact("call-result", { type: "tool-result", ...call, output });
      return "Refunded";
    },
    { effect: "external_write", resumable: true },
  ),
  listens: define(
    async (_, task) => {
      await task.stream("answer", async ({ emit }) => {
        await emit("One, ");
        await gate(task.message.contextId);
        await emit("two");
      });
      if (task.message.parts[0].text === "Ignore me") return;
      return (await task.inbox("more")).map(({ parts }) => parts[0].text).join();
    },
    { inbox: true },
  ),
  asks: define(async (_, task) => {
    await task.artifact("greeting", "Hello");
    return { count: await task.ask("count", "How many?", { schema: z.int() }) };
  }),
  impatient: define(async (_, task) => task.ask("name", "Who?", { timeout: 500 }).catch(() => "Nobody")),
  refuses: define((_, task) => task.reject("Not today")),
  files: define(async (_, task) => new File([await task.files[0].bytes(), "!"], "out.txt", { type: "text/plain" })),
  long: define(async (_, task) => {
    await task.stream("answer", async ({ emit }) => {
      for (let index = 0; index < 1000; index++) await emit("token ");
    });
  }),
  replies: skill({ description: "A case", effect: "read", reply: (text) => `Re: ${text}` }),
};

let server;
beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "legate-chat-"));
  const store = `sqlite:${join(folder, "legate.db")}`;
  const authenticate = ({ headers }) => ({ agent: headers["x-name"], scopes: ["legate.approve", "legate.cancel"] });
  server = await serve(agentOf(skills), {
    store,
    listen: "127.0.0.1:0",
    log: { level: "error" },
    auth: { authenticate },
  });
  return () => server.close().then(() => rmSync(folder, { recursive: true }));
});

const decide = (id, verb) =>
  fetch(`${server.url}/_legate/approvals/${id}/${verb}`, { method: "POST", headers: { "x-name": "approver" } });

describe.each([
  [6, ai6],
  [7, ai7],
])("the chat of AI SDK %i", (_, { AbstractChat }) => {
  /** The class behind `useChat`, with its state in plain fields. */
  function openChat(skill, { id, messages = [], ...options } = {}) {
    const state = {
      status: "ready",
      messages: structuredClone(messages),
      snapshot: (value) => structuredClone(value),
      pushMessage: (message) => state.messages.push(structuredClone(message)),
      replaceMessage: (index, message) => state.messages.splice(index, 1, structuredClone(message)),
    };
    const transport = chatTransport(server.url, { skill, headers: { "x-name": "web" } });
    const chat = new AbstractChat({ id, state, transport, ...options });
    const reload = () => openChat(skill, { id: chat.id, messages: chat.messages });
    const texts = () => chat.messages.map(({ parts }) => parts.map(({ text, data }) => text ?? data));
    const part = (type) => chat.lastMessage.parts.find((one) => one.type === type);
    return Object.assign(chat, { reload, texts, part, cancel: () => transport.cancel(chat.id) });
  }

  test("streams text, and resumes it after a reload without repeating any", async () => {
    const data = [];
    const chat = openChat("words", { onData: (part) => data.push(part.data) });
    void chat.sendMessage({ text: "Count" });
    await expect.poll(chat.texts).toEqual([["Count"], ["One, "]]);
    expect(data).toEqual(["Thinking"]);
    await chat.stop();

    const reloaded = chat.reload();
    const resuming = reloaded.resumeStream();
    await expect.poll(() => reloaded.status).toBe("streaming");
    gate(chat.id).open();
    await resuming;
    expect(reloaded.texts()).toEqual([["Count"], ["One, two"]]);
    expect(reloaded.lastMessage).toMatchObject({
      metadata: { state: "TASK_STATE_COMPLETED" },
      parts: [{ state: "done" }],
    });

    const afterTheEnd = chat.reload();
    await afterTheEnd.resumeStream();
    expect(afterTheEnd.messages).toEqual(reloaded.messages);
  });

  /** Sends a follow-up, and resolves once its reply has begun. */
  async function followUp(chat, text) {
    const { length } = chat.messages;
    const ended = chat.sendMessage({ text });
    await expect.poll(() => chat.messages[length + 1]?.metadata.state).toBe("TASK_STATE_WORKING");
    return { ended };
  }

  test("sends a message to the inbox of a working task, whose reply continues after it", async () => {
    const chat = openChat("listens");
    const first = chat.sendMessage({ text: "Count" });
    await expect.poll(chat.texts).toEqual([["Count"], ["One, "]]);
    await followUp(chat, "Faster");
    const { ended } = await followUp(chat, "Please");
    await first;
    expect(chat.status).toBe("streaming");
    gate(chat.id).open();
    await ended;
    const texts = [["Count"], ["One, "], ["Faster"], [], ["Please"], ["two", "Faster,Please"]];
    expect([chat.status, chat.texts()]).toEqual(["ready", texts]);

    const reloaded = chat.reload();
    await reloaded.resumeStream();
    expect([reloaded.status, reloaded.texts()]).toEqual(["ready", texts]);
    await reloaded.regenerate();
    await reloaded.sendMessage({ text: "Ignore me" });
    expect(reloaded.texts()).toEqual([...texts, ["Ignore me"], ["One, two"]]);
  });

  test("says when a task has ended without reading a message, even one sent right after the first", async () => {
    const chat = openChat("listens");
    const sends = [chat.sendMessage({ text: "Ignore me" }), chat.sendMessage({ text: "Faster" })];
    await sends[0];
    gate(chat.id).open();
    await sends[1];
    expect(chat.error.message).toMatch(/again/);
  });

  test("shows a tool call and its pending approval, and then the result", async () => {
    const chat = openChat("refund", { onToolCall: () => expect.unreachable() });
    const sending = chat.sendMessage({ text: "Refund me" });
    await expect.poll(() => chat.part("data-approval")?.data.pending).toBe(true);
    expect(chat.part("tool-refund")).toMatchObject({ state: "input-available", input: { cents: 5 } });
    await decide(chat.part("data-approval").id, "approve");
    await sending;
    const parts = [{ state: "output-available", output: "paid" }, { data: { pending: false } }, { text: "Refunded" }];
    expect(chat.lastMessage.parts).toMatchObject(parts);

    const { messages } = chat.reload();
    await chat.regenerate();
    expect(chat.messages).toEqual(messages);
  });

  test("closes the tool call and the approval of a canceled task", async () => {
    const chat = openChat("refund");
    const sending = chat.sendMessage({ text: "Refund me" });
    await expect.poll(() => chat.part("data-approval")).toBeDefined();
    await chat.cancel();
    await sending;
    expect(chat.lastMessage.parts).toMatchObject([{ state: "output-error" }, { data: { pending: false } }]);
  });

  test("takes the next message as the answer to a question, also after a reload", async () => {
    const chat = openChat("asks");
    await chat.sendMessage({ text: "Order" });
    await chat.sendMessage({ text: "Lots" });
    const reloaded = chat.reload();
    await reloaded.resumeStream();
    await reloaded.sendMessage({ text: "3" });
    await reloaded.regenerate();
    const again = [expect.stringMatching(/^How many.*did not fit/s)];
    expect(reloaded.texts()).toEqual([["Order"], ["Hello", "How many?"], ["Lots"], again, ["3"], [{ count: 3 }]]);
  });

  test("reads past a question that has timed out", async () => {
    const chat = openChat("impatient");
    await chat.sendMessage({ text: "Hello" });
    await expect.poll(() => chat.resumeStream().then(chat.texts)).toEqual([["Hello"], ["Who?", "Nobody"]]);
  });

  test("cancels a task, after which a message starts a new one", async () => {
    const chat = openChat("asks");
    await chat.resumeStream();
    await chat.sendMessage({ text: "Order" });
    await chat.cancel();
    await chat.sendMessage({ text: "3" });
    expect(chat.texts().at(-1)).toEqual(["Hello", "How many?"]);
  });

  test("reports a rejected task as the chat's error", async () => {
    const chat = openChat("refuses");
    await chat.sendMessage({ text: "Please" });
    expect([chat.status, chat.error.message]).toEqual(["error", "Not today"]);
    await chat.sendMessage();
    expect(chat.error.message).toMatch(/^Only a user's message/);
  });

  test("carries a file each way, and a reply that has no task", async () => {
    const [files, replies] = [openChat("files"), openChat("replies")];
    const file = (text) => ({ type: "file", mediaType: "text/plain", url: `data:text/plain;base64,${btoa(text)}` });
    await files.sendMessage({ files: [file("Hi")] });
    await replies.sendMessage({ text: "Hi" });
    expect(files.lastMessage.parts).toEqual([file("Hi!")]);
    expect(replies.texts()).toEqual([["Hi"], ["Re: Hi"]]);
  });
});

test("text that starts over is not repeated, and text that differs is marked as replaced", () => {
  const content = new MessageContent();
  const chunks = ["One two", "One", "One two three", "Uno"].flatMap((text) => [
    ...content.update("a", [{ text }], false),
  ]);
  expect(chunks.map(({ type, delta, providerMetadata }) => delta ?? providerMetadata?.legate ?? type)).toEqual([
    "text-start",
    "One two",
    " three",
    { replaced: true },
    "text-start",
    "Uno",
  ]);
});

test("an appended chunk gives the same as the whole artifact does", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b"), maxLength: 3 });
  const part = fc.oneof(
    { weight: 8, arbitrary: fc.record({ text }) },
    fc.record({ text, mediaType: fc.constant("text/markdown") }),
    fc.record({ text, metadata: fc.constant({ legate: { continued: true } }) }),
    fc.record({ data: fc.nat(1) }),
  );
  const parts = fc.array(part, { minLength: 1, maxLength: 2 });
  const event = fc.record({ parts, kind: fc.constantFrom("append", "append", "append", "replace", "last") });
  const compare = (events) => {
    const [chunked, whole] = [new MessageContent(), new MessageContent()];
    let artifact;
    for (const { parts, kind } of events) {
      artifact = applyToArtifact(artifact, { artifact: { artifactId: "a", parts }, append: kind !== "replace" });
      const update = (content) => [...content.update("a", artifact.parts, kind === "last")];
      const given = kind === "append" ? [...chunked.append("a", artifact.parts, parts)] : update(chunked);
      expect(given).toEqual(update(whole));
    }
  };
  fc.assert(fc.property(fc.array(event, { maxLength: 12 }), compare), { numRuns: 2000 });
});

test("the text of a long answer is not compared again for each chunk", async () => {
  const update = vi.spyOn(MessageContent.prototype, "update");
  onTestFinished(() => update.mockRestore());
  const messages = [{ id: "long", role: "user", parts: [{ type: "text", text: "Go" }] }];
  const transport = chatTransport(server.url, { skill: "long", headers: { "x-name": "ada" } });
  let text = "";
  for await (const { delta = "" } of await transport.sendMessages({ chatId: "long", messages })) text += delta;
  expect(text).toBe("token ".repeat(1000));
  expect(update.mock.calls.length).toBeLessThan(10);
});
