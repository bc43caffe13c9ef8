import type { HostedSkill } from "../agent/agent.js";
import { readInput } from "../agent/input.js";
import { skillForTask } from "../agent/versions.js";
import { A2AError } from "../protocol/errors.js";
import type { Message, SendMessageRequest } from "../protocol/types.js";
import type { Principal } from "../store/audit-record.js";
import type { TaskRecord } from "../store/task-record.js";
import type { UsageScope } from "../store/usage.js";
import { AccessChecks, type AccessOptions } from "./access.js";
import { requireValidInput, withAnswer } from "./input.js";
import { checkInputModes, checkOutputModes } from "./modes.js";
import { type PolicyRequest, type PolicyVerdict, type SkillPolicyRequest, skillStartRequest } from "./policy.js";
import type { QuotaHold } from "./quotas/allowance.js";
import type { Quotas } from "./quotas/quotas.js";
import { policyDenied, rejectEmbeddedCredential, requireAllowedNow } from "./refusals.js";
import { requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

export interface GateOptions extends AccessOptions {
  quotas: Quotas;
  /** Returns a task's validated input. Operations on a task use it as `args`, so that rules can always read it. */
  readTaskInput(task: TaskRecord): Promise<unknown>;
}

/** A message that has passed every check. */
export interface Admitted {
  skill: HostedSkill;
  message: Message;
  input: unknown;
  verdict: PolicyVerdict;
}

/** Checks return a promise only when they must wait, which keeps the common path synchronous. */
type MaybePromise<T> = T | Promise<T>;

const andThen = <T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> =>
  value instanceof Promise ? value.then(next) : next(value);

/** Authorizes an authenticated request: checks its skill, scopes, input, policy and quotas. */
export class Gate extends AccessChecks<GateOptions> {
  /** Evaluates policy for something that a running task is about to do. */
  evaluate(policyRequest: PolicyRequest): MaybePromise<PolicyVerdict> {
    const { principal, skill } = policyRequest;
    const denied = this.stopReason(principal, skill?.id);
    return denied ? { denied } : this.options.evaluator.evaluate(policyRequest);
  }

  /** Whether `evaluate` would allow this with no audit record or service call. Pure, so a transition may call it. */
  allowsWithoutRecord(policyRequest: PolicyRequest): boolean {
    const { principal, skill } = policyRequest;
    return !this.stopReason(principal, skill?.id) && this.options.evaluator.allowsWithoutRecord(policyRequest);
  }

  /** Checks a message that starts a new task or asks for a reply. */
  admit(session: Session, action: string, request: SendMessageRequest): MaybePromise<Admitted> {
    const { message } = request;
    rejectEmbeddedCredential(message, session);
    const named = this.agent.upstream?.skills ? undefined : message.metadata?.skillId;
    if (named != null || !this.agent.route) return this.admitToSkill(named, session, action, request);
    const routed = Promise.resolve(this.agent.route(message, session.caller));
    return routed.then((name) => this.admitToSkill(name, session, action, request));
  }

  /** Reserves quota for a new task. Returns a promise if it must query the store, with the error if a quota is full. */
  reserve(
    principal: Principal,
    { skill, message }: Admitted,
    hold: QuotaHold,
  ): Promise<A2AError | undefined> | undefined {
    return this.options.quotas.reserve(principal, skill.id, message, hold);
  }

  /** The most tasks that may run at once for this agent, tenant or skill. */
  runningQuota(kind: UsageScope["kind"], name: string): number {
    return this.options.quotas.runningLimit(kind, name);
  }

  /** Repeats the checks before a task resumes, since access may have changed. An expired credential still passes. */
  async readmit(task: TaskRecord, skill: HostedSkill, message: Message, input: unknown): Promise<Admitted> {
    const { principal } = task;
    this.checkUsable(principal, skill);
    if (!(await this.isActive(principal))) {
      throw new A2AError("PERMISSION_DENIED", "The credential that started this task has been revoked");
    }
    return this.authorize(skillStartRequest(principal, task.action, skill, input, task.id), message);
  }

  /** Checks an operation other than sending a message. The caller is already known to own `task`, if there is one. */
  permit(session: Session, action: string, task?: TaskRecord): MaybePromise<void> {
    if (task) this.checkScopes(session.caller, task);
    if (action === "a2a.task.cancel" && task?.effect !== "read") requireScopes(session.caller, ["legate.cancel"]);
    const { evaluator, readTaskInput } = this.options;
    const policyRequest = this.toPolicyRequest(session, action, task);
    const verdict =
      task && evaluator.readsArgs(policyRequest)
        ? readTaskInput(task).then((args) => evaluator.evaluate({ ...policyRequest, args }))
        : evaluator.evaluate(policyRequest);
    return andThen(verdict, (verdict) => requireAllowedNow(verdict, session));
  }

  /** Checks a follow-up message from the task's owner. The skill's `authorize` runs later, when the task resumes. */
  async admitFollowUp(session: Session, action: string, task: TaskRecord, message: Message): Promise<void> {
    const { evaluator, quotas, readTaskInput } = this.options;
    const skill = skillForTask(this.agent, task);
    rejectEmbeddedCredential(message, session);
    if (skill) this.checkUsable(session, skill);
    // A question can always be answered with text or JSON, whatever the skill's input modes are.
    checkInputModes([...new Set([...(skill?.inputModes ?? []), "text/plain", "application/json"])], message);

    const policyRequest = this.toPolicyRequest(session, action, task);
    const args = evaluator.readsArgs(policyRequest) ? await readTaskInput(task) : undefined;
    const {
      denied,
      review,
      approvers = 1,
      scopes,
    } = await evaluator.evaluate({ ...policyRequest, args: withAnswer(args, message) });
    // A review or scope that policy also requires of the task is awaited when the task resumes. One that applies only
    // to this message cannot be awaited, so the message is rejected.
    const taskRules =
      review || scopes
        ? evaluator.matchingRules({ ...policyRequest, principal: task.principal, action: task.action, args })
        : [];
    const unmet = scopes?.filter((scope) => !taskRules.some((rule) => rule.scopes?.includes(scope)));
    const needsOwnReview =
      review && !taskRules.some((rule) => rule.verdict === "review" && (rule.approvers ?? 1) >= approvers);
    requireAllowedNow({ denied, review: needsOwnReview, scopes: unmet }, session);
    quotas.countMessage(task.skill);
  }

  /** Returns an error message if a task's `count`th call of this kind exceeds its budget. */
  overBudget(kind: string, count: number): string | undefined {
    return this.options.quotas.overBudget(kind, count);
  }

  /** Prepares the commit of an amount that a running task has spent. */
  chargeBudgets(...charge: Parameters<Quotas["chargeBudgets"]>): ReturnType<Quotas["chargeBudgets"]> {
    return this.options.quotas.chargeBudgets(...charge);
  }

  private admitToSkill(
    name: unknown,
    session: Session,
    action: string,
    request: SendMessageRequest,
  ): MaybePromise<Admitted> {
    const { message, configuration } = request;
    const skill = this.resolveSkill(name, session);
    this.checkUsable(session, skill);
    checkInputModes(skill.inputModes, message);
    checkOutputModes(skill.outputModes, configuration?.acceptedOutputModes);
    return andThen(readInput(message, skill.input), (checked) =>
      this.authorize(skillStartRequest(session, action, skill, requireValidInput(skill, checked)), message),
    );
  }

  private authorize(policyRequest: SkillPolicyRequest, message: Message): MaybePromise<Admitted> {
    const { skill, args, principal } = policyRequest;
    if (!skill.authorize)
      return this.applyVerdict(policyRequest, message, this.options.evaluator.evaluate(policyRequest));
    const verdict = Promise.resolve(skill.authorize(args, principal.caller)).then((authorized) => {
      if (authorized === true) return this.options.evaluator.evaluate(policyRequest);
      throw new A2AError("PERMISSION_DENIED", `The skill ${skill.id} does not authorize this caller for this input`);
    });
    return this.applyVerdict(policyRequest, message, verdict);
  }

  private applyVerdict(
    policyRequest: SkillPolicyRequest,
    message: Message,
    verdict: MaybePromise<PolicyVerdict>,
  ): MaybePromise<Admitted> {
    if (verdict instanceof Promise) return verdict.then((known) => this.applyVerdict(policyRequest, message, known));
    const { skill, principal, args: input, task } = policyRequest;
    // An outage of the decision service delays an accepted task. Only a real denial ends it.
    if (verdict.denied && verdict.unavailable && task !== undefined) throw new A2AError("UNAVAILABLE", verdict.denied);
    if (verdict.denied) throw policyDenied(verdict.denied);
    if (skill.reply) requireAllowedNow(verdict, principal);
    if (task === undefined) this.options.quotas.countMessage(skill.id);
    return { skill, message, input, verdict };
  }

  private toPolicyRequest(principal: Principal, action: string, task: TaskRecord | undefined): PolicyRequest {
    const skill = task && skillForTask(this.agent, task);
    return { principal, action, skill, effect: task?.effect ?? "read", args: undefined, acts: false, task: task?.id };
  }
}
