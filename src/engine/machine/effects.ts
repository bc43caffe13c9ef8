/** Transitions that record what a task did to the outside world. */
import type { EffectRefused, Evidence } from "../../agent/effect.js";
import { A2AError } from "../../protocol/errors.js";
import { ONCE, releaseClaim, takeClaim } from "../../store/claims.js";
import type { EffectCounts, TaskRecord } from "../../store/task-record.js";
import { outcomeOf } from "./ending.js";
import { andThen, isoTime, journaled, type Step } from "./step.js";

/** An effect in the journal. */
export interface EffectState extends Pick<Evidence, "name" | "compensation"> {
  key: string;
  status: "started" | "happened" | "not_happened";
  /** When the latest attempt began, or a time shortly after. */
  startedAt: number;
  /** The claim that it holds, as a keyed hash. */
  once?: string | undefined;
  result?: unknown;
  /** Why its result could not be stored. */
  mistake?: string | undefined;
  /** For a delegation: who was asked, and the id of the task that they made. */
  delegation?: { peer: string; task?: string | undefined } | undefined;
  /** A delegation to a peer that only reads. It bears on no outcome, but a task that stops must still take it back. */
  harmless?: true;
  refusal?: Pick<EffectRefused, "message" | "code">;
}

export const effectSlot = (name: string): string => `effect:${name}`;

type Standing = Pick<Evidence, "status" | "compensation"> & Pick<EffectState, "harmless">;

function weigh(effect: Standing | undefined): EffectCounts {
  if (effect?.harmless) return { open: 0, happened: 0, compensable: Number(effect.status === "started") };
  return {
    open: Number(effect?.status === "started" || effect?.compensation === "started"),
    happened: Number(effect?.status === "happened"),
    compensable: Number(effect?.compensation === "pending"),
  };
}

/** Whether a task that is stopping has something left to do about this effect. */
export const needsAttention = (effect: Standing): boolean => weigh(effect).open + weigh(effect).compensable > 0;

function withEvidence(
  task: TaskRecord,
  evidence: Evidence,
  before: Standing | undefined,
  after: Standing = evidence,
): Step {
  const [counts, minus, plus] = [task.effects ?? weigh(undefined), weigh(before), weigh(after)];
  const count = (name: keyof EffectCounts) => counts[name] - minus[name] + plus[name];
  return {
    task: { ...task, effects: { open: count("open"), happened: count("happened"), compensable: count("compensable") } },
    entries: after.harmless ? undefined : [{ evidence }],
  };
}

/** Moves an effect from one state to the next: in the journal, in the evidence and in the audit log. */
export function moveEffect(task: TaskRecord, now: number, before: EffectState | undefined, after: EffectState): Step {
  const { name, key, status, compensation, once } = after;
  const stored = journaled(task, effectSlot(name), after);
  const held = (state: EffectState | undefined) => state !== undefined && state.status !== "not_happened";
  const claims = [];
  if (once && held(after) && !held(before))
    claims.push(takeClaim({ key: once, holder: task.id, place: ONCE, at: now }));
  if (once && held(before) && !held(after)) claims.push(releaseClaim(once, task.id));
  // A delegation that only notes how far it has come has nothing new to show.
  if (
    before?.status === "started" &&
    status === "started" &&
    before.startedAt === after.startedAt &&
    before.result !== after.result
  )
    return stored;
  // Another attempt at the same effect is no progress: it may be the very thing that stops the process.
  const crashes = before?.status === status && before.compensation === compensation ? task.crashes : undefined;
  const evidence = { name, key, status, at: isoTime(now), ...(compensation && { compensation }) };
  return andThen(stored, {
    ...withEvidence({ ...stored.task, crashes }, evidence, before, after),
    changes: claims,
    audit: [{ action: "effect", by: task.principal, task: task.id, detail: { key, status, compensation } }],
  });
}

/** A skill that cannot be replayed is one effect, named after it. This marks it begun, then finished. */
export function moveSkillEffect(task: TaskRecord, now: number, status: Standing["status"]): Step {
  return withEvidence(
    task,
    { name: task.skill, status, at: isoTime(now) },
    status === "started" ? undefined : { status: "started" },
  );
}

/** Records an operator's finding on a task whose outcome is unknown. Its A2A state stays as it is. */
export function settle(
  task: TaskRecord,
  now: number,
  finding: { happened: boolean; note: string },
  open: readonly EffectState[],
): Step {
  if (task.outcome !== "unknown" || !task.effects) {
    throw new A2AError(
      "CONFLICT",
      `Only an unknown outcome can be settled, and this task's is ${task.outcome ?? "still to come"}`,
    );
  }
  const effects = { ...task.effects, open: 0, happened: task.effects.happened + Number(finding.happened) };
  const outcome = outcomeOf({ as: task.state === "TASK_STATE_CANCELED" ? "canceled" : "failed" }, effects);
  return {
    task: { ...task, effects, outcome },
    entries: [{ settlement: { ...finding, at: isoTime(now) } }],
    changes: open.flatMap(({ once }) => (once && !finding.happened ? [releaseClaim(once, task.id)] : [])),
  };
}
