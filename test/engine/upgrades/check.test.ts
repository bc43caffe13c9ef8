import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { skill } from "legate";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { withPrevious } from "../../../src/agent/versions.js";
import { parseConfig } from "../../../src/config/index.js";
import { checkTasks } from "../../../src/server/check-tasks.js";
import { sampleAgent } from "../../store/formats/agent.js";
import { FORMATS } from "../../store/formats/make.js";
import { forever, paying, writing } from "../../support/effects.js";
import { mockPeer } from "../../support/peers.js";
import { rows } from "../../support/restore.js";
import { agentOf, host } from "../../support/server.js";
import { newStore, STORES } from "../../support/stores.js";
import { operate } from "./support.js";

async function check(agent, config) {
  const found = [];
  await checkTasks(agent, parseConfig(config), (checked) => found.push(checked));
  return found;
}

/** The original handler makes `look`, `size`, `pay` and `address`, in that order, and waits at the last. */
function callsFor(ran) {
  const step = (name) => (task) => task.step(name, () => ran.push(name));
  const effect =
    (name, args = { cents: 5 }) =>
    (task) =>
      task.effect(name, { args, run: () => ran.push(name) });
  const ask = (name) => (task) => task.ask(name, `${name}?`);
  return { step, effect, ask, look: step("look"), size: ask("size"), pay: effect("pay"), address: ask("address") };
}

const original = ({ look, size, pay, address }) => [look, size, pay, address];

/** Each edit, what the check says of it, and what then happens to the task. */
const EDITS = {
  "no change": [original, "continues", "completes"],
  "calls added at the end": [(c) => [...original(c), c.step("new"), c.effect("mail")], "continues", "completes"],
  "a step added after the effect": [(c) => [c.look, c.size, c.pay, c.step("new"), c.address], "continues", "completes"],
  "an effect added after it": [(c) => [c.look, c.size, c.pay, c.effect("mail"), c.address], "continues", "completes"],
  "a step removed": [(c) => [c.size, c.pay, c.address], "continues", "completes"],
  "a question removed": [(c) => [c.look, c.pay], "continues", "completes"],
  "finished calls reordered": [(c) => [c.pay, c.size, c.look, c.address], "continues", "completes"],
  "a short plain timer": [(c) => [() => sleep(100), ...original(c)], "continues", "completes"],
  "the open question renamed": [(c) => [c.look, c.size, c.pay, c.ask("street")], "continues", "asks"],
  "a step renamed": [(c) => [c.step("peek"), c.size, c.pay, c.address], "unknown", "completes"],
  "a step added before the effect": [(c) => [c.step("new"), ...original(c)], "unknown", "completes"],
  "an answered question renamed": [(c) => [c.look, c.ask("fit"), c.pay, c.address], "unknown", "asks"],
  "a handler that throws": [(c) => [c.look, c.size, c.pay, () => Promise.reject(new Error("x"))], "unknown", "fails"],
  "the effect renamed": [(c) => [c.look, c.size, c.effect("charge"), c.address], "pauses", "stalls"],
  "an effect added before it": [(c) => [c.effect("mail"), ...original(c)], "pauses", "stalls"],
  "a lock that is never given back": [(c) => [forever, ...original(c)], "pauses", "stalls"],
  "the effect removed": [(c) => [c.look, c.size, c.address], "pauses", "pauses"],
  "the effect's args changed": [(c) => [c.look, c.size, c.effect("pay", { cents: 6 })], "pauses", "pauses"],
};

