/** Flattens the protobuf descriptors, once, into the facts that the JSON reader and the binary codec need. */
import { type DescField, type DescMessage, getOption, ScalarType } from "@bufbuild/protobuf";
import { identifier, required } from "./gen/a2a/rules_pb.js";

export type FieldKind = "string" | "bytes" | "int" | "bool" | "enum" | "timestamp" | "struct" | "value" | "message";

export interface SchemaField {
  /** The camelCase name. */
  name: string;
  /** The name qualified by its message, as in `Task.status`. */
  fullName: string;
  /** The snake_case name, if it differs. Readers accept both. */
  alias: string | undefined;
  number: number;
  /** The type of the field, or of each value in its list or map. */
  kind: FieldKind;
  container: "one" | "list" | "map";
  /** Empty unless the kind is `message`. */
  shape: MessageShape;
  /** An enum's names, by number. */
  names: string[];
  /** Whether a default value, such as 0, differs from an unset field. */
  explicit: boolean;
  required: boolean;
  identifier: boolean;
  choice: boolean;
}

export interface MessageShape {
  fields: SchemaField[];
  byNumber: (SchemaField | undefined)[];
  /** The fields of which exactly one must be set. No A2A message has two such groups. */
  choices: string[];
}

const KINDS: Record<string | number, FieldKind> = {
  [ScalarType.STRING]: "string",
  [ScalarType.BYTES]: "bytes",
  [ScalarType.INT32]: "int",
  [ScalarType.BOOL]: "bool",
  "google.protobuf.Timestamp": "timestamp",
  "google.protobuf.Struct": "struct",
  "google.protobuf.Value": "value",
};

const NO_SHAPE: MessageShape = { fields: [], byNumber: [], choices: [] };
const shapes = new WeakMap<DescMessage, MessageShape>();

export function getShape(message: DescMessage): MessageShape {
  let shape = shapes.get(message);
  if (!shape) {
    const fields = message.fields.map(toField).sort((a, b) => a.number - b.number);
    const byNumber: SchemaField[] = [];
    for (const field of fields) byNumber[field.number] = field;
    shape = { fields, byNumber, choices: fields.filter((field) => field.choice).map((field) => field.name) };
    shapes.set(message, shape);
  }
  return shape;
}

function toField(field: DescField): SchemaField {
  const kind = toFieldKind(field);
  return {
    name: field.jsonName,
    fullName: `${field.parent.name}.${field.jsonName}`,
    alias: field.name === field.jsonName ? undefined : field.name,
    number: field.number,
    kind,
    container: field.fieldKind === "list" || field.fieldKind === "map" ? field.fieldKind : "one",
    shape: kind === "message" && field.message ? getShape(field.message) : NO_SHAPE,
    // A2A's enums are numbered from 0 without gaps.
    names: field.enum?.values.map((value) => value.name) ?? [],
    explicit: field.proto.proto3Optional || field.oneof !== undefined || field.fieldKind === "message",
    required: getOption(field, required),
    identifier: getOption(field, identifier),
    choice: field.oneof !== undefined,
  };
}

function toFieldKind(field: DescField): FieldKind {
  if (field.enum) return "enum";
  if (field.message) return KINDS[field.message.typeName] ?? "message";
  const kind = KINDS[field.scalar];
  if (!kind) throw new TypeError(`The codecs do not handle the type of ${field}`);
  return kind;
}

/** Whether a value is its field's default, which is omitted on the wire. */
export function isDefault(field: SchemaField, value: unknown): boolean {
  return !field.explicit && (!value || value === field.names[0]);
}
