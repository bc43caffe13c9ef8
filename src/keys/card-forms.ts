/** The specification and the SDKs disagree on the canonical form of an Agent Card. This file builds each variant. */
import { type DescMessage, fromJson, getOption, type JsonObject, type JsonValue, toJson } from "@bufbuild/protobuf";
import canonicalizeModule from "canonicalize";
import { AgentCardSchema } from "../protocol/gen/a2a/card_pb.js";
import { required } from "../protocol/gen/a2a/rules_pb.js";
import { RESPONSE_RULES } from "../protocol/read.js";
import { checkJson, isObject } from "../protocol/values.js";

/** Serializes by RFC 8785. Throws on an unpaired surrogate, which that format cannot represent. */
export function canonicalize(value: JsonValue): string {
  checkJson(value, { depth: RESPONSE_RULES.depth, strict: true });
  // The package is CommonJS, though its types describe a default export.
  return (canonicalizeModule as unknown as (value: JsonValue) => string)(value);
}

/** A2A 1.0, section 8.4.1: known fields only, without default values, but with every required field. */
export const specificationForm = (card: JsonObject): JsonObject => knownFields(card, () => true);

/** Like `specificationForm`, but follows that section's example: absent required fields are not added. */
export const exampleForm = (card: JsonObject): JsonObject => knownFields(card, (stated) => stated != null);

type KeepEmpty = (stated: JsonValue | undefined) => boolean;

function knownFields(card: JsonObject, keepEmpty: KeepEmpty): JsonObject {
  const known = toJson(AgentCardSchema, fromJson(AgentCardSchema, card, { ignoreUnknownFields: true })) as JsonObject;
  addRequired(AgentCardSchema, { json: known, source: card, keepEmpty });
  return known;
}

/** Adds back to `json` the empty required fields that ProtoJSON omitted. `source` is the original JSON. */
function addRequired(
  schema: DescMessage,
  options: { json: JsonObject; source?: JsonObject; keepEmpty: KeepEmpty },
): void {
  const { json, source, keepEmpty } = options;
  for (const field of schema.fields) {
    const stated = source?.[field.jsonName] ?? source?.[field.name];
    if (getOption(field, required) && keepEmpty(stated)) {
      json[field.jsonName] ??= field.fieldKind === "list" ? [] : field.fieldKind === "scalar" ? "" : {};
    }
    const value = json[field.jsonName];
    if (!value || !field.message || field.message.typeName.startsWith("google.")) continue;
    const children =
      field.fieldKind === "message"
        ? [[value, stated]]
        : Object.entries(value).map(([key, child]) => [child, (stated as JsonObject)[key]]);
    for (const [json, source] of children as [JsonObject, JsonObject][]) {
      addRequired(field.message, { json, source, keepEmpty });
    }
  }
}

/** Removes empty values recursively, and any container that becomes empty, as the JS and Python SDKs do. */
export function withoutEmpty(value: JsonValue): JsonValue {
  if (value === null || typeof value !== "object") return value === "" ? null : value;
  const kept = Object.entries(value)
    .map(([key, child]) => [key, withoutEmpty(child)] as const)
    .filter(([, child]) => child !== null);
  if (kept.length === 0) return null;
  return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}

/** Rewrites canonical JSON as Python serializes it: ASCII only and, unless `integers` is set, every number a float. */
export function toPythonJson(json: string, { integers = false } = {}): string {
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/g, (token) => {
    if (token.startsWith('"')) {
      return token.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
    }
    return integers && /^-?\d+$/.test(token) ? token : pythonFloat(Number(token));
  });
}

function pythonFloat(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Maps the field that identifies a security scheme to the scheme's type. Mutual TLS has no such field. */
const TYPES = { in: "apiKey", scheme: "http", flows: "oauth2", openIdConnectUrl: "openIdConnect" };

/** The Python SDK 0.3 signs the 0.3 shape without empty or default values. `card` is rebuilt from that form alone. */
export function pythonV03Form(content: JsonObject): { signed: JsonObject; card: JsonObject } {
  const stated = { ...content };
  // Only the defaults are removed. Any other value is signed, so changing these fields breaks the signature.
  if (stated.protocolVersion === "0.3.0") delete stated.protocolVersion;
  if (stated.preferredTransport === "JSONRPC") delete stated.preferredTransport;
  const untyped = mapSchemes(stated, ({ type, ...rest }) =>
    type === undefined || type === impliedType(rest) ? rest : { type, ...rest },
  );
  const signed = (withoutEmpty(untyped) ?? {}) as JsonObject;
  return { signed, card: mapSchemes(signed, (scheme) => ({ type: impliedType(scheme), ...scheme })) };
}

const impliedType = (scheme: JsonObject) => Object.entries(TYPES).find(([field]) => scheme[field])?.[1] ?? "mutualTLS";

function mapSchemes(card: JsonObject, change: (scheme: JsonObject) => JsonValue): JsonObject {
  if (!isObject(card.securitySchemes)) return card;
  const schemes = Object.entries(card.securitySchemes).map(([name, scheme]) => [
    name,
    isObject(scheme) ? change(scheme as JsonObject) : scheme,
  ]);
  return { ...card, securitySchemes: Object.fromEntries(schemes) };
}
