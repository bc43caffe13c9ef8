// Each case gives its work at a size, to be timed. It gets one interface, and throws unless the answer is right.
import { randomUUID } from "node:crypto";
import { wrong } from "../load/message.js";
import { chunk } from "../programs/work.js";
import { tokenFor } from "../servers/issuer.js";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const asking = (work, count, text = "Go") => [{ text }, { data: { work, count } }];
const newCaller = () => tokenFor({ user: randomUUID(), tenant: randomUUID() });

async function expectText(answer, expected) {
  const { text } = await answer;
  if (text !== expected) throw wrong(`${text.slice(0, 200)}, for ${expected.slice(0, 200)}`);
}

const echo = (via, options) => expectText(via.send(asking("echo"), options), "Go");
const inOneTask = (work) => (via, count) => () => expectText(via.send(asking(work, count)), `${count}`);

/** Has a new caller, in a tenant of its own, make that many tasks. */
async function callerWithTasks({ direct }, count) {
  const token = await newCaller();
  for (let made = 0; made < count; made += 100) await Promise.all(times(100, () => echo(direct, { token })));
  return token;
}

/** `needs` is what an interface must be able to do, and `size` the smaller of the two sizes. */
export const cases = {
  tiny: {
    work: "Small sends, one after another",
    size: 20,
    needs: "repeats",
    prepare: (via, count) => async () => {
      for (let sent = 0; sent < count; sent++) await echo(via);
    },
  },
  large: {
    work: "Bytes of text, in and out",
    size: 1_000_000,
    needs: "send",
    prepare(via, length) {
      const text = "All work and no play. ".repeat(length / 20).slice(0, length);
      return () => expectText(via.send(asking("echo", 0, text)), text);
    },
  },
  parts: {
    work: "Parts of a message",
    size: 50,
    needs: "send",
    prepare(via, count) {
      const parts = [...asking("echo"), ...times(count - 2, (line) => ({ data: { line, cents: 1999 } }))];
      return () => expectText(via.send(parts), "Go");
    },
  },
  callers: {
    work: "Sends at once",
    size: 100,
    needs: "repeats",
    prepare: (via, count) => () => Promise.all(times(count, () => echo(via))),
  },
  tenants: {
    work: "Sends at once, each with a new token and tenant",
    size: 100,
    needs: "authenticates",
    async prepare(via, count) {
      const tokens = await Promise.all(times(count, newCaller));
      return () => Promise.all(tokens.map((token) => echo(via, { token })));
    },
  },
  slow: {
    work: "Handlers at once that take 100 ms",
    size: 100,
    needs: "repeats",
    prepare: (via, count) => () => Promise.all(times(count, () => expectText(via.send(asking("slow", 100)), "Go"))),
  },
  chunks: {
    work: "Chunks of a stream",
    size: 500,
    needs: "stream",
    prepare: (via, count) => () => expectText(via.stream(asking("chunks", count)), times(count, chunk).join("")),
  },
  steps: { work: "Steps of a task", size: 100, needs: "journals", prepare: inOneTask("steps") },
  effects: { work: "Effects of a task", size: 100, needs: "journals", prepare: inOneTask("effects") },
  asks: { work: "Questions of a task", size: 30, needs: "answers", prepare: inOneTask("asks") },
  turns: {
    work: "Turns of a conversation that reads its history",
    size: 100,
    needs: "answers",
    prepare: (via, count) => async () => {
      const contextId = randomUUID();
      for (let turn = 1; turn <= count; turn++)
        await expectText(via.send(asking("turn"), { contextId }), ".".repeat(turn));
    },
  },
  list: {
    work: "Tasks listed, to the last page",
    size: 1000,
    needs: "list",
    once: true,
    async prepare(via, count) {
      const token = await callerWithTasks(via, count);
      return async () => {
        const listed = await via.list(token);
        if (listed !== count) throw wrong(`${listed} tasks`);
      };
    },
  },
  timeline: {
    work: "Steps in a task's timeline",
    size: 100,
    needs: "timeline",
    async prepare(via, count) {
      const { task } = await via.direct.send(asking("steps", count));
      return async () => {
        const steps = (await via.timeline(task.id)).filter(({ call }) => call === "step");
        if (steps.length !== count) throw wrong(`${steps.length} steps`);
      };
    },
  },
};
