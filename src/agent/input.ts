/** Turns a message into a handler's validated input. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { A2AError } from "../protocol/errors.js";
import { parseRequestJson } from "../protocol/exact-numbers.js";
import type { Message } from "../protocol/types.js";
import { TooDeep, ValidationError } from "../protocol/validation-error.js";
import { checkJson } from "../protocol/values.js";

export type ValidationResult = { value: unknown; problem?: undefined } | { problem: string; field: string };

export function joinTextParts(message: Message): string {
  let joined: string | undefined;
  for (const { text } of message.parts) {
    if (text !== undefined) joined = joined === undefined ? text : `${joined}\n${text}`;
  }
  return joined ?? "";
}

/**
 * Validates the message's first data part against the schema. Without a data part, validates its text: first parsed as
 * JSON, then as a string. Returns a promise only when it has to, since awaiting slows the send path.
 */
export function readInput(
  message: Message,
  schema: StandardSchemaV1 | undefined,
  parse = parseRequestJson,
): ValidationResult | Promise<ValidationResult> {
  if (!schema) return { value: joinTextParts(message) };
  const index = message.parts.findIndex((part) => part.data !== undefined);
  if (index < 0) return readText(joinTextParts(message), schema, parse);
  return validateValue(schema, message.parts[index]?.data, `message.parts[${index}].data`);
}

async function readText(
  text: string,
  schema: StandardSchemaV1,
  parse: typeof parseRequestJson,
): Promise<ValidationResult> {
  const json = parseJsonText(text, parse);
  const asJson = json && json.problem === undefined ? await validateValue(schema, json.value, "message.text") : json;
  if (asJson && asJson.problem === undefined) return asJson;
  const asText = await validateValue(schema, text, "message.text");
  return asText.problem === undefined ? asText : (asJson ?? asText);
}

/** Validates a value. A failure names the invalid fields, prefixed with `root`. */
export function validateValue(
  schema: StandardSchemaV1,
  value: unknown,
  root: string,
): ValidationResult | Promise<ValidationResult> {
  const result = schema["~standard"].validate(value);
  return result instanceof Promise ? result.then((later) => explainIssues(later, root)) : explainIssues(result, root);
}

const MAX_ISSUES = 5;

function explainIssues(result: StandardSchemaV1.Result<unknown>, root: string): ValidationResult {
  if (!result.issues) return result;
  const issues = result.issues.slice(0, MAX_ISSUES).map(({ path = [], message }) => ({
    field: [root, ...path.map((step) => String(typeof step === "object" ? step.key : step))].join(".").slice(0, 200),
    message: message.slice(0, 300),
  }));
  return {
    field: issues[0]?.field ?? root,
    problem: issues.map(({ field, message }) => `${field}: ${message}`).join("; "),
  };
}

const MAX_DEPTH = 256;
const MAX_OBJECTS = 2_000_000;

/** Returns undefined if the text is not JSON. A request's limits do not apply inside strings, so this has its own. */
function parseJsonText(text: string, parse: typeof parseRequestJson): ValidationResult | undefined {
  try {
    const value = parse(text, MAX_DEPTH, MAX_OBJECTS);
    checkJson(value, { depth: MAX_DEPTH, strict: false });
    return { value };
  } catch (error) {
    if (error instanceof A2AError && error.code === "PARSE_ERROR") return undefined;
    if (error instanceof ValidationError && !(error instanceof TooDeep)) {
      const field = `message.text${error.path}`;
      return { field, problem: `${field}: ${error.message}` };
    }
    const problem = `message.text: JSON in text may have ${MAX_DEPTH} levels, and ${MAX_OBJECTS} objects and lists`;
    return { field: "message.text", problem };
  }
}
