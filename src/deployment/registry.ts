import { Registry } from "../peers/registry.js";
import type { Deployment } from "./deployment.js";

const registries = new WeakMap<Deployment, { registry: Registry; users: number }>();

function entryOf(deployment: Deployment) {
  const entry = registries.get(deployment) ?? { registry: new Registry(deployment), users: 0 };
  registries.set(deployment, entry);
  return entry;
}

/** The registry that all of a deployment's agents share. */
export const registryOf = (deployment: Deployment): Registry => entryOf(deployment).registry;

/** Keeps its connections open until every holder has called the function that this gives. */
export function holdRegistry(deployment: Deployment): () => Promise<void> {
  const entry = entryOf(deployment);
  entry.users++;
  return async () => {
    if (--entry.users === 0) await entry.registry.close();
  };
}
