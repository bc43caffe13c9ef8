/** Holds an effect, or a whole skill, until what policy asks for has been given. */
import canonicalize from "canonicalize";
import type { EffectClass } from "../../agent/effect.js";
import type { Verdict } from "../../gate/policy.js";
import { holds } from "../../gate/scopes.js";
import type { Message } from "../../protocol/types.js";
import { copy } from "../content.js";
import { credentialSlot } from "../links.js";
import { isoTime } from "../machine/step.js";
import type { Run } from "../run/run.js";
import { credentialWaiting } from "./credential.js";

export interface Subject {
  /** The effect's name. Absent for the whole skill, which comes with its message. */
  effect?: string;
  /** Defaults to the skill's. */
  class?: EffectClass;
  args: unknown;
  message?: Message;
}

/** Stands for this effect of this task with exactly these arguments, and for nothing else. */
export function digestOf(
  { engine, task }: Pick<Run, "engine" | "task">,
  purpose: "effect" | "approval",
  { effect, args }: Subject,
): string {
  const { caller, owner } = task.principal;
  return engine.hash(canonical([purpose, caller.tenant, owner, task.id, effect ?? null, args ?? null]));
}

const canonical = canonicalize as unknown as (value: unknown) => string;
const approvalSlot = (effect: string | undefined) => (effect === undefined ? "approval" : `approval:${effect}`);

/** Whether an approval was asked for or given on other arguments than these. */
export function differsFromApproved(run: Run, subject: Subject): boolean {
  const slot = approvalSlot(subject.effect);
  const pending = run.task.waits?.find((wait) => wait.slot === slot);
  const id = run.calls.journal.get(slot)?.value ?? (pending?.kind === "approval" ? pending.id : undefined);
  return id !== undefined && id !== approvalId(run, subject);
}

/** A whole skill is approved on its message, which cannot change. Its input could: a schema may fill in the time. */
const approvalId = (run: Run, subject: Subject) =>
  // The prefix keeps an id from starting with a dash, which a command line would take for an option.
  `ap_${digestOf(run, "approval", subject.message ? { args: null } : subject)}`;

/** Resolves once the subject is cleared and may begin. If it is not cleared, the task waits and this never settles. */
export async function clearance(run: Run, { review, scopes }: Verdict, subject: Subject): Promise<void> {
  const { calls, engine, task } = run;
  const { effect, message } = subject;
  if (scopes && !holds(task.principal.caller, scopes)) {
    const name = `policy:${effect ?? ""}:${scopes.join(" ")}`;
    const slot = credentialSlot(name);
    if (!calls.journal.has(slot))
      return calls.waits.add({ ...credentialWaiting(run, slot, { kind: "credential", name, scopes }), call: effect });
  }

  const slot = approvalSlot(effect);
  if (!review || calls.journal.has(slot)) return effect === undefined ? undefined : calls.mayBegin(effect);
  const id = approvalId(run, subject);
  const until = calls.waits.deadline(slot, engine.settings.deadlines.approval);
  const expiresAt = isoTime(until);
  const requestedAt = isoTime(engine.clock.now());
  const { caller } = task.principal;
  return calls.waits.add({
    wait: { kind: "approval", slot, until, id },
    call: effect,
    text: `${effect === undefined ? `The skill ${task.skill}` : `The effect "${effect}"`} is waiting for approval ${id}. A message cannot approve it.`,
    legate: { approval: { id, expiresAt } },
    approval: {
      id,
      taskId: task.id,
      caller,
      skill: task.skill,
      class: subject.class ?? task.effect,
      effect,
      args: copy(subject.args),
      message,
      requestedAt,
      expiresAt,
    },
  });
}
