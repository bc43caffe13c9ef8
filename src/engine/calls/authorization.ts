/** Makes an effect, or a whole skill, wait until policy allows it. Policy may require an approval or more scopes. */
import canonicalize from "canonicalize";
import type { EffectClass } from "../../agent/effect.js";
import type { Admitted } from "../../gate/gate.js";
import type { PolicyRequest, PolicyVerdict } from "../../gate/policy.js";
import { hasScopes } from "../../gate/scopes.js";
import type { Message } from "../../protocol/types.js";
import { findClaims } from "../../store/claims.js";
import { isSuperseded } from "../machine/inbox.js";
import { isTimedOut, slots } from "../machine/slots.js";
import { isoTime } from "../machine/update.js";
import { type Call, callLabel } from "../run/call.js";
import { diverged } from "../run/divergence.js";
import { Halt } from "../run/halt.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";
import { toJson } from "../values/serialize.js";
import { credentialWaiting } from "./credential.js";

/** What an approver decides on. */
export interface ApprovalSubject {
  /** The effect's name. Absent for the whole skill, which comes with its message. */
  effect?: string;
  /** Defaults to the skill's. */
  class?: EffectClass;
  args: unknown;
  message?: Message;
}

export interface EffectRequest {
  subject: ApprovalSubject & { effect: string };
  question: Pick<PolicyRequest, "action" | "effect" | "args" | "peer" | "tool">;
  /** Absent for a relay's message, which is no call of a handler. */
  call?: Call;
  /** The `once` claim that the effect will take. */
  once?: string | undefined;
  /** Milliseconds to wait for the approval or the scopes. */
  timeout?: number | undefined;
}

/** A keyed hash that identifies this effect of this task with exactly these arguments. */
export function effectDigest(
  { engine, task }: Pick<Run, "engine" | "task">,
  purpose: "effect" | "approval",
  { effect, args }: ApprovalSubject,
): string {
  const { caller, owner } = task.principal;
  return engine.hash(canonical([purpose, caller.tenant, owner, task.id, effect ?? null, args ?? null]));
}

const canonical = canonicalize as unknown as (value: unknown) => string;

/** A whole skill is approved on its message and the input that was kept with it, neither of which can change. */
const approvalId = (run: Run, subject: ApprovalSubject) =>
  // The prefix keeps an id from starting with a dash, which a command line would take for an option.
  `ap_${effectDigest(run, "approval", subject.message ? { args: null } : subject)}`;

/** Pauses the task if this effect was approved with other arguments. */
export function checkApprovedArgs(run: Run, label: string, subject: ApprovalSubject): void {
  const given = run.journal.get(slots.approval(subject.effect))?.value;
  if (typeof given === "string" && given !== approvalId(run, subject))
    throw run.pause(
      diverged(label, `${label} has other args than were approved. Compute what can change inside a task.step`),
    );
}

/**
 * Resolves when a new effect may begin, or is refused for a reason that the handler may catch. A denial ends the task.
 * Policy is asked again after each wait, so a changed rule applies.
 */
export async function authorize(
  run: Run,
  request: EffectRequest,
): Promise<"ALREADY_CLAIMED" | "NOT_APPROVED" | "SUPERSEDED" | undefined> {
  const { journal, waits } = run;
  const { call, subject, once, timeout } = request;
  const label = call?.label ?? callLabel("effect", subject.effect);
  if (!run.is("running")) {
    // The effect will not begin. It is still registered as held, so that a pause can name it.
    await journal.whenAllReached(label);
    throw new Halt();
  }
  /** The slot of the wait that ended last. */
  let slot: string = slots.approval(subject.effect);
  for (;;) {
    if (call) await mayBegin(run, call);
    if (isTimedOut(journal.get(slot)?.value)) return "NOT_APPROVED";
    if (subject.class !== "read" && call && isSuperseded(run.task, call)) return "SUPERSEDED";
    const verdict = await askPolicy(run, request.question);
    // Nobody is asked to approve what would be refused anyway.
    if (once && (verdict.review || verdict.scopes)) {
      const claims = await run.hold(() => findClaims(run.engine.store.database, [once]));
      if (claims.length > 0) return "ALREADY_CLAIMED";
    }
    checkApprovedArgs(run, label, subject);
    const until = () =>
      call && timeout !== undefined ? waits.timeout(call, slots.approval(subject.effect), timeout) : undefined;
    const waiting = unmetRequirement(run, verdict, subject, until);
    if (!waiting) return undefined;
    // No approval opens while a message is unread, even for a read. The message may have come while policy was asked.
    if (call && isSuperseded(run.task, call)) return "SUPERSEDED";
    slot = waiting.wait.slot;
    if (!isTimedOut(journal.get(slot)?.value)) await waits.wait(call, waiting);
  }
}

/** Resolves once the skill's handler may start. */
export async function awaitSkillAuthorization(run: Run, { verdict, input, message }: Admitted): Promise<void> {
  const subject = { args: toJson(input), message };
  for (
    let waiting = unmetRequirement(run, verdict, subject);
    waiting;
    waiting = unmetRequirement(run, verdict, subject)
  )
    await run.waits.wait(undefined, waiting);
}

/** Waits for replay to finish: the handler must reach its stored effects, and a stored result may make this call lose a race. */
async function mayBegin(run: Run, call: Call): Promise<void> {
  do {
    await call.untilWanted();
    await run.journal.whenAllReached(call.label);
    await run.queue.last();
  } while (call.lost);
}

/** A denial ends the task, whatever the handler catches. */
async function askPolicy(run: Run, about: EffectRequest["question"]): Promise<PolicyVerdict> {
  const { engine, skill, task } = run;
  // An effect that the handler made before it returned still runs.
  if (!run.is("running", "completing")) throw new Halt();
  const question = { ...about, principal: task.principal, skill, acts: true, task: task.id };
  const verdict = await run.hold(() => engine.gate.evaluate(question));
  if (verdict.denied && !(verdict.unavailable && run.defer(new Error(verdict.denied))))
    run.stop({ as: "rejected", text: verdict.denied });
  if (!run.is("running", "completing")) throw new Halt();
  return verdict;
}

/** The wait for the first requirement of a verdict that is not met yet. `timeout` returns the handler's own time limit. */
function unmetRequirement(
  run: Run,
  { review, scopes }: PolicyVerdict,
  subject: ApprovalSubject,
  timeout?: () => number | undefined,
): Waiting | undefined {
  const { journal, task } = run;
  const isGiven = (slot: string) => journal.has(slot) && !isTimedOut(journal.get(slot)?.value);
  if (scopes && !hasScopes(task.principal.caller, scopes)) {
    const name = `policy:${subject.effect ?? ""}:${scopes.join(" ")}`;
    const slot = slots.credential(name);
    if (!isGiven(slot)) {
      const [waiting, until] = [credentialWaiting(run, slot, { kind: "credential", name, scopes }), timeout?.()];
      return until === undefined ? waiting : { ...waiting, wait: { ...waiting.wait, until, timesOut: true } };
    }
  }
  return review && !isGiven(slots.approval(subject.effect)) ? approvalWaiting(run, subject, timeout?.()) : undefined;
}

function approvalWaiting(run: Run, subject: ApprovalSubject, timeout: number | undefined): Waiting {
  const { engine, task, waits } = run;
  const { effect, args, message } = subject;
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
      requestedAt: isoTime(engine.clock.now()),
      expiresAt,
    },
  };
}
