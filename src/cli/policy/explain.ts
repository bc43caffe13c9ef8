/** `legate policy explain`: shows how each rule evaluates one simulated request. */
import { ConfigError, problemsOf, wording } from "../../config/errors.js";
import { factsOf } from "../../gate/rules/rulebook.js";
import { jsonOption } from "../options.js";
import { fields, table } from "../output/layout.js";
import { printJson, printLines } from "../output/print.js";
import { paint, visible, visibleJson } from "../output/text.js";
import { requestSchema } from "./request.js";
import { openCourt, type PolicyOptions, trial } from "./trial.js";

type TextFlag = "action" | "skill" | "effect" | "tool" | "issuer" | "tenant" | "agent" | "user";
type JsonFlag = "args" | "risk" | "peer";

interface ExplainOptions extends PolicyOptions, Partial<Record<TextFlag | JsonFlag, string>> {
  scopes?: string[];
  chain?: string[];
  signed?: boolean;
}

const STYLES = { allow: "green", deny: "red", review: "yellow", auth_required: "yellow" } as const;

export async function explain(options: ExplainOptions): Promise<void> {
  const { action, skill, effect, tool, signed, issuer, tenant, agent, user, scopes, chain } = options;
  const json = (key: JsonFlag) => (options[key] === undefined ? undefined : jsonOption(`--${key}`, options[key]));
  const caller = { issuer, tenant, agent, user, scopes, chain };
  const values = { args: await json("args"), risk: await json("risk"), peer: await json("peer") };
  const described = { action, skill, effect, tool, signed, caller, ...values };
  const { data: request, error } = requestSchema.safeParse(described, { error: wording });
  if (error) throw new ConfigError(problemsOf(error));

  const { question, ...result } = await trial(await openCourt(options), request);
  const facts = factsOf(question, request.risk);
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
        `${paint(STYLES[result.verdict], result.verdict)}: ${visible(reasons)}.`,
        "",
        ...fields({
          needs: result.scopes,
          action: facts.action,
          skill: facts.skill,
          effect: facts.effect,
          caller: visibleJson(facts.caller),
          args: visibleJson(facts.args),
        }),
        ...(rows.length > 0 ? ["", ...table(rows)] : []),
      ]));
}
