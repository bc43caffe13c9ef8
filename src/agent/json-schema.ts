import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../protocol/types.js";

/** Converts a schema to JSON Schema, or returns `undefined` if it cannot. The schema is enforced either way. */
export function toJsonSchema(side: "input" | "output", schema: StandardSchemaV1 | undefined): JsonObject | undefined {
  try {
    const converter = (schema as Partial<StandardJSONSchemaV1> | undefined)?.["~standard"]?.jsonSchema;
    return converter?.[side]({ target: "draft-2020-12" }) as JsonObject | undefined;
  } catch {
    return undefined;
  }
}
