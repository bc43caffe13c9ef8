/** `task.spend`: adds to what a task, its caller and its tenant have spent, and ends the task once a budget is exceeded. */
import type { Spending } from "../../agent/call-options.js";
import { addSpending } from "../../store/budgets.js";
import { newId } from "../../store/ids.js";
import { stop } from "../machine/ending.js";
import { revised } from "../machine/revise.js";
import { slots } from "../machine/slots.js";
import { andThen } from "../machine/update.js";
import type { Call } from "../run/call.js";
import type { Run } from "../run/run.js";
import { checkCallOptions } from "./option-names.js";

export function spend(run: Run, amount: Spending): Promise<void> {
  const { calls, journal, scope } = run;
  // Code that a replay skips has really spent the amount each time it runs, so it gets a new slot.
  const { isReplayed } = run.output;
  const name = isReplayed ? calls.numbered(scope.qualify("spend")).name : newId();
  const slot = slots.spend(name);
  return calls.start("spend", name, async (call) => {
    checkCallOptions(run, { kind: "spend", label: "task.spend" }, amount ?? null);
    const entry = journal.get(slot) ?? (await calls.perform("read", () => record(run, call, amount), { begun: true }));
    if (isReplayed) await calls.deliver(entry);
  });
}

/** One commit stores the amount, adds it to the shared totals, and stops the task if it is over a budget. */
async function record(run: Run, call: Call, { tokens = 0, cents = 0 }: Spending) {
  const { engine, journal, leased } = run;
  const amount = { tokens, cents };
  const budgets = await engine.gate
    .chargeBudgets(leased, amount)
    .catch((error) => Promise.reject(run.handleFailure(error)));
  return journal.put(slots.spend(call.name), amount, (task, now) => {
    const spent = addSpending(task.spent, amount);
    const charged = { task: revised(task, { spent }), changes: budgets.changes };
    const text = budgets.exceeded(spent);
    return text ? andThen(charged, stop(charged.task, now, { as: "failed", text })) : charged;
  });
}
