/** A run's side of an approval: the request that it opens, and the grant that it finds in its journal. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { EffectClass } from "../../agent/effect.js";
import type { JsonObject, Message } from "../../protocol/types.js";
import { isObject } from "../../protocol/values.js";
import { type Grant, slots, toGrant } from "../machine/slots.js";
import { isoTime } from "../machine/update.js";
import { diverged } from "../run/divergence.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";
import { canonicalJson, findEditProblem, toStoredSchema } from "../values/edits.js";

/** What an approver decides on. */
export interface ApprovalSubject {
  /** The effect's name. Absent for the whole skill, which comes with its message. */
  effect?: string;
  /** Defaults to the skill's. */
  class?: EffectClass;
  /** The handler's own arguments, without any edit. */
  args: unknown;
  message?: Message;
  editable?: StandardSchemaV1 | undefined;
}

/** A keyed hash that identifies this effect of this task with exactly these arguments. */
export function effectDigest(
  { engine, task }: Pick<Run, "engine" | "task">,
  purpose: "effect" | "approval",
  { effect, args }: ApprovalSubject,
): string {
  const { caller, owner } = task.principal;
  return engine.hash(canonicalJson([purpose, caller.tenant, owner, task.id, effect ?? null, args ?? null]));
}

/** A whole skill is approved on its message and the input that was kept with it, neither of which can change. */
const approvalId = (run: Run, subject: ApprovalSubject) =>
  // The prefix keeps an id from starting with a dash, which a command line would take for an option.
  `ap_${effectDigest(run, "approval", subject.message ? { args: null } : subject)}`;

export const findGrant = ({ journal }: Run, { effect }: ApprovalSubject): Grant | undefined =>
  toGrant(journal.get(slots.approval(effect))?.value);

/** Pauses the task if this effect was approved with other arguments. */
export function checkApprovedArgs(run: Run, label: string, subject: ApprovalSubject): void {
  const grant = findGrant(run, subject);
  if (grant && grant.id !== approvalId(run, subject))
    throw run.pause(
      diverged(label, `${label} has other args than were approved. Compute what can change inside a task.step`),
    );
}

/** Returns why the handler's own schema refuses an approved edit, if it does. */
export async function whyEditIsRefused(run: Run, subject: ApprovalSubject, edit: JsonObject) {
  const editable = editableSchema(run, subject);
  if (!editable) return "This effect is no longer editable";
  return run.hold(() => findEditProblem({ args: subject.args, editable }, edit, subject.editable));
}

/** Returns the JSON Schema of the effect's editable fields, if it has any. */
export function editableSchema(run: Run, { effect, args, editable }: ApprovalSubject): JsonObject | undefined {
  if (editable === undefined) return undefined;
  const stored = isObject(args) && toStoredSchema(editable);
  if (stored) return stored;
  throw run.authoringError(
    `The editable of the effect "${effect}" must be an object schema that converts to JSON Schema, such as z.object({ cents: z.int() }), and its args must be an object`,
  );
}

interface RequestOptions {
  approvers: number;
  /** When the handler's own time limit ends. */
  timeout: number | undefined;
  /** Why an earlier grant does not count. */
  problem: string | undefined;
}

export function approvalWaiting(run: Run, subject: ApprovalSubject, options: RequestOptions): Waiting {
  const { engine, task, waits } = run;
  const { effect, args, message } = subject;
  const { approvers, timeout, problem } = options;
  const slot = slots.approval(effect);
  const id = approvalId(run, subject);
  // The operator's limit holds too. If it comes first, the approval expires as any other does.
  const until = Math.min(timeout ?? Number.POSITIVE_INFINITY, waits.deadline(slot, engine.settings.deadlines.approval));
  const expiresAt = isoTime(until);
  return {
    wait: { kind: "approval", slot, until, id, timesOut: until === timeout || undefined },
    text: `${effect === undefined ? `The skill ${task.skill}` : `The effect "${effect}"`} is waiting for approval ${id}. A message cannot approve it.`,
    legate: { approval: { id, expiresAt } },
    approval: {
      id,
      taskId: task.id,
      caller: task.principal.caller,
      skill: task.skill,
      class: subject.class ?? task.effect,
      effect,
      args: args ?? null,
      message,
      approvers,
      editable: editableSchema(run, subject),
      problem,
      requestedAt: isoTime(engine.clock.now()),
      expiresAt,
    },
  };
}
