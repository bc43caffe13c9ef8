/** Validates parsed JSON against the A2A schema and normalizes it. An error names the invalid field. */
import type { DescMessage } from "@bufbuild/protobuf";
import type { AgentCard } from "./card.js";
import { findRepair, type Slip } from "./descriptive.js";
import { AgentCardSchema } from "./gen/a2a/card_pb.js";
import { ArtifactSchema } from "./gen/a2a/task_pb.js";
import type { RequestLimits } from "./limits.js";
import { OPERATIONS, type OperationName, type RequestOf, type ResponseOf } from "./operations.js";
import { getShape, isDefault, type MessageShape, type SchemaField } from "./shape.js";
import type { Artifact, Part } from "./types.js";
import { prependPath, TooMany, toInvalidParams, ValidationError } from "./validation-error.js";
import { checkJson, checkText, isObject, normalizeTimestamp, readBase64, readInt, setOwnProperty } from "./values.js";

interface ReadRules extends Omit<RequestLimits, "bodyBytes" | "objects"> {
  /** Enforces ranges, valid Unicode and non-empty required fields. Set for requests, and not for responses. */
  strict: boolean;
  /** If set, an invalid descriptive field (see descriptive.ts) is repaired or dropped, and reported here. */
  onSlip?: (slip: Slip) => void;
}

/** The rules for a response. Most limits are off, since the client limits a response's total size. */
export const RESPONSE_RULES = {
  depth: 256,
  parts: Infinity,
  idLength: Infinity,
  metadataBytes: Infinity,
  strict: false,
} satisfies ReadRules;

/** Reads an operation's request. Throws INVALID_PARAMS, naming the field. User data is shared, not copied. */
export function readRequest<Name extends OperationName>(name: Name, json: unknown, limits: RequestLimits) {
  const { depth, parts, idLength, metadataBytes } = limits;
  // The Go SDK's client uses an older name for this filter.
  const input =
    name === "ListTasks" && isObject(json) ? { statusTimestampAfter: json.lastUpdatedAfter, ...json } : json;
  const rules = { depth, parts, idLength, metadataBytes, strict: true };
  return read(OPERATIONS[name].request, input, rules, "request") as RequestOf<Name>;
}

const LENIENT_RULES: ReadRules = { ...RESPONSE_RULES, onSlip() {} };

/**
 * Reads an operation's response, or one event of its stream. An invalid descriptive field is repaired or dropped, and
 * reported to `onSlip`. Any other invalid field throws INVALID_PARAMS.
 */
export function readResponse<Name extends OperationName>(name: Name, json: unknown, onSlip?: ReadRules["onSlip"]) {
  const { response } = OPERATIONS[name];
  const rules = onSlip ? { ...RESPONSE_RULES, onSlip } : LENIENT_RULES;
  return (response.fields.length ? read(response, json, rules, "response") : undefined) as ResponseOf<Name>;
}

/** Reads a card in the 1.0 shape. Throws INVALID_PARAMS, naming the field. */
export function readCard(json: unknown): AgentCard {
  return read(AgentCardSchema, json, RESPONSE_RULES, "card") as AgentCard;
}

/** Validates parts that an agent's code built. Throws INVALID_PARAMS, naming the field. */
export function readParts(parts: unknown): Part[] {
  const rules = { ...RESPONSE_RULES, strict: true };
  return (read(ArtifactSchema, { artifactId: "a", parts }, rules, "parts") as Artifact).parts;
}

function read(schema: DescMessage, json: unknown, rules: ReadRules, root: string): unknown {
  try {
    return readMessage(getShape(schema), json, rules);
  } catch (error) {
    throw toInvalidParams(error, root);
  }
}

/** Fields come out in the schema's order, whatever order they came in. */
function readMessage(shape: MessageShape, json: unknown, rules: ReadRules): Record<string, unknown> {
  if (!isObject(json)) throw new ValidationError("must be an object");
  const message: Record<string, unknown> = {};
  let chosen = 0;
  for (const field of shape.fields) {
    try {
      let given = json[field.name];
      if (given == null && field.alias) given = json[field.alias];
      const unset = given === undefined || (given === null && field.kind !== "value");
      const value = unset ? undefined : readField(field, given, rules);
      if (value !== undefined) {
        message[field.name] = value;
        if (field.choice) chosen++;
      } else if (field.required) {
        message[field.name] = readMissing(field, rules);
      }
    } catch (error) {
      const value = readRepaired(field, json, rules, error);
      if (value !== undefined) message[field.name] = value;
    }
  }
  if (shape.choices.length && chosen !== 1)
    throw new ValidationError(`must have exactly one of ${shape.choices.join(", ")}`);
  return message;
}

