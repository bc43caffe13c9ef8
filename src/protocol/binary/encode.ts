/** Encodes normalized JSON directly to protobuf. The writer runs backwards: a value, its length, then its tag. */
import type { DescMessage } from "@bufbuild/protobuf";
import { getShape, isDefault, type MessageShape, type SchemaField } from "../shape.js";
import { parseTimestamp } from "../values.js";
import { DELIMITED, FIRST, NANOS, SECOND, SECONDS, tag, VALUE, VARINT, WireWriter } from "./wire.js";

type EncodedFields = Record<string, unknown>;

/** Encodes a message in the form that `types.ts` describes. `undefined` is the empty message. */
export function encode(schema: DescMessage, message: object | undefined): Buffer {
  const encoder = new Encoder();
  if (message) encoder.fields(getShape(schema), message as EncodedFields);
  return encoder.finish();
}

/** Encodes messages as gRPC sends them: each behind a flag for compression and a 32-bit length. */
export function encodeFrames(schema: DescMessage, messages: readonly (object | undefined)[]): Buffer {
  const encoder = new Encoder();
  for (const message of messages.toReversed()) {
    const start = encoder.length;
    if (message) encoder.fields(getShape(schema), message as EncodedFields);
    encoder.prefix(encoder.length - start);
  }
  return encoder.finish();
}

class Encoder extends WireWriter {
  fields({ fields }: MessageShape, message: EncodedFields): void {
    for (let index = fields.length - 1; index >= 0; index--) {
      const field = fields[index] as SchemaField;
      const value = message[field.name];
      if (value === undefined || (value === null && field.kind !== "value")) continue;
      if (field.container === "list") {
        for (const item of (value as unknown[]).toReversed()) this.#item(field, field.number, item);
      } else if (field.container === "map") {
        this.#entries(tag(field.number, DELIMITED), value as EncodedFields, (item) => this.#item(field, 2, item));
      } else if (!isDefault(field, value)) {
        this.#item(field, field.number, value);
      }
    }
  }

  #item(field: SchemaField, number: number, value: unknown): void {
    const start = this.length;
    const delimited = tag(number, DELIMITED);
    switch (field.kind) {
      case "string":
      case "bytes":
        this.text(value as string, field.kind === "bytes" ? "base64" : "utf8");
        this.int(delimited);
        return;
      case "int":
      case "bool":
        this.#varint(tag(number, VARINT), Number(value));
        return;
      case "enum":
        this.#varint(tag(number, VARINT), field.names.indexOf(value as string));
        return;
      case "value":
        this.#value(delimited, value);
        return;
      case "struct":
        this.#struct(delimited, value as EncodedFields);
        return;
      case "message":
        this.fields(field.shape, value as EncodedFields);
        break;
      case "timestamp": {
        const { seconds, nanos } = parseTimestamp(value);
        if (nanos) this.#varint(NANOS, nanos);
        if (seconds) this.#varint(SECONDS, seconds);
      }
    }
    this.#wrap(delimited, start);
  }

  #entries(entryTag: number, map: EncodedFields, writeValue: (value: unknown) => void): void {
    for (const key of Object.keys(map).reverse()) {
      if (map[key] === undefined) continue;
      const start = this.length;
      writeValue(map[key]);
      this.text(key);
      this.int(FIRST);
      this.#wrap(entryTag, start);
    }
  }

  #struct(fieldTag: number, struct: EncodedFields): void {
    const start = this.length;
    this.#entries(FIRST, struct, (value) => this.#value(SECOND, value));
    this.#wrap(fieldTag, start);
  }

  #value(fieldTag: number, value: unknown): void {
    const start = this.length;
    if (typeof value === "string") {
      this.text(value);
      this.int(VALUE.string);
    } else if (typeof value === "number" && Number.isFinite(value)) {
      this.double(value);
      this.int(VALUE.number);
    } else if (typeof value === "boolean") {
      this.#varint(VALUE.bool, Number(value));
    } else if (Array.isArray(value)) {
      for (const item of value.toReversed()) this.#value(FIRST, item);
      this.#wrap(VALUE.list, start);
    } else if (typeof value === "object" && value !== null) {
      this.#struct(VALUE.struct, value as EncodedFields);
    } else {
      this.#varint(VALUE.null, 0);
    }
    this.#wrap(fieldTag, start);
  }

  #varint(fieldTag: number, value: number): void {
    this.int(value);
    this.int(fieldTag);
  }

  /** Wraps everything written since `start` in one length-delimited field. */
  #wrap(fieldTag: number, start: number): void {
    this.#varint(fieldTag, this.length - start);
  }
}
