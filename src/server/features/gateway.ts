import { Chores } from "../../deployment/chores.js";
import { surroundingsOf } from "../../gateway/guarded-agents.js";
import { firstIntent } from "../../gateway/relay/turn.js";
import type { Feature, Site } from "../feature.js";

const LEAST_MS = 1000;

/** For an agent whose work is another's: a guarded agent's, or an executor's. */
export function gatewayFeature({ agent, deployment }: Site): Feature {
  if (!agent.fronts) return {};
  const { gateway } = deployment.config;
  const entry = Object.hasOwn(gateway, agent.name) ? gateway[agent.name] : undefined;
  const chores = new Chores(deployment.log);
  return {
    provides: { intent: firstIntent },
    async start() {
      if (!entry) return;
      const { followCard } = await import("../../gateway/agent.js");
      const surroundings = surroundingsOf(deployment);
      const { refresh } = (await surroundings.registry.get(agent.name)).definition;
      const follow = () => followCard(agent, entry, surroundings);
      chores.add("could not read a guarded agent's card", Math.max(refresh, LEAST_MS), follow);
    },
    stop: () => chores.stop(),
  };
}
