/** Combines the matching rules, the default review and the external decision service into one verdict. */
import { type Decide, needsReview, type PolicyRequest, type PolicyVerdict, type RuleConfig } from "../policy.js";
import { hasScopes } from "../scopes.js";
import { type GetRisk, type RuleMatch, type RuleSet, toFacts } from "./rule-set.js";

/** What one rule, the default review or the decision service decided, for the audit log. */
export interface PolicyDecision {
  request: PolicyRequest;
  verdict: RuleConfig["verdict"];
  rule?: string | undefined;
  reason: string;
  /** The rule is in monitor mode, so its decision was recorded but not enforced. */
  monitored?: boolean;
  /** The decision service failed or timed out. */
  unavailable?: boolean;
}

export interface EvaluatorOptions {
  ruleSet: RuleSet;
  getRisk: GetRisk;
  onDecision(decision: PolicyDecision): void;
  service?: { decide: Decide; timeout: number; onError(error: unknown): void } | undefined;
}

const ALLOWED: PolicyVerdict = Object.freeze({});

export class PolicyEvaluator {
  /** Replaced when the policy is reloaded. */
  ruleSet: RuleSet;

  constructor(private readonly options: EvaluatorOptions) {
    this.ruleSet = options.ruleSet;
  }

  /** Returns a promise only when it calls the decision service. */
  evaluate(request: PolicyRequest): PolicyVerdict | Promise<PolicyVerdict> {
    const { service, getRisk } = this.options;
    const matches = this.ruleSet.matches(request, getRisk);
    if (!matches && !service && !needsReview(request)) return ALLOWED;
    const decisions = (matches ?? []).flatMap((match) => this.toDecisions(request, match));
    if (!service || decisions.some(isDenial)) return this.combine(request, decisions, matches);
    return this.callService(request, service).then((more) => this.combine(request, [...decisions, ...more], matches));
  }

  /** Whether `evaluate` would allow this with no audit record and no call to the decision service. */
  allowsWithoutRecord(request: PolicyRequest): boolean {
    return !this.options.service && !needsReview(request) && !this.ruleSet.matches(request, this.options.getRisk);
  }

  /** Returns the enforced rules that match, without recording a decision. */
  matchingRules(request: PolicyRequest): RuleConfig[] {
    const matches = this.ruleSet.matches(request, this.options.getRisk) ?? [];
    return matches.map(({ rule }) => rule).filter((rule) => this.ruleSet.enforces(rule));
  }

  /** Whether the verdict could depend on `args`. */
  readsArgs(request: PolicyRequest): boolean {
    return this.options.service !== undefined || this.ruleSet.readsArgs(request);
  }

  private toDecisions(request: PolicyRequest, { rule, failed }: RuleMatch): PolicyDecision[] {
    const { name, verdict, scopes = [] } = rule;
    const decision = { request, rule: name, monitored: !this.ruleSet.enforces(rule) };
    if (failed) return [{ ...decision, verdict: "deny", reason: `The rule ${name} could not be evaluated` }];
    // Monitor mode never grants anything, so a monitored `allow` does not waive the default review.
    if (verdict === "allow" && decision.monitored) return [];
    if (verdict === "auth_required" && hasScopes(request.principal.caller, scopes)) return [];
    return [{ ...decision, verdict, reason: rule.reason ?? `The rule ${name} says ${verdict}` }];
  }

  /** A denial wins. Otherwise the verdict can require a review, more scopes, or both. */
  private combine(request: PolicyRequest, decisions: PolicyDecision[], matches: RuleMatch[] = []): PolicyVerdict {
    const { onDecision } = this.options;
    for (const decision of decisions) if (decision.monitored) onDecision(decision);
    const enforced = (verdict: PolicyDecision["verdict"]) =>
      decisions.filter((one) => one.verdict === verdict && !one.monitored);

    const [denial] = enforced("deny");
    if (denial) {
      onDecision(denial);
      return { denied: `Denied by policy: ${denial.reason}`, ...(denial.unavailable && { unavailable: true }) };
    }
    const [waiver] = enforced("allow");
    let [review] = enforced("review");
    if (!waiver && needsReview(request)) {
      review ??= { request, verdict: "review", reason: `An effect of the class ${request.effect} needs review` };
    }
    const stepUps = enforced("auth_required");
    for (const decision of [review ?? waiver, ...stepUps]) if (decision) onDecision(decision);
    const scopes = matches.flatMap(({ rule }) => (stepUps.some((one) => one.rule === rule.name) && rule.scopes) || []);
    const reviews = matches.filter(({ rule }) => rule.verdict === "review" && this.ruleSet.enforces(rule));
    const approvers = Math.max(1, ...reviews.map(({ rule }) => rule.approvers ?? 1));
    return {
      review: review !== undefined,
      approvers: approvers > 1 ? approvers : undefined,
      scopes: scopes.length > 0 ? [...new Set(scopes)].sort() : undefined,
    };
  }

  private async callService(
    request: PolicyRequest,
    { decide, timeout, onError: failed }: NonNullable<EvaluatorOptions["service"]>,
  ): Promise<PolicyDecision[]> {
    const deny = (reason: string): PolicyDecision[] => [{ request, verdict: "deny", reason }];
    const deadline = new AbortController();
    const timedOut = new Promise<never>((_, reject) => {
      deadline.signal.onabort = () => reject(new Error(`The decision service did not answer within ${timeout} ms`));
    });
    const timer = setTimeout(() => deadline.abort(), timeout);
    try {
      const facts = toFacts(request, this.options.getRisk(request.principal));
      const answer = await Promise.race([decide(facts, { signal: deadline.signal }), timedOut]);
      return answer === true ? [] : deny("The decision service denied the request");
    } catch (error) {
      failed(error);
      return [{ request, verdict: "deny", reason: "The decision service failed", unavailable: true }];
    } finally {
      clearTimeout(timer);
    }
  }
}

const isDenial = ({ verdict, monitored }: PolicyDecision) => verdict === "deny" && !monitored;
