import { Chores } from "../../deployment/chores.js";
import { rotationFollower } from "../../keys/rotation.js";
import type { Feature, Site } from "../feature.js";

const MAX_POLL_MS = 1000;

/** Keeps a running node's keys in step with `legate keys rotate secret`. */
export function rotationFeature({ deployment }: Site): Feature {
  const { cluster } = deployment.config;
  const chores = new Chores(deployment.log);
  const follow = rotationFollower(deployment, cluster.lease);
  return {
    start({ lease }) {
      const interval = Math.min(cluster.poll, cluster.lease / 4, MAX_POLL_MS);
      return chores.add("could not read the store's root keys", interval, () => follow(lease.node))();
    },
    stop: () => chores.stop(),
  };
}
