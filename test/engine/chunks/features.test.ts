/** The features that write chunks or read a task's log work with buffered and folded ones. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../../../src/config/index.js";
import { openDeployment } from "../../../src/deployment/deployment.js";
import { exportSubject } from "../../../src/retention/export.js";
import { modelApi } from "../../ai/model-api.js";
import { supportAgent } from "../../ai/support-agent.js";
import { scratchFolder } from "../../support/loopback.js";
import { wordFor } from "../../support/push.js";
import { collect, textOf } from "../../support/rest.js";
import { host } from "../../support/server.js";
import { reading, stateOf, writing } from "../../support/skills.js";
import { NO_AGENTS } from "../../support/upstream.js";
import { bufferedText, dictation, expectToResume, follow, recordOf, setBufferTimes, textFrom } from "./support.js";

const OPERATOR = { agent: "ops", scopes: ["legate.admin"] };
const TOKENS = ["1 ", "2 ", "3 ", "4 ", "5 "];

/** Expects each token that `push` gives the producer to reach the caller without a new version of the task. */
async function expectBuffered(server, live, push) {
  const { version } = await recordOf(server, live.id);
  for (const token of TOKENS) await (push(token) && live.got(token));
  expect((await recordOf(server, live.id)).version).toBe(version);
  expect(await bufferedText(server)).toContain('"5 "');
}

test("a gateway buffers the tokens that it relays", async () => {
  setBufferTimes();
  const model = dictation();
  const upstream = await host({ talk: model.skill });
  const onUpstream = await upstream.as();
  const desk = { url: upstream.url, effect: "read", unsigned: true, auth: { bearer: onUpstream.token } };
  const gateway = await host(NO_AGENTS, { peers: { desk }, gateway: { desk: {} } });
  const caller = await gateway.as();
  const live = await follow(caller.stream());
  await live.got("0 ");
  const source = await model.control(onUpstream.subscribe((await onUpstream.list()).tasks[0].id, 1));
  await expectBuffered(gateway, live, source.push);
  await Promise.all([source.finish(), live.ended]);
  await expectToResume(caller, live.id, live.events);
});

test("legate/ai buffers a model's tokens", async () => {
  setBufferTimes();
  let next: () => void;
  const eachWord = () => new Promise<void>((resolve) => (next = resolve));
  const api = await modelApi(() => ({ text: `0 ${TOKENS.join("")}`, eachWord }));
  const server = await host(supportAgent({ url: api.url }));
  const caller = await server.as();
  const live = await follow(caller.stream());
  await live.got("0 ");
  await expectBuffered(server, live, () => next() ?? true);
  next();
  await live.ended;
  expect(wordFor(live.events.at(-1))).toBe("COMPLETED");
  await expectToResume(caller, live.id, live.events);
});

test("a credential is redacted before it is buffered, also when it is split between chunks", async () => {
  setBufferTimes();
  const [model, credential] = [dictation(), "sk-live-0123456789abcdef"];
  const careless = reading(async (_, task) => {
    await task.credential("crm", { resource: "https://crm.example.com" });
    await task.stream("answer", () => model.tokens(task));
  });
  const server = await host({ careless });
  const caller = await server.as();
  const { id, metadata } = await caller.send();
  await caller.call("POST", metadata.legate.credential.url, { credential });
  const live = await model.control(caller.subscribe(id, 1));
  live.push(`a ${credential.slice(0, 12)}`);
  await live.got("a ");
  live.push(`${credential.slice(12)} b ${credential}`);
  await live.got("[credential] b [credential]");
  expect(await bufferedText(server)).toContain("[credential] b [credential]");
  expect(await bufferedText(server)).not.toContain("sk-live");
});

test("buffered and folded chunks count against limits.outputBytes after a wait, as they do before it", async () => {
  setBufferTimes();
  const model = dictation();
  const accepted = { "go on": 0, wait: 0 };
  const twice = reading(async (text, task) => {
    await task.stream("answer", () => model.tokens(task));
    if (text === "wait") await task.ask("next", "More?");
    await task.stream("more", async ({ emit }) => {
      for (; accepted[text] < 100; accepted[text]++) await emit("é");
    });
  });
  const caller = await (await host({ twice }, { limits: { outputBytes: 2000 } })).as();
  for (const text of Object.keys(accepted)) {
    const live = await model.start(caller, text);
    await live.say("3 ", "4 ").then(live.finish);
    if (text === "wait") await caller.send({ taskId: live.id, text: "Yes" });
    expect(stateOf(await caller.get(live.id))).toBe("FAILED");
  }
  // Five tokens of 2 bytes and the empty last chunk, at 64 bytes more each, leave room for this many of 66.
  expect(accepted).toEqual({ "go on": 24, wait: 24 });
});

test("a retry starts with the failed task's folded chunks, as the same chunks under its own event ids", async () => {
  const model = dictation();
  let isBroken = true;
  const send = async (_, task) => {
    await task.stream("answer", () => model.tokens(task));
    await task.effect("pay", { args: {}, run() {} });
    await task.step("mail", () => (isBroken ? Promise.reject(new Error("The mail server is down")) : undefined));
  };
  const server = await host({ send: writing(send, { resumable: true }) });
  const [caller, operator] = [await server.as(), await server.as(OPERATOR)];
  const failed = await model.start(caller);
  await failed.finish();
  isBroken = false;
  const { id } = await operator.call("POST", `/_legate/tasks/${failed.id}/retry`, {});
  expect(textOf((await caller.until(id, "COMPLETED")).artifacts[0])).toBe("0 1 2 ");
  const [, ...events] = await collect(caller.subscribe(id, 0));
  expect(events.filter((event) => event.artifactUpdate).map(wordFor)).toEqual(["0 ", "1 ", "2 ", ""]);
  await expectToResume(caller, id, events);
});

test("the timeline counts each folded chunk, and an export has their text", async () => {
  const model = dictation();
  const server = await host({ talk: model.skill });
  const live = await model.start(await server.as());
  await live.say("3 ", "4 ").then(live.finish);
  const { timeline } = await (await server.as(OPERATOR)).call("GET", `/_legate/tasks/${live.id}?payloads=true`);
  expect(timeline.filter(({ kind }) => kind === "artifact")).toMatchObject([
    { chunks: live.events.filter((event) => event.artifactUpdate).length, parts: [{ text: textFrom(live.events) }] },
  ]);

  const folder = join(scratchFolder(), "export");
  const deployment = await openDeployment(parseConfig(server.config), { serving: false });
  await exportSubject(deployment, { kind: "tenant", tenant: "acme" }, folder).finally(deployment.close);
  const lines = readFileSync(join(folder, "data.jsonl"), "utf8").trim().split("\n");
  const output = lines.flatMap((line) => JSON.parse(line).output ?? []);
  expect(output.map(({ artifact }) => textOf(artifact))).toEqual(["0 ", "1 2 3 4 ", ""]);
});
