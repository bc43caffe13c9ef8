/** The budgets that `task.spend` counts against: the task's own, and the shared ones of its caller, tenant and skill. */
import { addSpending, type BudgetPeriod, chargeBudget, readSpent, type Spent } from "../../store/budgets.js";
import type { Change, Database } from "../../store/database.js";
import type { UsageScope } from "../../store/usage.js";
import type { Budget, Quota } from "./config.js";

const DAY_MS = 86_400_000;

export const BUDGET_UNITS = ["tokens", "cents"] as const;

export const hasBudget = ({ tokens, cents }: Budget): boolean => (tokens ?? cents) !== undefined;

/** Periods are counted from the epoch, so all nodes agree on them, and a day begins at midnight UTC. */
export function currentPeriod(agent: string, holder: UsageScope, quota: Quota, now: number): BudgetPeriod {
  const { budgetPeriod = DAY_MS } = quota;
  return { agent, holder, endsAt: (Math.floor(now / budgetPeriod) + 1) * budgetPeriod };
}

/** What one call of `task.spend` commits, and whether it may go on. */
export interface BudgetCharge {
  changes: Change[];
  /** Returns why the task must end, given its own total. */
  exceeded(task: Spent): string | undefined;
}

export interface SharedBudget {
  period: BudgetPeriod;
  budget: Budget;
  /** Called if the amount uses up the budget. */
  usedUp(): void;
}

/** Reads the shared totals, which include every amount that any node has committed. */
export async function prepareCharge(
  database: Database,
  { node, amount, own, shared }: { node: string; amount: Spent; own: Budget; shared: SharedBudget[] },
): Promise<BudgetCharge> {
  let sharedReason: string | undefined;
  for (const { period, budget, usedUp } of shared) {
    const total = addSpending(await readSpent(database, period), amount);
    if (BUDGET_UNITS.some((unit) => total[unit] >= (budget[unit] ?? Infinity))) usedUp();
    const unit = exceededUnit(total, budget);
    const { kind } = period.holder;
    const whose = kind === "anonymous" ? "Anonymous callers have spent their" : `This ${kind} has spent its`;
    const renewal = new Date(period.endsAt).toISOString();
    sharedReason ??= unit && `${whose} budget of ${budget[unit]} ${unit}, which is renewed at ${renewal}`;
  }
  return {
    changes: shared.map(({ period }) => chargeBudget(period, node, amount)),
    exceeded(spent) {
      const unit = exceededUnit(spent, own);
      if (!unit) return sharedReason;
      return `The task has spent ${spent[unit]} ${unit}, over its budget of ${own[unit]}, which quotas.task.${unit} sets`;
    },
  };
}

const exceededUnit = (spent: Spent, budget: Budget) =>
  BUDGET_UNITS.find((unit) => spent[unit] > (budget[unit] ?? Infinity));
