/** Assembles one hosted agent: its gate, its engine and each feature. */
import { setUpAdmin } from "../admin/setup.js";
import type { Agent } from "../agent/agent.js";
import type { Endpoint } from "../bindings/endpoint.js";
import type { Route, RouteRequest } from "../bindings/routes.js";
import type { Addresses } from "../deployment/addresses.js";
import type { Deployment } from "../deployment/deployment.js";
import { PeriodicJobs } from "../deployment/periodic-jobs.js";
import { systemClock } from "../engine/clock.js";
import { Engine } from "../engine/engine.js";
import type { EngineOptions } from "../engine/options.js";
import type { Service } from "../engine/service.js";
import type { DevelopmentKeys } from "../gate/identity/index.js";
import { firstIntent } from "../gateway/relay/message-effect.js";
import { scheduleCardRefresh } from "../gateway/setup.js";
import { createRotationFollower } from "../keys/rotation.js";
import { createMcpRoutes } from "../mcp/setup.js";
import { Toolbox } from "../mcp/toolbox.js";
import type { HostedPeer } from "../peers/hosted.js";
import { PROTOCOL_VERSION, PROTOCOL_VERSIONS } from "../protocol/versions.js";
import { createApprovalNotifier } from "../push/notifications.js";
import { setUpPush } from "../push/setup.js";
import { scheduleRetention } from "../retention/setup.js";
import { createStore } from "../store/store.js";
import { createMetricsRoutes, observeTasks } from "../telemetry/setup.js";
import { checkConfiguredPeers, setUpDelegation } from "./delegation.js";
import { setUpFiles } from "./files.js";
import { createGate } from "./gate.js";
import { healthRoutes, whyNotReady } from "./health.js";
import { buildService } from "./service.js";

/** A hosted agent, ready to be attached to listeners. */
export interface Host {
  engine: Engine;
  /** The operations, for callers in this process. Unlike `endpoint.service`, a relay always answers with its task. */
  service: Service;
  endpoint: Endpoint;
  /** The endpoint for delegations from this server's other agents. It must not be attached to a listener. */
  endpointForAgents: Endpoint;
  routes: Route[];
  developmentKeys: DevelopmentKeys | undefined;
  consoleLink(): string | undefined;
  /** Starts background jobs and resumes stored tasks. Call it once the addresses are known. */
  start(): Promise<void>;
  /** Safe to call even if `start` failed or was never called. */
  drain(): Promise<void>;
}

export type HostOptions = Partial<Pick<EngineOptions, "clock" | "testing">>;

export async function createHost(
  agent: Agent,
  deployment: Deployment,
  addresses: Addresses,
  { clock = systemClock, testing, others }: HostOptions & { others?: ReadonlyMap<string, HostedPeer> } = {},
): Promise<Host> {
  const { config, log, secret, memory, suspects, callLimits, telemetry } = deployment;
  const { metrics, tracing } = telemetry;
  const access = await createGate(agent, deployment, addresses, clock);
  const { gate, signingKey, getExtendedCard } = access;
  const context = { agent, deployment, addresses, gate, signingKey, clock };

  const push = setUpPush(context);
  const files = setUpFiles(context);
  const delegation = setUpDelegation(context, others);
  const toolbox = new Toolbox(agent, config.mcp.servers, deployment);
  const admin = setUpAdmin(context, push);
  const engine = new Engine({
    ...{ agent, gate, secret, log, clock, memory, suspects, callLimits, push, testing },
    store: createStore(deployment, agent.name),
    settings: config,
    publicUrl: () => addresses.publicUrl,
    notifyApprovers: createApprovalNotifier(context),
    files: files.forEngine,
    peers: delegation?.forEngine,
    tools: tracing?.traceTools(toolbox.tools) ?? toolbox.tools,
    providers: Object.keys(config.oauth),
    refreshTokens: admin.refreshTokens,
    intent: agent.upstream && firstIntent,
    observe: observeTasks(agent.name, telemetry, log),
    traceRun: tracing?.run,
  });

  /** While the store is down, rejects with a retryable error instead of waiting for it. */
  function failFast<T>(result: T | Promise<T>): T | Promise<T> {
    if (!(result instanceof Promise)) return result;
    result.catch(() => {});
    return engine.health.failFast(() => result);
  }

  const { service, a2aService } = buildService(context, { engine, push, getExtendedCard });
  const { authenticate, verify, refused } = access.endpoint;
  const endpoint: Endpoint = { ...access.endpoint, service, limits: config.limits, heartbeatMs: 0, log };
  if (metrics) {
    endpoint.refused = (error, incoming, session, operation) => {
      metrics.countRefusal({ agent: agent.name, operation: operation?.name, incoming, result: error.code });
      refused(error, incoming, session, operation);
    };
  }
  const routes = [
    ...access.routes,
    ...admin.routes(engine.context),
    ...(await createMcpRoutes(context, endpoint)),
    ...(delegation ? [delegation.discoveryRoute] : []),
    ...(await createMetricsRoutes(telemetry, config.telemetry.metrics?.token)),
  ].map((route) => ({ ...route, handle: (request: RouteRequest) => failFast(route.handle(request)) }) as Route);

  const publicEndpoint: Endpoint = {
    ...endpoint,
    service: a2aService,
    authenticate: (incoming) =>
      failFast(
        (incoming.headers.cookie !== undefined && admin.authenticateCookie?.(incoming)) || authenticate(incoming),
      ),
    verify: (session, incoming, body) => failFast(verify(session, incoming, body)),
    protocols: config.protocols ?? PROTOCOL_VERSIONS,
    memoryBudget: deployment.memoryBudget,
    admitLargeBody: (session) => memory.checkShare(session),
    isReady: () => whyNotReady(engine) === undefined,
    heartbeatMs: config.streams.heartbeat,
  };

  const jobs = new PeriodicJobs(log);
  return {
    engine,
    service,
    endpoint: publicEndpoint,
    endpointForAgents: { ...publicEndpoint, ...access.forAgents, protocols: [PROTOCOL_VERSION] },
    routes: [...healthRoutes(engine), ...routes],
    developmentKeys: access.developmentKeys,
    consoleLink: admin.consoleLink,
    async start() {
      await access.start();
      toolbox.check();
      await checkConfiguredPeers(deployment);
      await delegation?.start();
      await followRootKeys(deployment, engine, jobs);
      if (config.push.deliver) await push.dispatcher.start({ alone: config.store.kind === "sqlite" });
      files.start(jobs);
      scheduleRetention(context, jobs);
      await scheduleCardRefresh(context, jobs);
      metrics?.watch(engine.context);
      await engine.start();
    },
    async drain() {
      await engine.drain();
      await Promise.all([push.dispatcher.stop(), toolbox.close(), jobs.stop().then(files.close)]);
      await access.stop();
    },
  };
}

/** Reads the root keys now and then at least every second, so that this node follows `legate keys rotate secret`. */
function followRootKeys(deployment: Deployment, { context }: Engine, jobs: PeriodicJobs): Promise<void> {
  const { poll, lease } = deployment.config.cluster;
  const follow = createRotationFollower(deployment, lease);
  const interval = Math.min(poll, lease / 4, 1000);
  return jobs.add("could not read the store's root keys", interval, () => follow(context.lease.node))();
}
