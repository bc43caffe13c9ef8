import fc from "fast-check";
import { getShape } from "../../src/protocol/shape.js";

export const LIMITS = {
  bodyBytes: 32 * 1024 * 1024,
  depth: 64,
  objects: 2_000_000,
  parts: 1000,
  idLength: 256,
  metadataBytes: 65_536,
};

const text = fc.oneof(
  fc.string({ unit: "binary", minLength: 1 }),
  fc.string({ minLength: 100, maxLength: 200 }),
  fc.constantFrom("\0", "\uFFFD"),
);
// Keys such as `__proto__` have tests of their own: the codecs that serve as references here lose them.
const key = text.map((name) => `k${name}`);
const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const dictionary = (values, minKeys = 0) => fc.dictionary(key, values, { minKeys, maxKeys: 3, noNullPrototype: true });
const leaf = fc.oneof(text, fc.constant(""), number, fc.boolean());
const nested = (inner) => fc.oneof(leaf, fc.array(inner, { maxLength: 3 }), dictionary(inner));
const json = fc.oneof(nested(nested(leaf)), fc.constant(null));

function single(field) {
  switch (field.kind) {
    case "string":
      return text;
    case "bytes":
      return fc.uint8Array().map((bytes) => Buffer.from(bytes).toString("base64"));
    case "int":
      return fc.integer({
        min: field.name === "historyLength" ? 0 : 1,
        max: field.name === "pageSize" ? 100 : 2 ** 31 - 1,
      });
    case "bool":
      return field.explicit ? fc.boolean() : fc.constant(true);
    case "enum":
      return fc.constantFrom(...field.names.slice(1));
    case "timestamp":
      // The official SDK writes earlier times with negative nanoseconds, which protobuf forbids.
      return fc
        .date({ min: new Date("1970-01-01"), max: new Date("9999-01-01"), noInvalidDate: true })
        .map((date) => date.toISOString());
    case "struct":
      return dictionary(json);
    case "value":
      return nested(json);
    default:
      return message(field.shape);
  }
}

function whole(field) {
  if (field.container === "list") return fc.array(single(field), { minLength: 1, maxLength: 2 });
  return field.container === "map" ? dictionary(single(field), 1) : single(field);
}

function message({ fields }) {
  const record = (chosen) => {
    const present = fields.filter((field) => !field.choice || field === chosen);
    const requiredKeys = present.filter((field) => field.required || field === chosen).map((field) => field.name);
    const model = Object.fromEntries(present.map((field) => [field.name, whole(field)]));
    return fc.record(model, { requiredKeys, noNullPrototype: true });
  };
  const choices = fields.filter((field) => field.choice);
  return choices.length ? fc.oneof(...choices.map(record)) : record(undefined);
}

/** Valid messages of a schema, in normal form. */
export const messagesOf = (schema) => message(getShape(schema));
