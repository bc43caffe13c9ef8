import type { HostContext } from "../deployment/host-context.js";
import type { PeriodicJobs } from "../deployment/periodic-jobs.js";
import { Sweeper } from "./sweeper.js";

/** How often a node checks whether a sweep is due. */
const POLL_MS = 60_000;
/** The first sweep is delayed, so that it does not compete with recovering tasks at startup. */
const FIRST_SWEEP_MS = 1000;

export function scheduleRetention({ agent, deployment, clock }: HostContext, jobs: PeriodicJobs): void {
  const sweeper = new Sweeper(deployment, { agent: agent.name, clock });
  const sweep = jobs.add("could not sweep", Math.min(deployment.config.retention.every, POLL_MS), () =>
    sweeper.sweep(),
  );
  const firstSweep = setTimeout(sweep, FIRST_SWEEP_MS).unref();
  jobs.signal.addEventListener("abort", () => {
    clearTimeout(firstSweep);
    sweeper.stop();
  });
}
