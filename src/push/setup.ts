import { ConfigError } from "../config/index.js";
import type { HostContext } from "../deployment/host-context.js";
import { createFileLinks } from "../engine/files/links.js";
import { createStore } from "../store/store.js";
import { Push } from "./push.js";

/** Sets up an agent's webhooks. Nothing is delivered until its dispatcher is started. */
export function setUpPush({ agent, deployment, addresses, gate, signingKey, clock }: HostContext): Push {
  const { config, secret, egress, log } = deployment;
  if (config.store.kind === "sqlite" && !config.push.deliver) {
    const message = "can be false only with PostgreSQL, since SQLite has one serving process";
    throw new ConfigError([{ path: ["push", "deliver"], message }]);
  }
  const publicUrl = () => addresses.publicUrl;
  return new Push(
    {
      agent: agent.name,
      store: createStore(deployment, agent.name),
      secret,
      egress,
      log,
      settings: config.push,
      cluster: config.cluster,
      signingKey,
      publicUrl,
      attempted: deployment.telemetry.metrics?.countDeliveries(agent.name),
      links: createFileLinks({ secret, publicUrl, clock, lifetime: config.files.linkLifetime }),
      // Token expiry is ignored: a task and its webhooks outlive the token that started it.
      isValid: gate.isActive,
    },
    gate,
  );
}
