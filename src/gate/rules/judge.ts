/** Combines the matching rules, the default review and the external decision service into one verdict. */
import { type Decide, needsReview, type Question, type RuleConfig, type Verdict } from "../policy.js";
import { holds } from "../scopes.js";
import { factsOf, type Match, type RiskOf, type Rulebook } from "./rulebook.js";

/** What one rule, the default review or the decision service decided, for the audit log. */
export interface Decision {
  question: Question;
  verdict: RuleConfig["verdict"];
  rule?: string | undefined;
  reason: string;
  /** The rule is in monitor mode, so its decision was recorded but not enforced. */
  monitored?: boolean;
  /** The decision service failed or timed out. */
  unavailable?: boolean;
}

export interface JudgeOptions {
  rulebook: Rulebook;
  riskOf: RiskOf;
  decided(decision: Decision): void;
  outside?: { decide: Decide; timeout: number; failed(error: unknown): void } | undefined;
}

const YES: Verdict = Object.freeze({});

export class Judge {
  /** Replaced when the policy is reloaded. */
  rulebook: Rulebook;

  constructor(private readonly options: JudgeOptions) {
    this.rulebook = options.rulebook;
  }

  /** Returns a promise only when it calls the decision service. */
  judge(question: Question): Verdict | Promise<Verdict> {
    const { outside, riskOf } = this.options;
    const matches = this.rulebook.matches(question, riskOf);
    if (!matches && !outside && !needsReview(question)) return YES;
    const decisions = (matches ?? []).flatMap((match) => this.decisionOf(question, match));
    if (!outside || decisions.some(isDenial)) return this.conclude(question, decisions, matches);
    return this.ask(question, outside).then((more) => this.conclude(question, [...decisions, ...more], matches));
  }

  /** Whether `evaluate` would allow this with no audit record and no call to the decision service. */
  isSilent(question: Question): boolean {
    return !this.options.outside && !needsReview(question) && !this.rulebook.matches(question, this.options.riskOf);
  }

  /** Returns the enforced rules that match, without recording a decision. */
  foresee(question: Question): RuleConfig[] {
    const matches = this.rulebook.matches(question, this.options.riskOf) ?? [];
    return matches.map(({ rule }) => rule).filter((rule) => this.rulebook.enforces(rule));
  }

  /** Whether the verdict could depend on `args`. */
  readsArgs(question: Question): boolean {
    return this.options.outside !== undefined || this.rulebook.readsArgs(question);
  }

  private decisionOf(question: Question, { rule, failed }: Match): Decision[] {
    const { name, verdict, scopes = [] } = rule;
    const decision: Omit<Decision, "verdict" | "reason"> = {
      question,
      rule: name,
      monitored: !this.rulebook.enforces(rule),
    };
    if (failed) return [{ ...decision, verdict: "deny", reason: `The rule ${name} could not be evaluated` }];
    // Monitor mode never grants anything, so a monitored `allow` does not waive the default review.
    if (verdict === "allow" && decision.monitored) return [];
    if (verdict === "auth_required" && holds(question.principal.caller, scopes)) return [];
    return [{ ...decision, verdict, reason: rule.reason ?? `The rule ${name} says ${verdict}` }];
  }

  /** A denial wins. Otherwise the verdict can require a review, more scopes, or both. */
  private conclude(question: Question, decisions: Decision[], matches: Match[] = []): Verdict {
    const { decided } = this.options;
    for (const decision of decisions) if (decision.monitored) decided(decision);
    const enforced = (verdict: Decision["verdict"]) =>
      decisions.filter((one) => one.verdict === verdict && !one.monitored);

    const [denial] = enforced("deny");
    if (denial) {
      decided(denial);
      return { denied: `Denied by policy: ${denial.reason}`, ...(denial.unavailable && { unavailable: true }) };
    }
    const [waiver] = enforced("allow");
    let [review] = enforced("review");
    if (!waiver && needsReview(question)) {
      review ??= { question, verdict: "review", reason: `An effect of the class ${question.effect} needs review` };
    }
    const stepUps = enforced("auth_required");
    for (const decision of [review ?? waiver, ...stepUps]) if (decision) decided(decision);
    const scopes = matches.flatMap(({ rule }) => (stepUps.some((one) => one.rule === rule.name) && rule.scopes) || []);
    return { review: review !== undefined, scopes: scopes.length > 0 ? [...new Set(scopes)].sort() : undefined };
  }

  private async ask(
    question: Question,
    { decide, timeout, failed }: NonNullable<JudgeOptions["outside"]>,
  ): Promise<Decision[]> {
    const no = (reason: string): Decision[] => [{ question, verdict: "deny", reason }];
    const deadline = new AbortController();
    const late = new Promise<never>((_, reject) => {
      deadline.signal.onabort = () => reject(new Error(`The decision service did not answer within ${timeout} ms`));
    });
    const timer = setTimeout(() => deadline.abort(), timeout);
    try {
      const facts = factsOf(question, this.options.riskOf(question.principal));
      const answer = await Promise.race([decide(facts, { signal: deadline.signal }), late]);
      return answer === true ? [] : no("The decision service denied the request");
    } catch (error) {
      failed(error);
      return [{ question, verdict: "deny", reason: "The decision service failed", unavailable: true }];
    } finally {
      clearTimeout(timer);
    }
  }
}

const isDenial = ({ verdict, monitored }: Decision) => verdict === "deny" && !monitored;
