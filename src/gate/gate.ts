import type { Agent, HostedSkill } from "../agent/agent.js";
import type { Caller } from "../agent/caller.js";
import { type Checked, readInput, textOf } from "../agent/input.js";
import { A2AError, invalid } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import type { Message, SendMessageRequest } from "../protocol/types.js";
import type { Principal } from "../store/audit-record.js";
import type { TaskRecord } from "../store/task-record.js";
import { checkInputModes, checkOutputModes } from "./modes.js";
import type { Question, Verdict } from "./policy.js";
import type { Quotas } from "./quotas/quotas.js";
import { denial, refuseCredentialIn, refuseUnlessNow } from "./refusals.js";
import type { Restrictions } from "./restrictions.js";
import type { Judge } from "./rules/judge.js";
import { holds, requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

export interface GateOptions {
  agent: Agent;
  judge: Judge;
  quotas: Quotas;
  restrictions: Restrictions;
  /** Whether a credential that was admitted earlier would still be. */
  isValid(session: Session): Promise<boolean>;
  /** The 401 for an anonymous caller who asks for what is not open to them. */
  signInFirst(): A2AError;
  /** The message that started a task. */
  firstMessage(task: TaskRecord): Promise<Message | undefined>;
}

/** A message that may be worked on. */
export interface Admitted {
  skill: HostedSkill;
  message: Message;
  input: unknown;
  verdict: Verdict;
}

/** A check gives a promise only where it has something to wait for. Otherwise it answers, or throws, at once. */
type Soon<T> = T | Promise<T>;

const after = <T, U>(value: Soon<T>, next: (value: T) => Soon<U>): Soon<U> =>
  value instanceof Promise ? value.then(next) : next(value);

type SkillQuestion = Question & { skill: HostedSkill };

/** May this caller do this? The checks that follow credentials and ownership: skill, scopes, input, policy and quotas. */
export class Gate {
  private readonly agent: Agent;
  private readonly skills: HostedSkill[];

  constructor(private readonly options: GateOptions) {
    this.agent = options.agent;
    this.skills = Object.values(options.agent.skills);
  }

  /** Whether a session that was admitted earlier would still be. */
  readonly isValid = async (session: Session): Promise<boolean> =>
    !this.options.restrictions.isBlocked(session) && this.options.isValid(session);

  /** Whether it would but for its expiry. Work outlives the credential that began it, and not a revocation or a block. */
  readonly isInGoodStanding = (principal: Principal): Promise<boolean> =>
    this.isValid({ ...principal, expiresAt: undefined });

  /** Asks policy about something that a running task is about to do. */
  judge(question: Question): Soon<Verdict> {
    const { principal, skill } = question;
    const denied = this.stopped(principal, skill?.id);
    return denied ? { denied } : this.options.judge.judge(question);
  }

  /** Checks a message that starts new work. */
  admit(session: Session, action: string, request: SendMessageRequest): Soon<Admitted> {
    const { message } = request;
    refuseCredentialIn(message, session);
    const named = this.agent.fronts?.skills ? undefined : message.metadata?.skillId;
    if (named != null || !this.agent.route) return this.admitTo(named, session, action, request);
    const routed = Promise.resolve(this.agent.route(message, session.caller));
    return routed.then((name) => this.admitTo(name, session, action, request));
  }

  /** Takes room in the quotas for admitted work. A promise gives the refusal, if there is no room. */
  reserve(session: Session, { skill, message }: Admitted): Promise<A2AError | undefined> | undefined {
    return this.options.quotas.reserve(session, skill.id, message);
  }

  /** Checks again, before a task resumes, what may have changed since it was admitted. Expiry alone ends no task. */
  async readmit(task: TaskRecord, skill: HostedSkill, message: Message, input: unknown): Promise<Admitted> {
    const { principal } = task;
    this.checkUsable(principal, skill);
    if (!(await this.isInGoodStanding(principal))) {
      throw new A2AError("PERMISSION_DENIED", "The credential that started this task has been revoked");
    }
    return this.enter(starting(principal, task.action, skill, input, task.id), message);
  }

  /** Checks any other operation, on a task that is known to be the caller's or on none. */
  permit(session: Session, action: string, task?: TaskRecord): Soon<void> {
    if (task) this.checkScopes(session.caller, task.skill);
    if (action === "a2a.task.cancel" && task?.effect !== "read") requireScopes(session.caller, ["legate.cancel"]);
    const { judge } = this.options;
    const question = this.about(session, action, task);
    const verdict =
      task && judge.readsArgs(question)
        ? this.argsOf(task).then((args) => judge.judge({ ...question, args }))
        : judge.judge(question);
    return after(verdict, (verdict) => refuseUnlessNow(verdict, session));
  }

  /** Checks a further message to a task that is known to be the caller's. `authorize` follows when the task resumes. */
  async admitFollowUp(session: Session, action: string, task: TaskRecord, message: Message): Promise<void> {
    const { judge, quotas } = this.options;
    const skill = this.agent.skills[task.skill];
    refuseCredentialIn(message, session);
    if (skill) this.checkUsable(session, skill);
    // Any question can be answered in text or in data, whatever the skill's first message must be.
    checkInputModes([...new Set([...(skill?.inputModes ?? []), "text/plain", "application/json"])], message);

    const question = this.about(session, action, task);
    const args = judge.readsArgs(question) ? await this.argsOf(task) : undefined;
    const { denied, review, scopes } = await judge.judge({ ...question, args: withAnswer(args, message) });
    // What policy asks of the task itself is waited for when it resumes. What it asks of this message alone cannot be.
    const held =
      review || scopes ? judge.foresee({ ...question, principal: task.principal, action: task.action, args }) : [];
    const unmet = scopes?.filter((scope) => !held.some((rule) => rule.scopes?.includes(scope)));
    refuseUnlessNow(
      { denied, review: review && !held.some((rule) => rule.verdict === "review"), scopes: unmet },
      session,
    );
    quotas.message(task.skill);
  }

  /** Refuses a caller who may not read this skill's work. */
  checkScopes(caller: Caller, skill: string): void {
    requireScopes(caller, this.agent.skills[skill]?.scopes ?? []);
  }

  /** Why a task may not make its `count`th named call of this kind, if it may not. */
  overBudget(kind: string, count: number): string | undefined {
    return this.options.quotas.overBudget(kind, count);
  }

  /** The skills whose tasks this caller may not read. */
  hiddenFrom(caller: Caller): string[] {
    return this.skills.filter((skill) => !holds(caller, skill.scopes)).map((skill) => skill.id);
  }

  /** The skills that this caller may use, with some input at least. */
  usableBy(session: Session): HostedSkill[] {
    const { SendMessage, SendStreamingMessage } = OPERATIONS;
    const forbidden = (skill: HostedSkill) =>
      [SendMessage, SendStreamingMessage].every(({ action }) =>
        this.options.judge.rulebook.forbids(starting(session, action, skill, undefined)),
      );
    return this.skills
      .filter((skill) => (!session.anonymous || skill.anonymous) && holds(session.caller, skill.scopes))
      .filter((skill) => !this.stopped(session, skill.id) && !forbidden(skill));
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

  private checkUsable(principal: Principal, skill: HostedSkill): void {
    if (principal.anonymous && !skill.anonymous) throw this.options.signInFirst();
    requireScopes(principal.caller, skill.scopes);
    const stopped = this.stopped(principal, skill.id);
    if (stopped) throw new A2AError("PERMISSION_DENIED", stopped);
  }

  private stopped(principal: Principal, skill: string | undefined): string | undefined {
    const { restrictions } = this.options;
    if (restrictions.isBlocked(principal)) return "An operator has blocked this caller";
    return skill && restrictions.isOff(principal, skill)
      ? `An operator has switched off the skill ${skill}`
      : undefined;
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
    if (verdict.denied) throw denial(verdict.denied);
    if (skill.reply) refuseUnlessNow(verdict, principal);
    if (task === undefined) this.options.quotas.message(skill.id);
    return { skill, message, input, verdict };
  }

  private about(principal: Principal, action: string, task: TaskRecord | undefined): Question {
    const skill = task && this.agent.skills[task.skill];
    return { principal, action, skill, effect: task?.effect ?? "read", args: undefined, acts: false, task: task?.id };
  }

  /** An operation on a task is judged on the task's input, so a rule about a skill's input always has one to read. */
  private async argsOf(task: TaskRecord): Promise<unknown> {
    const message = await this.options.firstMessage(task);
    const checked = message && (await readInput(message, this.agent.skills[task.skill]?.input));
    return checked && checked.problem === undefined ? checked.value : undefined;
  }

  private skillNamed(name: unknown, session: Session): HostedSkill {
    const id = name ?? this.agent.defaultSkill ?? (this.skills.length === 1 ? this.skills[0]?.id : undefined);
    const skill = typeof id === "string" ? this.agent.skills[id] : undefined;
    if (skill) return skill;
    const usable = this.usableBy(session).map((usable) => usable.id);
    throw invalid("message.metadata.skillId", `must name a skill. This caller may use: ${usable.join(", ") || "none"}`);
  }
}

function starting(
  principal: Principal,
  action: string,
  skill: HostedSkill,
  args: unknown,
  task?: string,
): SkillQuestion {
  return { principal, action, skill, effect: skill.effect, args, acts: !skill.replayable, task };
}

/** A follow-up is judged as the task's input would be with the answer in it. */
function withAnswer(input: unknown, message: Message): unknown {
  if (typeof input === "string") return textOf(message);
  const data = message.parts.find((part) => part.data !== undefined)?.data;
  return isMap(input) && isMap(data) ? { ...input, ...data } : input;
}

const isMap = (value: unknown): value is object => typeof value === "object" && value !== null && !Array.isArray(value);

/** The handler's input, or an error that names the field at fault. */
export async function inputOf(skill: HostedSkill, message: Message): Promise<unknown> {
  return accepted(skill, await readInput(message, skill.input));
}

function accepted(skill: HostedSkill, checked: Checked): unknown {
  if (checked.problem === undefined) return checked.value;
  const problem = `The input does not fit the skill ${skill.id}. ${checked.problem}`;
  throw new A2AError("INVALID_PARAMS", problem, { field: checked.field });
}
