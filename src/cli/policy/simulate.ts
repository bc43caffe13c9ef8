/** Runs a simulated request through the server's policy evaluator. It stores nothing and calls no service. */
import type { Agent, HostedSkill } from "../../agent/agent.js";
import { validateValue } from "../../agent/input.js";
import type { Config } from "../../config/index.js";
import { PolicyLoader } from "../../config/policy-loader.js";
import type { PolicyRequest, RuleConfig } from "../../gate/policy.js";
import { type PolicyDecision, PolicyEvaluator } from "../../gate/rules/evaluator.js";
import type { RuleSet } from "../../gate/rules/rule-set.js";
import { configFile, findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import type { CommonFlags } from "../options.js";
import { note } from "../output/print.js";
import { hasAgentFile, loadAgent } from "../serve/load-agent.js";
import type { SimulatedRequest } from "./request.js";

export type PolicyOptions = CommonFlags & { agentFile?: string };

export interface PolicySetup {
  config: Config;
  ruleSet: RuleSet;
  agent: Agent | undefined;
}

export async function loadPolicySetup({ config: file, agentFile }: PolicyOptions): Promise<PolicySetup> {
  const config = await findConfig(configFile(file, agentFile));
  const ruleSet = await new PolicyLoader(config.policy).load();
  const agent = agentFile !== undefined || hasAgentFile() ? await loadAgent(agentFile) : undefined;
  if (config.policy.service) note("The decision service is not called. It could still deny what the rules allow.");
  return { config, ruleSet, agent };
}

export async function simulate(setup: PolicySetup, request: SimulatedRequest) {
  const { ruleSet } = setup;
  const policyRequest = await toPolicyRequest(setup, request);
  const decisions: PolicyDecision[] = [];
  const getRisk = () => request.risk;
  const { denied, review, approvers, scopes } = await new PolicyEvaluator({
    ruleSet,
    getRisk,
    onDecision: (one) => decisions.push(one),
  }).evaluate(policyRequest);
  const verdict: RuleConfig["verdict"] = denied ? "deny" : review ? "review" : scopes ? "auth_required" : "allow";
  const matches = ruleSet.matches(policyRequest, getRisk) ?? [];
  return {
    verdict,
    approvers,
    scopes,
    /** The rules that decided the verdict, and the default review if it applied. */
    because: decisions.filter(({ monitored }) => !monitored).map(({ rule, reason }) => ({ rule, reason })),
    rules: ruleSet.rules.map((rule) => {
      const match = matches.find((found) => found.rule === rule);
      const result = !match ? "does not apply" : match.failed ? "fails to evaluate" : "matches";
      return { name: rule.name, verdict: rule.verdict, result, enforced: ruleSet.enforces(rule), when: rule.when };
    }),
    question: policyRequest,
  };
}

async function toPolicyRequest({ agent, config }: PolicySetup, request: SimulatedRequest): Promise<PolicyRequest> {
  const { action, caller, signed, peer, tool, call } = request;
  const skill = findSkill(agent, request);
  const inTask = action.startsWith("legate.");
  const starts = action.startsWith("a2a.message.");
  const defined = peer && config.peers[peer.name];
  const delegated = caller.chain.length > 0;
  return {
    principal: { issuer: caller.issuer, owner: "", caller, delegated, signedBy: signed ? "key" : undefined },
    action,
    skill,
    tool,
    call,
    effect: request.effect ?? defined?.effect ?? skill?.effect ?? "read",
    args: starts ? await validateInput(skill, request.args) : request.args,
    acts: inTask || (starts && !skill?.replayable),
    peer: peer && { ...peer, trust: peer.trust ?? defined?.trust ?? "external" },
  };
}

function findSkill(agent: Agent | undefined, { skill: id, effect }: SimulatedRequest): HostedSkill | undefined {
  if (id === undefined) return undefined;
  if (agent && Object.hasOwn(agent.skills, id)) return agent.skills[id];
  // A skill that is not in the agent's file, such as a guarded agent's. Rules read only its id.
  if (effect) return { id, effect, replayable: false } as HostedSkill;
  throw new UsageError(
    agent
      ? `The agent has no skill ${id}. It has ${Object.keys(agent.skills).join(", ")}`
      : `The class of the skill ${id} is not known. Give its effect, or --agent-file`,
  );
}

/** Validates the input, because rules see it with the schema's defaults filled in. */
async function validateInput(skill: HostedSkill | undefined, args: unknown): Promise<unknown> {
  if (!skill?.input) return args ?? "";
  const input = await validateValue(skill.input, args ?? {}, "args");
  if (input.problem === undefined) return input.value;
  throw new UsageError(`The input of ${skill.id} would be refused before any rule: ${input.problem}`);
}
