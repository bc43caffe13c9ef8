/** The readings of "the canonical form of an Agent Card" that are in use. */
import { type DescMessage, fromJson, getOption, type JsonObject, type JsonValue, toJson } from "@bufbuild/protobuf";
import canonicalizeModule from "canonicalize";
import { AgentCardSchema } from "../protocol/gen/a2a/card_pb.js";
import { required } from "../protocol/gen/a2a/rules_pb.js";

/** RFC 8785. The package is CommonJS, though its types describe a default export. */
export const canonicalize = canonicalizeModule as unknown as (value: JsonValue) => string;

/** A2A 1.0, section 8.4.1: known fields only, without default values, but with every required field. */
export function specificationForm(card: JsonObject): JsonObject {
  const known = toJson(AgentCardSchema, fromJson(AgentCardSchema, card, { ignoreUnknownFields: true })) as JsonObject;
  addRequired(AgentCardSchema, known);
  return known;
}

function addRequired(schema: DescMessage, json: JsonObject): void {
  for (const field of schema.fields) {
    if (getOption(field, required)) {
      json[field.jsonName] ??= field.fieldKind === "list" ? [] : field.fieldKind === "scalar" ? "" : {};
    }
    const value = json[field.jsonName];
    if (!value || !field.message || field.message.typeName.startsWith("google.")) continue;
    for (const child of field.fieldKind === "message" ? [value] : Object.values(value)) {
      addRequired(field.message, child as JsonObject);
    }
  }
}

/** The JS and Python SDKs drop every empty value, at any depth, and whatever that leaves empty. */
export function withoutEmpty(value: JsonValue): JsonValue {
  if (value === null || typeof value !== "object") return value === "" ? null : value;
  const kept = Object.entries(value)
    .map(([key, child]) => [key, withoutEmpty(child)] as const)
    .filter(([, child]) => child !== null);
  if (kept.length === 0) return null;
  return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}

/** Respells canonical JSON as Python does: ASCII only, and every number a float. */
export function pythonSpelling(json: string): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/g, (token) =>
    token.startsWith('"')
      ? token.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      : pythonFloat(Number(token)),
  );
}

function pythonFloat(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}
