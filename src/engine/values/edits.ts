/** An approver's edit of an effect's arguments: the top-level fields that differ from the handler's. */
import type { StandardSchemaV1 } from "@standard-schema/spec";
import canonicalize from "canonicalize";
import { z } from "zod";
import { validateValue } from "../../agent/input.js";
import { toJsonSchema } from "../../agent/json-schema.js";
import type { JsonObject } from "../../protocol/types.js";
import { isObject } from "../../protocol/values.js";

export const canonicalJson = canonicalize as unknown as (value: unknown) => string;

export const withEdit = <Args>(args: Args, edit: JsonObject | undefined): Args => (edit ? { ...args, ...edit } : args);

/** Returns the fields of `wanted` that differ from `args`, or undefined if none does. */
export function toEdit(args: unknown, wanted: JsonObject): JsonObject | undefined {
  const original = new Map(Object.entries(Object(args)));
  const changed = Object.entries(wanted).filter(
    ([name, value]) => !original.has(name) || canonicalJson(original.get(name)) !== canonicalJson(value),
  );
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

const editableFields = ({ properties }: JsonObject): string[] => (isObject(properties) ? Object.keys(properties) : []);

/** A node that is not running the handler has only the JSON Schema that was stored with the approval. */
export const fromStoredSchema = (editable: JsonObject): StandardSchemaV1 => z.fromJSONSchema(editable);

/** Returns the JSON Schema to store for an `editable` option, or undefined if it cannot describe editable fields. */
export function toStoredSchema(schema: StandardSchemaV1): JsonObject | undefined {
  const editable = toJsonSchema("input", schema);
  if (!editable || editableFields(editable).length === 0) return undefined;
  try {
    fromStoredSchema(editable);
    return editable;
  } catch {
    return undefined;
  }
}

/**
 * Returns what is wrong with an edit, if anything. The schema's output is not used, because the effect must run with
 * exactly the values that were approved.
 */
export async function findEditProblem(
  { args, editable }: { args: unknown; editable: JsonObject },
  edit: JsonObject,
  schema = fromStoredSchema(editable),
): Promise<string | undefined> {
  const fields = editableFields(editable);
  const fixed = Object.keys(edit).find((name) => !fields.includes(name));
  if (fixed !== undefined)
    return `args.${fixed.slice(0, 200)} cannot be edited. The editable fields are: ${fields.join(", ")}`;
  const values = Object.entries(withEdit(Object(args), edit)).filter(([name]) => fields.includes(name));
  return (await validateValue(schema, structuredClone(Object.fromEntries(values)), "args")).problem;
}
