import type { RequestListener } from "node:http";
import type { Agent } from "../agent/agent.js";
import { withCors } from "../bindings/cors.js";
import { createHttpListener } from "../bindings/http.js";
import { refuse } from "../bindings/refuse.js";
import { ConfigError } from "../config/index.js";
import { Addresses, type BoundAddresses } from "../deployment/addresses.js";
import type { Deployment } from "../deployment/deployment.js";
import { guardedAgents } from "../gateway/guarded-agents.js";
import { HostedPeer } from "../peers/hosted.js";
import { A2AError } from "../protocol/errors.js";
import { createHost, type Host, type HostOptions } from "./host.js";
import { routeToHost } from "./hosted-route.js";

/** Puts a deployment's agents behind one HTTP listener: a single agent at the root, or several at `/agents/{name}`. */
export async function createHosts(hosted: readonly Agent[], deployment: Deployment, options: HostOptions = {}) {
  const { config, egress } = deployment;
  const agents = [...hosted, ...(await guardedAgents(deployment))];
  // A single hosted agent stays at the root too, so that adding guarded agents does not change its address.
  const main = hosted.length === 1 || agents.length === 1;
  checkAgents(agents, main, deployment);
  for (const agent of hosted) warnIfUnrouted(agent, deployment);
  const routed: RoutedHost[] = [];
  let resolveStarted = () => {};
  const started = new Promise<void>((resolve) => {
    resolveStarted = resolve;
  });
  const asPeer = (agent: Agent, index: number): [string, HostedPeer] => {
    const route = async () => {
      await started;
      const { host, addresses } = routed[index] as RoutedHost;
      return routeToHost(host, addresses.publicUrl, egress);
    };
    return [agent.name, new HostedPeer(agent, { egress, route })];
  };
  const peers = hosted.map(asPeer);
  for (const agent of agents) {
    const others = new Map(peers.filter(([name]) => name !== agent.name));
    const path = agents.length > 1 ? `/agents/${encodeURIComponent(agent.name)}` : "";
    const addresses = new Addresses({ ...config, publicUrl: config.publicUrl && config.publicUrl + path });
    const host = await createHost(agent, deployment, addresses, { ...options, others });
    routed.push({ agent, path, addresses, host, listener: createHttpListener(host.endpoint, host.routes) });
  }
  const [first] = routed as [RoutedHost];
  const listener = withCors(
    routed.length > 1 ? routeByPath(routed, main ? first : undefined) : first.listener,
    config.cors.origins,
  );
  // The port opens before the hosts start, since they need to know it. Requests that arrive in between are queued.
  let queued: Parameters<RequestListener>[] | undefined = [];
  return {
    first: first.host,
    agents: routed,
    listener: (...exchange: Parameters<RequestListener>) => (queued ? queued.push(exchange) : listener(...exchange)),
    /** Call it once the listeners are bound. */
    async start({ url, grpcAddress }: BoundAddresses) {
      for (const { path, addresses, host } of routed) {
        addresses.bind({ url: url + path, grpcAddress: host === first.host ? grpcAddress : undefined });
      }
      for (const { host } of routed) await host.start();
      resolveStarted();
      for (const [request, response] of queued ?? []) listener(request, response);
      queued = undefined;
    },
    async drain() {
      await Promise.all(routed.map(({ host }) => host.drain()));
    },
  };
}

export interface RoutedHost {
  agent: Agent;
  path: string;
  addresses: Addresses;
  host: Host;
  listener: RequestListener;
}

/** Paths that belong to the deployment, which every host answers in the same way. */
const SHARED = /^\/(healthz|readyz|metrics|\.well-known\/(jwks\.json|http-message-signatures-directory))(\?|$)/;

function routeByPath(routed: readonly RoutedHost[], root: RoutedHost | undefined): RequestListener {
  const listeners = new Map(routed.map(({ path, listener }) => [path, listener]));
  return (request, response) => {
    const url = request.url ?? "";
    if (SHARED.test(url)) return routed[0]?.listener(request, response);
    // RFC 9728 puts a resource's path after the well-known name.
    const [, wellKnown = "", path = "", rest] =
      /^(\/\.well-known\/oauth-protected-resource)?(\/agents\/[^/?]+)(.*)$/.exec(url) ?? [];
    if (root && !path) return root.listener(request, response);
    const listener = listeners.get(path);
    if (!listener) return refuse(response, new A2AError("NOT_FOUND", "Each agent here is served under /agents/{name}"));
    request.url = wellKnown + rest || "/";
    listener(request, response);
  };
}

/** Warns if the agent needs `skillId`, which most clients cannot send because A2A has no field for it. */
function warnIfUnrouted({ name, skills, route, defaultSkill, upstream: fronts }: Agent, { log }: Deployment): void {
  if (fronts || route || defaultSkill || Object.keys(skills).length === 1) return;
  log.warn(
    { agent: name },
    "this agent has several skills, and refuses a message that names none in metadata.skillId, as most clients send it. " +
      "Give the agent a route or a defaultSkill",
  );
}

function checkAgents(agents: readonly Agent[], hasMain: boolean, { config }: Deployment): void {
  const names = agents.map(({ name }) => name);
  const duplicate = names.find((name, index) => names.indexOf(name) < index);
  if (names.length === 0) throw new ConfigError([{ path: [], message: "There is no agent to serve" }]);
  if (duplicate) throw new ConfigError([{ path: [], message: `Two agents are named ${duplicate}. Rename one` }]);
  if (!hasMain && config.grpc) {
    const message = "has no paths, so it can serve only one agent. Remove it, or serve each agent separately";
    throw new ConfigError([{ path: ["grpc"], message }]);
  }
}
