import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { paying } from "../../support/effects.js";
import { agentOf, host, latch, movableClock } from "../../support/server.js";
import { reading, stateOf, times } from "../../support/skills.js";
import { POSTGRES, STORES } from "../../support/stores.js";
import { countIn } from "./support.js";

const HOUR = 3_600_000;
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

/** A skill that waits, and then takes a step that lasts until `done` is opened. */
function waking(wait) {
  const seen = { woken: [], done: latch() };
  const skill = reading(async (text, task) => {
    await wait(task);
    await task.step("work", () => {
      seen.woken.push(text);
      return seen.done;
    });
  });
  return Object.assign(seen, { skill });
}
const sleeping = () => waking((task) => task.sleep("nap", HOUR));

/** Starts tasks one by one, and returns once the last has parked. */
async function park(caller, count, content) {
  for (let index = 0; index < count; index++) await caller.start(content);
  await eventually(async () => expect(await countIn(caller, "SUBMITTED")).toBe(0));
  await sleep(100);
}

const doze = reading((_, task) => task.sleep("doze", 50));

/** Only the scheduler can wake a parked task, so once `doze` has completed, it has seen every task that was due before. */
async function afterSchedulerPass(server) {
  const bystander = await server.as({ tenant: "bystander" });
  expect(stateOf(await bystander.send({ skill: "doze" }))).toBe("COMPLETED");
}

describe.each(STORES)("on %s", (kind) => {
  test("due tasks are taken in turns between tenants, and then between owners", async () => {
    const [clock, nap] = [movableClock(), sleeping()];
    const server = await host({ nap: nap.skill }, { kind, seams: { clock }, limits: { running: 1 } });
    await park(await server.as({ tenant: "a", sub: "1" }), 12, "a1");
    await park(await server.as({ tenant: "a", sub: "2" }), 4, "a2");
    await park(await server.as({ tenant: "b", sub: "1" }), 4, "b1");
    nap.done.open();
    clock.advance(2 * HOUR);
    await eventually(() => expect(nap.woken).toHaveLength(20));
    expect(nap.woken.slice(0, 8).sort().join(" ")).toBe("a1 a1 a2 a2 b1 b1 b1 b1");
  });

  test("one caller's tasks wake only up to its running quota, and leave the node to others", async () => {
    const [clock, nap] = [movableClock(), sleeping()];
    const keys = { kind, seams: { clock }, limits: { running: 8 }, quotas: { caller: { running: 5 } } };
    const server = await host({ nap: nap.skill, echo: reading((text) => text) }, keys);
    const [loud, quiet] = [await server.as({ tenant: "loud" }), await server.as({ tenant: "quiet" })];
    for (let count = 0; count < 12; count++) await eventually(() => loud.start({ skill: "nap", text: "loud" }));
    await park(quiet, 1, { skill: "nap", text: "quiet" });
    clock.advance(2 * HOUR);

    await eventually(() => expect(nap.woken.toSorted()).toEqual([...Array(5).fill("loud"), "quiet"]));
    expect(stateOf(await quiet.send({ skill: "echo" }))).toBe("COMPLETED");
    expect(nap.woken).toHaveLength(6);
    nap.done.open();
    await eventually(async () => expect(await countIn(loud, "COMPLETED")).toBe(12));
  });
});

test.each(["caller", "tenant", "skill"])(
  "a %s's running quota holds for tasks that an answer wakes",
  async (holder) => {
    const ask = waking((task) => task.ask("go", "Go?"));
    const server = await host({ ask: ask.skill, doze }, { quotas: { [holder]: { running: 2 } } });
    const caller = await server.as();
    const tasks = [];
    while (tasks.length < 5) tasks.push(await caller.send({ skill: "ask" }));
    for (const { id } of tasks) await caller.start({ taskId: id });
    await afterSchedulerPass(server);
    expect(ask.woken).toHaveLength(2);
    ask.done.open();
    await times(5, (index) => caller.until(tasks[index].id, "COMPLETED"));
  },
);

test("a running quota holds for tasks that an approval wakes", async () => {
  const done = latch();
  const run = vi.fn(() => done);
  const pay = paying((_, task) => task.effect("pay", { args: 1, run }));
  const server = await host({ pay, doze }, { quotas: { caller: { running: 2 } } });
  const [caller, operator] = [await server.as(), await server.as({ agent: "ops", scopes: ["legate.approve"] })];
  const tasks = [];
  while (tasks.length < 4) tasks.push(await caller.send({ skill: "pay" }));
  for (const { metadata } of tasks)
    await operator.call("POST", `/_legate/approvals/${metadata.legate.approval.id}/approve`);
  await eventually(() => expect(run).toHaveBeenCalledTimes(2));
  await afterSchedulerPass(server);
  expect(run).toHaveBeenCalledTimes(2);
  done.open();
  await times(4, (index) => caller.until(tasks[index].id, "COMPLETED"));
});

test("the tasks of a skill at its quota hide no other task of their owner", async () => {
  const [clock, full, free] = [movableClock(), sleeping(), sleeping()];
  const keys = { seams: { clock }, limits: { running: 4 }, quotas: { skills: { full: { running: 1 } } } };
  const caller = await (await host({ full: full.skill, free: free.skill }, keys)).as();
  for (let count = 0; count < 12; count++) await eventually(() => caller.start({ skill: "full" }));
  await park(caller, 1, { skill: "free" });
  clock.advance(2 * HOUR);
  await eventually(() => expect([full.woken.length, free.woken.length]).toEqual([1, 1]));
});

test.runIf(POSTGRES)("a running quota holds for tasks that answers wake on several nodes", async () => {
  const ask = waking((task) => task.ask("go", "Go?"));
  const keys = { kind: "postgres", quotas: { caller: { running: 2 } } };
  const first = await host({ ask: ask.skill }, keys);
  const { store, secret } = first.config;
  const second = await host({ ask: ask.skill }, { ...keys, store, secret, issuer: first.issuer });
  const callers = [await first.as(), await second.as()];
  const tasks = [];
  while (tasks.length < 6) tasks.push(await callers[0].send());
  await sleep(200);
  for (const [index, { id }] of tasks.entries()) await sleep(100, await callers[index % 2].start({ taskId: id }));
  // One node may start a task before it has seen the other's last.
  await eventually(() => expect(ask.woken.length).toBeGreaterThanOrEqual(2));
  expect(ask.woken.length).toBeLessThanOrEqual(3);
  ask.done.open();
  await eventually(async () => expect(await countIn(callers[0], "COMPLETED")).toBe(6));
});

test("a task that no node can run is paused while a backlog lasts", async () => {
  const [clock, nap] = [movableClock(), sleeping()];
  const gone = reading((_, task) => task.sleep("nap", 3 * HOUR));
  const server = await host({ nap: nap.skill, gone }, { seams: { clock }, limits: { running: 1 } });
  const caller = await server.as();
  const stranded = await caller.start({ skill: "gone" });
  await park(caller, 3, { skill: "nap" });
  await server.restart(agentOf({ nap: nap.skill }));
  clock.advance(2 * HOUR);
  await eventually(() => expect(nap.woken).toHaveLength(1));
  clock.advance(2 * HOUR);
  const paused = async () => (await caller.get(stranded.id)).metadata?.legate?.paused;
  await eventually(async () => expect(await paused()).toMatchObject({ reason: "version" }));
  expect(await countIn(caller, "COMPLETED")).toBe(0);
});
