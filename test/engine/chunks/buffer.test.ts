/** How long chunks stay in the buffer, and what becomes of them when the store fails or their owner is erased. */
import { dirname, join } from "node:path";
import sql from "sql-template-tag";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parseConfig } from "../../../src/config/index.js";
import { openDeployment } from "../../../src/deployment/deployment.js";
import { backUp } from "../../../src/retention/backup.js";
import { erase, planErasure } from "../../../src/retention/erase.js";
import { NodeBuffer } from "../../../src/store/chunks/node-buffer.js";
import { Outage } from "../../../src/store/outage.js";
import { recordRestore } from "../../../src/store/restore/restores.js";
import { scratchFolder } from "../../support/loopback.js";
import { spawnServer } from "../../support/process.js";
import { wordFor } from "../../support/push.js";
import { textOf } from "../../support/rest.js";
import { pathOf } from "../../support/restore.js";
import { filesWith, tablesWith } from "../../support/retention.js";
import { host, latch } from "../../support/server.js";
import { reading } from "../../support/skills.js";
import { POSTGRES, STORES } from "../../support/stores.js";
import { HOLDING, scriptedAgent } from "./agent.js";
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

async function talking(kind, times = {}) {
  setBufferTimes(times);
  const [model, seams] = [dictation(), tap()];
  const server = await host({ talk: model.skill }, { kind, seams });
  return { model, store: seams, server, caller: await server.as() };
}

/** Opens a server's store as a command does. */
async function opened({ config }) {
  const deployment = await openDeployment(parseConfig(config), { serving: false });
  onTestFinished(deployment.close);
  return deployment;
}

const eraseAlice = (deployment) =>
  erase(deployment, planErasure(deployment, { kind: "user", tenant: "acme", user: "alice" }));

describe.each(STORES)("buffered chunks on %s", (kind) => {
  test("are sent only once they are stored, after an outage, and reach the log at shutdown", async () => {
    const { model, store, server, caller } = await talking(kind);
    const live = await model.start(caller);
    const [retried, restored] = [latch(), latch()];
    let attempts = 0;
    store.commit = (batch) => {
      if (!writesTo("chunk_buffer")(batch)) return undefined;
      if (attempts++ === 0) throw new Outage("full", undefined);
      return retried.open() ?? restored;
    };
    live.push("3 ");
    await retried;
    live.push("4 ");
    expect([textOf((await caller.get(live.id)).artifacts[0]), textFrom(live.events)]).toEqual(["0 1 2 ", "0 1 2 "]);
    restored.open();
    await live.got("4 ");
    expect(textFrom(live.events)).toBe("0 1 2 3 4 ");
    await expectToResume(caller, live.id, live.events);

    await server.close();
    expect([await bufferedText(server), (await recordOf(server, live.id)).events]).toEqual(["", live.events.at(-1).id]);
  });

  test("of a quiet stream reach the log, while rows that a busy one needs are kept", async () => {
    const { model, server, caller } = await talking(kind, { tidyMs: 10 });
    const [ended, quiet] = [await model.start(caller), await model.start(caller)];
    await ended.finish();
    await eventually(async () => expect(await bufferedText(server)).not.toContain(ended.id));
    expect(await bufferedText(server)).toMatch(/"1 ".*"2 "/s);
    const listed = async () => (await caller.list("?includeArtifacts=true")).tasks.find(({ id }) => id === quiet.id);
    expect(textOf((await listed()).artifacts[0])).toBe("0 ");

    setBufferTimes({ ms: 0 });
    await eventually(async () => expect(await bufferedText(server)).toBe(""));
    expect(textOf((await listed()).artifacts[0])).toBe("0 1 2 ");
    await quiet.say("3 ").then(quiet.finish);
    await expectToResume(caller, quiet.id, quiet.events);
  });

  test("of a user who is erased in mid-stream are left nowhere, and another's stay", async () => {
    const { model, server } = await talking(kind);
    const bob = await server.as({ user: "bob" });
    const [kept, erased] = [await model.start(bob), await model.start(await server.as({ user: "alice" }))];
    await Promise.all([kept.say("bob-text"), erased.say("alice-text")]);
    const deployment = await opened(server);
    expect(await tablesWith(deployment, "alice-text")).toEqual(["chunk_buffer"]);

    await eraseAlice(deployment);
    expect(await erased.ended).toMatchObject({ reason: "TASK_NOT_FOUND" });
    expect(await tablesWith(deployment, "alice")).toEqual([]);
    expect(await tablesWith(deployment, "bob-text")).toEqual(["chunk_buffer"]);
    await kept.say("3 ").then(kept.finish);
    await expectToResume(bob, kept.id, kept.events);
  });

  test("of a dead node are erased with no server running, and the others are recovered", async () => {
    const cluster = { lease: "60s", poll: 100 };
    const dead = await spawnServer(new URL("agent.js", import.meta.url), { kind, cluster });
    const streams = await Promise.all(
      ["alice", "bob"].map(async (user) => {
        const live = await follow((await dead.as({ user })).stream(JSON.stringify([{ kind: "hold" }])));
        return live.got(HOLDING).then(() => live);
      }),
    );
    const [erased, kept] = streams;
    await dead.kill();
    const deployment = await openDeployment(parseConfig(dead.config), { serving: false });
    await eraseAlice(deployment).finally(deployment.close);
    const left = await bufferedText(dead);
    expect([left.includes(erased.id), left.split(HOLDING).length - 1]).toEqual([false, 1]);
    if (kind === "sqlite") {
      const hasLines = ({ id }) => filesWith(dirname(pathOf(dead.config.store)), `${id}+[`).length > 0;
      expect([hasLines(erased), hasLines(kept)]).toEqual([false, true]);
    }

    const seams = tap();
    const server = await beside(
      dead,
      scriptedAgent(() => {}),
      { seams, cluster },
    );
    await seams.run("UPDATE nodes SET expires_at = 0 WHERE version > 0");
    const bob = await server.as({ user: "bob" });
    await bob.until(kept.id, "COMPLETED");
    await expectToResume(bob, kept.id, kept.events);
    await eventually(async () => expect(await bufferedText(server)).not.toContain(HOLDING));
  });
});

