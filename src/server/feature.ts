import type { Agent } from "../agent/agent.js";
import type { Route } from "../bindings/routes.js";
import type { Addresses } from "../deployment/addresses.js";
import type { Deployment } from "../deployment/deployment.js";
import type { Clock } from "../engine/clock.js";
import type { EngineContext, EngineOptions } from "../engine/context.js";
import type { Service } from "../engine/service.js";
import type { Gate } from "../gate/gate.js";
import type { Authenticate, Incoming } from "../gate/session.js";
import type { Guard } from "./gate.js";

/** Where a feature is put to work. */
export interface Site {
  agent: Agent;
  deployment: Deployment;
  addresses: Addresses;
  guard: Guard;
  gate: Gate;
  clock: Clock;
}

/** Something that a hosted agent has beside its gate and its engine. */
export interface Feature {
  /** What the engine calls on. */
  provides?: Partial<EngineOptions>;
  /** The operations that it serves. */
  operations?(engine: EngineContext): Partial<Service>;
  /** Names the caller of a request that has a cookie, or leaves that to the gate. */
  authenticate?(incoming: Incoming): ReturnType<Authenticate> | undefined;
  /** A link that signs one browser in, once. */
  signInLink?(): string | undefined;
  /** `service` is the one that callers get, behind the gate. */
  routes?(engine: EngineContext, service: Service): Route[];
  /** Called before the engine takes up work. */
  start?(engine: EngineContext): void | Promise<void>;
  /** Called once the engine has drained, also when `start` was never reached. */
  stop?(): void | Promise<void>;
}
