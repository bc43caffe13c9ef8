/** The types that policy rules, their evaluator and the engine share. */
import type { HostedSkill } from "../agent/agent.js";
import type { Caller } from "../agent/caller.js";
import type { EffectClass } from "../agent/effect.js";
import type { Principal } from "../store/audit-record.js";
import type { Risk } from "./quotas/risk.js";

/** The peer of a delegation, with its counts for the last hour. Empty and zero for any other action. */
export interface PeerFacts {
  name: string;
  trust: string;
  calls: number;
  failures: number;
  violations: number;
}

/** An action for policy to allow or deny. */
export interface PolicyRequest {
  principal: Principal;
  /** An operation's action, or `legate.effect`, `legate.delegation` or `legate.tool`. */
  action: string;
  skill: HostedSkill | undefined;
  effect: EffectClass;
  args: unknown;
  /** Whether allowing it can change the outside world: true for an effect, and for a skill that is one effect. */
  acts: boolean;
  task?: string | undefined;
  peer?: PeerFacts | undefined;
  /** For `legate.tool`: the tool, as `server.tool`. */
  tool?: string | undefined;
  /** The name that the handler gave the effect, tool call or delegation. */
  call?: string | undefined;
}

export type SkillPolicyRequest = PolicyRequest & { skill: HostedSkill };

/** Builds the policy request for starting a skill, or for resuming `task`. */
export function skillStartRequest(
  principal: Principal,
  action: string,
  skill: HostedSkill,
  args: unknown,
  task?: string,
): SkillPolicyRequest {
  return { principal, action, skill, effect: skill.effect, args, acts: !skill.replayable, task };
}

/** The result of evaluating policy. With no field set, the action is allowed. */
export interface PolicyVerdict {
  /** The reason for a denial. */
  denied?: string | undefined;
  /** The denial is only due to a failure of the decision service, so a retry may succeed. */
  unavailable?: boolean | undefined;
  /** Someone other than the caller must approve. */
  review?: boolean | undefined;
  /** With `review`, how many different people must approve. Absent for one. */
  approvers?: number | undefined;
  /** The task's owner must present a token with these scopes. */
  scopes?: readonly string[] | undefined;
}

export type PolicyMode = "enforce" | "monitor";

export interface RuleConfig {
  name: string;
  /** A CEL condition. */
  when: string;
  verdict: "allow" | "deny" | "review" | "auth_required";
  scopes?: readonly string[] | undefined;
  /** With the verdict `review`, how many different people must approve. */
  approvers?: number | undefined;
  /** What a denied caller is told. */
  reason?: string | undefined;
  mode?: PolicyMode | undefined;
}

/** The variables that a rule or an external decision service sees. */
export interface Facts {
  caller: Required<Caller> & { readonly issuer: string };
  action: string;
  skill: string;
  effect: EffectClass;
  args: unknown;
  signed: boolean;
  risk: Risk;
  peer: PeerFacts;
  tool: string;
  /** The name that the handler gave the effect, tool call or delegation. Empty for any other action. */
  call: string;
}

/** An external decision service. It can only deny: any result but `true`, including a failure, is a denial. */
export type Decide = (facts: Facts, options: { signal: AbortSignal }) => boolean | Promise<boolean>;

/** An `external_write` or `destructive` effect needs review unless a rule allows it. */
export const needsReview = ({ acts, effect }: PolicyRequest): boolean =>
  acts && (effect === "external_write" || effect === "destructive");