/** Expects a restored task to keep the events that its caller had, and to start its answer again after them. */
async function expectToGoOn(model, caller, { id, events }) {
  const resumed = await model.control(eventually(() => caller.subscribe(id, events.at(-1).id)));
  await resumed.say("again ").then(resumed.finish);
  const all = [...events, ...resumed.events];
  expect([textFrom(all), wordFor(all.at(-1))]).toEqual(["0 again ", "COMPLETED"]);
  await expectToResume(caller, id, all);
}

test("a backup that is made in mid-stream has the buffered chunks", async () => {
  const { model, server, caller } = await talking("sqlite");
  const live = await model.start(caller);
  const folder = join(scratchFolder(), "backup");
  await backUp(await opened(server), { store: pathOf(server.config.store), folder });
  await server.close();
  const restored = await beside(server, { talk: model.skill }, { store: `sqlite:${join(folder, "legate.db")}` });
  await expectToGoOn(model, await restored.as(), live);
});

test.skipIf(!POSTGRES)("a node whose store is restored under it drops the chunks that the store lost", async () => {
  const { model, server, caller } = await talking("postgres");
  const live = await model.start(caller);
  const events = [...live.events];
  await live.say("lost ");
  const { commits } = await opened(server);
  const lose = sql`DELETE FROM chunk_buffer WHERE lines LIKE '%lost%'`;
  await commits.commit([lose, ...recordRestore("declared")].map((query) => ({ query })));
  live.push("late ");
  expect(await live.ended).toMatchObject({ status: 200, reason: "UNAVAILABLE" });
  expect(live.events.map(wordFor)).not.toContain("late ");
  await expectToGoOn(model, caller, { id: live.id, events });
});

test("the more tasks a node streams, the sooner a producer waits for the store", async () => {
  const streaming = vi.spyOn(NodeBuffer.prototype, "size", "get");
  onTestFinished(() => streaming.mockRestore());
  const produce = reading(async (_, task) => {
    let [produced, most, seen] = [0, 0, 0];
    const ticking = () => {
      [most, seen] = [Math.max(most, produced - seen), produced];
      if (produced < 3000) setImmediate(ticking);
    };
    setImmediate(ticking);
    await task.stream("answer", async ({ emit }) => {
      while (produced++ < 3000) await emit("a");
    });
    return most;
  });
  const caller = await (await host({ produce })).as();
  const mostInOneTurn = async () => (await caller.send("Go")).artifacts.at(-1).parts[0].data;
  expect(await mostInOneTurn()).toBe(1024);
  streaming.mockReturnValue(1500);
  expect(await mostInOneTurn()).toBeLessThanOrEqual(33);
});
