/** Generated handlers that break no rule have one result, however often they are replayed. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writing } from "../../support/effects.js";
import { STORES } from "../../support/stores.js";
import { callsIn, EVERY_CALL, interpret, programs, timersIn } from "./programs.js";
import { deployed } from "./support.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 12);
const SEED = Number(process.env.PROPERTY_SEED ?? 14);
const rules = [{ name: "review", when: 'action == "legate.effect" && has(args.review)', verdict: "review" }];

/** An agent that runs any program. `play` takes one to its end, answering each wait at once. */
async function player(kind, options) {
  let current;
  const any = writing((_, task) => current(task), { peers: ["peer"], tools: ["box.echo"] });
  const standIns = { peers: { peer: (input) => input }, tools: { "box.echo": (args) => args } };
  const config = { policy: { rules }, deadlines: { waiting: "36500d" } };
  const agent = await deployed(any, { kind, config, stall: 10_000, ...standIns, ...options });

  return async function play(program, { timed }) {
    const [traces, effects, timers, posts, posted] = [[], [], new Map(), new Map(), new Set()];
    const timer = (id) => {
      // No two sums of these are equal, as long as a program has fewer than thirty timers.
      if (!timers.has(id)) timers.set(id, { ms: 2 ** rank(id), at: agent.now + 2 ** rank(id) });
      return timers.get(id).ms;
    };
    const failed = new Set();
    const ids = timersIn(program);
    const rank = (id) => ids.toSorted((a, b) => ((a * 7) % 11) - ((b * 7) % 11)).indexOf(id);

    current = async (task) => {
      const trace = [];
      traces.push(trace);
      const value = await interpret(program, task, {
        timer,
        failsFirst: (id) => !failed.has(id) && Boolean(failed.add(id)),
        saw: (id) => void (task.signal.aborted || trace.push(id)),
        expectPost: (url, id) => posts.set(url, id),
        // Where only timing decides the order, that order goes into the args, which a replay must repeat.
        effect: (id, more) => ({
          args: { id, ...more, ...(!timed && { after: [...trace] }) },
          run: () => effects.push(id) && id,
        }),
      });
      // Branches that nothing awaits any more come to their end first.
      await task.sleep("last", 2 ** 32);
      return { value };
    };

    const task = await agent.send();
    while (!task.outcome && !task.paused) {
      const { credential, question } = task.task.metadata.legate;
      const [url, id] = [...posts].find(([url]) => !posted.has(url)) ?? [];
      const next = Math.min(
        ...[...timers.values()].map(({ at }) => at).filter((at) => at > agent.now),
        agent.now + 2 ** 32,
      );
      if (url) await agent.post(url, posted.add(url) && id);
      else if (question) await task.answer(task.statusText);
      else if (task.approval) await task.approve();
      else if (credential) await task.supply("a credential");
      else await agent.advance(next - agent.now);
    }

    expect([task.outcome, task.paused, task.error]).toEqual(["completed", undefined, undefined]);
    expect(new Set(effects).size).toBe(effects.length);
    for (const trace of traces) expect(trace).toEqual(traces.at(-1).slice(0, trace.length));
    return { result: task.data, effects: effects.toSorted(), runs: traces.length };
  };
}

async function players(kind) {
  const coins = fc.sample(fc.boolean(), { seed: SEED, numRuns: 1000 });
  let toss = 0;
  return Promise.all([
    player(kind, { keepsRun: () => true }),
    player(kind, { replay: true }),
    player(kind, { keepsRun: () => coins[toss++ % coins.length] }),
  ]);
}

describe.each(STORES)("on %s, a generated handler", { timeout: RUNS * 10_000 }, (kind) => {
  const seed = SEED + STORES.indexOf(kind);

  test("has the same result and effects straight through, replayed after every call, and dropped at random", async () => {
    const plays = await players(kind);
    let replays = 0;
    const property = fc.asyncProperty(programs({ timed: true }), async (program) => {
      const [straight, ...others] = await Promise.all(plays.map((play) => play(program, { timed: true })));
      for (const { result, effects } of others)
        expect({ result, effects }).toEqual({ result: straight.result, effects: straight.effects });
      replays += others[0].runs - straight.runs;
    });
    await fc.assert(property, { seed, numRuns: RUNS, endOnFailure: true });
    expect(replays).toBeGreaterThan(RUNS * 3);
  });

  test("whose races only timing decides sees the same order on each of its runs", async () => {
    const plays = await players(kind);
    const property = fc.asyncProperty(programs({ timed: false }), async (program) => {
      await Promise.all(plays.map((play) => play(program, { timed: false })));
    });
    await fc.assert(property, { seed, numRuns: RUNS, endOnFailure: true });
  });
});

test("the programs of one run hold every call and every way of combining them", () => {
  const sampled = [true, false].flatMap((timed) => fc.sample(programs({ timed }), { seed: SEED, numRuns: RUNS }));
  expect(new Set(sampled.flatMap(callsIn))).toEqual(new Set(EVERY_CALL));
});
