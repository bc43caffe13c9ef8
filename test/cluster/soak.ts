import { checkAftermath } from "./aftermath.js";
import { startCluster } from "./cluster.js";
import { faultMaker } from "./faults.js";
import { startLoad } from "./load.js";
import { compare, sampleMemory } from "./memory.js";
import { seeded } from "./seeded.js";
import { summarize } from "./summary.js";

/** In a shorter run, code is still being compiled and caches are still filling. */
const SHORTEST_WATCH_MS = 10 * 60_000;

/**
 * Runs mixed load on a cluster while `disturb` makes faults, and then checks everything. It adds the time of each
 * to `outages`. Gives the `faults` that were found in Legate, of which there should be none.
 */
export async function underLoad({ store, say = (_line) => {}, ...shape }, disturb) {
  const [faults, outages] = [[], []];
  function fault(text) {
    faults.push(text);
    say(`FAULT ${text}`);
  }
  const cluster = await startCluster(store);
  const load = await startLoad(cluster, { ...shape, fault });
  const progress = setInterval(() => {
    say(`${load.tasks.length} tasks checked, ${outages.length} outages, ${faults.length} faults`);
  }, 60_000);
  try {
    await disturb(cluster, { load, outages, say, fault });
  } catch (error) {
    fault(`the outages stopped early: ${error.stack}`);
  } finally {
    clearInterval(progress);
    await load.stop();
  }
  const began = Date.now();
  const { warnings } = await checkAftermath(cluster, load, { outages, fault });
  for (const line of summarize({ tasks: load.tasks, outages, warnings })) say(line);
  say(`the last check took ${Math.round((Date.now() - began) / 1000)} s, and ${faults.length} faults were found`);
  return { faults, tasks: load.tasks, outages, lives: cluster.lives };
}

/** Faults for `ms`, `gapMs` apart on average, around one long life whose memory is watched. */
export function soak({ ms, gapMs, kinds = undefined, ...options }) {
  return underLoad(options, async (cluster, { say, fault, ...means }) => {
    const random = seeded(options.seed + 2);
    const makeFaults = faultMaker(cluster, { random, gapMs, kinds, say, ...means });
    const disturb = (share) => makeFaults(ms * share);
    async function watch(share) {
      const { figures, faults } = compare(await sampleMemory(cluster.nodes[0], ms * share));
      for (const figure of figures) say(`memory: ${figure}`);
      faults.forEach(fault);
    }
    if (ms < SHORTEST_WATCH_MS) {
      say("memory: not watched in a run this short");
      await disturb(1);
    } else if (cluster.postgres) await Promise.all([disturb(1), watch(1)]);
    else {
      await disturb(0.2);
      await watch(0.6);
      await disturb(0.2);
    }
  });
}
