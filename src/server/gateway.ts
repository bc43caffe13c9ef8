import type { Agent } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import { PeerError } from "../peers/errors.js";
import { ConfigError } from "./config/index.js";
import type { Deployment } from "./deployment.js";
import { registryOf } from "./registry.js";

/** An agent for each entry under `gateway`. A peer that has never been seen must be up, since its card is needed. */
export async function guardedAgents(deployment: Deployment): Promise<Agent[]> {
  const entries = Object.entries(deployment.config.gateway);
  if (entries.length === 0) return [];
  const { guardedAgent } = await import("../bridges/gateway/agent.js");
  const surroundings = { registry: registryOf(deployment), egress: deployment.egress, log: deployment.log };
  const agents: Agent[] = [];
  for (const [name, entry] of entries) {
    try {
      agents.push(await guardedAgent(name, entry, surroundings));
    } catch (error) {
      if (!(error instanceof PeerError || error instanceof AuthoringError)) throw error;
      throw new ConfigError([{ path: ["gateway", name], message: `cannot be served. ${error.message}` }]);
    }
  }
  return agents;
}
