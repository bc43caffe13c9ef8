/** The faults that take the store back in time. */
import { setTimeout as sleep } from "node:timers/promises";
import { baseBackup, startReplica } from "../support/replica.js";
import { backUp } from "../support/restore.js";

/**
 * Each takes a copy, and returns the function that puts the copy in the store's place. On PostgreSQL the nodes keep
 * running through that.
 */
function copiers(cluster) {
  const [node] = cluster.nodes;
  async function replacePostgres(takeOver) {
    await cluster.postgres.remove();
    cluster.postgres = await takeOver();
  }
  if (!cluster.postgres) {
    return {
      async "restored backup"() {
        const backup = await backUp(node.config);
        return () => cluster.restart(node, "SIGKILL", backup.restore);
      },
    };
  }
  return {
    async "restored backup"() {
      const backup = await baseBackup(cluster.postgres);
      return () => replacePostgres(() => backup.start().then(() => backup));
    },
    async "stale failover"() {
      const replica = await startReplica(cluster.postgres);
      await replica.fallBehind();
      return () => replacePostgres(replica.promote);
    },
  };
}

/** Between the copy and the restore, tasks of the copy have effects, and new tasks begin. */
export function restoreFaults(cluster, { random, load }) {
  const faultOf = (copy) => async () => {
    const since = load.beforeCopy();
    // However long the copy takes, it finds tasks at every stage.
    const surging = setInterval(() => load.surge(4), 100);
    const restore = await copy().finally(() => clearInterval(surging));
    load.surge();
    await cluster.world.next(random.among(["first", "second", "post", "once"]));
    await sleep(random.below(500));
    await load.rewind(since, restore);
  };
  return Object.fromEntries(Object.entries(copiers(cluster)).map(([kind, copy]) => [kind, faultOf(copy)]));
}
