import type { Agent } from "../agent/agent.js";
import { withPrevious } from "../agent/versions.js";
import { type Config, parseConfig, type ServerConfig } from "../config/index.js";
import { plaintextRule } from "../config/listeners.js";
import { type DeploymentOptions, openDeployment } from "../deployment/deployment.js";
import type { DevelopmentKeys } from "../gate/identity/index.js";
import { Closers } from "./closers.js";
import type { HostOptions } from "./host.js";
import { createHosts } from "./hosts.js";
import { listen } from "./listen/index.js";
import { readTls } from "./tls.js";

export interface Server {
  /** The HTTP listener's origin, such as `http://127.0.0.1:4100`. */
  url: string;
  /** The hosted agents, then the guarded ones, each with its own address on that listener and its own console. */
  agents: { agent: Agent; url: string; consoleLink(): string | undefined }[];
  /** The gRPC listener's `host:port`, if there is one. */
  grpcAddress: string | undefined;
  /** Present when there is no `auth` in the configuration. */
  developmentKeys: DevelopmentKeys | undefined;
  /** Makes a link that signs one browser in to the first agent's console. Only where there is no `auth`, or `console.link` is set. */
  consoleLink(): string | undefined;
  /** Stops intake, lets running work finish or hands it over, and closes everything. */
  close(): Promise<void>;
}

export interface PreviousVersions {
  /** Earlier versions of the agents, matched by name. They only finish the tasks that they began. */
  previous?: readonly Agent[] | undefined;
}

/**
 * Serves an agent at the root, or each of several at `/agents/{name}`. `config` takes the keys of legate.yaml, and
 * the peers under its `gateway` count among the agents: give `[]` to serve those alone.
 */
export function serve(agents: Agent | readonly Agent[], config: ServerConfig & PreviousVersions = {}): Promise<Server> {
  return startServer(agents, config, {});
}

type Seams = HostOptions & Pick<DeploymentOptions, "intercept">;

/** `serve`, with the seams that tests use. */
export async function startServer(
  agents: Agent | readonly Agent[],
  { previous, ...input }: ServerConfig & PreviousVersions,
  seams: Seams,
): Promise<Server> {
  return serveParsed(withPrevious([agents].flat(), previous), parseConfig(input), seams);
}

/** `serve`, for a configuration that has been checked already. */
export async function serveParsed(
  agents: Agent | readonly Agent[],
  config: Config,
  seams: Seams = {},
): Promise<Server> {
  const tls = readTls(config);
  return Closers.guard(async (closers) => {
    const deployment = await openDeployment(config, { serving: true, intercept: seams.intercept });
    closers.add(deployment.close);
    const hosts = await createHosts([agents].flat(), deployment, seams);
    const { first, listener, start, drain } = hosts;
    const listening = await listen({
      listener,
      endpoint: first.endpoint,
      http: config.listen,
      grpc: config.grpc,
      maxConnections: config.limits.connections,
      trusts: plaintextRule(config),
      tls,
    });
    closers.add(listening.close);
    closers.add(drain);
    await start(listening);
    const { url, grpcAddress } = listening;
    return {
      url,
      agents: hosts.agents.map(({ agent, path, host }) => ({ agent, url: url + path, consoleLink: host.consoleLink })),
      grpcAddress,
      developmentKeys: first.developmentKeys,
      consoleLink: first.consoleLink,
      close: closers.close,
    };
  });
}
