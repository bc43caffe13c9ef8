/** Finds the rules that match a policy request, skipping those that cannot apply to its caller. */
import { LRUCache } from "lru-cache";
import type { Caller } from "../../agent/caller.js";
import type { Principal } from "../../store/audit-record.js";
import { type Facts, needsReview, type PeerFacts, type PolicyMode, type PolicyRequest } from "../policy.js";
import type { Risk } from "../quotas/risk.js";
import type { CompiledRule } from "./compile.js";

export type GetRisk = (principal: Principal) => Risk;

export interface RuleMatch {
  rule: CompiledRule;
  failed: boolean;
}

/** The rules that can still match once everything except `args` and `risk` is known. */
interface RulePlan extends Pick<PolicyRequest, "action" | "skill" | "effect" | "acts"> {
  signed: boolean;
  rules: CompiledRule[];
  /** The subset that matches whatever `args` and `risk` are. */
  certain: CompiledRule[];
}

/** True for operations that have no task to hold while they wait for a review or more scopes. */
const cannotWait = (action: string) => action.startsWith("a2a.") && !action.startsWith("a2a.message.");

/** One immutable version of the rules. Reloading the policy creates a new one. */
export class RuleSet {
  /** Keyed by the caller object, which is shared by all requests with the same credential. */
  private readonly plans = new WeakMap<Caller, RulePlan[]>();
  /** The same plans by the caller's value, to survive a new token. Size is roughly rules plus characters. */
  private readonly plansByValue = new LRUCache<string, RulePlan[]>({ maxSize: 2_000_000 });

  constructor(
    readonly mode: PolicyMode,
    readonly rules: readonly CompiledRule[],
  ) {}

  enforces(rule: CompiledRule): boolean {
    return (rule.mode ?? this.mode) === "enforce";
  }

  /** Returns `undefined` when no rule matches, which is the common case. */
  matches(request: PolicyRequest, getRisk: GetRisk): RuleMatch[] | undefined {
    if (this.rules.length === 0) return undefined;
    const { rules } = this.plan(request);
    if (rules.length === 0) return undefined;
    const variables = new Variables(request, getRisk);
    let matches: RuleMatch[] | undefined;
    for (const rule of rules) {
      const result = evaluate(rule, variables);
      if (result === false || (result === undefined && rule.verdict === "allow")) continue;
      matches ??= [];
      matches.push({ rule, failed: result === undefined });
    }
    return matches;
  }

  readsArgs(request: PolicyRequest): boolean {
    return this.rules.length > 0 && this.plan(request).rules.some((rule) => rule.mentions.args);
  }

  /** Whether an enforced rule denies this request whatever its arguments are. */
  forbids(request: PolicyRequest): boolean {
    return this.plan(request).certain.some((rule) => rule.verdict === "deny" && this.enforces(rule));
  }

  private plan(request: PolicyRequest): RulePlan {
    const { principal, action, skill, effect, acts } = request;
    const signed = principal.signedBy !== undefined;
    const plans = this.plans.get(principal.caller) ?? this.plansForCaller(principal);
    for (const plan of plans) {
      const same = plan.action === action && plan.skill === skill && plan.effect === effect;
      if (same && plan.acts === acts && plan.signed === signed) return plan;
    }
    const plan: RulePlan = { action, skill, effect, acts, signed, rules: [], certain: [] };
    for (const rule of this.rules.filter((rule) => appliesTo(rule, request))) {
      // Rules are pure, so a result that read no per-request variable holds for every request.
      const variables = new Variables(request, () => NO_RISK);
      const result = evaluate(rule, variables);
      if (variables.varied || result !== false) plan.rules.push(rule);
      if (!variables.varied && result === true) plan.certain.push(rule);
    }
    plans.push(plan);
    return plan;
  }

  private plansForCaller({ caller, issuer }: Principal): RulePlan[] {
    const key = JSON.stringify([issuer, caller]);
    const plans = this.plansByValue.get(key) ?? [];
    this.plansByValue.set(key, plans, { size: this.rules.length + key.length });
    this.plans.set(caller, plans);
    return plans;
  }
}

function appliesTo({ verdict, mentions }: CompiledRule, request: PolicyRequest): boolean {
  if (verdict === "allow") return needsReview(request);
  // Otherwise a rule that requires review of a skill would also stop the owner from reading its waiting tasks.
  return verdict === "deny" || mentions.action || !cannotWait(request.action);
}

function evaluate(rule: CompiledRule, variables: Variables): boolean | undefined {
  try {
    const result = rule.test(variables);
    return typeof result === "boolean" ? result : undefined;
  } catch {
    return undefined;
  }
}

export const NO_RISK: Risk = { denials: 0, probes: 0, requests: 0, jump: 0 };

const NO_PEER: PeerFacts = { name: "", trust: "", calls: 0, failures: 0, violations: 0 };

const toCallerFacts = ({ caller, issuer }: Principal): Facts["caller"] => ({ issuer, user: "", ...caller });

export function toFacts(request: PolicyRequest, risk: Risk): Facts {
  const { principal, action, skill, effect, args, peer = NO_PEER, tool = "", call = "" } = request;
  const caller = toCallerFacts(principal);
  const signed = principal.signedBy !== undefined;
  return { caller, action, skill: skill?.id ?? "", effect, args: args ?? {}, signed, risk, peer, tool, call };
}

const asIntegers = ({ denials, probes, requests, jump }: Risk) => ({
  denials: BigInt(denials),
  probes: BigInt(probes),
  requests: BigInt(requests),
  jump: BigInt(jump),
});

/** The variables as CEL reads them. The getters are lazy, and record whether the value varies by request. */
class Variables {
  /** Whether a variable that changes from one request to the next has been read. */
  varied = false;
  readonly action: string;
  readonly skill: string;
  readonly effect: string;
  readonly signed: boolean;
  private counts: object | undefined;

  constructor(
    private readonly request: PolicyRequest,
    private readonly getRisk: GetRisk,
  ) {
    this.action = request.action;
    this.skill = request.skill?.id ?? "";
    this.effect = request.effect;
    this.signed = request.principal.signedBy !== undefined;
  }

  get caller() {
    return toCallerFacts(this.request.principal);
  }

  get args() {
    this.varied = true;
    return this.request.args ?? {};
  }

  get peer() {
    this.varied ||= this.request.peer !== undefined;
    const { name, trust, calls, failures, violations } = this.request.peer ?? NO_PEER;
    return { name, trust, calls: BigInt(calls), failures: BigInt(failures), violations: BigInt(violations) };
  }

  get tool() {
    this.varied ||= this.request.tool !== undefined;
    return this.request.tool ?? "";
  }

  get call() {
    this.varied = true;
    return this.request.call ?? "";
  }

  get risk() {
    this.varied = true;
    this.counts ??= asIntegers(this.getRisk(this.request.principal));
    return this.counts;
  }
}
