/** `legate policy test`: checks the rules against a file of requests and their expected verdicts. */
import { z } from "zod";
import { ConfigError, problemsOf, wording } from "../../config/errors.js";
import { text } from "../../config/values.js";
import { readYaml } from "../../config/yaml.js";
import { UsageError } from "../errors.js";
import { EXIT } from "../exit.js";
import { printJson, printLines } from "../output/print.js";
import { count, paint, visible } from "../output/text.js";
import { requestSchema } from "./request.js";
import { type Court, openCourt, type PolicyOptions, trial } from "./trial.js";

const caseSchema = requestSchema.extend({
  name: text,
  expect: z.enum(["allow", "deny", "review", "auth_required"]),
  /** The rule that must have decided. */
  rule: text.optional(),
});

const fileSchema = z.strictObject({ cases: z.array(caseSchema).min(1, "must list at least one case") });

export async function test(file: string, options: PolicyOptions): Promise<void> {
  const cases = await readCases(file);
  const court = await openCourt(options);
  const results = await Promise.all(cases.map((one) => run(court, one)));
  const failed = results.filter(({ problem }) => problem).length;
  const matched = new Set(results.flatMap(({ matched }) => matched));
  const untested = court.rulebook.rules.map(({ name }) => name).filter((name) => !matched.has(name));

  process.exitCode = failed > 0 ? EXIT.failed : EXIT.ok;
  await (options.json
    ? printJson({ passed: results.length - failed, failed, cases: results, untested })
    : printLines([
        ...results.map(({ name, problem }) =>
          problem
            ? `${paint("red", "failed")}  ${visible(name)}\n        ${visible(problem)}`
            : `${paint("green", "ok")}      ${visible(name)}`,
        ),
        "",
        untested.length > 0 && `No case matches these rules: ${untested.join(", ")}`,
        `${count(results.length, "case")}, ${failed} failed.`,
      ]));
}

/** Unlike legate.yaml, this file is read with YAML's own types, since `args` must distinguish 1 from "1". */
async function readCases(file: string) {
  const { values, locate } = await readYaml(file, { typed: true });
  const { data, error } = fileSchema.safeParse(values, { error: wording });
  if (error) throw new ConfigError(problemsOf(error).map(locate));
  return data.cases;
}

async function run(court: Court, { name, expect, rule, ...request }: z.output<typeof caseSchema>) {
  try {
    const { verdict, because, rules } = await trial(court, request);
    const holds = verdict === expect && (rule === undefined || because.some((one) => one.rule === rule));
    const why = because.map(({ reason }) => `. ${reason}`).join("");
    const problem = holds ? undefined : `Expected ${expect}${rule ? ` by ${rule}` : ""}, and got ${verdict}${why}`;
    const matched = rules.filter(({ result }) => result === "matches").map(({ name }) => name);
    return { name, verdict, problem, matched };
  } catch (error) {
    if (error instanceof UsageError) return { name, problem: error.message, matched: [] };
    throw error;
  }
}
