import type { HostContext } from "../deployment/host-context.js";
import type { PeriodicJobs } from "../deployment/periodic-jobs.js";
import { gatewayOptions } from "./guarded-agents.js";

const MIN_REFRESH_MS = 1000;

/** Schedules the job that keeps a guarded agent's card up to date. Does nothing for any other agent. */
export async function scheduleCardRefresh({ agent, deployment }: HostContext, jobs: PeriodicJobs): Promise<void> {
  const { gateway } = deployment.config;
  const entry = agent.upstream && Object.hasOwn(gateway, agent.name) && gateway[agent.name];
  if (!entry) return;
  const { refreshCard } = await import("./agent.js");
  const { refresh } = (await deployment.registry.get(agent.name)).definition;
  const job = () => refreshCard(agent, entry, gatewayOptions(deployment));
  jobs.add("could not read a guarded agent's card", Math.max(refresh, MIN_REFRESH_MS), job);
}
