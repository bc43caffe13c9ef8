/** Callers that read only text, name no skill, and answer a question without its task's id. */
import { parts } from "legate";
import { connect } from "legate/client";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { applyArtifactUpdate } from "../../../src/protocol/artifacts.js";
import { message, textOf } from "../../support/rest.js";
import { agentOf, host } from "../../support/server.js";
import { STORES } from "../../support/stores.js";
import { guarded } from "../../support/upstream.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../../support/wire.js";

const read = (run, more = {}) => ({ description: "A skill", effect: "read", run, ...more });
const accepting = (...acceptedOutputModes) => ({ configuration: { acceptedOutputModes } });
const ORDER = { order: 7, state: "shipped" };
const AS_TEXT = [{ text: JSON.stringify(ORDER), mediaType: "text/plain" }];

describe("a kind of content in place of a media type", () => {
  test.each(["text", "Text", "text; charset=utf-8"])("%s is taken for text, in and out", async (name) => {
    const caller = await (await host({ echo: read((text) => text) })).as();
    const task = await caller.send({ parts: [{ text: "hi", mediaType: name }] }, accepting(name));
    expect(textOf(task.artifacts[0])).toBe("hi");
  });

  test("does not let in a kind that the skill does not take", async () => {
    const caller = await (await host({ echo: read((text) => text) })).as();
    const refused = { reason: "CONTENT_TYPE_NOT_SUPPORTED" };
    await expect(caller.send({ parts: [{ raw: "aGk=", mediaType: "image" }] })).rejects.toMatchObject(refused);
    await expect(caller.send("hi", accepting("image"))).rejects.toMatchObject(refused);
  });

  test.each(["text", "text/plain"])("the client that accepts %s takes a part labelled text", async (accept) => {
    const server = await host({ echo: read((text) => parts({ text, mediaType: "text" })) });
    const headers = { authorization: `Bearer ${await server.issuer.token()}` };
    const client = await connect(server.url, { headers, accept: [accept] });
    expect((await client.send("hi")).text).toBe("hi");
  });
});

describe("a data result", () => {
  const skills = { find: read(() => ORDER, { outputModes: ["application/json"] }) };

  test.each(BINDINGS)("is text wherever a caller that accepts only text sees it, on %s", async (binding) => {
    const caller = await wireCaller(await host(skills, ALL_BINDINGS), binding);
    const task = await caller.send("7", accepting("text/plain"));
    const events = await caller.all("SendStreamingMessage", { message: message("7"), ...accepting("text") });
    const { tasks } = await caller.list({ includeArtifacts: true });
    const seen = [task, await caller.get(task.id), ...tasks].map(({ artifacts }) => artifacts[0]);
    seen.push(events.find((event) => event.artifactUpdate).artifactUpdate.artifact);
    expect(seen.map((artifact) => artifact.parts)).toEqual(Array(5).fill(AS_TEXT));
  });

  test.each([[[]], [["*/*"]], [["text/plain", "application/json"]], [["text", "json"]]])(
    "stays data for a caller that accepts %j",
    async (accepted) => {
      const task = await (await (await host(skills)).as()).send("7", accepting(...accepted));
      expect(task.artifacts[0].parts[0].data).toEqual(ORDER);
    },
  );

  test("is text in a reply, and in its repeat", async () => {
    const caller = await (await host({ find: read(undefined, { reply: () => ORDER }) })).as();
    const send = () => caller.send({ messageId: "m" }, accepting("text"));
    expect([(await send()).parts, (await send()).parts]).toEqual([AS_TEXT, AS_TEXT]);
  });

  test("is one text when it is too large for an event", async () => {
    const large = { rows: "x".repeat(1_200_000) };
    const caller = await wireCaller(await host({ find: read(() => large) }), "HTTP+JSON");
    const events = await caller.all("SendStreamingMessage", { message: message(), ...accepting("text") });
    const streamed = [];
    for (const { artifactUpdate } of events) if (artifactUpdate) applyArtifactUpdate(streamed, artifactUpdate);
    for (const artifacts of [streamed, (await caller.get(events[0].task.id)).artifacts])
      expect(artifacts[0].parts).toEqual([{ text: JSON.stringify(large), mediaType: "text/plain" }]);
  });

  test("is text through a gateway", async () => {
    const { caller } = await guarded();
    const task = await caller.send({ text: "it ", data: ORDER }, accepting("text"));
    expect(textOf(task.artifacts[0])).toBe(`echo it ${JSON.stringify(ORDER)}`);
  });
});

