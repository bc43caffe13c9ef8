/** Puts an agent's gate together from the configuration. */
import type { Agent } from "../agent/agent.js";
import type { Endpoint } from "../bindings/endpoint.js";
import type { Route } from "../bindings/routes.js";
import type { Service } from "../engine/service.js";
import { Gate } from "../gate/gate.js";
import { createIdentity, type DevelopmentKeys } from "../gate/identity/index.js";
import { LEGATE_EXTENSION } from "../protocol/card.js";
import type { Addresses } from "./addresses.js";
import { buildCard } from "./card.js";
import { type Deployment, directoryOf } from "./deployment.js";

/** Everything that decides who gets in, and the card that says so. */
export interface Guard {
  gate: Gate;
  endpoint: Pick<Endpoint, "authenticate" | "verify" | "refused" | "card" | "extensions">;
  routes: Route[];
  /** The service as callers get it. */
  protect(service: Service): Service;
  start(): Promise<void>;
  stop(): Promise<void>;
  developmentKeys: DevelopmentKeys | undefined;
}

export async function createGuard(agent: Agent, deployment: Deployment, addresses: Addresses): Promise<Guard> {
  const { config, egress, log } = deployment;
  const skills = Object.values(agent.skills);
  const scopes = [...new Set(skills.flatMap((skill) => skill.scopes))];
  const identity = await createIdentity({
    auth: config.auth,
    development: { directory: directoryOf(config), scopes },
    scopes,
    egress,
    onError: (err) => log.warn({ err }, "could not reach an issuer"),
  });
  let card: ReturnType<typeof buildCard> | undefined;
  return {
    gate: new Gate({ agent, isValid: identity.isValid }),
    endpoint: {
      authenticate: identity.authenticate,
      extensions: [{ uri: LEGATE_EXTENSION }, ...(agent.extensions ?? [])],
      card() {
        card ??= buildCard({ agent, skills, addresses, identity, config });
        return card;
      },
    },
    routes: [],
    protect: (service) => service,
    async start() {},
    async stop() {},
    developmentKeys: identity.developmentKeys,
  };
}
