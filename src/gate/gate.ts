import type { Agent, HostedSkill } from "../agent/agent.js";
import type { Caller } from "../agent/caller.js";
import { readInput } from "../agent/input.js";
import { A2AError, invalid } from "../protocol/errors.js";
import type { Message, SendMessageRequest } from "../protocol/types.js";
import type { Principal } from "../store/audit-record.js";
import type { TaskRecord } from "../store/task-record.js";
import { checkInputModes, checkOutputModes } from "./modes.js";
import { defaultPolicy, type Policy, type Question, type Verdict } from "./policy.js";
import { holds, requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

export interface GateOptions {
  agent: Agent;
  policy?: Policy | undefined;
  /** Whether a credential that was admitted earlier would still be. */
  isValid(session: Session): Promise<boolean>;
}

/** A message that may be worked on. */
export interface Admitted {
  skill: HostedSkill;
  message: Message;
  input: unknown;
  verdict: Verdict;
}

/** May this caller do this? The checks that follow credentials and ownership: skill, scopes, input and policy. */
export class Gate {
  readonly isValid: GateOptions["isValid"];
  readonly judge: Policy;
  private readonly agent: Agent;
  private readonly skills: HostedSkill[];

  constructor({ agent, policy = defaultPolicy, isValid }: GateOptions) {
    this.agent = agent;
    this.skills = Object.values(agent.skills);
    this.judge = policy;
    this.isValid = isValid;
  }

  /** Checks a message that starts new work. */
  async admit(session: Session, action: string, { message, configuration }: SendMessageRequest): Promise<Admitted> {
    const skill = this.skillNamed(
      message.metadata?.skillId ?? (await this.agent.route?.(message, session.caller)),
      session.caller,
    );
    requireScopes(session.caller, skill.scopes);
    checkInputModes(skill.inputModes, message);
    checkOutputModes(skill.outputModes, configuration?.acceptedOutputModes);
    return this.enter({ principal: session, action, skill }, message, await inputOf(skill, message));
  }

  /** Checks again, before a task resumes, what may have changed since it was admitted. Expiry alone ends no task. */
  async readmit(task: TaskRecord, skill: HostedSkill, message: Message, input: unknown): Promise<Admitted> {
    if (!(await this.isValid({ ...task.principal, expiresAt: undefined }))) {
      throw new A2AError("PERMISSION_DENIED", "The credential that started this task has been revoked");
    }
    return this.enter({ principal: task.principal, action: task.action, skill, task: task.id }, message, input);
  }

  /** Checks any other operation, on a task that is known to be the caller's or on none. */
  async permit(session: Session, action: string, task?: TaskRecord): Promise<void> {
    const skill = task && this.agent.skills[task.skill];
    if (task) this.checkScopes(session.caller, task.skill);
    const effect = task?.effect ?? "read";
    if (action === "a2a.task.cancel" && effect !== "read") requireScopes(session.caller, ["legate.cancel"]);
    refuseUnlessNow(
      await this.judge({ principal: session, action, skill, effect, args: {}, acts: false, task: task?.id }),
      session,
    );
  }

  /** Checks a further message to a task that is known to be the caller's. `authorize` and policy follow when it resumes. */
  async admitFollowUp({ caller }: Session, _action: string, task: TaskRecord, message: Message): Promise<void> {
    this.checkScopes(caller, task.skill);
    // Any question can be answered in text or in data, whatever the skill's first message must be.
    const modes = [...(this.agent.skills[task.skill]?.inputModes ?? []), "text/plain", "application/json"];
    checkInputModes([...new Set(modes)], message);
  }

  /** Refuses a caller who may not read this skill's work. */
  checkScopes(caller: Caller, skill: string): void {
    requireScopes(caller, this.agent.skills[skill]?.scopes ?? []);
  }

  /** Why a task may not make its `count`th named call of this kind, if it may not. */
  overBudget(_task: TaskRecord, _kind: string, _count: number): string | undefined {
    return undefined;
  }

  /** The skills whose tasks this caller may not read. */
  hiddenFrom(caller: Caller): string[] {
    return this.skills.filter((skill) => !holds(caller, skill.scopes)).map((skill) => skill.id);
  }

  private async enter(
    { principal, action, skill, task }: Pick<Question, "principal" | "action" | "task"> & { skill: HostedSkill },
    message: Message,
    input: unknown,
  ): Promise<Admitted> {
    if (skill.authorize && (await skill.authorize(input, principal.caller)) !== true) {
      throw new A2AError("PERMISSION_DENIED", `The skill ${skill.id} does not authorize this caller for this input`);
    }
    const verdict = await this.judge({
      principal,
      action,
      skill,
      effect: skill.effect,
      args: input,
      acts: !skill.replayable,
      task,
    });
    if (skill.reply) refuseUnlessNow(verdict, principal);
    else if (verdict.denied) throw new A2AError("PERMISSION_DENIED", verdict.denied);
    return { skill, message, input, verdict };
  }

  private skillNamed(name: unknown, caller: Caller): HostedSkill {
    const id = name ?? this.agent.defaultSkill ?? (this.skills.length === 1 ? this.skills[0]?.id : undefined);
    const skill = typeof id === "string" ? this.agent.skills[id] : undefined;
    if (skill) return skill;
    const usable = this.skills.filter(({ scopes }) => holds(caller, scopes)).map((usable) => usable.id);
    throw invalid("message.metadata.skillId", `must name a skill. This caller may use: ${usable.join(", ") || "none"}`);
  }
}

/** The handler's input, or an error that names the field at fault. */
export async function inputOf(skill: HostedSkill, message: Message): Promise<unknown> {
  const checked = await readInput(message, skill.input);
  if (checked.problem === undefined) return checked.value;
  const problem = `The input does not fit the skill ${skill.id}. ${checked.problem}`;
  throw new A2AError("INVALID_PARAMS", problem, { field: checked.field });
}

/** Where no task can wait for a review or a stronger token, the need for one is a refusal. */
function refuseUnlessNow({ denied, review, scopes }: Verdict, { caller }: Principal): void {
  if (denied) throw new A2AError("PERMISSION_DENIED", denied);
  if (review) throw new A2AError("PERMISSION_DENIED", "Policy wants this reviewed, and only a task can wait for that");
  if (scopes) requireScopes(caller, scopes);
}
