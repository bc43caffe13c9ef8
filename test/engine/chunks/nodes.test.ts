/** What another node sees of a task's buffered chunks, and what happens when it changes that task. */
import { describe, expect, test } from "vitest";
import { configs, sink, wordFor } from "../../support/push.js";
import { textOf } from "../../support/rest.js";
import { host, latch } from "../../support/server.js";
import { stateOf } from "../../support/skills.js";
import { POSTGRES } from "../../support/stores.js";
import {
  beside,
  bufferedText,
  dictation,
  eventually,
  expectToResume,
  follow,
  recordOf,
  setBufferTimes,
  tap,
  textFrom,
  writesTo,
} from "./support.js";

/** Two nodes. By default they do not poll within a test, so whatever crosses between them came by signal. */
async function pair({ signals = true, poll = "60s", ...keys } = {}) {
  setBufferTimes();
  const model = dictation({ inbox: true });
  const [tapA, tapB] = [tap({ signals }), tap({ signals })];
  const cluster = { poll, lease: "60s" };
  const agent = { talk: model.skill };
  const a = await host(agent, { kind: "postgres", cluster, seams: tapA, ...keys });
  const b = await beside(a, agent, { cluster, seams: tapB, ...keys });
  return { model, a, b, tapA, tapB, onA: await a.as(), onB: await b.as() };
}

/** Runs `work` once, before a node's next write of a task. */
function beforeWriteOfTask(node, work) {
  node.commit = async (batch) => {
    if (!writesTo("tasks")(batch)) return;
    node.commit = undefined;
    await work();
  };
}

describe.skipIf(!POSTGRES)("a task that streams on another node", () => {
  test.each([
    ["signals", {}],
    ["polling", { signals: false, poll: 100 }],
  ])("is followed token by token, by %s alone", async (_, options) => {
    const { model, a, onA, onB } = await pair(options);
    const live = await model.start(onA);
    const { version } = await recordOf(a, live.id);
    const remote = await follow(onB.subscribe(live.id));
    expect([remote.first.id, textOf(remote.first.task.artifacts[0])]).toEqual([live.events.at(-1).id, "0 1 2 "]);
    for (const token of ["3 ", "4 ", "5 "]) await (live.push(token) && remote.got(token));
    expect((await recordOf(a, live.id)).version).toBe(version);
    await Promise.all([live.finish(), remote.ended]);
    expect(remote.events).toEqual(live.events.filter(({ id }) => id > remote.first.id));
  });

  test("has every sent chunk in GetTask on either node, and refuses an event that was not sent", async () => {
    const { model, tapA, tapB, onA, onB } = await pair({ signals: false });
    const live = await model.start(onA);
    for (const token of ["3 ", "4 "]) {
      await live.say(token);
      for (const caller of [onA, onB]) {
        for (const query of ["", "?historyLength=0"])
          expect(textOf((await caller.get(live.id, query)).artifacts[0])).toBe(textFrom(live.events));
        const latest = live.events.at(-1).id;
        await expect(caller.subscribe(live.id, latest + 1)).rejects.toThrow(`latest event is ${latest}`);
      }
    }

    // The buffer is folded and deleted after B has read the record, and before it reads the last row.
    await live.say("5 ");
    tapB.read = async ({ text }) => {
      if (!text.includes("chunk_buffer")) return;
      tapB.read = undefined;
      await live.finish();
      await tapA.run("DELETE FROM chunk_buffer");
    };
    expect(textOf((await onB.get(live.id)).artifacts[0])).toBe("0 1 2 3 4 5 ");
  });

  const CHANGES = {
    "a cancel": (caller, id) => caller.cancel(id),
    "a message": (caller, id) => caller.start({ taskId: id, text: "Also this" }),
    "a webhook": (caller, id, url) => caller.call("POST", configs(id), { url }),
  };

  test.each(Object.keys(CHANGES))("keeps its event ids when a token races with %s", async (change) => {
    const receiver = await sink();
    const { model, a, tapB, onA, onB } = await pair({ egress: { allow: [receiver.url] } });
    const [live, other] = [await model.start(onA), await model.start(onA)];
    const { version } = await recordOf(a, other.id);

    // B has read the buffer and is about to write the task, when A gets a token for each of its two streams.
    beforeWriteOfTask(tapB, () => live.push("3 ") && other.say("3 "));
    await CHANGES[change](onB, live.id, receiver.url);
    expect([tapB.commit, (await recordOf(a, other.id)).version]).toEqual([undefined, version]);

    if (change !== "a cancel") await live.got("3 ").then(() => live.say("4 ").then(live.finish));
    await Promise.all([live.ended, other.finish()]);
    expect(wordFor(live.events.at(-1))).toBe(change === "a cancel" ? "CANCELED" : "COMPLETED");
    expect(textFrom(other.events)).toBe("0 1 2 3 ");
    for (const { id, events } of [live, other]) {
      expect(textOf((await onB.get(id)).artifacts[0])).toBe(textFrom(events));
      await expectToResume(onB, id, events);
    }
    if (change === "a webhook") await receiver.got(["task", "1 ", "2 ", "3 ", "4 ", "", "COMPLETED"]);
  });

  test("waits for a node whose seal came too late for the version that it had read", async () => {
    const { model, tapB, onA, onB } = await pair();
    const [live, other] = [await model.start(onA), await model.start(onA)];
    tapB.read = async ({ text }) => {
      if (!text.includes("seals")) return;
      tapB.read = undefined;
      await onA.start({ taskId: live.id, text: "This commits the task" });
      await live.say("3 ", "4 ");
    };
    beforeWriteOfTask(tapB, () => live.push("5 ") && other.say("3 "));
    expect(stateOf(await onB.cancel(live.id))).toBe("CANCELED");
    await live.ended;
    expect(textFrom(live.events)).toBe("0 1 2 3 4 ");
  });

  test("does not wait for a node that has written already", async () => {
    const { model, onA, onB } = await pair();
    const live = await model.start(onA);
    await onB.start({ taskId: live.id, text: "Also this" });
    // Opening a stream makes A read the task, before its next append finds the seal.
    await follow(onA.subscribe(live.id));
    await live.say("3 ", "4 ", "5 ");
    await live.finish();
    await expectToResume(onB, live.id, live.events);
  });

  test("is taken over from a stalled node, which sends no chunk of its own when it wakes", async () => {
    const { model, a, tapA, tapB, onA, onB } = await pair({ poll: 100 });
    const live = await model.start(onA);
    const { node } = await recordOf(a, live.id);
    const [stalled, awake] = [latch(), latch()];
    tapA.commit = (batch) => (writesTo("chunk_buffer")(batch) ? (stalled.open() ?? awake) : undefined);
    live.push("lost ");
    await stalled;

    const remote = await follow(onB.subscribe(live.id, live.events.at(-1).id));
    await tapB.run(`DELETE FROM nodes WHERE id = '${node}'`);
    await remote.got("0 ");
    await (live.push("again ") && remote.got("again "));
    awake.open();
    await live.got("again ");
    await live.finish();
    expect(live.events.map(wordFor)).not.toContain("lost ");
    expect(textFrom(live.events)).toBe("0 again ");
    for (const caller of [onA, onB]) await expectToResume(caller, live.id, live.events);
    await eventually(async () => expect(await bufferedText(a)).not.toContain('"2 "'));
  });
});
