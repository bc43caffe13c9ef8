/** The JSON Schema of legate.yaml, for editors. The build saves it as dist/legate.schema.json. */
import { z } from "zod";
import { configSchema } from "../../config/index.js";
import { pathIn } from "../../config/values.js";
import { printLines } from "../output/print.js";

type ConfigJsonSchema = z.core.JSONSchema.BaseSchema;

/** Matches a `${VARIABLE}` reference, which any value may be. */
const VARIABLE = { type: "string", pattern: "\\$\\{" } as const;

export function buildConfigSchema(): ConfigJsonSchema {
  const generated = z.toJSONSchema(configSchema(pathIn(".")), {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
  });
  return { title: "legate.yaml", ...(widenStrings(generated) as ConfigJsonSchema) };
}

/** Widens each string's schema: an editor sees variables unexpanded, and reads an unquoted 1.0 as a number. */
function widenStrings(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(widenStrings);
  if (typeof node !== "object" || node === null) return node;
  const schema: ConfigJsonSchema = Object.fromEntries(
    Object.entries(node).flatMap(([key, value]) => widenEntry(key, value)),
  );
  if (schema.type !== "string") return schema;
  const numbers = schema.enum?.map(Number).filter(Number.isFinite);
  const unquoted = numbers ? (numbers.length > 0 ? [{ enum: numbers }] : []) : [{ type: "number" }];
  return { anyOf: [schema, VARIABLE, ...unquoted] };
}

function widenEntry(key: string, value: unknown): [string, unknown][] {
  if (key === "default" || key === "propertyNames") return [[key, value]];
  if (key !== "properties") return [[key, widenStrings(value)]];
  const properties = Object.entries(value as object).map(([name, schema]) => [name, widenStrings(schema)]);
  return [[key, Object.fromEntries(properties)]];
}

export const printSchema = (): Promise<void> => printLines([JSON.stringify(buildConfigSchema(), null, 2)]);
