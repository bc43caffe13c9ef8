/** Turns a skill's JSON Schema into fields, and what was typed in them into its input. */
import type { Json, JsonObject } from "../../../src/protocol/types.js";

export interface Schema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  enum?: Json[];
  default?: Json;
  format?: string;
}

export interface FormField {
  /** The keys that lead to it. */
  path: string[];
  /** Whatever has no simpler control is typed as JSON. */
  kind: "text" | "number" | "choice" | "json";
  choices: Json[];
  required: boolean;
  schema: Schema;
}

export function fieldsOf(schema: Schema, path: string[] = [], required = true): FormField[] {
  const properties = Object.entries(schema.properties ?? {});
  if (properties.length > 0) {
    return properties.flatMap(([name, inner]) =>
      fieldsOf(inner, [...path, name], required && (schema.required ?? []).includes(name)),
    );
  }
  const { type } = schema;
  const choices = schema.enum ?? (type === "boolean" ? [true, false] : []);
  const simple = type === "string" ? "text" : type === "number" || type === "integer" ? "number" : "json";
  return [{ path, kind: choices.length > 0 ? "choice" : simple, choices, required, schema }];
}

export const nameOf = ({ path }: FormField): string => path.join(".") || "Input";

/** What a field shows for its part of an input. */
export function textIn({ path, kind }: FormField, input: Json | undefined): string {
  const value = path.reduce<Json | undefined>((value, key) => (value as JsonObject | undefined)?.[key], input);
  if (value === undefined) return "";
  return kind === "text" ? String(value) : JSON.stringify(value);
}

/** An empty field is left out. */
export function inputOf(fields: FormField[], texts: string[]): Json {
  const root: JsonObject = { input: {} };
  for (const [index, field] of fields.entries()) {
    const text = texts[index];
    if (!text) continue;
    const keys = ["input", ...field.path];
    let parent = root;
    for (const key of keys.slice(0, -1)) {
      if (!Object.hasOwn(parent, key)) parent[key] = {};
      parent = parent[key] as JsonObject;
    }
    parent[keys.at(-1) as string] =
      field.kind === "text" ? text : field.kind === "number" ? Number(text) : parse(text, nameOf(field));
  }
  return root.input as Json;
}

function parse(text: string, name: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} must be JSON. ${(error as Error).message}`);
  }
}
