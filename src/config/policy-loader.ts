/** Loads the policy's rules from the configuration, or from a file that is reloaded when it changes. */
import { stat } from "node:fs/promises";
import { z } from "zod";
import type { PolicyMode, RuleConfig } from "../gate/policy.js";
import { RuleSet } from "../gate/rules/rule-set.js";
import { ConfigError, type ConfigProblem, listProblems, rewordIssue } from "./errors.js";
import type { Config } from "./index.js";
import { policyFileSchema } from "./policy.js";
import type { YamlFile } from "./yaml.js";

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

const inSection = (problem: ConfigProblem) => ({ ...problem, path: ["policy", ...problem.path] });

export class PolicyLoader {
  /** The file's inode, size and change time at the last read, even if that read failed. */
  private stamp = "";
  /** Whether a reload has found rules. From then on, a file without them is an error, as it may be half written. */
  private hasPolicy = false;

  constructor(private readonly config: Config["policy"]) {}

  /** Throws a ConfigError that names each faulty rule. */
  async load(): Promise<RuleSet> {
    const { file } = this.config;
    return file ? this.compileFile(await this.read(file)) : compile(this.config, inSection);
  }

  /** Returns the new rules if the file has changed. An invalid version throws once, and is then ignored. */
  async reload(): Promise<RuleSet | undefined> {
    const { file = this.config.watch, service } = this.config;
    if (!file || (await readFileStamp(file)) === this.stamp) return undefined;
    // Until a watched file has a policy, its variables are not expanded: `loadConfig` may have had its own `env`.
    if (!this.config.file && !this.hasPolicy) {
      this.stamp = await readFileStamp(file);
      const { readYaml } = await import("./yaml.js");
      if (!("policy" in (await readYaml(file)).values)) return undefined;
    }
    const yaml = await this.read(file);
    const needsRestart = service ? ["file"] : ["file", "service"];
    const added = needsRestart.find((key) => "policy" in yaml.values && key in Object(yaml.values.policy));
    if (added)
      throw new ConfigError([yaml.locate({ path: ["policy", added], message: "takes effect only at a restart" })]);
    const ruleSet = await this.compileFile(yaml);
    this.hasPolicy = true;
    return ruleSet;
  }

  private async read(file: string): Promise<YamlFile> {
    this.stamp = await readFileStamp(file);
    const { readConfigFile } = await import("./yaml.js");
    return readConfigFile(file, process.env);
  }

  private compileFile({ values, locate }: YamlFile): Promise<RuleSet> {
    const whole = "policy" in values;
    if (!(whole && this.config.file) && this.config.rules.length > 0) {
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
