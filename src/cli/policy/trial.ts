/** Runs a simulated request through the server's policy evaluator. It stores nothing and calls no service. */
import type { Agent, HostedSkill } from "../../agent/agent.js";
import { check } from "../../agent/input.js";
import type { Config } from "../../config/index.js";
import type { Question, RuleConfig } from "../../gate/policy.js";
import { type Decision, Judge } from "../../gate/rules/judge.js";
import type { Rulebook } from "../../gate/rules/rulebook.js";
import { RuleSource } from "../../server/rules.js";
import { configFile, findConfig } from "../config.js";
import { UsageError } from "../errors.js";
import type { Options } from "../options.js";
import { note } from "../output/print.js";
import { hasAgentFile, loadAgent } from "../serve/load-agent.js";
import type { Request } from "./request.js";

export type PolicyOptions = Options & { agentFile?: string };

export interface Court {
  config: Config;
  rulebook: Rulebook;
  agent: Agent | undefined;
}

export async function openCourt({ config: file, agentFile }: PolicyOptions): Promise<Court> {
  const config = await findConfig(configFile(file, agentFile));
  const rulebook = await new RuleSource(config.policy).load();
  const agent = agentFile !== undefined || hasAgentFile() ? await loadAgent(agentFile) : undefined;
  if (config.policy.service) note("The decision service is not called. It could still deny what the rules allow.");
  return { config, rulebook, agent };
}

export async function trial(court: Court, request: Request) {
  const { rulebook } = court;
  const question = await questionOf(court, request);
  const decisions: Decision[] = [];
  const riskOf = () => request.risk;
  const { denied, review, scopes } = await new Judge({ rulebook, riskOf, decided: (one) => decisions.push(one) }).judge(
    question,
  );
  const verdict: RuleConfig["verdict"] = denied ? "deny" : review ? "review" : scopes ? "auth_required" : "allow";
  const matches = rulebook.matches(question, riskOf) ?? [];
  return {
    verdict,
    scopes,
    /** The rules that decided the verdict, and the default review if it applied. */
    because: decisions.filter(({ monitored }) => !monitored).map(({ rule, reason }) => ({ rule, reason })),
    rules: rulebook.rules.map((rule) => {
      const match = matches.find((found) => found.rule === rule);
      const result = !match ? "does not apply" : match.failed ? "fails to evaluate" : "matches";
      return { name: rule.name, verdict: rule.verdict, result, enforced: rulebook.enforces(rule), when: rule.when };
    }),
    question,
  };
}

async function questionOf({ agent, config }: Court, request: Request): Promise<Question> {
  const { action, caller, signed, peer, tool } = request;
  const skill = skillOf(agent, request);
  const inTask = action.startsWith("legate.");
  const starts = action.startsWith("a2a.message.");
  const defined = peer && config.peers[peer.name];
  const delegated = caller.chain.length > 0;
  return {
    principal: { issuer: caller.issuer, owner: "", caller, delegated, signedBy: signed ? "key" : undefined },
    action,
    skill,
    tool,
    effect: request.effect ?? defined?.effect ?? skill?.effect ?? "read",
    args: starts ? await inputOf(skill, request.args) : request.args,
    acts: inTask || (starts && !skill?.replayable),
    peer: peer && { ...peer, trust: peer.trust ?? defined?.trust ?? "external" },
  };
}

function skillOf(agent: Agent | undefined, { skill: id, effect }: Request): HostedSkill | undefined {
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
async function inputOf(skill: HostedSkill | undefined, args: unknown): Promise<unknown> {
  if (!skill?.input) return args ?? "";
  const input = await check(skill.input, args ?? {}, "args");
  if (input.problem === undefined) return input.value;
  throw new UsageError(`The input of ${skill.id} would be refused before any rule: ${input.problem}`);
}
