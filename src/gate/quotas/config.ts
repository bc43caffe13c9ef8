/** The `quotas` section of the configuration, and how its entries combine with the defaults. */
import type { UsageScope } from "../../store/usage.js";

/** The most that `task.spend` may count. */
export interface Budget {
  tokens?: number | undefined;
  cents?: number | undefined;
}

export interface Quota extends Budget {
  /** Requests allowed per `per` milliseconds. */
  rate?: number | undefined;
  per?: number | undefined;
  /** Requests allowed at once after an idle period. Defaults to `rate`. */
  burst?: number | undefined;
  running?: number | undefined;
  waiting?: number | undefined;
  storedBytes?: number | undefined;
  /** The milliseconds after which `tokens` and `cents` are renewed. Defaults to a day. */
  budgetPeriod?: number | undefined;
}

export interface QuotaConfig extends Record<UsageScope["kind"], Quota> {
  agents: Record<string, Quota>;
  tenants: Record<string, Quota>;
  skills: Record<string, Quota>;
  task: Budget & { steps: number; effects: number; delegations: number };
}

/** Half of what one node runs at once, so that one caller cannot take it all. */
const RUNNING = 5000;

const DEFAULTS: Record<UsageScope["kind"], Quota> = {
  caller: { rate: 1000, burst: 5000, running: RUNNING, waiting: 1_000_000 },
  anonymous: { rate: 100, burst: 500, running: 1000, waiting: 10_000 },
  tenant: {},
  skill: {},
};

/** Whether any tenant has a quota that requires counting its tasks in the store. */
export const countsTenantUsage = ({ tenant, tenants }: QuotaConfig): boolean =>
  [tenant, ...Object.values(tenants)].some(isCounted);

/** Whether enforcing this quota requires counting tasks or bytes in the store. */
export const isCounted = ({ running, waiting, storedBytes }: Quota): boolean =>
  (running ?? waiting ?? storedBytes) !== undefined;

/** An override that sets `rate` does not inherit `per` or `burst`. */
const mergeQuota = (base: Quota, quota: Quota): Quota => ({
  ...base,
  ...(quota.rate !== undefined && { per: undefined, burst: undefined }),
  ...quota,
});

/** Returns a lookup that merges the defaults, the kind's section and the entry for one agent, tenant or skill. */
export function createQuotaLookup(config: QuotaConfig): (kind: UsageScope["kind"], name: string) => Quota {
  function finder(kind: UsageScope["kind"], entries: Record<string, Quota>) {
    const usual = mergeQuota(DEFAULTS[kind], config[kind]);
    const named = new Map(Object.entries(entries).map(([name, own]) => [name, mergeQuota(usual, own)]));
    return (name: string) => named.get(name) ?? usual;
  }
  const finders = {
    caller: finder("caller", config.agents),
    anonymous: finder("anonymous", {}),
    tenant: finder("tenant", config.tenants),
    skill: finder("skill", config.skills),
  };
  return (kind, name) => finders[kind](name);
}
