import { describe, expect, test } from "vitest";
import { z } from "zod";
import { message, textOf } from "../../support/rest.js";
import { agentOf, host } from "../../support/server.js";
import { EVERYWHERE, echo, reading, replying, resultOf, stateOf } from "../../support/skills.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../../support/wire.js";

const nested = (depth) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);

test.each(EVERYWHERE)("any valid string comes back as it was sent, on %s and %s", async (kind, binding) => {
  const odd = "\ufeff\0 😀 e\u0301 \r\n\ndata: '\"\\u0000 %00 \uffff";
  const mirror = reading(async (text, task) => {
    await task.artifact(text, { [text]: await task.step(text, () => text) });
    return text;
  });
  const caller = await wireCaller(await host({ mirror }, { kind, ...ALL_BINDINGS }), binding, { user: "😀 '%" });
  const sent = message({ messageId: odd, contextId: odd, text: odd, metadata: { [odd]: odd } });
  const { id } = await caller.send(sent);
  const { tasks } = await caller.list({ contextId: odd, includeArtifacts: true });
  expect(tasks).toEqual([await caller.send(sent)]);
  expect(tasks[0].history).toEqual([{ ...sent, taskId: id }]);
  expect(tasks[0].artifacts).toMatchObject([
    { name: odd, parts: [{ data: { [odd]: odd } }] },
    { parts: [{ text: odd }] },
  ]);
  await expect(caller.get("\0")).rejects.toMatchObject({ code: "TASK_NOT_FOUND" });
});

describe.each(BINDINGS)("input on %s", (binding) => {
  const start = async (skills, keys = {}) => wireCaller(await host(skills, { ...ALL_BINDINGS, ...keys }), binding);

  test("a bad message is refused by field and changes nothing, and one at the limits is taken", async () => {
    const caller = await start({ echo });
    const bad = [
      [{ parts: [] }, "message.parts"],
      [{ parts: [{ filename: "a" }] }, "message.parts[0]"],
      [{ parts: Array(1001).fill({ text: "a" }) }, "message.parts"],
      [{ role: "ROLE_AGENT" }, "message.role"],
      [{ parts: [{ text: "a", data: 1 }] }, "message.parts[0]"],
      [{ messageId: "x".repeat(257) }, "message.messageId"],
      [{ metadata: { a: "x".repeat(65_536) } }, "message.metadata"],
      [{ data: nested(65) }, "message.parts[0].data"],
    ];
    // The binary encoding cannot express these.
    const badJson = [
      [{ parts: [{ raw: "not base64!" }] }, "message.parts[0].raw"],
      [{ role: "ROLE_ADMIN" }, "message.role"],
      [{ text: "\ud83d" }, "message.parts[0].text"],
    ];
    for (const [content, field] of binding === "GRPC" ? bad : [...bad, ...badJson]) {
      await expect(caller.send(content), field).rejects.toMatchObject({ code: "INVALID_PARAMS", field });
    }
    expect((await caller.list()).totalSize).toBe(0);
    for (const content of [{ data: nested(64) }, { parts: Array(1000).fill({ text: "a".repeat(200) }) }]) {
      expect((await caller.send(content)).history[0].parts).toEqual(message(content).parts);
    }
  });

  test("a part or an accepted output outside the skill's modes is refused", async () => {
    const caller = await start({
      see: reading(() => "seen", { inputModes: ["image/*"], outputModes: ["text/plain"] }),
    });
    const image = { parts: [{ raw: "AA==", mediaType: "IMAGE/png; q=1" }] };
    const accepting = (...acceptedOutputModes) => ({ configuration: { acceptedOutputModes } });
    const refused = { code: "CONTENT_TYPE_NOT_SUPPORTED" };
    await expect(caller.send("text")).rejects.toMatchObject({ ...refused, field: "message.parts[0].mediaType" });
    await expect(caller.send(image, accepting("audio/mpeg"))).rejects.toMatchObject(refused);
    expect(stateOf(await caller.send(image, accepting("audio/mpeg", "text/*")))).toBe("COMPLETED");
  });

  test("what the card does not offer gives the specification's error", async () => {
    const server = await host({ echo }, ALL_BINDINGS);
    const caller = await wireCaller(server, binding);
    const { capabilities } = await (await server.as()).call("GET", "/.well-known/agent-card.json");
    expect([capabilities.pushNotifications, Boolean(capabilities.extendedAgentCard)]).toEqual([true, false]);
    await expect(caller.one("GetExtendedAgentCard", {})).rejects.toMatchObject({ code: "UNSUPPORTED_OPERATION" });
  });
});

