/** Makes an effect, or a whole skill, wait until policy allows it. Policy may require an approval or more scopes. */
import type { Admitted } from "../../gate/gate.js";
import type { PolicyRequest, PolicyVerdict } from "../../gate/policy.js";
import { hasScopes } from "../../gate/scopes.js";
import type { JsonObject } from "../../protocol/types.js";
import { findClaims } from "../../store/claims.js";
import { denialText } from "../machine/denial.js";
import { isSuperseded } from "../machine/inbox.js";
import { isDenied, isTimedOut, type Refusal, slots } from "../machine/slots.js";
import { type Call, callLabel } from "../run/call.js";
import { Halt } from "../run/halt.js";
import type { Run } from "../run/run.js";
import type { Waiting } from "../run/waits.js";
import { withEdit } from "../values/edits.js";
import { toJson } from "../values/serialize.js";
import { type ApprovalSubject, approvalWaiting, checkApprovedArgs, findGrant, whyEditIsRefused } from "./approval.js";
import { credentialWaiting } from "./credential.js";
import { REFUSALS } from "./refusals.js";

export interface EffectRequest {
  subject: ApprovalSubject & { effect: string };
  question: Pick<PolicyRequest, "action" | "effect" | "args" | "peer" | "tool">;
  /** Absent for a relay's message, which is no call of a handler. */
  call?: Call;
  /** The `once` claim that the effect will take. */
  once?: string | undefined;
  /** Milliseconds to wait for the approval or the scopes. */
  timeout?: number | undefined;
  onDenied?: "throw" | undefined;
}

export interface Authorization {
  /** Why the effect must not begin. The handler may catch this. */
  refused?: Refusal;
  /** The approved changes to the effect's arguments. */
  edit?: JsonObject | undefined;
}

/**
 * Resolves when a new effect may begin, or is refused for a reason that the handler may catch. A denial ends the task,
 * unless the call has `onDenied`. Policy is asked again after each wait, so a changed rule applies.
 */
export async function authorize(run: Run, request: EffectRequest): Promise<Authorization> {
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
    const refused = refusalIn(run, slot, request);
    if (refused) return { refused };
    if (subject.class !== "read" && call && isSuperseded(run.task, call)) return { refused: REFUSALS.SUPERSEDED };
    const { edit } = findGrant(run, subject) ?? {};
    const problem = edit && (await whyEditIsRefused(run, subject, edit));
    const { question } = request;
    const verdict = await askPolicy(
      run,
      edit && !problem ? { ...question, args: withEdit(question.args, edit) } : question,
      request,
    );
    if (verdict.denied) return { refused: { code: "DENIED", message: verdict.denied, reason: verdict.denied } };
    // Nobody is asked to approve what would be refused anyway.
    if (once && (verdict.review || verdict.scopes)) {
      const claims = await run.hold(() => findClaims(run.engine.store.database, [once]));
      if (claims.length > 0) return { refused: REFUSALS.ALREADY_CLAIMED };
    }
    // An edit that arrived meanwhile has not been judged.
    if (findGrant(run, subject)?.edit !== edit) continue;
    checkApprovedArgs(run, label, subject);
    const until = () =>
      call && timeout !== undefined ? waits.timeout(call, slots.approval(subject.effect), timeout) : undefined;
    const waiting = unmetRequirement(run, verdict, subject, { timeout: until, problem });
    if (!waiting) return { edit };
    // No approval opens while a message is unread, even for a read. The message may have come while policy was asked.
    if (call && isSuperseded(run.task, call)) return { refused: REFUSALS.SUPERSEDED };
    slot = waiting.wait.slot;
    if (request.onDenied && waiting.wait.kind === "approval")
      waiting.wait = { ...waiting.wait, timesOut: true, throwsOnDenial: true };
    if (!refusalIn(run, slot, request)) await waits.wait(call, waiting);
  }
}

/** The refusal for a wait that ended in a denial or a timeout. */
function refusalIn({ engine, journal }: Run, slot: string, { onDenied, timeout }: EffectRequest): Refusal | undefined {
  const value = journal.get(slot)?.value;
  if (isDenied(value)) return { code: "DENIED", message: denialText(value.reason), reason: value.reason };
  if (!isTimedOut(value)) return undefined;
  const expired = onDenied && (timeout === undefined || timeout > engine.settings.deadlines.approval);
  return expired ? REFUSALS.EXPIRED : REFUSALS.NOT_APPROVED;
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
    if (run.calls.responsesStored) await run.calls.responsesStored;
    await run.queue.last();
  } while (call.lost);
}

/** A denial ends the task, whatever the handler catches. With `onDenied`, one that policy decided is returned. */
async function askPolicy(
  run: Run,
  about: EffectRequest["question"],
  { call, onDenied }: EffectRequest,
): Promise<PolicyVerdict> {
  const { engine, skill, task } = run;
  // An effect that the handler made before it returned still runs.
  if (!run.is("running", "completing")) throw new Halt();
  const question = { ...about, call: call?.name, principal: task.principal, skill, acts: true, task: task.id };
  const verdict = await run.hold(() => engine.gate.evaluate(question));
  // A caller who is blocked, or a skill that is switched off, must not go on.
  const isReturned = onDenied && !verdict.unavailable && !engine.gate.stopReason(task.principal, skill.id);
  if (verdict.denied && !isReturned && !(verdict.unavailable && run.defer(new Error(verdict.denied))))
    run.stop({ as: "rejected", text: verdict.denied });
  if (!run.is("running", "completing")) throw new Halt();
  return verdict;
}

/**
 * The wait for the first requirement of a verdict that is not met yet. `timeout` returns the handler's own time limit.
 * `problem` says why the edit that was approved cannot be used.
 */
function unmetRequirement(
  run: Run,
  { review, approvers = 1, scopes }: PolicyVerdict,
  subject: ApprovalSubject,
  { timeout, problem }: { timeout?: () => number | undefined; problem?: string | undefined } = {},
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
  const grant = findGrant(run, subject);
  if (!problem && (!review || (grant?.approvers ?? 0) >= approvers)) return undefined;
  const why = problem ?? (grant && `Policy now requires ${approvers} approvers`);
  return approvalWaiting(run, subject, { approvers, timeout: timeout?.(), problem: why });
}
