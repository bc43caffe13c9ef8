import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { stepCountIs, streamText } from "ai";
import { WaitTimeout } from "legate";
import { durable } from "legate/ai";
import { findOrder, modelOf } from "../../programs/model-agent.js";
import { chunks } from "../../programs/work.js";
import { agentWith, doing, mapping, repeating } from "./skills.js";

const HOUR = 3_600_000;
const APPROVED = { effect: "external_write" };
const WITH_INBOX = { inbox: true };

const one = () => 1;
const step = (task, name) => task.step(name, one);
const effect = (task, name, args = {}) => task.effect(name, { args, run: one });
const ask = async (task, name) => Number(await task.ask(name, "How many?", { timeout: HOUR }));
const all = (count) => count;

/** Throws the first time that it gets a key, and returns 1 the second time. */
const failed = new Set();
function failOnce(key) {
  if (failed.delete(key)) return 1;
  failed.add(key);
  throw new Error("The first try fails");
}

const messages = {
  echo: doing((_task, _count, text) => text),
  slow: doing((_task, count, text) => sleep(count, text)),
  chunks: doing(async (task, count) => void (await task.stream("text", () => chunks(count)))),
  artifacts: doing(async (task, count) => {
    for (let index = 0; index < count; index++) await task.artifact(`page-${index}`, `${index}`);
  }),
  progress: repeating((task, name) => task.progress(name).then(one)),
};

const calls = {
  steps: repeating(step),
  effects: repeating(effect),
  map: mapping(step),
  mapEffects: mapping(effect, { concurrency: all }),
  limits: mapping((task, name) => task.step(name, one, { limit: { key: task.id, concurrency: 5 } }), {
    concurrency: all,
  }),
  retries: repeating((task, name) => task.step(name, () => failOnce(task.id), { retry: { backoff: 1 } })),
  fetches: repeating(async (task, _name, url) => (await task.fetch(url)).json()),
  spends: repeating((task, _name, tokens) => task.spend({ tokens: Number(tokens) }).then(one)),
};

const waits = {
  asks: repeating(ask),
  mapAsks: mapping(ask, { concurrency: all }),
  races: repeating(async (task, name) => {
    const branches = { done: () => step(task, `${name} work`), late: () => task.sleep(`${name} patience`, HOUR) };
    return (await task.race(name, branches)).value;
  }),
  sleeps: mapping((task, name) => task.sleep(name, 100).then(one), { concurrency: all }),
  callbacks: repeating(async (task, name) => {
    const { url, wait } = task.callback(name);
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: "1" };
    await task.step(`${name} post`, async () => (await fetch(url, init)).text());
    return wait();
  }),
  timeouts: repeating((task, name) =>
    task
      .callback(name, { timeout: 1 })
      .wait()
      .catch((error) => Number(error instanceof WaitTimeout)),
  ),
  inbox: doing(async (task, count) => {
    for (let poll = 0; task.messages.length <= count; poll++)
      if ((await task.inbox(`inbox ${poll}`)).length === 0) await task.sleep(`pause ${poll}`, 20);
    return task.messages.map(({ parts }) => parts[0].text).join();
  }, WITH_INBOX),
  approvals: repeating(effect, APPROVED),
  mapApprovals: mapping(effect, { ...APPROVED, concurrency: all }),
  // The server's policy requires two approvers for this effect.
  twoApprovers: doing(async (task) => `${await effect(task, "large")}`, APPROVED),
};

const conversations = {
  turn: doing(async (task) => (await task.conversation.history()).at(-1)?.parts[0].text.concat(".") ?? "."),
  streamedTurn: doing(async (task, count) => {
    const last = (await task.conversation.history()).at(-1);
    await task.stream("text", async ({ emit }) => {
      await emit(`${Number.parseInt(last?.parts[0].text ?? "0", 10) + 1} `);
      await emit(chunks(count));
    });
  }),
  state: doing(async ({ conversation }) => {
    conversation.state.update(({ visits = 0 }) => ({ visits: visits + 1 }));
    return `${(await conversation.state.get()).visits}`;
  }),
  model: doing(async (task, count) => {
    const ai = durable(task);
    const tools = { findOrder: ai.step(findOrder) };
    const messages = await ai.messages();
    await ai.answer(streamText({ model: ai.model(modelOf(count)), messages, tools, stopWhen: stepCountIs(1000) }));
    return `${messages.length} messages`;
  }, WITH_INBOX),
};

const failures = {
  fails: doing(async (task, count) => {
    for (let index = 0; index < count; index++) await effect(task, `call-${index}`);
    return task.step("last", () => `${failOnce(task.id)}`);
  }),
  compensates: doing(async (task, count) => {
    for (let index = 0; index < count; index++)
      await task.effect(`call-${index}`, { args: {}, run: one, compensate: one });
    return task.reject("Undo it all");
  }),
  // The effect's arguments differ in every run, so a retry of this task pauses.
  diverges: doing(async (task) => {
    await effect(task, "call", { id: randomUUID() });
    throw new Error("The task fails");
  }),
  stepsThenAsks: doing(async (task, count) => {
    for (let index = 0; index < count; index++) await step(task, `call-${index}`);
    return `${(await effect(task, "effect")) * (await ask(task, "question"))}`;
  }),
};

export default agentWith({ ...messages, ...calls, ...waits, ...conversations, ...failures });
