/** Loads policy's rules, from the configuration or from a file that may change. */
import { stat } from "node:fs/promises";
import { z } from "zod";
import { ConfigError, type Problem, problemsOf, wording } from "../config/errors.js";
import type { Config } from "../config/index.js";
import { policyFileSchema } from "../config/policy.js";
import type { Mode, RuleConfig } from "../gate/policy.js";
import { Rulebook } from "../gate/rules/rulebook.js";

/** The `policy` key of a whole configuration, of which only these two can change while it is served. */
const embedded = z.looseObject({
  policy: z
    .strictObject({
      mode: z.unknown().optional(),
      rules: z.unknown().optional(),
      service: z.unknown().optional(),
      timeout: z.unknown().optional(),
    })
    .transform(({ mode, rules = [] }): unknown => ({ mode, rules }))
    .pipe(policyFileSchema),
});

export class RuleSource {
  /** What the file looked like when it was last read, whether or not it was good. */
  private stamp = "";

  constructor(private readonly config: Config["policy"]) {}

  /** Throws a ConfigError that names each faulty rule. */
  async load(): Promise<Rulebook> {
    const { file } = this.config;
    const inSection = (problem: Problem) => ({ ...problem, path: ["policy", ...problem.path] });
    if (!file) return compile(this.config, inSection);

    this.stamp = await stampOf(file);
    const { readConfigFile } = await import("../config/yaml.js");
    const { values, locate } = await readConfigFile(file, process.env);
    const whole = "policy" in values;
    if (!whole && this.config.rules.length > 0) {
      throw new ConfigError([{ path: ["policy"], message: "may have rules or a file, but not both" }]);
    }
    const parsed = (whole ? embedded.transform(({ policy }) => policy) : policyFileSchema).safeParse(values, {
      error: wording,
    });
    if (!parsed.success) throw new ConfigError(problemsOf(parsed.error).map(locate));
    // A file that does not say is in the mode that the configuration gives.
    const mode = whole || "mode" in values ? parsed.data.mode : this.config.mode;
    return compile({ ...parsed.data, mode }, (problem) => locate(whole ? inSection(problem) : problem));
  }

  /** The new rules, if the file has changed. A bad version throws, once. */
  async reload(): Promise<Rulebook | undefined> {
    const { file } = this.config;
    return file && (await stampOf(file)) !== this.stamp ? this.load() : undefined;
  }
}

async function stampOf(file: string): Promise<string> {
  const { ino, size, ctimeMs } = await stat(file).catch(() => ({ ino: 0, size: 0, ctimeMs: 0 }));
  return `${ino} ${size} ${ctimeMs}`;
}

async function compile(
  { mode, rules }: { mode: Mode; rules: RuleConfig[] },
  place: (problem: Problem) => Problem,
): Promise<Rulebook> {
  if (rules.length === 0) return new Rulebook(mode, []);
  const { compileRule } = await import("../gate/rules/compile.js");
  const compiled = rules.map(compileRule);
  const problems = compiled.flatMap((message, index) =>
    typeof message === "string" ? place({ path: ["rules", index, "when"], message }) : [],
  );
  if (problems.length > 0) throw new ConfigError(problems);
  return new Rulebook(
    mode,
    compiled.filter((rule) => typeof rule !== "string"),
  );
}
