/** Stores what callers, tenants and skills have spent in the current period of their budgets. */
import { hash } from "node:crypto";
import sql from "sql-template-tag";
import type { Change, Database } from "./database.js";
import type { Storage } from "./store.js";
import type { UsageScope } from "./usage.js";

export interface Spent {
  tokens: number;
  cents: number;
}

/** One period of one budget. */
export interface BudgetPeriod {
  agent: string;
  holder: UsageScope;
  endsAt: number;
}

/** Cents are counted in whole millionths, so that a sum of fractions is exact. */
const MICROS = 1e6;

export const addSpending = (total: Spent | undefined, { tokens, cents }: Spent): Spent => ({
  tokens: (total?.tokens ?? 0) + Math.ceil(tokens),
  cents: Math.round(((total?.cents ?? 0) + cents) * MICROS) / MICROS,
});

/** A digest, so that the table names no caller or tenant. */
const holderKey = ({ agent, holder }: BudgetPeriod) =>
  hash("sha256", JSON.stringify([agent, holder.kind, holder.key]), "base64url").slice(0, 22);

/** Each node adds to a row of its own, so that nodes never wait for one another's locks. */
export function chargeBudget(period: BudgetPeriod, node: string, { tokens, cents }: Spent): Change {
  return {
    query: sql`
      INSERT INTO budgets (holder, ends_at, node, tokens, microcents)
      VALUES (${holderKey(period)}, ${period.endsAt}, ${node}, ${Math.ceil(tokens)}, ${Math.round(cents * MICROS)})
      ON CONFLICT (holder, ends_at, node) DO UPDATE
      SET tokens = budgets.tokens + excluded.tokens, microcents = budgets.microcents + excluded.microcents`,
  };
}

export async function readSpent(database: Database, period: BudgetPeriod): Promise<Spent> {
  const [row] = await database.read<{ tokens: number | null; microcents: number | null }>(sql`
    SELECT CAST(sum(tokens) AS BIGINT) AS tokens, CAST(sum(microcents) AS BIGINT) AS microcents
    FROM budgets WHERE holder = ${holderKey(period)} AND ends_at = ${period.endsAt}`);
  return { tokens: row?.tokens ?? 0, cents: (row?.microcents ?? 0) / MICROS };
}

export async function dropEndedPeriods({ database, commits }: Storage, now: number): Promise<void> {
  const ended = await database.read(sql`SELECT 1 FROM budgets WHERE ends_at < ${now} LIMIT 1`);
  if (ended.length > 0) await commits.commit([{ query: sql`DELETE FROM budgets WHERE ends_at < ${now}` }]);
}
