/** Transitions that record a task's effects, which are its changes to other systems. */
import type { Evidence } from "../../agent/effect.js";
import { A2AError } from "../../protocol/errors.js";
import { ONCE, releaseClaim, takeClaim } from "../../store/claims.js";
import { putEntry } from "../../store/journal.js";
import type { EffectCounts, TaskRecord } from "../../store/task-record.js";
import { deriveOutcome, flagUncompensated } from "./ending.js";
import { withoutBytes } from "./parsed-bytes.js";
import { type EffectState, slots } from "./slots.js";
import { andThen, isoTime, putInJournal, type TaskUpdate } from "./update.js";

type EffectStatus = Pick<Evidence, "status" | "compensation"> & Pick<EffectState, "harmless">;

/** What one effect contributes to its task's `effects` counts. */
function tally(effect: EffectStatus | undefined): EffectCounts {
  if (effect?.harmless) return { open: 0, happened: 0, compensable: Number(effect.status === "started") };
  return {
    open: Number(effect?.status === "started" || effect?.compensation === "started"),
    happened: Number(effect?.status === "happened"),
    compensable: Number(effect?.compensation === "pending"),
  };
}

/** Whether a stopping task must still resolve or compensate this effect. */
export const needsCleanup = (effect: EffectStatus): boolean => tally(effect).open + tally(effect).compensable > 0;

function withEvidence(
  task: TaskRecord,
  evidence: Evidence,
  before: EffectStatus | undefined,
  after: EffectStatus = evidence,
): TaskUpdate {
  const [counts, minus, plus] = [task.effects ?? tally(undefined), tally(before), tally(after)];
  const count = (name: keyof EffectCounts) => counts[name] - minus[name] + plus[name];
  return {
    task: { ...task, effects: { open: count("open"), happened: count("happened"), compensable: count("compensable") } },
    entries: after.harmless ? undefined : [{ evidence }],
  };
}

/**
 * Records an effect's new state in the journal, the caller-visible evidence and the audit log, and takes or releases
 * its `once` key. A compensation passes the `order` of the effect's result, so that the result keeps its place in a
 * replay.
 */
export function recordEffectState(
  task: TaskRecord,
  now: number,
  before: EffectState | undefined,
  after: EffectState,
  order?: number,
): TaskUpdate {
  const { name, key, status, compensation, once } = after;
  const slot = slots.effect(name);
  const stored: TaskUpdate =
    order === undefined
      ? putInJournal(withoutBytes(task, before), slot, after)
      : { task, changes: [putEntry(task.id, slot, { order, value: after })] };
  const holdsOnceKey = (state: EffectState | undefined) =>
    state !== undefined && state.status !== "not_happened" && state.compensation !== "done";
  const claims = [];
  if (once && holdsOnceKey(after) && !holdsOnceKey(before))
    claims.push(takeClaim({ key: once, holder: task.id, place: ONCE, at: now }));
  if (once && holdsOnceKey(before) && !holdsOnceKey(after)) claims.push(releaseClaim(once, task.id));
  // A delegation that is only saving its progress adds no evidence or audit record.
  const isSameAttempt = before?.status === "started" && status === "started" && before.startedAt === after.startedAt;
  if (isSameAttempt && before.result !== after.result) return stored;
  // Retrying an effect does not reset the crash count, since that effect may be what crashes the process.
  const crashes = before?.status === status && before.compensation === compensation ? task.crashes : undefined;
  const evidence = { name, key, status, at: isoTime(now), ...(compensation && { compensation }) };
  return andThen(stored, {
    ...withEvidence({ ...stored.task, crashes }, evidence, before, after),
    changes: claims,
    audit: [{ action: "effect", by: task.principal, task: task.id, detail: { key, status, compensation } }],
  });
}

/** A non-resumable skill counts as a single effect named after the skill. This records its start or its result. */
export function recordSkillEffect(task: TaskRecord, now: number, status: EffectStatus["status"]): TaskUpdate {
  const evidence = { name: task.skill, status, at: isoTime(now) };
  return withEvidence(task, evidence, status === "started" ? undefined : { status: "started" });
}

/** Records whether the open effects of a task with an unknown outcome happened. The task's A2A state does not change. */
export function settle(
  task: TaskRecord,
  now: number,
  finding: { happened: boolean; note: string },
  open: readonly EffectState[],
): TaskUpdate {
  if (task.outcome !== "unknown") {
    const actual = task.outcome ?? "still to come";
    throw new A2AError("CONFLICT", `Only an unknown outcome can be settled, and this task's is ${actual}`);
  }
  const counts = task.effects ?? tally(undefined);
  const effects = { ...counts, open: 0, happened: counts.happened + Number(finding.happened) };
  const outcome = deriveOutcome({ as: task.state === "TASK_STATE_CANCELED" ? "canceled" : "failed" }, { effects });
  return {
    task: { ...task, effects, outcome },
    entries: [{ settlement: { ...finding, at: isoTime(now) } }],
    changes: open.flatMap(({ once }) => (once && !finding.happened ? [releaseClaim(once, task.id)] : [])),
  };
}

/** Settles an unknown outcome once a late result has closed the task's last open effect. No handler runs to compensate. */
export function settleByLateResult(task: TaskRecord, now: number): TaskUpdate | undefined {
  if (task.outcome !== "unknown" || task.effects?.open || task.restored) return undefined;
  const note = "The effect's result arrived after the task had ended";
  const settled = settle(task, now, { happened: true, note }, []);
  const { outcome } = settled.task;
  const { tenant } = task.principal.caller;
  const audit = [{ action: "task.settle", tenant, task: task.id, detail: { happened: true, outcome } }];
  // `settle` counted the effect as happened, but so did the late result. Take only the outcome.
  const update = { ...settled, task: { ...task, outcome }, audit };
  return task.effects?.compensable ? flagUncompensated(update, now) : update;
}
