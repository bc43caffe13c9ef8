import type { Outcome } from "../../agent/effect.js";
import type { Session } from "../../gate/session.js";
import { readJournal } from "../../store/journal.js";
import type { EngineContext } from "../context.js";
import { taskNotFound } from "../errors.js";
import { settle } from "../machine/effects.js";
import { type EffectState, isEffectSlot } from "../machine/slots.js";
import { andThen } from "../machine/update.js";

/** Records an operator's finding on whether a task's unknown effects happened. If not, their `once` keys are released. */
export async function settleOutcome(
  { agent, ledger, store }: EngineContext,
  operator: Session,
  { taskId, happened, note }: { taskId: string; happened: boolean; note: string },
): Promise<{ outcome: Outcome | undefined }> {
  const known = await store.log.record(taskId);
  if (known?.agent !== agent.name || known.principal.caller.tenant !== operator.caller.tenant) throw taskNotFound();

  const journal = [...(await readJournal(store.database, taskId))];
  const effects = journal.flatMap(([slot, { value }]) => (isEffectSlot(slot) ? [value as EffectState] : []));
  const open = effects.filter(({ status }) => status === "started");
  const { task } = await ledger.change(known, (task, now) => {
    const update = settle(task, now, { happened, note }, open);
    const detail = { happened, outcome: update.task.outcome };
    return andThen({ task, audit: [{ action: "task.settle", by: operator, task: taskId, detail }] }, update);
  });
  return { outcome: task.outcome };
}
