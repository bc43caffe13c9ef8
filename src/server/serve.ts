import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import type { Agent } from "../agent/agent.js";
import type { DevelopmentKeys } from "../gate/identity/index.js";
import { Addresses } from "./addresses.js";
import { type Config, ConfigError, parseConfig, type ServerConfig } from "./config/index.js";
import { type DeploymentOptions, openDeployment } from "./deployment.js";
import { createHost, type HostOptions } from "./host.js";
import { type ListenOptions, listen } from "./listen.js";

export interface Server {
  /** The HTTP listener's origin, such as `http://127.0.0.1:4100`. */
  url: string;
  /** The gRPC listener's `host:port`, if there is one. */
  grpcAddress: string | undefined;
  /** Present when there is no `auth` in the configuration. */
  developmentKeys: DevelopmentKeys | undefined;
  /** Stops intake, lets running work finish or hands it over, and closes everything. */
  close(): Promise<void>;
}

/** Serves an agent. `config` takes the keys of legate.yaml. */
export function serve(agent: Agent, config: ServerConfig | Config = {}): Promise<Server> {
  return startServer(agent, config, {});
}

/** `serve`, with the seams that tests use. */
export async function startServer(
  agent: Agent,
  input: ServerConfig | Config,
  seams: HostOptions & Pick<DeploymentOptions, "intercept">,
): Promise<Server> {
  // Requests wait for commits in groups, so V8 can take their objects for long-lived and allocate them all as old.
  setFlagsFromString("--no-allocation-site-pretenuring");
  const config = parseConfig(input);
  const tls = readTls(config);
  const deployment = await openDeployment(config, { serving: true, intercept: seams.intercept });
  const closers = [deployment.close];
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= closers.reduceRight((before, next) => before.finally(next), Promise.resolve());
    return closing;
  };
  try {
    const addresses = new Addresses(config);
    const host = await createHost(agent, deployment, addresses, seams);
    const listening = await listen({
      endpoint: host.endpoint,
      routes: host.routes,
      http: config.listen,
      grpc: config.grpc,
      tls,
    });
    closers.push(listening.close, host.drain);
    addresses.bind(listening);
    await host.start();
    return {
      url: listening.url,
      grpcAddress: listening.grpcAddress,
      developmentKeys: host.guard.developmentKeys,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function readTls({ tls }: Config): ListenOptions["tls"] {
  if (!tls) return undefined;
  const read = (key: keyof typeof tls) => {
    try {
      return readFileSync(tls[key] as string);
    } catch (error) {
      throw new ConfigError([{ path: ["tls", key], message: `cannot be read: ${(error as Error).message}` }]);
    }
  };
  return { cert: read("cert"), key: read("key"), clientCa: tls.clientCa && read("clientCa") };
}
