/** Stores an effect's result that arrives after its run has lost the task's lease, since no other node can know it. */
import { setTimeout as sleep } from "node:timers/promises";
import { readEntry } from "../../store/journal.js";
import type { TaskRecord } from "../../store/task-record.js";
import { isUnavailable } from "../errors.js";
import { recordEffectState, recordSkillEffect, settleByLateResult } from "../machine/effects.js";
import { type EffectState, slots } from "../machine/slots.js";
import { andThen, type TaskUpdate, type Transition } from "../machine/update.js";
import { holdsLease } from "../run/fence.js";
import type { Run } from "../run/run.js";

const RETRY_MS = 250;
/** About fifteen minutes. */
const MAX_OUTAGE_TRIES = 3600;

export function storeLateResult(run: Run, happened: EffectState): Promise<void> {
  return storeWhenUnleased(run, happened.name, async ({ id }) => {
    const stored = (await readEntry(run.engine.store.database, id, slots.effect(happened.name)))?.value;
    if (stored?.status !== "started" || stored.key !== happened.key) return undefined;
    return (task, now) => recordEffectState(task, now, stored, { ...happened, once: stored.once });
  });
}

/** The same for a skill that cannot be replayed, whose whole handler counts as one effect. */
export function storeLateReturn(run: Run): Promise<void> {
  return storeWhenUnleased(run, run.task.skill, async () => (task, now) => {
    // Until the task has ended, a task with no open effect would be run again.
    return task.outcome ? recordSkillEffect(task, now, "happened") : undefined;
  });
}

/**
 * `prepare` returns the transition that stores the result, or nothing if the effect has one by now. While another run
 * holds the task, this waits: that run either finds the result itself, or leaves the effect open.
 */
async function storeWhenUnleased(
  run: Run,
  effect: string,
  prepare: (task: TaskRecord) => Promise<Transition | undefined>,
): Promise<void> {
  const { ledger, log, store } = run.engine;
  const about = { task: run.task.id, effect };
  for (let outages = 0; ; await sleep(RETRY_MS, undefined, { ref: false })) {
    try {
      const known = await store.log.record(run.task.id);
      const storeResult = known?.effects?.open ? await prepare(known) : undefined;
      if (!known || !storeResult) return log.warn(about, "an effect returned late, after its outcome had been decided");
      if (known.node && !holdsLease(run, known)) continue;
      let step: TaskUpdate | undefined;
      const ifUnchanged: Transition = (task, now) => {
        step = task.version === known.version ? storeResult(task, now) : undefined;
        return step && andThen(step, settleByLateResult(step.task, now));
      };
      await ledger.change(known, ifUnchanged, true);
      if (step) return log.warn(about, "an effect returned after its run had lost the task, and its result was kept");
    } catch (err) {
      // An outage is a common reason for losing the task, so it is waited out.
      if (isUnavailable(err) && ++outages <= MAX_OUTAGE_TRIES) continue;
      return log.error({ ...about, err }, "an effect happened, but its result came late and could not be stored");
    }
  }
}
