import { connect } from "legate/client";
import { describe, expect, test } from "vitest";
import { loopback } from "../support/loopback.js";
import {
  answer,
  artifact,
  at,
  chunk,
  collect,
  endless,
  events,
  mockAgent,
  open,
  silence,
  status,
  task,
} from "../support/mock-agent.js";

const failure = (code, rest = {}) => ({ name: "ClientError", code, ...rest });
const against = async (steps, options = {}) => open((await mockAgent(steps)).url, options);

describe("a hostile agent gets nowhere with", () => {
  test.each([301, 302, 303, 307, 308])("a %i redirect of a call, a stream or the card", async (code) => {
    const elsewhere = await loopback((_, response) => response.end());
    const redirect = answer("", code, { location: elsewhere.url });
    const client = await against([redirect], { token: "secret" });
    await expect(client.send("hi")).rejects.toMatchObject(failure("REDIRECTED", { delivery: "unknown" }));
    await expect(client.stream("hi").result()).rejects.toMatchObject(failure("REDIRECTED"));
    const moved = await loopback((_, response) => redirect(response));
    await expect(connect(moved.url)).rejects.toMatchObject(failure("REDIRECTED", { delivery: "unsent" }));
    expect(elsewhere.seen.requests).toBe(0);
  });

  test("a card that names another origin, until the user lists it", async () => {
    const other = await mockAgent([answer({ task: task("COMPLETED") })]);
    const { url } = await mockAgent([], { supportedInterfaces: [at(other.url)] });
    const refusal = failure("FOREIGN_ORIGIN", { message: expect.stringContaining(other.url) });
    await expect(connect(url, { token: "secret" })).rejects.toMatchObject(refusal);
    expect(other.requests).toEqual([]);
    await (await open(url, { token: "secret", origins: [other.url] })).send("hi");
    expect(other.requests[0].headers.authorization).toBe("Bearer secret");
  });

  test("an endpoint that moves after the client has connected", async () => {
    const other = await mockAgent([answer(task("COMPLETED"))]);
    const mock = await mockAgent([answer(task("COMPLETED"))]);
    const client = await open(mock.url, { token: "secret", cardMaxAge: 0 });
    await client.get("t1");
    mock.card.supportedInterfaces = [at(other.url)];
    await expect(client.get("t1")).rejects.toMatchObject(failure("FOREIGN_ORIGIN", { delivery: "unsent" }));
    expect(other.requests).toEqual([]);
  });

  const opening = `data: ${JSON.stringify({ task: task("WORKING") })}\n\n`;
  test.each([
    ["one event", endless("x".repeat(4096), undefined, "data: "), /maxBytes/],
    ["comments", endless(`:${"x".repeat(4096)}\n\n`), /maxBytes/],
    ["events", endless(`data: ${JSON.stringify(chunk("x".repeat(4096)))}\n\n`, undefined, opening), /maxStreamBytes/],
    ["a body in place of events", endless(" ".repeat(4096), "application/json"), /maxBytes/],
    [
      "reconnections",
      events({ task: task("WORKING") }, ...Array(10).fill(chunk("x".repeat(60_000)))),
      /maxStreamBytes/,
    ],
  ])("a stream without end: %s", async (_, step, message) => {
    const client = await against([step], { maxBytes: 200_000, maxStreamBytes: 1_000_000 });
    const refusal = failure("TOO_LARGE", { message: expect.stringMatching(message) });
    await expect(client.stream("hi").result()).rejects.toMatchObject(refusal);
  });

  test("an answer, an event or a stream that is just too large", async () => {
    const whole = (size) => answer(JSON.stringify({ task: task("COMPLETED") }).padEnd(size));
    const chunks = (count, size) =>
      events({ task: task("WORKING") }, ...Array(count).fill(chunk("x".repeat(size))), status("COMPLETED"));
    const stream = (client) => client.stream("hi").result();
    for (const [taken, refused, use] of [
      [whole(10_000), whole(10_001), (client) => client.send("hi")],
      [chunks(1, 9850), chunks(1, 10_001), stream],
      [chunks(10, 4800), chunks(10, 5001), stream],
    ]) {
      const client = await against([taken, refused], { maxBytes: 10_000, maxStreamBytes: 50_000 });
      await use(client);
      await expect(use(client)).rejects.toMatchObject(failure("TOO_LARGE"));
    }
  });

  test("an answer or a card that is endless, or never comes", async () => {
    const flood = endless(" ".repeat(65_536), "application/json");
    await expect((await against([flood])).send("hi")).rejects.toMatchObject(failure("TOO_LARGE"));
    await expect(connect((await loopback((_, response) => flood(response))).url)).rejects.toThrow(/card is larger/);
    await expect((await against([silence])).get("t1", { timeout: 100 })).rejects.toMatchObject(failure("TIMED_OUT"));
    await expect(connect((await loopback(silence)).url, { timeout: 100 })).rejects.toMatchObject(failure("TIMED_OUT"));
  });

  test("pages that never end", async () => {
    const client = await against([answer({ tasks: [task("WORKING")], nextPageToken: "again" })]);
    await expect(collect(client.list())).rejects.toThrow(/empty or repeated pages/);
  });

  test.each([status("COMPLETED", "t2"), chunk("x", "t2"), { task: task("COMPLETED", { id: "t2" }) }])(
    "another task's event: %j",
    async (event) => {
      const stream = (await against([events({ task: task("WORKING") }, event)])).stream("hi");
      await expect(stream.result()).rejects.toMatchObject(failure("WRONG_TASK", { taskId: "t1" }));
      expect(stream.task).toEqual(task("WORKING", { artifacts: [] }));
    },
  );

  test("another task in answer to a read, a cancel or a follow-up", async () => {
    const client = await against([
      answer(task("WORKING")),
      answer(task("WORKING")),
      answer({ task: task("COMPLETED") }),
    ]);
    for (const call of [() => client.get("t2"), () => client.cancel("t2"), () => client.send("hi", { taskId: "t2" })]) {
      await expect(call()).rejects.toMatchObject(failure("WRONG_TASK"));
    }
  });

  test("the answer to another JSON-RPC request", async () => {
    const mock = await mockAgent([answer({ jsonrpc: "2.0", id: 99, result: task("COMPLETED") })]);
    mock.card.supportedInterfaces = [at(mock.url, "JSONRPC")];
    await expect((await open(mock.url)).get("t1")).rejects.toMatchObject(failure("INVALID_ANSWER"));
  });

  test.each([
    ["its header", answer({ task: task("COMPLETED") }, 200, { "a2a-version": "0.3" })],
    ["its shape", answer({ kind: "task", id: "t1", status: { state: "completed" } })],
  ])("an answer in another version, by %s", async (_, step) => {
    await expect((await against([step])).send("hi")).rejects.toMatchObject(failure("WRONG_VERSION"));
  });

  test.each([
    ["nothing", ""],
    ["a page", "<html>"],
    ["no status", { task: { id: "t1" } }],
    ["a part with two contents", { task: task("COMPLETED", { artifacts: [artifact({ text: "a", url: "b" })] }) }],
    ["deep nesting", `{"task":${"[".repeat(100_000)}`],
  ])("a malformed answer: %s", async (_, body) => {
    const refusal = failure("INVALID_ANSWER", { delivery: "unknown" });
    await expect((await against([answer(body)])).send("hi")).rejects.toMatchObject(refusal);
  });

  test.each([
    [{ text: "x", mediaType: "text/html" }, ["text/plain"], false],
    [{ raw: "AA==" }, ["text/*", "application/json"], false],
    [{ data: {} }, ["text/plain"], false],
    [{ text: "x", mediaType: "Text/Plain; charset=utf-8" }, ["text/plain"], true],
    [{ raw: "AA==", mediaType: "image/png" }, ["image/*"], true],
    [{ text: "x" }, ["text/markdown"], true],
  ])("the part %j where %j is accepted: passes is %s", async (part, accept, passes) => {
    const mock = await mockAgent([answer({ task: task("COMPLETED", { artifacts: [artifact(part)] }) })]);
    const outcome = await (await open(mock.url, { accept })).send("hi").catch((error) => error);
    expect(outcome).toMatchObject(passes ? { parts: [part] } : failure("UNACCEPTED_MEDIA_TYPE"));
    expect(mock.requests[0].body.configuration.acceptedOutputModes).toEqual(accept);
  });

  test("an id that would lead to another route", async () => {
    const mock = await mockAgent([answer({})]);
    const refusal = failure("INVALID_PARAMS", { delivery: "unsent" });
    await expect((await open(mock.url)).removeWebhook("t1", "..")).rejects.toMatchObject(refusal);
    expect(mock.requests).toEqual([]);
  });
});
