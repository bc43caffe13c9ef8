import type { z } from "zod";

/** One thing that is wrong with a configuration. */
export interface ConfigProblem {
  /** The keys and list indexes that lead to the invalid value. */
  path: readonly PropertyKey[];
  message: string;
  /** The file and line, when it came from a file. */
  location?: string;
}

/** An invalid configuration. The message has a line for each problem. */
export class ConfigError extends Error {
  override readonly name = "ConfigError";
  readonly code = "INVALID_CONFIG";

  constructor(readonly problems: readonly ConfigProblem[]) {
    super(problems.map(describe).join("\n"));
  }
}

function describe({ path, message, location }: ConfigProblem): string {
  const key = path.map((step, index) =>
    typeof step === "number" ? `[${step}]` : `${index ? "." : ""}${String(step)}`,
  );
  return [location, key.join(""), message].filter(Boolean).join(": ");
}

const KINDS: Record<string, string> = { object: "a mapping of keys to values", array: "a list", string: "text" };

/** Rewords zod's built-in messages for someone who is editing a file. */
export const rewordIssue: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is required" : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.map((value) => JSON.stringify(value)).join(" or ")}`;
    case "unrecognized_keys":
      return `unknown key; the keys here are ${Object.keys((issue.inst as z.ZodObject).shape).join(", ")}`;
    default:
      return undefined;
  }
};

/** Splits unknown keys into separate problems, so that each gets its own line number. */
export function listProblems(error: z.ZodError): ConfigProblem[] {
  return error.issues.flatMap(({ path, message, ...issue }) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({ path: [...path, key], message }))
      : [{ path, message }],
  );
}
