import type { Agent } from "../agent/agent.js";
import { withPrevious } from "../agent/versions.js";
import { type Config, parseConfig, type ServerConfig } from "../config/index.js";
import { createPlaintextCheck } from "../config/listeners.js";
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
  /** The hosted agents, then the guarded ones, each with its own URL and console. */
  agents: { agent: Agent; url: string; consoleLink(): string | undefined }[];
  /** The gRPC listener's `host:port`, if there is one. */
  grpcAddress: string | undefined;
  /** Present when there is no `auth` in the configuration. */
  developmentKeys: DevelopmentKeys | undefined;
  /** Creates a one-time sign-in link to the first agent's console, if there is no `auth` or `console.link` is set. */
  consoleLink(): string | undefined;
  /** Stops accepting requests, finishes or hands over running work, and closes everything. */
  close(): Promise<void>;
}

export interface PreviousVersions {
  /** Earlier versions of the agents, matched by name. They only finish the tasks that they began. */
  previous?: readonly Agent[] | undefined;
}

/**
 * Serves an agent at the root, or several at `/agents/{name}`. `config` takes the keys of legate.yaml. Peers listed
 * under `gateway` are served too: pass `[]` as `agents` to serve only those.
 */
export function serve(agents: Agent | readonly Agent[], config: ServerConfig & PreviousVersions = {}): Promise<Server> {
  return startServer(agents, config, {});
}

type TestHooks = HostOptions & Pick<DeploymentOptions, "intercept">;

/** `serve`, with hooks for tests. */
export async function startServer(
  agents: Agent | readonly Agent[],
  { previous, ...input }: ServerConfig & PreviousVersions,
  hooks: TestHooks,
): Promise<Server> {
  return serveParsed(withPrevious([agents].flat(), previous), parseConfig(input), hooks);
}

/** `serve`, for a configuration that is already parsed. */
export async function serveParsed(agents: readonly Agent[], config: Config, hooks: TestHooks = {}): Promise<Server> {
  const tls = readTls(config);
  return Closers.closeOnError(async (closers) => {
    const deployment = await openDeployment(config, { serving: true, intercept: hooks.intercept });
    closers.add(deployment.close);
    const hosts = await createHosts(agents, deployment, hooks);
    const { first, listener, start, drain } = hosts;
    const listening = await listen({
      listener,
      endpoint: first.endpoint,
      http: config.listen,
      grpc: config.grpc,
      maxConnections: config.limits.connections,
      trusts: createPlaintextCheck(config),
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
