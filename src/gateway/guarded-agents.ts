import type { Agent } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import { ConfigError } from "../config/index.js";
import type { Deployment } from "../deployment/deployment.js";
import { PeerError } from "../peers/errors.js";
import type { GatewayOptions } from "./agent.js";

export function gatewayOptions(deployment: Deployment): GatewayOptions {
  const { config, registry, egress, log } = deployment;
  // Inline no more than the caller could have sent in the message itself.
  const inlineBytes = Math.min(config.files.fetchBytes, config.limits.bodyBytes);
  return { registry, egress, log, inlineBytes };
}

/** Builds an agent for each entry under `gateway`. A peer with no pinned card yet must be reachable. */
export async function guardedAgents(deployment: Deployment): Promise<Agent[]> {
  const entries = Object.entries(deployment.config.gateway);
  if (entries.length === 0) return [];
  const { guardedAgent } = await import("./agent.js");
  const agents: Agent[] = [];
  for (const [name, entry] of entries) {
    try {
      agents.push(await guardedAgent(name, entry, gatewayOptions(deployment)));
    } catch (error) {
      if (!(error instanceof PeerError || error instanceof AuthoringError)) throw error;
      throw new ConfigError([{ path: ["gateway", name], message: `cannot be served. ${error.message}` }]);
    }
  }
  return agents;
}
