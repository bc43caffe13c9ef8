/** Loads the policy's rules from the configuration, or from a file that is reloaded when it changes. */
import { stat } from "node:fs/promises";
import { z } from "zod";
import type { PolicyMode, RuleConfig } from "../gate/policy.js";
import { RuleSet } from "../gate/rules/rule-set.js";
import { ConfigError, type ConfigProblem, listProblems, rewordIssue } from "./errors.js";
import type { Config } from "./index.js";
import { policyFileSchema } from "./policy.js";

/** Reads the `policy` key of a whole configuration file. Only `mode` and `rules` can change without a restart. */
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

export class PolicyLoader {
  /** The file's inode, size and change time at the last read, even if that read failed. */
  private stamp = "";

  constructor(private readonly config: Config["policy"]) {}

  /** Throws a ConfigError that names each faulty rule. */
  async load(): Promise<RuleSet> {
    const { file } = this.config;
    const inSection = (problem: ConfigProblem) => ({ ...problem, path: ["policy", ...problem.path] });
    if (!file) return compile(this.config, inSection);

    this.stamp = await readFileStamp(file);
    const { readConfigFile } = await import("./yaml.js");
    const { values, locate } = await readConfigFile(file, process.env);
    const whole = "policy" in values;
    if (!whole && this.config.rules.length > 0) {
      throw new ConfigError([{ path: ["policy"], message: "may have rules or a file, but not both" }]);
    }
    const parsed = (whole ? embedded.transform(({ policy }) => policy) : policyFileSchema).safeParse(values, {
      error: rewordIssue,
    });
    if (!parsed.success) throw new ConfigError(listProblems(parsed.error).map(locate));
    // A policy file without `mode` uses the configuration's.
    const mode = whole || "mode" in values ? parsed.data.mode : this.config.mode;
    return compile({ ...parsed.data, mode }, (problem) => locate(whole ? inSection(problem) : problem));
  }

  /** Returns the new rules if the file has changed. An invalid version throws once, and is then ignored. */
  async reload(): Promise<RuleSet | undefined> {
    const { file } = this.config;
    return file && (await readFileStamp(file)) !== this.stamp ? this.load() : undefined;
  }
}

async function readFileStamp(file: string): Promise<string> {
  const { ino, size, ctimeMs } = await stat(file).catch(() => ({ ino: 0, size: 0, ctimeMs: 0 }));
  return `${ino} ${size} ${ctimeMs}`;
}

async function compile(
  { mode, rules }: { mode: PolicyMode; rules: RuleConfig[] },
  place: (problem: ConfigProblem) => ConfigProblem,
): Promise<RuleSet> {
  if (rules.length === 0) return new RuleSet(mode, []);
  const { compileRule } = await import("../gate/rules/compile.js");
  const compiled = rules.map(compileRule);
  const problems = compiled.flatMap((message, index) =>
    typeof message === "string" ? place({ path: ["rules", index, "when"], message }) : [],
  );
  if (problems.length > 0) throw new ConfigError(problems);
  const valid = compiled.filter((rule) => typeof rule !== "string");
  return new RuleSet(mode, valid);
}