describe.each(STORES)("checking new code on %s", (kind) => {
  test("judges a task that waits for an approval by what it would do once that is granted", async () => {
    const ran = [];
    const { effect } = callsFor(ran);
    const edits = { same: effect("pay"), renamed: effect("charge"), args: effect("pay", { cents: 6 }), gone() {} };
    const agentWith = (editOf) => agentOf({ order: paying((name, task) => editOf(name)(task), { scopes: ["pay"] }) });
    const server = await host(
      agentWith(() => edits.same),
      { kind },
    );
    const caller = await server.as({ scopes: ["pay"] });
    const names = {};
    for (const name of Object.keys(edits)) names[(await caller.send(name)).id] = name;

    const found = await check(
      agentWith((name) => edits[name]),
      server.config,
    );
    const verdicts = Object.fromEntries(found.map(({ task, verdict }) => [names[task], verdict]));
    expect([verdicts, ran]).toEqual([{ same: "continues", renamed: "pauses", args: "pauses", gone: "pauses" }, []]);
  });

  test("predicts what each edit does to a waiting task, and runs and stores nothing", async () => {
    const ran = [];
    const agentWith = (editOf) =>
      agentOf({
        order: writing(async (name, task) => {
          for (const call of editOf(name)(callsFor(ran))) await call(task);
        }),
      });
    let ahead = 0;
    const clock = { now: () => Date.now() + ahead };
    const server = await host(
      agentWith(() => original),
      { kind, seams: { clock } },
    );
    const [caller, operator] = [await server.as(), await operate(server)];
    const names = {};
    const begin = async (name) => {
      const { id } = await caller.send(name);
      await caller.send({ taskId: id, text: "Large" });
      names[id] = name;
    };
    await Promise.all(Object.keys(EDITS).map(begin));
    const byName = (pick) => Object.fromEntries(Object.entries(EDITS).map(([name, row]) => [name, pick(row)]));
    const stored = () =>
      Promise.all(
        ["tasks", "journal", "task_log"].map((table) =>
          rows(server.config.store, `SELECT * FROM ${table} ORDER BY 1, 2`),
        ),
      );

    const edited = agentWith((name) => EDITS[name][0]);
    const before = [await stored(), [...ran]];
    const found = await check(edited, server.config);
    expect(Object.fromEntries(found.map(({ task, verdict }) => [names[task], verdict]))).toEqual(
      byName((row) => row[1]),
    );
    expect(found.find(({ task }) => names[task] === "the effect renamed")).toMatchObject({
      reason: "diverged",
      call: 'task.effect("pay")',
      problem: expect.stringContaining('It made task.effect("charge")'),
    });
    expect([await stored(), ran]).toEqual(before);

    await server.restart(edited);
    const ENDS = { completes: "COMPLETED", asks: "INPUT_REQUIRED", fails: "FAILED" };
    const idsThat = (...ends) => Object.keys(names).filter((id) => ends.includes(EDITS[names[id]][2]));
    await Promise.all(Object.keys(names).map((taskId) => caller.start({ taskId, text: "Home" })));
    for (const [end, state] of Object.entries(ENDS)) for (const id of idsThat(end)) await caller.until(id, state);
    for (const id of idsThat("pauses")) await operator.untilPaused(id);
    const ticking = setInterval(() => (ahead += 5000), 50);
    onTestFinished(() => clearInterval(ticking));
    for (const id of idsThat("stalls")) await operator.untilPaused(id);
    expect(ran.filter((name) => name === "pay" || name === "charge")).toHaveLength(Object.keys(EDITS).length);
  });

  test("names a task that no version can run, and never starts a handler that has not run", async () => {
    const ran = [];
    const wire = skill({ description: "Wires", effect: "external_write", run: () => void ran.push("wired") });
    const v1 = agentOf({ wire });
    const server = await host(v1, { kind });
    expect((await (await server.as()).send()).status.state).toBe("TASK_STATE_AUTH_REQUIRED");

    const v2 = agentOf({ wire }, { version: "2.0.0" });
    expect(await check(v2, server.config)).toMatchObject([{ verdict: "pauses", reason: "version" }]);
    expect(await check(withPrevious([v2], [v1])[0], server.config)).toMatchObject([{ verdict: "continues" }]);
    expect(ran).toEqual([]);
  });

  test("does not run a handler that now writes outside any effect", async () => {
    const ran = [];
    const server = await host({ order: writing((_, task) => task.ask("why", "Why?")) }, { kind });
    await (await server.as()).send();
    const plain = agentOf({ order: writing(() => void ran.push("wrote"), { resumable: false }) });
    expect(await check(plain, server.config)).toMatchObject([{ verdict: "unknown" }]);
    expect(ran).toEqual([]);
  });

  test("reads a store of format 9, and leaves it in that format", async () => {
    const { create, load, extension } = FORMATS[kind];
    const stem = join(import.meta.dirname, `../../store/formats/samples/${kind}-9`);
    const store = await create();
    await load(store, `${stem}.${extension}`);
    const ran = [];
    const found = await check(sampleAgent(ran), { store, secret: JSON.parse(readFileSync(`${stem}.json`)).secret });
    expect(found.map(({ skill, verdict }) => `${skill} ${verdict}`).sort()).toEqual(["ask continues", "pay continues"]);
    expect(ran).toEqual([]);
    await expect(rows(store, "SELECT * FROM flagged_tasks")).rejects.toThrow("flagged_tasks");
  });

  test("refuses a store that does not exist, rather than finding no task in it", async () => {
    await expect(check(agentOf({ order: writing(forever) }), await newStore(kind))).rejects.toThrow(/--config/);
  });
});

test("a renamed delegation would pause, and the peer is not contacted", async () => {
  const peer = await mockPeer();
  const delegating = (name) => {
    const run = async (_, task) => {
      await task.delegate(name, { peer: "peer", input: "Ship it", output: z.any() });
      await task.ask("more", "Anything else?");
    };
    return agentOf({ order: writing(run, { peers: ["peer"] }) });
  };
  const server = await host(delegating("ship"), { peers: { peer: { ...peer.entry, effect: "write" } } });
  await (await server.as()).send();
  expect(await check(delegating("ship"), server.config)).toMatchObject([{ verdict: "continues" }]);
  expect(await check(delegating("send"), server.config)).toMatchObject([
    { call: 'task.delegate("ship")', verdict: "pauses" },
  ]);
  expect(peer.requests).toHaveLength(1);
});
