/** Sets up an agent's policy evaluator and quotas, and records their decisions in the audit log. */
import { DecisionLog } from "../audit/decisions.js";
import { PolicyLoader } from "../config/policy-loader.js";
import type { Deployment } from "../deployment/deployment.js";
import type { PeriodicJobs } from "../deployment/periodic-jobs.js";
import type { Clock } from "../engine/clock.js";
import { Quotas } from "../gate/quotas/quotas.js";
import { isPolicyDenial } from "../gate/refusals.js";
import { type PolicyDecision, PolicyEvaluator } from "../gate/rules/evaluator.js";
import { decisionService } from "../gate/rules/service.js";
import type { Session } from "../gate/session.js";
import type { A2AError } from "../protocol/errors.js";
import { MonitorCounter } from "../store/monitor-counts.js";
import { Outage } from "../store/outage.js";

/** The action of a request that was refused before its operation was known, or that is not an A2A operation. */
const REQUEST = "request";
const MINUTE = 60_000;

export async function createPolicyAndQuotas(agent: string, deployment: Deployment, clock: Clock) {
  const { config, commits, egress, log } = deployment;
  const shared = config.store.kind !== "sqlite";
  const quotas = new Quotas(config.quotas, { storage: deployment, agent, shared, now: () => clock.now() });
  const decisions = new DecisionLog(commits, (err) => {
    // The store logs an outage once, so it is not logged again for each request.
    if (!(err instanceof Outage)) log.error({ err }, "could not record a decision");
  });
  const monitored = new MonitorCounter(deployment);

  function decided(decision: PolicyDecision): void {
    const { request: question, rule = "", verdict } = decision;
    const { principal, action, skill } = question;
    decisions.decided(decision);
    if (decision.monitored)
      monitored.add({ tenant: principal.caller.tenant, rule, verdict, action, skill: skill?.id ?? "" });
    else if (verdict === "deny") quotas.recordEvent(principal, "denials");
  }

  const { service, timeout } = config.policy;
  const decide = service ? decisionService(service, egress) : config.policy.decide;
  const failed = (err: unknown) => log.warn({ err }, "the decision service failed, so the answer was no");
  const source = new PolicyLoader(config.policy);
  const evaluator = new PolicyEvaluator({
    ruleSet: await source.load(),
    getRisk: quotas.getRisk,
    onDecision: decided,
    service: decide && { decide, timeout, onError: failed },
  });

  return {
    evaluator,
    quotas,
    refused(error: A2AError, action: string = REQUEST, session?: Session): void {
      if (isPolicyDenial(error)) return;
      decisions.refused(error, { action, by: session });
      if (session && error.code === "PERMISSION_DENIED") quotas.recordEvent(session, "denials");
      if (session && error.code === "TASK_NOT_FOUND") quotas.recordEvent(session, "probes");
    },
    /** In monitor mode, records an invalid signature and returns true, so that the request continues. */
    toleratesBadSignature(error: A2AError, session: Session): boolean {
      if (evaluator.ruleSet.mode !== "monitor") return false;
      decisions.refused(error, { action: REQUEST, by: session, monitored: true });
      const { tenant } = session.caller;
      monitored.add({ tenant, rule: "(signature)", verdict: "deny", action: REQUEST, skill: "" });
      return true;
    },
    schedule(jobs: PeriodicJobs, interval: number): void {
      jobs.add("the policy file is faulty, so the old rules stay in force", interval, async () => {
        const rulebook = await source.reload();
        if (!rulebook) return;
        evaluator.ruleSet = rulebook;
        const detail = { mode: rulebook.mode, rules: rulebook.rules.length };
        log.info(detail, "reloaded the policy");
        void commits
          .commit([], [{ action: "policy.reload", detail }])
          .catch((err) => log.error({ err }, "could not record a reload"));
      });
      jobs.add("could not share quotas with the other nodes", interval, () => quotas.reconcile());
      jobs.add("could not delete the budgets of past periods", 10 * MINUTE, () => quotas.dropEndedBudgets());
      jobs.add("could not store the monitor's counts", interval, () => monitored.flush());
      jobs.add("could not summarize the last minute's decisions", MINUTE, () => {
        quotas.rotateWindow();
        return decisions.summarize();
      });
    },
    /** Stores the counts that are still only in memory. */
    async flush(): Promise<void> {
      await decisions.summarize();
      await monitored.flush().catch((err) => log.warn({ err }, "could not store the monitor's counts"));
    },
  };
}
