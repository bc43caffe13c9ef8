/** Compiles the CEL conditions of policy rules. Imported only when there are rules. */
import { Environment } from "@marcbachmann/cel-js";
import type { RuleConfig } from "../policy.js";

export interface CompiledRule extends RuleConfig {
  /** Evaluates the condition. A faulty rule may throw or return something other than a boolean. */
  test(variables: object): unknown;
  mentions: { action: boolean; args: boolean };
}

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};

const names = "list<string>";
const environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true })
  .registerVariable({
    name: "caller",
    schema: { issuer: "string", tenant: "string", agent: "string", user: "string", scopes: names, chain: names },
  })
  .registerVariable({ name: "risk", schema: { denials: "int", probes: "int", requests: "int", jump: "int" } })
  .registerVariable({
    name: "peer",
    schema: { name: "string", trust: "string", calls: "int", failures: "int", violations: "int" },
  })
  .registerVariable("action", "string")
  .registerVariable("skill", "string")
  .registerVariable("tool", "string")
  .registerVariable("call", "string")
  .registerVariable("effect", "string")
  .registerVariable("signed", "bool")
  .registerVariable("args", "dyn");

// In CEL a JSON number is a double and `100` is an int, and arithmetic on the two is not defined by default.
for (const [operator, apply] of Object.entries(ARITHMETIC)) {
  environment.registerOperator(`double ${operator} int: double`, (a: number, b: bigint) => apply(a, Number(b)));
  environment.registerOperator(`int ${operator} double: double`, (a: bigint, b: number) => apply(Number(a), b));
}

/** Returns the compiled rule, or an error message if its condition is invalid. */
export function compileRule(config: RuleConfig): CompiledRule | string {
  const { valid, type, error } = environment.check(config.when);
  if (!valid) return `is not a valid condition: ${error?.message}`;
  if (type !== "bool" && type !== "dyn") return `must evaluate to true or false, but its type is ${type}`;
  const test = environment.parse(config.when);
  const used = findVariables(test.ast);
  return { ...config, test, mentions: { action: used.includes("action"), args: used.includes("args") } };
}

function findVariables(node: unknown): string[] {
  if (Array.isArray(node)) return node.flatMap(findVariables);
  const { op, args } = Object(node) as { op?: string; args?: unknown };
  if (op === undefined || op === "value") return [];
  return op === "id" ? [args as string] : findVariables(args);
}
