import { parts } from "legate";
import { expect, test } from "vitest";
import { z } from "zod";
import { textOf } from "../../support/rest.js";
import { host, movableClock } from "../../support/server.js";
import { asking, reading, replying, resultOf, stateOf, writing } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";
import { ALL_BINDINGS, BINDINGS, wireCaller } from "../../support/wire.js";

const bytes = Uint8Array.of(9, 1, 2, 3);
const file = { raw: "AQID", mediaType: "application/octet-stream" };

test("what a handler returns becomes the same parts in an artifact and in a reply", async () => {
  const cases = [
    ["text", { text: "text" }],
    ["cut in half 😀".slice(0, -1), { text: "cut in half \ufffd" }],
    [{ at: new Date(0) }, { data: { at: "1970-01-01T00:00:00.000Z" }, mediaType: "application/json" }],
    [null, { data: null, mediaType: "application/json" }],
    [bytes.subarray(1), file],
    [bytes.slice(1).buffer, file],
    [
      new File([bytes.subarray(1)], "a.png", { type: "image/png" }),
      { ...file, filename: "a.png", mediaType: "image/png" },
    ],
    [parts({ url: "https://files.example.com/a" }), { url: "https://files.example.com/a" }],
  ];
  const give = (index) => cases[index][0];
  const caller = await (await host({ run: reading(give), reply: replying(give) })).as();
  for (const [index, [, part]] of cases.entries()) {
    expect(resultOf(await caller.send({ skill: "run", text: `${index}` }))).toEqual(part);
    expect((await caller.send({ skill: "reply", text: `${index}` })).parts).toEqual([part]);
  }
});

test("parts that no client could read fail the work, and the log names the field", async () => {
  const cases = [
    parts(),
    parts({ filename: "a" }),
    parts({ text: "a", url: "b" }),
    parts({ raw: bytes }),
    parts({ url: `data:,${"a".repeat(300_000)}` }),
  ];
  const server = await host({ run: reading((index) => cases[index]), reply: replying((index) => cases[index]) });
  const caller = await server.as();
  for (const text of Object.keys(cases)) {
    expect(stateOf(await caller.send({ skill: "run", text }))).toBe("FAILED");
    await expect(caller.send({ skill: "reply", text })).rejects.toMatchObject({ status: 500 });
  }
  expect(server.logs.join()).toContain("parts[0].raw must be base64");
});

test("an output schema strips what it does not name, and fails a task whose result does not fit", async () => {
  const server = await host({ get: reading((text) => JSON.parse(text), { output: z.object({ total: z.int() }) }) });
  const caller = await server.as();
  expect(resultOf(await caller.send('{"total":1,"password":"x"}')).data).toEqual({ total: 1 });
  const failed = await caller.send('{"total":"1"}');
  expect([stateOf(failed), failed.artifacts]).toEqual(["FAILED", undefined]);
  expect(server.logs.join()).toContain("output.total");
});

test("an artifact sent again replaces the first, progress stays out of the history, and reject gives its reason", async () => {
  const draft = reading(async (_, task) => {
    task.progress("Drafting");
    task.artifact("draft", "first");
    await task.artifact("draft", "second", { description: "A draft", mediaType: "text/markdown" });
    return task.reject("Not good enough");
  });
  const task = await (await (await host({ draft })).as()).send();
  expect([stateOf(task), textOf(task.status.message), task.history.length]).toEqual(["REJECTED", "Not good enough", 1]);
  expect(task.artifacts).toEqual([
    {
      artifactId: "draft",
      name: "draft",
      description: "A draft",
      parts: [{ text: "second", mediaType: "text/markdown" }],
    },
  ]);
});

test("a task may emit nearly all of limits.outputBytes", async () => {
  const caller = await (
    await host({ fill: reading(() => "x".repeat(9800)) }, { limits: { outputBytes: 10_000 } })
  ).as();
  expect(resultOf(await caller.send()).text).toHaveLength(9800);
});

test("a task that passes limits.outputBytes fails, naming the limit", async () => {
  const flood = reading((_, task) =>
    task.stream("flood", async function* () {
      for (let chunk = 0; chunk < 1000; chunk++) yield "é".repeat(100);
    }),
  );
  const task = await (await (await host({ flood }, { limits: { outputBytes: 10_000 } })).as()).send();
  expect([stateOf(task), textOf(task.status.message)]).toEqual([
    "FAILED",
    expect.stringContaining("limits.outputBytes"),
  ]);
  expect(Buffer.byteLength(textOf(task.artifacts[0]))).toBeLessThanOrEqual(10_000);
});

test.each(BINDINGS)("an exception reaches a caller on %s as an id, and the log in full", async (binding) => {
  const fail = () => {
    throw new Error("password=hunter2");
  };
  const server = await host({ read: reading(fail), write: writing(fail), reply: replying(fail) }, ALL_BINDINGS);
  const caller = await wireCaller(server, binding);
  const read = await caller.send({ skill: "read" });
  const write = (await caller.stream({ skill: "write" })).at(-1).statusUpdate;
  const reply = await caller.send({ skill: "reply" }).catch((error) => error);
  expect([read, write].map(({ metadata }) => metadata.legate.outcome)).toEqual(["failed_before_effect", "unknown"]);
  expect(JSON.stringify([read, write, reply, reply.message])).not.toContain("hunter2");
  for (const { errorId } of [read.metadata.legate, write.metadata.legate, reply.metadata]) {
    expect(server.logs.find((line) => line.includes(errorId))).toContain("hunter2");
  }
  expect(textOf(read.status.message)).toContain(read.metadata.legate.errorId);
});

test.each(STORES)(
  "a conversation on %s holds earlier tasks and replies, as they were when the turn began",
  async (kind) => {
    const clock = movableClock();
    const recall = reading(async (_, task) => {
      await task.ask("go", "Ready?");
      return (await task.conversation.history()).map(textOf);
    });
    const skills = { asking, recall, greet: replying(() => "Hi"), secret: replying(() => "42", { scopes: ["admin"] }) };
    const server = await host(skills, { kind, seams: { clock } });
    const [caller, admin] = [await server.as(), await server.as({ scopes: ["admin"] })];
    const say = (content, by = caller) => {
      clock.advance(10);
      return by.send({ contextId: "c", ...content });
    };
    await say({ skill: "greet", text: "Hello" });
    await say({ taskId: (await say({ skill: "asking", text: "Paint" })).id, text: "teal" });
    await say({ skill: "secret" }, admin);
    await say({ skill: "greet", contextId: "elsewhere" });
    const { id } = await say({ skill: "recall" });
    await say({ skill: "greet", text: "Too late" });
    expect(resultOf(await say({ taskId: id })).data).toEqual(["Hello", "Hi", "Paint", "Which colour?", "teal", "teal"]);
  },
);
