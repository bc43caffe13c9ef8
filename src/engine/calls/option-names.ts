/** Checks the options of the calls on `task`, since agent files are loaded without type checking. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { LimitOptions, MapOptions, RetryOptions, Spending, StepOptions } from "../../agent/call-options.js";
import { describeUnknownOption } from "../../agent/check.js";
import type { DelegateOptions } from "../../agent/delegate.js";
import type { EffectOptions } from "../../agent/effect.js";
import type { ArtifactOptions, CredentialRequest, DurableCalls } from "../../agent/task.js";
import type { ToolOptions } from "../../agent/tool.js";
import type { RunCore } from "../run/core.js";

/** Returns what the value must be, if it is not that. */
type Check = (value: unknown) => string | undefined;
/** For each option: a check, the options inside it, or `true` if the call checks the value itself. */
type Rules<Options> = Record<keyof Options, Check | { [option: string]: Check | true } | true>;

const must =
  (what: string, holds: (value: unknown) => boolean): Check =>
  (value) =>
    value === undefined || holds(value) ? undefined : what;

const isWithin = (value: unknown, least: number) => typeof value === "number" && value >= least && value < 2 ** 46;
const count = must("a whole number above zero", (n) => n === Infinity || (Number.isInteger(n) && isWithin(n, 1)));
const amount = must("a number, zero or above", (value) => isWithin(value, 0));
const onDenied = must('"throw"', (value) => value === "throw");

const retry = {
  attempts: count,
  backoff: must("a number of milliseconds", (value) => isWithin(value, 0)),
  when: must("a function", (value) => typeof value === "function"),
} satisfies Rules<RetryOptions>;

const limit = {
  key: (value) => (typeof value === "string" && value !== "" ? undefined : "a string that names what is limited"),
  concurrency: count,
  perSecond: must("a number, 0.001 or above", (value) => isWithin(value, 0.001)),
} satisfies Rules<LimitOptions>;

const artifact: Rules<ArtifactOptions> = { description: true, mediaType: true, filename: true, metadata: true };

const OPTIONS = {
  step: { retry, limit } satisfies Rules<StepOptions>,
  effect: {
    args: true,
    run: true,
    reconcile: true,
    idempotent: true,
    settleAfter: true,
    once: true,
    approvalTimeout: true,
    compensate: true,
    editable: true,
    onDenied,
    retry,
    limit,
  } satisfies Rules<EffectOptions<unknown, unknown>>,
  tool: { tool: true, args: true, output: true, once: true, onDenied } satisfies Rules<ToolOptions<StandardSchemaV1>>,
  delegate: {
    peer: true,
    skill: true,
    input: true,
    output: true,
    scopes: true,
    timeout: true,
    redelegate: true,
    onDenied,
  } satisfies Rules<DelegateOptions<StandardSchemaV1>>,
  artifact,
  stream: artifact,
  ask: { schema: true, timeout: true } satisfies Rules<NonNullable<Parameters<DurableCalls["ask"]>[2]>>,
  callback: { schema: true, timeout: true } satisfies Rules<NonNullable<Parameters<DurableCalls["callback"]>[1]>>,
  credential: { resource: true, scopes: true, prompt: true, provider: true } satisfies Rules<CredentialRequest>,
  map: { concurrency: count } satisfies Rules<MapOptions>,
  spend: { tokens: amount, cents: amount } satisfies Rules<Spending>,
};

const RULES: Partial<Record<string, Rules<Record<string, unknown>>>> = OPTIONS;

/** Fails the task for an unknown option, since a misspelled `once` or `idempotent` would silently lose its guarantee. */
export function checkCallOptions(run: RunCore, call: { kind: string; label: string }, options: unknown): void {
  const rules = options === undefined ? undefined : RULES[call.kind];
  const problem = rules && findProblem(rules, options, "");
  if (problem) throw run.authoringError(`${call.label} ${problem}`);
}

function findProblem(rules: Rules<Record<string, unknown>>, options: unknown, prefix: string): string | undefined {
  const known = () => Object.keys(rules).join(", ");
  if (typeof options !== "object" || options === null)
    return `needs its ${prefix.slice(0, -1) || "options"} to be an object, with any of: ${known()}`;
  const given: Record<string, unknown> = Object(options);
  const unknown = describeUnknownOption(given, Object.keys(rules), prefix);
  if (unknown) return unknown;
  for (const name in rules) {
    const [rule, value] = [rules[name], given[name]];
    const wanted = typeof rule === "function" && rule(value);
    if (wanted) return `needs ${prefix}${name} to be ${wanted}`;
    const inner = typeof rule === "object" && value !== undefined && findProblem(rule, value, `${name}.`);
    if (inner) return inner;
  }
  return undefined;
}
