import { z } from "zod";
import { parsed } from "../../admin/body.js";
import { actionRoutes, readRoute } from "../../admin/operator.js";
import { ConfigError } from "../../config/index.js";
import { fileLinks } from "../../engine/files/links.js";
import { A2AError } from "../../protocol/errors.js";
import { DeadLetters } from "../../push/dead-letters.js";
import { Push } from "../../push/push.js";
import { createStore } from "../../store/store.js";
import type { Feature, Site } from "../feature.js";

const pageSchema = z.object({ after: z.uuid().optional() });

export function createPush({ agent, deployment, addresses, guard, clock }: Site): Push {
  const { config, secret, egress, log } = deployment;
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
      signingKey: guard.signingKey,
      publicUrl,
      attempted: deployment.telemetry.metrics?.deliveriesOf(agent.name),
      links: fileLinks({ secret, publicUrl, clock, lifetime: config.files.linkLifetime }),
      // A task outlives the token that started it, and so do its webhooks.
      isValid: guard.gate.isInGoodStanding,
    },
    guard.gate,
  );
}

export function pushFeature(site: Site): Feature {
  const { deployment } = site;
  const { config } = deployment;
  const alone = config.store.kind === "sqlite";
  if (alone && !config.push.deliver) {
    const message = "can be false only with PostgreSQL, since SQLite has one serving process";
    throw new ConfigError([{ path: ["push", "deliver"], message }]);
  }
  const push = createPush(site);
  return {
    provides: { push },
    operations: (engine) => push.operations(engine),
    routes: () => [
      readRoute("/dead-letters", ({ tenant, query }) =>
        new DeadLetters(deployment, tenant).list(parsed(pageSchema, query).after),
      ),
      ...actionRoutes<"push">({
        async "push.replay"({ tenant, session, id }) {
          if (!(await new DeadLetters(deployment, tenant).replay(id, session))) {
            throw new A2AError("NOT_FOUND", "This tenant has no dead letter with that id");
          }
          push.sender.wake();
          return {};
        },
      }),
    ],
    start: () => (config.push.deliver ? push.sender.start({ alone }) : undefined),
    stop: () => push.sender.stop(),
  };
}
