import type { HostedSkill } from "../agent/agent.js";
import { readInput } from "../agent/input.js";
import { skillForTask } from "../agent/versions.js";
import { A2AError } from "../protocol/errors.js";
import type { Message, SendMessageRequest } from "../protocol/types.js";
import type { Principal } from "../store/audit-record.js";
import type { TaskRecord } from "../store/task-record.js";
import type { Holder } from "../store/usage.js";
import { Access, type AccessOptions } from "./access.js";
import { accepted, withAnswer } from "./input.js";
import { checkInputModes, checkOutputModes } from "./modes.js";
import { type Question, type SkillQuestion, starting, type Verdict } from "./policy.js";
import type { Quotas } from "./quotas/quotas.js";
import { denial, refuseCredentialIn, refuseUnlessNow } from "./refusals.js";
import { requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

export interface GateOptions extends AccessOptions {
  quotas: Quotas;
  /** Returns a task's validated input. Operations on a task use it as `args`, so that rules can always read it. */
  inputOf(task: TaskRecord): Promise<unknown>;
}

/** A message that has passed every check. */
export interface Admitted {
  skill: HostedSkill;
  message: Message;
  input: unknown;
  verdict: Verdict;
}

/** Checks return a promise only when they must wait, which keeps the common path synchronous. */
type Soon<T> = T | Promise<T>;

const after = <T, U>(value: Soon<T>, next: (value: T) => Soon<U>): Soon<U> =>
  value instanceof Promise ? value.then(next) : next(value);

/** Authorizes an authenticated request: checks its skill, scopes, input, policy and quotas. */
export class Gate extends Access<GateOptions> {
  /** Evaluates policy for something that a running task is about to do. */
  judge(question: Question): Soon<Verdict> {
    const { principal, skill } = question;
    const denied = this.stopped(principal, skill?.id);
    return denied ? { denied } : this.options.judge.judge(question);
  }

  /** Whether `evaluate` would allow this with no audit record or service call. Pure, so a transition may call it. */
  isSilent(question: Question): boolean {
    return !this.stopped(question.principal, question.skill?.id) && this.options.judge.isSilent(question);
  }

  /** Checks a message that starts a new task or asks for a reply. */
  admit(session: Session, action: string, request: SendMessageRequest): Soon<Admitted> {
    const { message } = request;
    refuseCredentialIn(message, session);
    const named = this.agent.fronts?.skills ? undefined : message.metadata?.skillId;
    if (named != null || !this.agent.route) return this.admitTo(named, session, action, request);
    const routed = Promise.resolve(this.agent.route(message, session.caller));
    return routed.then((name) => this.admitTo(name, session, action, request));
  }

  /** Reserves quota for a new task. Returns a promise if it must query the store, with the error if a quota is full. */
  reserve(session: Session, { skill, message }: Admitted): Promise<A2AError | undefined> | undefined {
    return this.options.quotas.reserve(session, skill.id, message);
  }

  /** The most tasks that may run at once for this agent, tenant or skill. */
  runningQuota(kind: Holder["kind"], name: string): number {
    return this.options.quotas.running(kind, name);
  }

  /** Repeats the checks before a task resumes, since access may have changed. An expired credential still passes. */
  async readmit(task: TaskRecord, skill: HostedSkill, message: Message, input: unknown): Promise<Admitted> {
    const { principal } = task;
    this.checkUsable(principal, skill);
    if (!(await this.isInGoodStanding(principal))) {
      throw new A2AError("PERMISSION_DENIED", "The credential that started this task has been revoked");
    }
    return this.enter(starting(principal, task.action, skill, input, task.id), message);
  }

  /** Checks an operation other than sending a message. The caller is already known to own `task`, if there is one. */
  permit(session: Session, action: string, task?: TaskRecord): Soon<void> {
    if (task) this.checkScopes(session.caller, task);
    if (action === "a2a.task.cancel" && task?.effect !== "read") requireScopes(session.caller, ["legate.cancel"]);
    const { judge, inputOf } = this.options;
    const question = this.about(session, action, task);
    const verdict =
      task && judge.readsArgs(question)
        ? inputOf(task).then((args) => judge.judge({ ...question, args }))
        : judge.judge(question);
    return after(verdict, (verdict) => refuseUnlessNow(verdict, session));
  }

  /** Checks a follow-up message from the task's owner. The skill's `authorize` runs later, when the task resumes. */
  async admitFollowUp(session: Session, action: string, task: TaskRecord, message: Message): Promise<void> {
    const { judge, quotas, inputOf } = this.options;
    const skill = skillForTask(this.agent, task);
    refuseCredentialIn(message, session);
    if (skill) this.checkUsable(session, skill);
    // A question can always be answered with text or JSON, whatever the skill's input modes are.
    checkInputModes([...new Set([...(skill?.inputModes ?? []), "text/plain", "application/json"])], message);

    const question = this.about(session, action, task);
    const args = judge.readsArgs(question) ? await inputOf(task) : undefined;
    const { denied, review, scopes } = await judge.judge({ ...question, args: withAnswer(args, message) });
    // A review or scope that policy also requires of the task is awaited when the task resumes. One that applies only
    // to this message cannot be awaited, so the message is rejected.
    const held =
      review || scopes ? judge.foresee({ ...question, principal: task.principal, action: task.action, args }) : [];
    const unmet = scopes?.filter((scope) => !held.some((rule) => rule.scopes?.includes(scope)));
    const needsOwnReview = review && !held.some((rule) => rule.verdict === "review");
    refuseUnlessNow({ denied, review: needsOwnReview, scopes: unmet }, session);
    quotas.message(task.skill);
  }

  /** Returns an error message if a task's `count`th call of this kind exceeds its budget. */
  overBudget(kind: string, count: number): string | undefined {
    return this.options.quotas.overBudget(kind, count);
  }

  private admitTo(name: unknown, session: Session, action: string, request: SendMessageRequest): Soon<Admitted> {
    const { message, configuration } = request;
    const skill = this.skillNamed(name, session);
    this.checkUsable(session, skill);
    checkInputModes(skill.inputModes, message);
    checkOutputModes(skill.outputModes, configuration?.acceptedOutputModes);
    return after(readInput(message, skill.input), (checked) =>
      this.enter(starting(session, action, skill, accepted(skill, checked)), message),
    );
  }

  private enter(question: SkillQuestion, message: Message): Soon<Admitted> {
    const { skill, args, principal } = question;
    if (!skill.authorize) return this.conclude(question, message, this.options.judge.judge(question));
    const verdict = Promise.resolve(skill.authorize(args, principal.caller)).then((authorized) => {
      if (authorized === true) return this.options.judge.judge(question);
      throw new A2AError("PERMISSION_DENIED", `The skill ${skill.id} does not authorize this caller for this input`);
    });
    return this.conclude(question, message, verdict);
  }

  private conclude(question: SkillQuestion, message: Message, verdict: Soon<Verdict>): Soon<Admitted> {
    if (verdict instanceof Promise) return verdict.then((known) => this.conclude(question, message, known));
    const { skill, principal, args: input, task } = question;
    // An outage of the decision service delays an accepted task. Only a real denial ends it.
    if (verdict.denied && verdict.unavailable && task !== undefined) throw new A2AError("UNAVAILABLE", verdict.denied);
    if (verdict.denied) throw denial(verdict.denied);
    if (skill.reply) refuseUnlessNow(verdict, principal);
    if (task === undefined) this.options.quotas.message(skill.id);
    return { skill, message, input, verdict };
  }

  private about(principal: Principal, action: string, task: TaskRecord | undefined): Question {
    const skill = task && skillForTask(this.agent, task);
    return { principal, action, skill, effect: task?.effect ?? "read", args: undefined, acts: false, task: task?.id };
  }
}
