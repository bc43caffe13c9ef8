import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import type { JsonObject } from "../protocol/types.js";

/** A schema that JSON Schema cannot express is still enforced. It is only not shown. */
export function jsonSchemaOf(side: "input" | "output", schema: StandardSchemaV1 | undefined): JsonObject | undefined {
  try {
    const converter = (schema as Partial<StandardJSONSchemaV1> | undefined)?.["~standard"]?.jsonSchema;
    return converter?.[side]({ target: "draft-2020-12" }) as JsonObject | undefined;
  } catch {
    return undefined;
  }
}
