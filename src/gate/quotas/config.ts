/** The `quotas` key of the configuration, and the limits that follow from it. */
import type { Holder } from "../../store/usage.js";

export interface Quota {
  /** Requests in each `per` milliseconds. */
  rate?: number | undefined;
  per?: number | undefined;
  /** Requests at once, after a pause. As many as `rate` unless set. */
  burst?: number | undefined;
  running?: number | undefined;
  waiting?: number | undefined;
  storedBytes?: number | undefined;
}

export interface QuotaConfig extends Record<Holder["kind"], Quota> {
  agents: Record<string, Quota>;
  tenants: Record<string, Quota>;
  skills: Record<string, Quota>;
  task: { steps: number; effects: number; delegations: number };
}

/** Half of what one node runs at once, so that one caller cannot take it all. */
const RUNNING = 5000;

const DEFAULTS: Record<Holder["kind"], Quota> = {
  caller: { rate: 1000, burst: 5000, running: RUNNING, waiting: 1_000_000 },
  anonymous: { rate: 100, burst: 500, running: 1000, waiting: 10_000 },
  tenant: {},
  skill: {},
};

/** The defaults, then the kind's own section, then the entry for this agent, tenant or skill. */
export function quotaOf(config: QuotaConfig, kind: Holder["kind"], name: string): Quota {
  const named = { caller: config.agents, anonymous: {}, tenant: config.tenants, skill: config.skills }[kind];
  const own = Object.hasOwn(named, name) ? (named as Record<string, Quota>)[name] : undefined;
  // A rate comes with its own period and burst.
  const over = (under: Quota, quota: Quota = {}) => ({
    ...under,
    ...(quota.rate !== undefined && { per: undefined, burst: undefined }),
    ...quota,
  });
  return over(over(DEFAULTS[kind], config[kind]), own);
}
