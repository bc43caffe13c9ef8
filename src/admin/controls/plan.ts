/** Checks a control before it is added, and says what it would do. */
import { Restrictions } from "../../gate/restrictions.js";
import type { Principal } from "../../store/audit-record.js";
import { type ControlTarget, EVERY_TENANT } from "../../store/controls.js";
import { describeCaller, type StatedEffect } from "../stated-effect.js";
import { type ControlScope, type Holder, isRecentSkill, readKnownCallers } from "./known.js";
import { identifyCredential, looksLikeApiKey } from "./pasted-credential.js";

export interface ControlPlan extends StatedEffect {
  /** What to store. It holds no secret. */
  target: ControlTarget;
  /** The caller that a revoked credential belongs to, if that is known. */
  holder?: Holder | undefined;
  /** Why the control is probably a mistake. It is then refused, unless the operator insists. */
  mistake?: string | undefined;
}

export interface PlanOptions extends ControlScope {
  by?: Principal | undefined;
  /** The agent's skills. A command does not load the agent, and so does not know them. */
  skills?: { has(skill: string): boolean } | undefined;
}

type Target<Kind> = Extract<ControlTarget, { kind: Kind }>;

const CONSOLE_AGENT = "legate:console";
const TASKS_END = "tasks are rejected when they next resume or reach an effect";

const where = ({ tenant }: ControlScope) => (tenant === EVERY_TENANT ? "in every tenant" : `in the tenant ${tenant}`);

export async function planControl(options: PlanOptions, target: ControlTarget): Promise<ControlPlan> {
  if (target.kind === "skill") return planSwitchOff(options, target);
  const plan = await (target.kind === "caller" ? planBlock(options, target) : planRevocation(options, target));
  if (!options.by || !stops(plan.target, options.by)) return plan;
  const wayBack = "To get back in, have another operator lift it, or run legate gate list and legate gate lift";
  return { ...plan, mistake: `This would lock you out. ${wayBack}` };
}

function stops(target: ControlTarget, operator: Principal): boolean {
  const restrictions = new Restrictions((name) => name);
  restrictions.replace([{ ...target, tenant: EVERY_TENANT }], []);
  return restrictions.isBlocked(operator) || restrictions.isRevoked(operator);
}

const fold = (name: string) =>
  name
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .trim()
    .toLowerCase();

async function planBlock(scope: ControlScope, written: Target<"caller">): Promise<ControlPlan> {
  const similar = (wanted: string | undefined, name = "") => wanted === undefined || fold(wanted) === fold(name);
  // The known callers whose names differ from the written ones at most by case, spaces or invisible characters.
  const seen: (Partial<Holder> & { console: boolean })[] = [];
  for await (const caller of readKnownCallers(scope)) {
    const agent = [caller.agent, ...caller.chain].find((name) => similar(written.agent, name));
    if (agent !== undefined && similar(written.user, caller.user))
      seen.push({ agent: written.agent && agent, user: written.user && caller.user, console: agent === CONSOLE_AGENT });
  }
  const findExact = ({ agent, user }: Partial<Holder>) =>
    seen.filter((one) => one.agent === agent && one.user === user);
  // A name keeps the spaces around it only if a real caller has them.
  const trimmed = { ...written, agent: written.agent?.trim(), user: written.user?.trim() };
  const target = findExact(written).length > 0 ? written : trimmed;
  const matches = findExact(target);
  const plan = {
    target,
    effect: `Requests from ${describeCaller(target)} are refused ${where(scope)}. That caller's ${TASKS_END}.`,
    warnings: matches.some((one) => one.console) ? ["It also locks that caller out of the console."] : [],
  };
  if (matches.length > 0) return plan;
  const unseen = `Legate has not seen ${describeCaller(target)} recently`;
  if (!seen[0]) return { ...plan, warnings: [`${unseen}, so this may block nobody. Check the spelling.`] };
  return { ...plan, mistake: `${unseen}, but it has seen ${describeCaller(seen[0])}. Names must match exactly` };
}

async function planRevocation(scope: ControlScope, { kind, credential }: Target<"credential">): Promise<ControlPlan> {
  const { id, holder, apiKey } = await identifyCredential(scope, credential);
  const subject = holder
    ? `The ${apiKey ? `API key ${apiKey}` : "credential"} of ${describeCaller(holder)}`
    : "A credential with this id";
  const plan = {
    target: { kind, credential: id },
    holder,
    effect: `${subject} is refused ${where(scope)}, and its ${TASKS_END}. The caller's other credentials keep working.`,
    warnings: [],
  };
  if (holder) return plan;
  if (looksLikeApiKey(credential))
    return { ...plan, mistake: `There is no such API key ${where(scope)}. Check that it was pasted whole` };
  const unseen = "Legate has not seen this credential in a recent task, so this may stop nothing.";
  return { ...plan, warnings: [`${unseen} For a token, give the id that legate token explain prints.`] };
}

async function planSwitchOff(options: PlanOptions, target: Target<"skill">): Promise<ControlPlan> {
  const skill = JSON.stringify(target.skill);
  const isKnown = options.skills?.has(target.skill) ?? (await isRecentSkill(options, target.skill));
  return {
    target,
    effect: `Requests for the skill ${skill} are refused ${where(options)}, and its ${TASKS_END}.`,
    warnings: isKnown ? [] : [`No recent task used the skill ${skill}, so this may stop nothing. Check the spelling.`],
  };
}
