import type { Agent } from "../agent/agent.js";
import type { Endpoint } from "../bindings/endpoint.js";
import type { Route } from "../bindings/routes.js";
import type { EngineOptions } from "../engine/context.js";
import { Engine } from "../engine/engine.js";
import { createStore } from "../store/store.js";
import type { Addresses } from "./addresses.js";
import { decisionRoutes } from "./api/decisions.js";
import { healthRoutes } from "./api/health.js";
import { signInRoutes } from "./api/sign-in.js";
import type { Deployment } from "./deployment.js";
import { createGuard, type Guard } from "./guard.js";

/** One agent behind its gate, on a deployment, ready to be given listeners. */
export interface Host {
  engine: Engine;
  guard: Guard;
  endpoint: Endpoint;
  routes: Route[];
  /** Takes up stored work. Call it once the addresses are known. */
  start(): Promise<void>;
  drain(): Promise<void>;
}

export type HostOptions = Partial<Pick<EngineOptions, "clock" | "replayEagerly">>;

export async function createHost(
  agent: Agent,
  deployment: Deployment,
  addresses: Addresses,
  options: HostOptions = {},
): Promise<Host> {
  const { config, log, secret } = deployment;
  const guard = await createGuard(agent, deployment, addresses);
  const engine = new Engine({
    agent,
    store: createStore(deployment, agent.name),
    gate: guard.gate,
    secret,
    settings: config,
    log,
    clock: options.clock ?? Date,
    publicUrl: () => addresses.publicUrl,
    providers: Object.keys(config.oauth),
    replayEagerly: options.replayEagerly,
  });
  return {
    engine,
    guard,
    endpoint: {
      ...guard.endpoint,
      service: guard.protect(engine.service),
      limits: config.limits,
      heartbeatMs: config.streams.heartbeat,
      log,
    },
    routes: [
      ...healthRoutes(engine),
      ...decisionRoutes(engine.context),
      ...signInRoutes(engine.context, deployment),
      ...guard.routes,
    ],
    async start() {
      await Promise.all([engine.start(), guard.start()]);
    },
    async drain() {
      await engine.drain();
      await guard.stop();
    },
  };
}
