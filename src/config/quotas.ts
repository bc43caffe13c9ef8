import { z } from "zod";
import type { QuotaConfig } from "../gate/quotas/config.js";
import { duration, integer, positive, section, size, text } from "./values.js";

/** A limit, or `none` to remove a default limit. */
const limit = (amount: typeof integer) =>
  z.preprocess((value) => (value === "none" ? Number.MAX_SAFE_INTEGER : value), positive(amount)).optional();

const budget = { tokens: limit(integer), cents: limit(integer) };

const quota = z.strictObject({
  rate: limit(integer),
  per: positive(duration).optional(),
  burst: positive(integer).optional(),
  running: limit(integer),
  waiting: limit(integer),
  storedBytes: limit(size),
  ...budget,
  budgetPeriod: positive(duration).optional(),
});

const byName = z.record(text, quota).default({});

export const quotasSchema = section({
  caller: quota.default({}),
  anonymous: quota.default({}),
  tenant: quota.default({}),
  skill: quota.default({}),
  agents: byName,
  tenants: byName,
  skills: byName,
  task: section({
    steps: integer.prefault(100_000),
    effects: integer.prefault(10_000),
    delegations: integer.prefault(1000),
    ...budget,
  }),
}) satisfies z.ZodType<QuotaConfig>;
