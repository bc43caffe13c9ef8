import { setFlagsFromString } from "node:v8";
import { pino } from "pino";
import type { Agent } from "../../agent/index.js";
import type { Config } from "../../config/index.js";
import { dataDirectory } from "../../deployment/deployment.js";
import { serveParsed } from "../../server/serve.js";
import { StoreError } from "../../store/database.js";
import { configFile, findConfig } from "../config.js";
import { EXIT } from "../exit.js";
import { writeServerFile } from "../local-server.js";
import type { CommonFlags } from "../options.js";
import { banner, bannerJson } from "./banner.js";
import { hasAgentFile, loadAgents } from "./load-agent.js";

export interface ServeOptions extends CommonFlags {
  listen?: string;
  previous?: string[];
}

export async function run(agentFiles: readonly string[], options: ServeOptions): Promise<never> {
  const config = await findConfig(
    configFile(options.config, agentFiles[0]),
    options.listen === undefined ? {} : { listen: options.listen },
  );
  const onlyGuards =
    agentFiles.length === 0 && !options.previous && Object.keys(config.gateway).length > 0 && !hasAgentFile();
  return serveUntilStopped(onlyGuards ? [] : await loadAgents(agentFiles, options.previous), config, options);
}

/** Serves until SIGTERM or SIGINT, then drains. The banner goes to standard output, and the log to standard error. */
export async function serveUntilStopped(
  agents: readonly Agent[],
  config: Config,
  { json }: CommonFlags = {},
): Promise<never> {
  // Requests wait for commits in groups, so V8 can mistake their objects for long-lived and allocate them as old.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // While a file streams, Node 24 lets 64 MB of dead Buffers pile up before it collects them. At run time this flag
  // restores the 32 MB of Node 20, which lacks the flag, and does not resize the heap.
  if (Number.parseInt(process.versions.node, 10) >= 24) setFlagsFromString("--scavenger-max-new-space-capacity-mb=8");
  const logger = pino({ level: config.log.level }, process.stderr);

  // One handler's unhandled rejection must not stop every other task.
  process.on("unhandledRejection", (err) => logger.error({ err }, "A promise was rejected and nothing awaited it"));
  // The same goes for an exception from a timer or a listener. A failure of the store does need a restart.
  process.on("uncaughtException", (err) => {
    logger.error({ err }, "An exception was thrown and nothing caught it");
    if (err instanceof StoreError) process.exit(EXIT.failed);
  });
  // Listen for signals first, because the server resumes stored tasks as soon as it starts.
  const stopping = stopSignal();

  const server = await serveParsed(agents, { ...config, logger });
  if (server.developmentKeys) writeServerFile(dataDirectory(config), server.url);
  console.log(json ? bannerJson(server) : await banner(server, config));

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
      if (performance.now() - first > 500) process.exit(EXIT.interrupted);
      resolve(signal);
    });
  });
}
