import { Chores } from "../../deployment/chores.js";
import { Sweeper } from "../../retention/sweeper.js";
import type { Feature, Site } from "../feature.js";

/** How often a node asks whether a sweep is due. */
const ASK_MS = 60_000;
/** The first sweep leaves the start to the tasks that are being recovered. */
const FIRST_MS = 1000;

export function retentionFeature({ agent, deployment }: Site): Feature {
  const chores = new Chores(deployment.log);
  let sweeper: Sweeper | undefined;
  let first: NodeJS.Timeout | undefined;
  return {
    start({ clock }) {
      sweeper = new Sweeper(deployment, { agent: agent.name, clock });
      const interval = Math.min(deployment.config.retention.every, ASK_MS);
      const sweep = chores.add("could not sweep", interval, () => sweeper?.sweep());
      first = setTimeout(sweep, FIRST_MS).unref();
    },
    async stop() {
      clearTimeout(first);
      sweeper?.stop();
      await chores.stop();
    },
  };
}
