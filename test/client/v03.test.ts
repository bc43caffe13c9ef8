import { skill } from "legate";
import { connect } from "legate/client";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { examine } from "../../src/check/examine.js";
import { loopback } from "../support/loopback.js";
import { eventually, sink } from "../support/push.js";
import { collect } from "../support/rest.js";
import { host } from "../support/server.js";
import { legate, olderServer, WORDS } from "../support/v03.js";

// The official server logs every error and delivery.
for (const method of ["error", "warn", "info"]) vi.spyOn(console, method).mockImplementation(() => {});

const COMPLETED = "TASK_STATE_COMPLETED";

async function connected(url, options = {}) {
  const client = await connect(url, options);
  onTestFinished(() => client.close());
  return client;
}

async function calling(options = {}) {
  const server = await olderServer();
  return { ...server, client: await connected(server.url, options) };
}

describe("choosing the version", () => {
  test("0.3 can be turned off", async () => {
    const { url, seen } = await olderServer();
    const refusal = { code: "NO_INTERFACE", message: expect.stringContaining('add "0.3" to protocols') };
    await expect(connect(url, { protocols: ["1.0"] })).rejects.toMatchObject(refusal);
    expect(seen.requests).toBe(1);
  });

  test("the newest that both sides have is used, in whatever order they are listed", async () => {
    const { server } = await legate();
    expect((await connected(server.url, { protocols: ["0.3", "1.0"] })).interface.protocolVersion).toBe("1.0");
    await expect(connect(server.url, { protocols: ["0.2"] })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  });

  test.each(["0.2.0", "0.2.6", undefined])(
    "a card that states the version %s is spoken to in 0.3",
    async (protocolVersion) => {
      const client = await connected((await olderServer({ protocolVersion })).url);
      expect([client.interface.protocolVersion, (await client.send("hi")).text]).toEqual(["0.3", "hi"]);
    },
  );

  test("legate check examines a 0.3 agent, and warns that it has no 1.0", async () => {
    const findings = await examine((await olderServer({ protocolVersion: "0.2.0" })).url, { connection: {} });
    const levels = Object.fromEntries(findings.map(({ check, level }) => [check, level]));
    expect(levels).toMatchObject({ "card.version": "warning", "interface.answers": "ok", "errors.get": "ok" });
  });

  test("a card that misstates its version is overruled only by allowing 0.3 alone", async () => {
    const { url } = await olderServer({ protocolVersion: "1.0" });
    await expect((await connected(url)).send("hi")).rejects.toMatchObject({
      code: "METHOD_NOT_FOUND",
      message: expect.stringContaining('If it speaks 0.3, set protocols: ["0.3"]'),
    });
    const findings = await examine(url, { connection: {} });
    expect(findings.find(({ check }) => check === "interface.answers").fix).toContain("--protocol 0.3");
    expect((await (await connected(url, { protocols: ["0.3"] })).send("hi")).text).toBe("hi");
  });
});

describe("against the official 0.3 server", () => {
  test("every kind of part goes and comes back", async () => {
    const { client, received } = await calling();
    const parts = [
      { text: "héllo 🌍" },
      { data: { sum: 3 } },
      { data: [1, 2] },
      { raw: "aGk=", filename: "a.txt", mediaType: "text/plain" },
      { url: "https://files.example.com/b", metadata: { size: 2 } },
    ];
    const { state, task } = await client.send(parts);
    expect([state, task.artifacts[0].parts]).toEqual([COMPLETED, parts]);
    expect(received[0].parts.map(({ kind }) => kind)).toEqual(["text", "data", "data", "file", "file"]);
    expect(await client.send("greet")).toMatchObject({ text: "hello", task: undefined });
  });

  test("a stream gives each chunk, and folds them into the task", async () => {
    const stream = (await calling()).client.stream("count");
    expect((await collect(stream)).flatMap((event) => event.artifactUpdate?.artifact.parts[0].text ?? [])).toEqual(
      WORDS,
    );
    expect(await stream.result()).toMatchObject({ state: COMPLETED, text: WORDS.join("") });
  });

  test("a question is answered by a send or in a stream", async () => {
    const { client } = await calling();
    expect((await client.send("ask", { onQuestion: () => "Bo" })).text).toBe("Hello Bo");
    const { task, statusText } = await client.stream("ask").result();
    expect(statusText).toBe("Your name?");
    expect(await client.stream("Ada", { taskId: task.id }).result()).toMatchObject({
      state: COMPLETED,
      text: "Hello Ada",
    });
  });

  test("a running task is canceled, or watched to its end", async () => {
    const { client, release } = await calling();
    const start = async () => (await client.send("hold", { returnImmediately: true })).task.id;
    expect((await client.cancel(await start())).status.state).toBe("TASK_STATE_CANCELED");
    const watching = client.watch(await start());
    await watching[Symbol.asyncIterator]().next();
    release.open();
    expect(await watching.result()).toMatchObject({ state: COMPLETED, text: "hold" });
  });

  test("a history length of 0 gives no history", async () => {
    const { client } = await calling();
    const { task } = await client.send("hi", { historyLength: 0 });
    expect(task.history).toBeUndefined();
    expect((await client.get(task.id, { historyLength: 0 })).history).toBeUndefined();
    expect((await client.get(task.id, { historyLength: 1 })).history).toMatchObject([{ role: "ROLE_USER" }]);
  });

  test("webhooks are added, read, listed, delivered to and removed", async () => {
    const { client, release } = await calling();
    const receiver = await sink();
    const { id } = (await client.send("hold", { returnImmediately: true })).task;
    const added = await client.addWebhook(id, { url: receiver.url, authentication: { scheme: "Bearer" } });
    expect(await client.getWebhook(id, added.id)).toEqual(added);
    expect(await collect(client.listWebhooks(id))).toEqual([added]);
    release.open();
    await eventually(() => expect(receiver.taken.at(-1).event.status.state).toBe("completed"));
    await client.removeWebhook(id, added.id);
    expect(await collect(client.listWebhooks(id))).toEqual([]);
  });

  test("the extended card and errors come as in 1.0, and tasks cannot be listed", async () => {
    const { client } = await calling();
    expect((await client.extendedCard()).name).toBe("Older, extended");
    await expect(client.get("missing")).rejects.toMatchObject({ code: "TASK_NOT_FOUND", delivery: "refused" });
    await expect(client.watch("missing").result()).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
    await expect(client.list().next()).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION", delivery: "unsent" });
  });
});

test("a skill delegates to a 0.3 peer", async () => {
  const { url } = await olderServer();
  const run = (_text, task) =>
    task.delegate("echo", { peer: "older", input: { n: 7 }, output: z.object({ n: z.int() }) });
  const server = await host(
    { relay: skill({ description: "Relays", effect: "read", peers: ["older"], run }) },
    { peers: { older: { url, effect: "read", unsigned: true } } },
  );
  expect((await (await server.as()).send()).artifacts[0].parts).toMatchObject([{ data: { n: 7 } }]);
});

test("against Legate, 0.3 keeps safe retries and resumed streams", async () => {
  const { server, token, runs } = await legate();
  const client = await connected(server.url, { token, protocols: ["0.3"] });
  expect([client.interface.protocolVersion, client.repeatsSafely]).toEqual(["0.3", true]);
  for (const _ of [1, 2]) await client.send("once", { idempotencyKey: "key" });
  expect(runs).toEqual(["once"]);
  const { task } = await client.send("", { skill: "ask", onQuestion: () => "Ada" });
  expect(await client.watch(task.id, { lastEventId: 1 }).result()).toMatchObject({
    state: COMPLETED,
    text: "Hello Ada",
  });
});

test("a 0.3 answer is held to the same checks, and its request has 0.3's headers", async () => {
  const results = [
    { kind: "task", id: "other", status: { state: "working" } },
    { kind: "task", id: "mine", status: { state: "TASK_STATE_WORKING" } },
  ];
  const seen = [];
  const { url } = await loopback(({ headers }, response) => {
    seen.push(headers);
    response.end(JSON.stringify({ jsonrpc: "2.0", id: seen.length, result: results.shift() }));
  });
  const card = { name: "n", description: "d", version: "1", url, capabilities: {} };
  const client = await connected(url, { card, extensions: ["urn:example"] });
  await expect(client.get("mine")).rejects.toMatchObject({ code: "WRONG_TASK" });
  const invalid = { code: "INVALID_ANSWER", message: expect.stringContaining("status.state must be one of submitted") };
  await expect(client.get("mine")).rejects.toMatchObject(invalid);
  expect(seen[0]).toMatchObject({ "a2a-version": "0.3", "x-a2a-extensions": "urn:example" });
});