describe("routing", () => {
  const named = (name, more?) => replying(() => name, more);
  const skills = { a: named("a"), b: named("b"), c: named("c"), secret: named("secret", { scopes: ["admin"] }) };

  test("takes skillId, then route, then defaultSkill, and the chosen skill's scopes still apply", async () => {
    const route = async ({ parts }, caller) =>
      ({ b: caller.agent === "caller" && "b", secret: "secret" })[parts[0].text];
    const caller = await (await host(agentOf(skills, { route, defaultSkill: "c" }))).as();
    const answers = [{ skill: "a", text: "b" }, "b", "other"].map(async (content) =>
      textOf(await caller.send(content)),
    );
    expect(await Promise.all(answers)).toEqual(["a", "b", "c"]);
    await expect(caller.send("secret")).rejects.toMatchObject({ status: 403 });
  });

  test("otherwise lists the skills that this caller may use", async () => {
    const caller = await (await host(skills)).as();
    for (const skill of [undefined, "missing", "constructor", "__proto__", ["a"]]) {
      await expect(caller.send({ skill })).rejects.toThrow(/skillId must name a skill.*: a, b, c$/);
    }
  });
});

test("input is the first data part, or text that is JSON, as the schema gives it", async () => {
  const input = z.object({ days: z.int(), unit: z.string().default("day") });
  const caller = await (await host({ span: reading((value) => value, { input }) })).as();
  for (const content of [{ text: "ignored", data: { days: 2, extra: 1 } }, '{"days":2}']) {
    expect(resultOf(await caller.send(content)).data).toEqual({ days: 2, unit: "day" });
  }
  await expect(caller.send({ data: { days: "2" } })).rejects.toThrow("message.parts[0].data.days");
  await expect(caller.send("two days")).rejects.toMatchObject({ status: 400 });
});

test("a handler reads raw files as bytes or as a stream", async () => {
  const read = async ({ filename, mediaType, bytes, stream }) => ({
    labels: [filename, mediaType],
    bytes: [...(await bytes())],
    streamed: [...new Uint8Array(await new Response(stream()).arrayBuffer())],
  });
  const inspect = reading((_, { files }) => Promise.all(files.map(read)), { inputModes: ["*/*"] });
  const caller = await (await host({ inspect })).as();
  const task = await caller.send({
    parts: [{ text: "a" }, { raw: "AP_-", filename: "a.png", mediaType: "image/png" }],
  });
  expect(resultOf(task).data).toEqual([
    { labels: ["a.png", "image/png"], bytes: [0, 255, 254], streamed: [0, 255, 254] },
  ]);
});

test("text that holds too many JSON objects is refused with the limit, and is still good as a string", async () => {
  const count = (input) => reading((value) => value.length, { input });
  const caller = await (await host({ list: count(z.array(z.unknown())), string: count(z.string()) })).as();
  const text = `[${"{},".repeat(2_000_000)}{}]`;
  await expect(caller.send({ skill: "list", text })).rejects.toThrow("2000000 objects");
  expect(resultOf(await caller.send({ skill: "string", text })).data).toBe(text.length);
});

test("JSON in text may have 256 levels", async () => {
  const list = reading((value) => value.length, { input: z.array(z.unknown()) });
  const caller = await (await host({ list })).as();
  const send = (depth) => caller.send("[".repeat(depth) + "]".repeat(depth));
  for (const depth of [257, 30_000, 1_000_000]) await expect(send(depth)).rejects.toThrow("256 levels");
  expect(resultOf(await send(256)).data).toBe(1);
});
