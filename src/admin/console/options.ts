import type { Agent } from "../../agent/agent.js";
import type { Addresses } from "../../deployment/addresses.js";
import type { Deployment } from "../../deployment/deployment.js";
import type { Gate } from "../../gate/gate.js";

/** What the console and the sign-in pages need to know about the agent that they are served for. */
export interface ConsoleOptions {
  agent: Agent;
  deployment: Deployment;
  addresses: Addresses;
  gate: Gate;
}
