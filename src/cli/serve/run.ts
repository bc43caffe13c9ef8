import { pino } from "pino";
import type { Agent } from "../../agent/index.js";
import type { Config } from "../../server/config/index.js";
import { type Server, serve } from "../../server/serve.js";
import { periodsOf } from "../../store/retention/periods.js";
import { findConfig } from "../config.js";
import { hasAgentFile, loadAgent } from "./load-agent.js";

interface ServeOptions {
  config?: string;
  listen?: string;
}

export async function run(agentFile: string | undefined, options: ServeOptions): Promise<never> {
  const config = await findConfig(options.config, options.listen === undefined ? {} : { listen: options.listen });
  const onlyGuards = agentFile === undefined && Object.keys(config.gateway).length > 0 && !hasAgentFile();
  return serveUntilStopped(onlyGuards ? [] : [await loadAgent(agentFile)], config);
}

/** Serves until SIGTERM or SIGINT, then drains. What a person reads goes to standard output, and the log to the other. */
export async function serveUntilStopped(agents: readonly Agent[], config: Config): Promise<never> {
  const logger = pino({ level: config.log.level }, process.stderr);

  // One handler's forgotten promise must not cut off every other task.
  process.on("unhandledRejection", (err) => logger.error({ err }, "A promise was rejected and nothing awaited it"));
  // Before the server starts, because it resumes stored tasks at once.
  const stopping = stopSignal();

  const server = await serve(agents, { ...config, logger });
  console.log(await banner(server, config));

  logger.info({ signal: await stopping }, "Draining. Interrupt again to stop at once");
  await server.close();
  process.exit(0);
}

function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    let first: number | undefined;
    process.on("SIGTERM", resolve).on("SIGINT", (signal) => {
      first ??= performance.now();
      // Under npm, one Ctrl-C arrives twice: from the terminal, and forwarded.
      if (performance.now() - first > 500) process.exit(130);
      resolve(signal);
    });
  });
}

async function banner(server: Server, { retention }: Config): Promise<string> {
  const { agents, grpcAddress, developmentKeys } = server;
  const [first] = agents;
  const grpc = grpcAddress ? `, gRPC on ${grpcAddress}` : "";
  const link = server.consoleLink();
  const lines = [
    ...agents.map(({ agent, url }) => `Serving ${agent.name} ${agent.version} on ${url}${grpc}`),
    keptFor(retention),
    ...(link ? [`Console (this link works once): ${link}`] : []),
  ].join("\n");
  if (!developmentKeys || !first) return lines;
  const { curlLine } = await import("./curl.js");
  const line = await curlLine(first.agent, { url: first.url, key: developmentKeys.caller });
  return `${lines}\n\nNo auth is configured, so only the development key gets in. Try it:\n\n${line}\n`;
}

const UNITS = Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000 });

function keptFor(retention: Config["retention"]): string {
  const { tasks } = retention;
  const [unit, size] = UNITS.find(([, size]) => tasks % size === 0) ?? ["second", 1000];
  const period = Number.isFinite(tasks)
    ? `for ${(tasks / size).toLocaleString("en", { style: "unit", unit, unitDisplay: "long" })}`
    : "for ever";
  const overridden = periodsOf(retention, "tasks").some((other) => other !== tasks);
  return `Finished tasks are kept ${period} (retention.tasks)${overridden ? ", except for some tenants or skills" : ""}`;
}
