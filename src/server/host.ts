import { decisionRoutes } from "../admin/decisions.js";
import type { Agent } from "../agent/agent.js";
import type { Endpoint } from "../bindings/endpoint.js";
import type { Route, RouteRequest } from "../bindings/routes.js";
import type { Addresses } from "../deployment/addresses.js";
import type { Deployment } from "../deployment/deployment.js";
import { systemClock } from "../engine/clock.js";
import type { EngineOptions } from "../engine/context.js";
import { Engine } from "../engine/engine.js";
import type { Call, Service } from "../engine/service.js";
import { PROTOCOL_VERSIONS } from "../protocol/versions.js";
import { createStore } from "../store/store.js";
import { consoleFeature } from "./features/console.js";
import { filesFeature } from "./features/files.js";
import { gatewayFeature } from "./features/gateway.js";
import { mcpFeature } from "./features/mcp.js";
import { peersFeature } from "./features/peers.js";
import { pushFeature } from "./features/push.js";
import { retentionFeature } from "./features/retention.js";
import { rotationFeature } from "./features/rotation.js";
import { signInFeature } from "./features/sign-in.js";
import { observed, telemetryFeature } from "./features/telemetry.js";
import { createGuard, type Guard } from "./gate.js";
import { healthRoutes, whyNotReady } from "./health.js";

/** One agent behind its gate, on a deployment, ready to be given listeners. */
export interface Host {
  engine: Engine;
  guard: Guard;
  endpoint: Endpoint;
  routes: Route[];
  consoleLink(): string | undefined;
  /** Takes up stored work. Call it once the addresses are known. */
  start(): Promise<void>;
  drain(): Promise<void>;
}

const FEATURES = [
  rotationFeature,
  pushFeature,
  filesFeature,
  retentionFeature,
  peersFeature,
  gatewayFeature,
  mcpFeature,
  signInFeature,
  consoleFeature,
  telemetryFeature,
];

export type HostOptions = Partial<Pick<EngineOptions, "clock" | "testing">>;

export async function createHost(
  agent: Agent,
  deployment: Deployment,
  addresses: Addresses,
  options: HostOptions = {},
): Promise<Host> {
  const { config, log, secret, telemetry } = deployment;
  const guard = observed(await createGuard(agent, deployment, addresses), agent.name, deployment);
  const clock = options.clock ?? systemClock;
  const site = { agent, deployment, addresses, guard, gate: guard.gate, clock };
  const features = FEATURES.map((feature) => feature(site));
  const provided: Partial<EngineOptions> & Pick<EngineOptions, "push" | "files" | "tools"> = Object.assign(
    {},
    ...features.map((feature) => feature.provides),
  );
  if (telemetry.tracing) provided.tools = telemetry.tracing.tools(provided.tools);
  const engine = new Engine({
    ...provided,
    agent,
    store: createStore(deployment, agent.name),
    gate: guard.gate,
    secret,
    settings: config,
    log,
    clock,
    memory: deployment.memory,
    suspects: deployment.suspects,
    publicUrl: () => addresses.publicUrl,
    testing: options.testing,
  });
  const { context, health } = engine;
  const { authenticate, verify } = guard.endpoint;
  const byCookie = features.find((feature) => feature.authenticate)?.authenticate;

  // While the store is away, whatever would wait for it is answered with a retryable error.
  function prompt<T>(answer: T | Promise<T>): T | Promise<T> {
    if (!(answer instanceof Promise)) return answer;
    answer.catch(() => {});
    return health.promptly(() => answer);
  }
  const operations = features.flatMap((feature) => Object.entries(feature.operations?.(context) ?? {}));
  const service = { ...engine.service } as Service;
  for (const [name, operation] of operations) {
    Object.assign(service, {
      [name]: (request: never, call: Call) => health.promptly<unknown>(() => operation(request, call)),
    });
  }
  const served = guard.protect(service);
  const routes = [
    ...decisionRoutes(context),
    ...guard.routes,
    ...features.flatMap((feature) => feature.routes?.(context, served) ?? []),
  ].map((route) => ({ ...route, handle: (request: RouteRequest) => prompt(route.handle(request)) }) as Route);

  return {
    engine,
    guard,
    endpoint: {
      ...guard.endpoint,
      authenticate: (incoming) =>
        prompt((incoming.headers.cookie !== undefined && byCookie?.(incoming)) || authenticate(incoming)),
      verify: verify && ((session, incoming, body) => prompt(verify(session, incoming, body))),
      service: served,
      protocols: config.protocols ?? PROTOCOL_VERSIONS,
      limits: config.limits,
      room: deployment.room,
      admitLargeBody: (session) => deployment.memory.checkShare(session),
      isReady: () => whyNotReady(engine) === undefined,
      heartbeatMs: config.streams.heartbeat,
      log,
    },
    routes: [...healthRoutes(engine), ...routes],
    consoleLink: () => features.find((feature) => feature.signInLink)?.signInLink?.(),
    async start() {
      await guard.start();
      await Promise.all(features.map((feature) => feature.start?.(context)));
      await engine.start();
    },
    async drain() {
      await engine.drain();
      await Promise.all(features.map((feature) => feature.stop?.()));
      await guard.stop();
    },
  };
}
