/** The JSON Schema of legate.yaml, for editors. The build saves it as dist/legate.schema.json. */
import { z } from "zod";
import { configSchema } from "../../config/index.js";
import { pathIn } from "../../config/values.js";
import { printLines } from "../output/print.js";

type Schema = z.core.JSONSchema.BaseSchema;

/** Matches a `${VARIABLE}` reference, which any value may be. */
const VARIABLE = { type: "string", pattern: "\\$\\{" } as const;

export function schemaOfConfig(): Schema {
  const generated = z.toJSONSchema(configSchema(pathIn(".")), {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
  });
  return { title: "legate.yaml", ...(asWritten(generated) as Schema) };
}

/** Widens each string's schema: an editor sees variables unexpanded, and reads an unquoted 1.0 as a number. */
function asWritten(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(asWritten);
  if (typeof node !== "object" || node === null) return node;
  const schema: Schema = Object.fromEntries(Object.entries(node).flatMap(([key, value]) => inner(key, value)));
  if (schema.type !== "string") return schema;
  const numbers = schema.enum?.map(Number).filter(Number.isFinite);
  const unquoted = numbers ? (numbers.length > 0 ? [{ enum: numbers }] : []) : [{ type: "number" }];
  return { anyOf: [schema, VARIABLE, ...unquoted] };
}

function inner(key: string, value: unknown): [string, unknown][] {
  if (key === "default" || key === "propertyNames") return [[key, value]];
  if (key !== "properties") return [[key, asWritten(value)]];
  const properties = Object.entries(value as object).map(([name, schema]) => [name, asWritten(schema)]);
  return [[key, Object.fromEntries(properties)]];
}

export const printSchema = (): Promise<void> => printLines([JSON.stringify(schemaOfConfig(), null, 2)]);
