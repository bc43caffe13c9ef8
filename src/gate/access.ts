import type { Agent, HostedSkill } from "../agent/agent.js";
import type { Caller } from "../agent/caller.js";
import { skillsById, skillToRun, type TaskOrigin } from "../agent/versions.js";
import { type A2AError, invalid, permissionDenied } from "../protocol/errors.js";
import { OPERATIONS } from "../protocol/operations.js";
import type { Principal } from "../store/audit-record.js";
import type { People } from "./people.js";
import { skillStartRequest } from "./policy.js";
import type { Restrictions } from "./restrictions.js";
import type { PolicyEvaluator } from "./rules/evaluator.js";
import { hasScopes, requireScopes } from "./scopes.js";
import type { Session } from "./session.js";

export interface AccessOptions {
  agent: Agent;
  evaluator: PolicyEvaluator;
  restrictions: Restrictions;
  people: People;
  isValid(session: Session): Promise<boolean>;
  /** Creates the 401 for an anonymous caller who requests a skill that needs a credential. */
  credentialRequired(): A2AError;
}

/** The access checks that do not depend on a request's content: credential, scopes and operators' controls. */
export class AccessChecks<Options extends AccessOptions = AccessOptions> {
  readonly people: People;
  protected readonly agent: Agent;
  private readonly skills: HostedSkill[];
  /** Includes skills that only a previous version has, since their tasks can still be read. */
  private readonly readable: Map<string, HostedSkill>;

  constructor(protected readonly options: Options) {
    this.people = options.people;
    this.agent = options.agent;
    this.skills = Object.values(options.agent.skills);
    this.readable = skillsById(options.agent);
  }

  /** Whether the session's credential is still valid and its caller is not blocked. */
  readonly isValid = async (session: Session): Promise<boolean> =>
    !this.options.restrictions.isBlocked(session) && this.options.isValid(session);

  /** Like `isValid`, but ignores expiry: a task outlives its credential, though not a revocation or a block. */
  readonly isActive = (principal: Principal): Promise<boolean> => this.isValid({ ...principal, expiresAt: undefined });

  /** Throws unless the caller has the skill's scopes. For a task, those of the agent version that runs it. */
  checkScopes(caller: Caller, work: TaskOrigin | { skill: string }): void {
    const skill = ("major" in work && skillToRun(this.agent, work)) || this.readable.get(work.skill);
    requireScopes(caller, skill?.scopes ?? []);
  }

  /** The skills whose tasks this caller may not read. */
  hiddenSkills(caller: Caller): string[] {
    return [...this.readable.values()].filter((skill) => !hasScopes(caller, skill.scopes)).map((skill) => skill.id);
  }

  /** The skills that this caller may use with at least some input. */
  usableSkills(session: Session): HostedSkill[] {
    const { SendMessage, SendStreamingMessage } = OPERATIONS;
    const forbidden = (skill: HostedSkill) =>
      [SendMessage, SendStreamingMessage].every(({ action }) =>
        this.options.evaluator.ruleSet.forbids(skillStartRequest(session, action, skill, undefined)),
      );
    return this.skills
      .filter((skill) => (!session.anonymous || skill.anonymous) && hasScopes(session.caller, skill.scopes))
      .filter((skill) => !this.stopReason(session, skill.id) && !forbidden(skill));
  }

  protected checkUsable(principal: Principal, skill: HostedSkill): void {
    if (principal.anonymous && !skill.anonymous) throw this.options.credentialRequired();
    requireScopes(principal.caller, skill.scopes);
    const stopped = this.stopReason(principal, skill.id);
    if (stopped) throw permissionDenied(stopped);
  }

  /**
   * Returns the reason if a block, a revocation or a switched-off skill stops this caller's work. It reads an in-memory
   * copy of the controls, which every node refreshes within a second.
   */
  stopReason(principal: Principal, skill: string | undefined): string | undefined {
    const { restrictions } = this.options;
    if (restrictions.isBlocked(principal)) return "An operator has blocked this caller";
    if (restrictions.isRevoked(principal)) return "The credential that started this task has been revoked";
    return skill && restrictions.isSwitchedOff(principal, skill)
      ? `An operator has switched off the skill ${skill}`
      : undefined;
  }

  protected resolveSkill(name: unknown, session: Session): HostedSkill {
    const id = name ?? this.agent.defaultSkill ?? (this.skills.length === 1 ? this.skills[0]?.id : undefined);
    const skill = typeof id === "string" ? this.agent.skills[id] : undefined;
    if (skill) return skill;
    const usable = this.usableSkills(session).map((usable) => usable.id);
    throw invalid("message.metadata.skillId", `must name a skill. This caller may use: ${usable.join(", ") || "none"}`);
  }
}
