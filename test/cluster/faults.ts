import { setTimeout as sleep } from "node:timers/promises";
import { query } from "../support/postgres.js";
import { LEASE_MS } from "./cluster.js";
import { deployFaults } from "./deploys.js";
import { restoreFaults } from "./restores.js";

const DROP = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'legate'";
/** The effects that faults are timed to follow, in turn, before their answers are stored. The rest come at any moment. */
const AIMS = ["first", "message 1", undefined, "once", undefined, "second", undefined, "post", undefined];

/** The faults that need no preparation, by name. */
function suddenFaults(cluster, random) {
  const { nodes, mortal, postgres, restart } = cluster;
  const common = {
    "kill -9": () => restart(random.among(mortal), "SIGKILL"),
    "graceful restart": () => restart(random.among(mortal), "SIGTERM"),
  };
  if (!postgres) return common;
  return {
    ...common,
    async "paused node"() {
      const { child } = random.among(nodes);
      child.kill("SIGSTOP");
      await sleep(LEASE_MS * 2 + random.below(LEASE_MS));
      child.kill("SIGCONT");
    },
    async "dropped connections"() {
      for (let times = 0; times < 8; times++) await Promise.all([query(postgres.url, DROP), sleep(60)]);
    },
    "database crash": () => cluster.postgres.crash().then(() => cluster.postgres.start()),
  };
}

/**
 * Gives a function that makes rounds of faults for `ms`, and at least one. A round has the faults that are named in
 * `kinds`, in any order. By default it has each once, and `kill -9` twice.
 */
export function faultMaker(cluster, { random, gapMs, kinds, load, outages, say }) {
  /** Starts more work, and resolves at the moment for a fault. */
  function aim() {
    load.surge();
    const effect = AIMS[outages.length % AIMS.length];
    return effect ? cluster.world.next(effect) : sleep(20 + random.below(250));
  }
  const deploys = deployFaults(cluster, { load, aim });
  const faults = { ...suddenFaults(cluster, random), ...restoreFaults(cluster, { random, load }), ...deploys };
  return async (ms) => {
    const until = Date.now() + ms;
    for (let round = 0; round === 0 || Date.now() < until; round++) {
      const left = kinds ? [...kinds] : [...Object.keys(faults), "kill -9"];
      while (left.length > 0 && (round === 0 || Date.now() < until)) {
        await sleep(gapMs / 2 + random.below(gapMs));
        const [kind] = left.splice(random.below(left.length), 1);
        // A deploy aims once its orders are waiting.
        if (!(kind in deploys)) await aim();
        const from = Date.now();
        await faults[kind]();
        outages.push({ kind, from, to: Date.now() });
        say(`${kind} took ${((Date.now() - from) / 1000).toFixed(1)} s`);
      }
    }
  };
}