describe("an agent with several skills", () => {
  const skills = { a: read(() => "a"), b: read(() => "b") };
  const warnings = async (agent) => (await host(agent)).logs.filter((line) => /route or a defaultSkill/.test(line));

  test("says at start that it cannot choose among them", async () => {
    expect(await warnings(agentOf(skills))).toHaveLength(1);
  });

  test.each([{ defaultSkill: "a" }, { route: () => "a" }])("says nothing when it has %o", async (choice) => {
    expect(await warnings(agentOf(skills, choice))).toEqual([]);
  });
});

describe.each(STORES)("answersByContext on %s", (kind) => {
  const paint = read(
    async ({ item }, task) => `${item}: ${await task.ask("colour", "Colour?")}, ${await task.ask("coats", "Coats?")}`,
    { input: z.object({ item: z.string() }) },
  );
  const first = { data: { item: "door" }, contextId: "c" };
  async function asked(conversation = { answersByContext: true }) {
    const agent = agentOf({ paint, echo: read((text) => text) }, { defaultSkill: "paint", conversation });
    const server = await host(agent, { kind });
    const caller = await server.as();
    return { server, caller, task: await caller.send({ ...first, messageId: "first" }) };
  }

  test("takes each answer once, whenever it or the first message is repeated", async () => {
    const { caller, task } = await asked();
    const red = { text: "red", contextId: "c", messageId: "red" };
    await caller.send({ ...first, messageId: "first" });
    await Promise.all([caller.send(red), caller.send(red)]);
    expect(textOf((await caller.send(red)).status.message)).toBe("Coats?");
    await caller.send({ text: "two", contextId: "c" });
    const done = await caller.send(red);
    expect([done.id, textOf(done.artifacts[0])]).toEqual([task.id, "door: red, two"]);
    expect((await caller.send(first)).id).not.toBe(task.id);
  });

  test("starts a task for another owner, context or skill", async () => {
    const { server, caller, task } = await asked();
    const others = [
      await (await server.as({ agent: "stranger" })).send(first),
      await caller.send({ ...first, contextId: "d" }),
      await caller.send({ text: "hi", contextId: "c", skill: "echo" }),
    ];
    expect(others.map(({ id }) => id)).not.toContain(task.id);
    expect(textOf((await caller.get(task.id)).status.message)).toBe("Colour?");
  });

  test("is off by default, and does not guess between two tasks that ask", async () => {
    const { server, caller, task } = await asked({});
    expect((await caller.send(first)).id).not.toBe(task.id);
    await server.restart(agentOf({ paint }, { conversation: { answersByContext: true } }));
    await expect(caller.send({ text: "red", contextId: "c" })).rejects.toThrow(/message.taskId is needed/);
  });
});

test("answersByContext in a gateway entry passes the answer to the agent's own task", async () => {
  const { caller, upstream } = await guarded({ entry: { conversation: { answersByContext: true } } });
  const { id, contextId } = await caller.send("ask");
  expect(await caller.send({ text: "red", contextId })).toMatchObject({
    id,
    status: { state: "TASK_STATE_COMPLETED" },
  });
  expect(upstream.requests[1].taskId).toBe(upstream.requests[0].taskId);
});

test("a misspelled conversation option is refused", () => {
  const define = () => agentOf({ a: read(vi.fn()) }, { conversation: { answerByContext: true } });
  expect(define).toThrow('has an unknown key "answerByContext"');
});
