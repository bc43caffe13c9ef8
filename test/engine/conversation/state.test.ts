import { describe, expect, test } from "vitest";
import { erase, planErasure } from "../../../src/retention/erase.js";
import { DAY, keeping } from "../../support/retention.js";
import { agentOf, host, latch } from "../../support/server.js";
import { reading, replying, resultOf, stateOf, times } from "../../support/skills.js";
import { STORES } from "../../support/stores.js";

const increment = ({ conversation }) => conversation.state.update(({ count = 0 }) => ({ count: count + 1 }));
const skills = {
  add: reading((_, task) => increment(task) ?? task.conversation.state.get()),
  addInReply: replying((_, request) => increment(request)),
  read: replying((_, { conversation }) => conversation.state.get()),
};

async function conversing(more, options) {
  const server = await host({ ...skills, ...more }, options);
  const caller = await server.as();
  const say = (skill, text?, by = caller) => by.send({ contextId: "c", skill, text });
  return { server, caller, say, state: async (by?) => (await say("read", undefined, by)).parts[0].data };
}

describe.each(STORES)("a conversation's state on %s", (kind) => {
  test("lasts across turns, for one owner, and only a turn that completes changes it", async () => {
    const more = {
      fail: reading((_, task) => increment(task) ?? Promise.reject(new Error("no"))),
      reject: reading((_, task) => increment(task) ?? task.reject("no")),
      wait: reading((_, task) => increment(task) ?? task.ask("go", "Ready?")),
    };
    const { server, caller, say, state } = await conversing(more, { kind });
    expect(resultOf(await say("add")).data).toEqual({ count: 1 });
    await say("addInReply");
    await Promise.all([say("fail"), say("reject"), say("wait").then(({ id }) => caller.cancel(id))]);
    await server.restart();
    expect([await state(), await state(await server.as({ agent: "stranger" }))]).toEqual([{ count: 2 }, {}]);
  });

  test("loses no update of concurrent turns", async () => {
    const [together, all] = [latch(), 8];
    let arrived = 0;
    const racing = async (_, request) => {
      await request.conversation.state.get();
      if (++arrived === all) together.open();
      await together;
      increment(request);
    };
    const more = { task: reading(racing), reply: replying(racing) };
    const { server, say, state } = await conversing(more, { kind });
    const { store, secret } = server.config;
    const other =
      kind === "sqlite" ? server : await host({ ...skills, ...more }, { store, secret, issuer: server.issuer });
    const callers = [await server.as(), await other.as()];
    await times(all, (index) => say(index < 6 ? "task" : "reply", undefined, callers[index % 2]));
    expect(await state()).toEqual({ count: all });
  });

  test("is the same on a replay, though another turn has changed it", async () => {
    const seen = [];
    const twice = reading(async (_, task) => {
      increment(task);
      seen.push(await task.conversation.state.get());
      await task.ask("go", "Ready?");
    });
    const { server, caller, say, state } = await conversing({ twice }, { kind });
    const { id } = await say("twice");
    await say("add");
    await server.restart();
    await caller.send({ taskId: id });
    expect([seen, await state()]).toEqual([[{ count: 1 }, { count: 1 }], { count: 2 }]);
  });
});

test("a state that cannot be stored fails the turn with advice", async () => {
  const updating = (change) => reading((_, { conversation }) => conversation.state.update(change));
  const mistakes = {
    large: [updating(() => ({ text: "x".repeat(256 * 1024) })), "over 256 KiB"],
    date: [updating(() => ({ at: new Date() })), "plain JSON, but it.at is a Date"],
    nothing: [updating(() => {}), "must return an object"],
    inStep: [reading((_, task) => task.step("count", () => increment(task))), "which a replay skips"],
  };
  const more = Object.fromEntries(Object.entries(mistakes).map(([id, [skill]]) => [id, skill]));
  const { server, say, state } = await conversing(more, {});
  for (const [id, [, advice]] of Object.entries(mistakes)) {
    expect(stateOf(await say(id))).toBe("FAILED");
    expect(server.logs.join()).toContain(advice);
  }
  expect(await state()).toEqual({});
});

describe.each(STORES)("the retention of a conversation's state on %s", (kind) => {
  async function keepingState() {
    const kept = await keeping({ kind, retention: { tasks: "30d", replies: "30d" } });
    const note = reading((text, { conversation }) => conversation.state.update(() => ({ secret: `${text}-state` })));
    await kept.server.restart(agentOf({ note, read: skills.read }));
    const write = async (user) => (await kept.server.as({ user })).send({ skill: "note", contextId: "c", text: user });
    return { ...kept, write };
  }

  test("is erased with its owner, or with any of its tasks", async () => {
    const { deployment, write, read } = await keepingState();
    const [, { id }] = [await write("ada"), await write("bob"), await write("bob"), await write("cy")];
    for (const subject of [
      { kind: "user", tenant: "acme", user: "ada" },
      { kind: "task", task: id },
    ])
      await erase(deployment, planErasure(deployment, subject), { vacuum: false });
    expect(await read("SELECT state FROM conversations")).toEqual([{ state: '{"secret":"cy-state"}' }]);
  });

  test("outlasts the turn that wrote it, and is swept with the conversation's last", async () => {
    const { server, write, sweepAfter, count } = await keepingState();
    await write("ada");
    await sweepAfter(20 * DAY);
    await (await server.as({ user: "ada" })).send({ skill: "read", contextId: "c" });
    await sweepAfter(20 * DAY);
    expect([await count("tasks"), await count("conversations")]).toEqual([0, 1]);
    await sweepAfter(20 * DAY);
    expect(await count("conversations")).toBe(0);
  });
});