/** Returns the repaired value of an invalid descriptive field, or undefined to drop it. Rethrows for other fields. */
function readRepaired(field: SchemaField, owner: Record<string, unknown>, rules: ReadRules, error: unknown): unknown {
  const given = owner[field.name] ?? owner[field.alias ?? field.name];
  const repair = rules.onSlip && findRepair(field.fullName, given, owner);
  if (!repair || !(error instanceof ValidationError)) throw prependPath(field.name, error);
  rules.onSlip?.({ field: field.fullName, problem: `${error.path} ${error.message}`.trim() });
  try {
    return readValue(field, repair(given), rules);
  } catch {
    return undefined;
  }
}

/** ProtoJSON omits empty values, even required ones, so in a response those that may be empty are filled in. */
function readMissing(field: SchemaField, rules: ReadRules): unknown {
  if (!rules.strict) {
    if (field.container !== "one") return field.container === "list" ? [] : {};
    if (field.kind === "int") return 0;
    if (field.name === "nextPageToken" || field.name === "description") return "";
  }
  throw new ValidationError(field.container === "list" ? "must not be empty" : "is required");
}

/** Returns `undefined` for a value that is equivalent to an unset field. */
function readField(field: SchemaField, given: unknown, rules: ReadRules): unknown {
  if (field.container === "list") return readList(field, given, rules);
  if (field.container === "map") return readMap(field, given, rules);
  const value = readValue(field, given, rules);
  if (isDefault(field, value)) return undefined;
  if (rules.strict && typeof value === "number") {
    if (field.name === "pageSize" && (value < 1 || value > 100)) throw new ValidationError("must be from 1 to 100");
    if (field.name === "historyLength" && value < 0) throw new ValidationError("must not be negative");
  }
  return value;
}

function readList(field: SchemaField, given: unknown, rules: ReadRules): unknown[] | undefined {
  if (!Array.isArray(given)) throw new ValidationError("must be a list");
  if (given.length > rules.parts) throw new TooMany(rules.parts);
  const list: unknown[] = [];
  try {
    for (const item of given) list.push(readValue(field, item, rules));
  } catch (error) {
    throw prependPath(list.length, error);
  }
  return list.length ? list : undefined;
}

function readMap(field: SchemaField, given: unknown, rules: ReadRules): object | undefined {
  if (!isObject(given)) throw new ValidationError("must be an object");
  const entries = Object.entries(given);
  const map = {};
  for (const [key, value] of entries) {
    try {
      setOwnProperty(map, key, readValue(field, value, rules));
    } catch (error) {
      throw prependPath(key, error);
    }
  }
  return entries.length ? map : undefined;
}

function readValue(field: SchemaField, value: unknown, rules: ReadRules): unknown {
  switch (field.kind) {
    case "string":
      if (typeof value !== "string") throw new ValidationError("must be a string");
      if (field.identifier && value.length > rules.idLength) {
        throw new ValidationError(`must not be longer than ${rules.idLength} characters`);
      }
      if (rules.strict) checkText(value);
      return value;
    case "message":
      return readMessage(field.shape, value, rules);
    case "enum": {
      const name = typeof value === "number" ? field.names[value] : value;
      if (typeof name === "string" && field.names.includes(name)) return name;
      throw new ValidationError(`must be one of ${field.names.slice(1).join(", ")}`);
    }
    case "struct":
      if (!isObject(value)) throw new ValidationError("must be an object");
      checkJson(value, rules);
      if (rules.strict && isLarger(JSON.stringify(value), rules.metadataBytes)) {
        throw new ValidationError(`must not be larger than ${rules.metadataBytes} bytes`);
      }
      return value;
    case "value":
      checkJson(value, rules);
      return value;
    case "bool":
      if (typeof value !== "boolean") throw new ValidationError("must be true or false");
      return value;
    case "int":
      return readInt(value);
    case "bytes":
      return readBase64(value);
    case "timestamp":
      return normalizeTimestamp(value);
  }
}

/** Compares the UTF-8 size. A UTF-16 unit takes one to three bytes, so the length alone usually decides. */
function isLarger(text: string, bytes: number): boolean {
  return text.length > bytes || (text.length * 3 > bytes && new TextEncoder().encode(text).length > bytes);
}
