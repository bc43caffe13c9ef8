/** `legate policy explain`: shows how each rule evaluates one simulated request. */
import { ConfigError, listProblems, rewordIssue } from "../../config/errors.js";
import { toFacts } from "../../gate/rules/rule-set.js";
import { jsonOption } from "../options.js";
import { formatFields, formatTable } from "../output/layout.js";
import { printJson, printLines } from "../output/print.js";
import { escapeLine, paint, toSafeJson } from "../output/text.js";
import { requestSchema } from "./request.js";
import { loadPolicySetup, type PolicyOptions, simulate } from "./simulate.js";

type TextFlag = "action" | "skill" | "effect" | "tool" | "call" | "issuer" | "tenant" | "agent" | "user";
type JsonFlag = "args" | "risk" | "peer";

interface ExplainOptions extends PolicyOptions, Partial<Record<TextFlag | JsonFlag, string>> {
  scopes?: string[];
  chain?: string[];
  signed?: boolean;
}

const STYLES = { allow: "green", deny: "red", review: "yellow", auth_required: "yellow" } as const;

export async function explain(options: ExplainOptions): Promise<void> {
  const { action, skill, effect, tool, call, signed, issuer, tenant, agent, user, scopes, chain } = options;
  const json = (key: JsonFlag) => (options[key] === undefined ? undefined : jsonOption(`--${key}`, options[key]));
  const caller = { issuer, tenant, agent, user, scopes, chain };
  const values = { args: await json("args"), risk: await json("risk"), peer: await json("peer") };
  const described = { action, skill, effect, tool, call, signed, caller, ...values };
  const { data: request, error } = requestSchema.safeParse(described, { error: rewordIssue });
  if (error) throw new ConfigError(listProblems(error));

  const { question, ...result } = await simulate(await loadPolicySetup(options), request);
  const facts = toFacts(question, request.risk);
  const reasons = result.because.map(({ reason }) => reason).join(". ") || "No rule stops it, and it needs no review";
  const rows = result.rules.map(({ name, verdict, result, enforced, when }) => ({
    rule: name,
    verdict: enforced ? verdict : `${verdict} (monitored)`,
    result,
    when,
  }));
  await (options.json
    ? printJson({ ...result, facts })
    : printLines([
        `${paint(STYLES[result.verdict], result.verdict)}: ${escapeLine(reasons)}.`,
        "",
        ...formatFields({
          approvers: result.approvers,
          needs: result.scopes,
          action: facts.action,
          skill: facts.skill,
          effect: facts.effect,
          call: facts.call || undefined,
          caller: toSafeJson(facts.caller),
          args: toSafeJson(facts.args),
        }),
        ...(rows.length > 0 ? ["", ...formatTable(rows)] : []),
      ]));
}
