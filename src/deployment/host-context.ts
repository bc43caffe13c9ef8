import type { Agent } from "../agent/agent.js";
import type { Clock } from "../engine/clock.js";
import type { Gate } from "../gate/gate.js";
import type { SigningKey } from "../keys/signing-key.js";
import type { Addresses } from "./addresses.js";
import type { Deployment } from "./deployment.js";

/** What a feature's `setup.ts` is told about the hosted agent that it is set up for. */
export interface HostContext {
  agent: Agent;
  deployment: Deployment;
  addresses: Addresses;
  gate: Gate;
  clock: Clock;
  /** Returns the deployment's current signing key. Do not cache the result: keys are rotated. */
  signingKey(): SigningKey;
}
