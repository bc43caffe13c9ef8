import { once } from "node:events";
import { pino } from "pino";
import { Addresses } from "../../deployment/addresses.js";
import { openDeployment } from "../../deployment/deployment.js";
import { setUpPush } from "../../push/setup.js";
import { createGate } from "../../server/gate.js";
import { configFile, findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { report } from "../output/print.js";
import { loadAgent } from "../serve/load-agent.js";

/** `legate push deliver`: delivers webhooks until SIGTERM or SIGINT. It opens no port and runs no task. */
export async function deliver(agentFile: string | undefined, options: CommonFlags): Promise<never> {
  const config = await findConfig(configFile(options.config, agentFile));
  if (config.store.kind === "sqlite") {
    throw new UsageError("A separate delivery process needs PostgreSQL. With SQLite, legate serve delivers webhooks");
  }
  if (!config.publicUrl) throw new UsageError("Set publicUrl. Each delivery's signature and links contain it");
  const agent = await loadAgent(agentFile);
  const stopping = Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);

  const logger = pino({ level: config.log.level }, process.stderr);
  const deployment = await openDeployment({ ...config, logger }, { serving: true });
  try {
    const addresses = new Addresses(config);
    const { gate, signingKey, start, stop } = await createGate(agent, deployment, addresses);
    const { dispatcher } = setUpPush({ agent, deployment, addresses, gate, signingKey, clock: Date });
    await start();
    await dispatcher.start({ alone: false });
    await report(options, { delivering: agent.name }, `Delivering the webhooks of ${agent.name}`);
    // With no open port, nothing else keeps the process alive during a database outage.
    setInterval(() => {}, 2 ** 30);
    await stopping;
    await dispatcher.stop();
    await stop();
  } finally {
    await deployment.close();
  }
  process.exit(0);
}
