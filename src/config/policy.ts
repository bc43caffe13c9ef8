import { z } from "zod";
import type { Decide, RuleConfig } from "../gate/policy.js";
import { scopeList, url } from "./identity-values.js";
import { callable, flag, integer, interval, type PathSchema, positive, text } from "./values.js";

const mode = z.enum(["enforce", "monitor"]);

/** Names in brackets are reserved for built-in rules. Persian and Indic words need the zero-width joiners. */
const RULE_NAME = /^[\p{L}\p{N}_](?:[^\p{C}\p{Zl}\p{Zp}]|\u200c|\u200d){0,127}$/u;

const MAX_APPROVERS = 10;

const rule = z
  .strictObject({
    name: z
      .string()
      .regex(RULE_NAME, "must start with a letter or a digit, and be one line of up to 128 visible characters"),
    when: text,
    verdict: z.enum(["allow", "deny", "review", "auth_required"]),
    scopes: scopeList.min(1).optional(),
    approvers: positive(integer)
      .refine((count) => count <= MAX_APPROVERS, `must be ${MAX_APPROVERS} or less`)
      .optional(),
    reason: text.max(200).optional(),
    mode: mode.optional(),
  })
  .refine(({ verdict, scopes }) => (verdict === "auth_required") === (scopes !== undefined), {
    path: ["scopes"],
    error: "is required with the verdict auth_required, and not allowed with any other",
  })
  .refine(({ verdict, approvers }) => verdict === "review" || approvers === undefined, {
    path: ["approvers"],
    error: "is allowed only with the verdict review",
  }) satisfies z.ZodType<RuleConfig>;

const ruleKeys = {
  mode: mode.default("enforce"),
  rules: z
    .array(rule)
    .refine((rules) => new Set(rules.map(({ name }) => name)).size === rules.length, "must not repeat a name")
    .default([]),
};

/** A separate policy file must have `rules`, so that a half-written file is not mistaken for an empty policy. */
export const policyFileSchema = z.strictObject({ ...ruleKeys, rules: ruleKeys.rules.unwrap() });

export const policySchema = (path: PathSchema) =>
  z
    .strictObject({
      ...ruleKeys,
      /** A file with `mode` and `rules`, used instead of those here and reloaded when it changes. */
      file: path.optional(),
      /** A configuration file that has no `policy` yet. One that is added to it is loaded. Set by `loadConfig`. */
      watch: path.optional(),
      decide: callable<Decide>().optional(),
      service: z
        .strictObject({
          url,
          headers: z.record(text, text).default({}),
          plaintext: flag.prefault(false),
        })
        .optional(),
      /** How long `decide` or `service` may take. */
      timeout: positive(interval).prefault("2s"),
    })
    .refine(({ decide, service }) => !(decide && service), "may have decide or service, but not both")
    .prefault({});
