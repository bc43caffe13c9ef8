/** `legate policy test`: checks the rules against a file of requests and their expected verdicts. */
import { z } from "zod";
import { ConfigError, listProblems, rewordIssue } from "../../config/errors.js";
import { text } from "../../config/values.js";
import { readYaml } from "../../config/yaml.js";
import { UsageError } from "../errors.js";
import { EXIT } from "../exit.js";
import { printJson, printLines } from "../output/print.js";
import { escapeLine, formatCount, paint } from "../output/text.js";
import { requestSchema } from "./request.js";
import { loadPolicySetup, type PolicyOptions, type PolicySetup, simulate } from "./simulate.js";

const caseSchema = requestSchema.extend({
  name: text,
  expect: z.enum(["allow", "deny", "review", "auth_required"]),
  /** The rule that must have decided. */
  rule: text.optional(),
});

const fileSchema = z.strictObject({ cases: z.array(caseSchema).min(1, "must list at least one case") });

export async function test(file: string, options: PolicyOptions): Promise<void> {
  const cases = await readCases(file);
  const setup = await loadPolicySetup(options);
  const results = await Promise.all(cases.map((one) => runCase(setup, one)));
  const failed = results.filter(({ problem }) => problem).length;
  const matched = new Set(results.flatMap(({ matched }) => matched));
  const untested = setup.ruleSet.rules.map(({ name }) => name).filter((name) => !matched.has(name));

  process.exitCode = failed > 0 ? EXIT.failed : EXIT.ok;
  await (options.json
    ? printJson({ passed: results.length - failed, failed, cases: results, untested })
    : printLines([
        ...results.map(({ name, problem }) =>
          problem
            ? `${paint("red", "failed")}  ${escapeLine(name)}\n        ${escapeLine(problem)}`
            : `${paint("green", "ok")}      ${escapeLine(name)}`,
        ),
        "",
        untested.length > 0 && `No case matches these rules: ${untested.join(", ")}`,
        `${formatCount(results.length, "case")}, ${failed} failed.`,
      ]));
}

/** Unlike legate.yaml, this file is read with YAML's own types, since `args` must distinguish 1 from "1". */
async function readCases(file: string) {
  const { values, locate } = await readYaml(file, { typed: true });
  const { data, error } = fileSchema.safeParse(values, { error: rewordIssue });
  if (error) throw new ConfigError(listProblems(error).map(locate));
  return data.cases;
}

async function runCase(setup: PolicySetup, { name, expect, rule, ...request }: z.output<typeof caseSchema>) {
  try {
    const { verdict, because, rules } = await simulate(setup, request);
    const passes = verdict === expect && (rule === undefined || because.some((one) => one.rule === rule));
    const why = because.map(({ reason }) => `. ${reason}`).join("");
    const problem = passes ? undefined : `Expected ${expect}${rule ? ` by ${rule}` : ""}, and got ${verdict}${why}`;
    const matched = rules.filter(({ result }) => result === "matches").map(({ name }) => name);
    return { name, verdict, problem, matched };
  } catch (error) {
    if (error instanceof UsageError) return { name, problem: error.message, matched: [] };
    throw error;
  }
}
