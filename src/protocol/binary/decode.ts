/** Decodes protobuf bytes directly to JSON, with no message objects in between. wire.ts records what that saves. */
import type { DescMessage } from "@bufbuild/protobuf";
import { mayBeRounded } from "../exact-numbers.js";
import type { RequestLimits } from "../limits.js";
import { RESPONSE_RULES } from "../read.js";
import { getShape, type MessageShape, type SchemaField } from "../shape.js";
import {
  prependPath,
  TooDeep,
  TooMany,
  toInvalidParams,
  tooManyObjects,
  ValidationError,
} from "../validation-error.js";
import { formatTimestamp, setOwnProperty } from "../values.js";
import { DELIMITED, FIRST, malformed, NANOS, SECOND, SECONDS, tag, VALUE, VARINT, WireReader } from "./wire.js";

type DecodeLimits = Pick<RequestLimits, "depth" | "parts"> & {
  objects?: number;
  /** If set, a number that may have been rounded becomes Infinity, which validation then rejects by field name. */
  exact?: boolean;
};
type DecodedFields = Record<string, unknown>;

/** Returns JSON that is not yet validated or normalized: pass it to `readRequest` or `readResponse`. */
export function decode(schema: DescMessage, bytes: Buffer, limits: DecodeLimits = RESPONSE_RULES): unknown {
  try {
    return new Decoder(bytes, limits).fields(getShape(schema), {});
  } catch (error) {
    throw toInvalidParams(error, "body");
  }
}

class Decoder extends WireReader {
  readonly #limits: DecodeLimits;
  #objects = 0;

  constructor(bytes: Buffer, limits: DecodeLimits) {
    super(bytes);
    this.#limits = limits;
  }

  fields(shape: MessageShape, message: DecodedFields): DecodedFields {
    while (this.more) {
      const found = this.int();
      const field = shape.byNumber[found >>> 3];
      if (!field) {
        this.skip(found);
        continue;
      }
      try {
        const varint = field.kind === "int" || field.kind === "bool" || field.kind === "enum";
        if (found !== tag(field.number, varint ? VARINT : DELIMITED)) throw malformed();
        message[field.name] = this.#field(field, message[field.name]);
      } catch (error) {
        throw prependPath(field.name, error);
      }
    }
    return message;
  }

  /** If a field occurs more than once, protobuf merges it into its `earlier` value. */
  #field(field: SchemaField, earlier: unknown): unknown {
    if (field.container === "one") return this.#item(field, earlier);
    if (field.container === "map") {
      return this.#entry((earlier ?? {}) as DecodedFields, field.kind === "string" ? "" : {}, () => this.#item(field));
    }
    const list = (earlier ?? []) as unknown[];
    if (list.length >= this.#limits.parts) throw new TooMany(this.#limits.parts);
    try {
      list.push(this.#item(field));
    } catch (error) {
      throw prependPath(list.length, error);
    }
    return list;
  }

  #item(field: SchemaField, earlier?: unknown): unknown {
    switch (field.kind) {
      case "string":
        return this.string();
      case "bytes":
        return this.base64();
      case "int":
      case "enum":
        return this.int() | 0;
      case "bool":
        return this.int() !== 0;
      case "timestamp":
        return this.#timestamp();
      case "struct":
        return this.#struct(1, earlier as DecodedFields | undefined);
      case "value":
        return this.#value(1);
      case "message": {
        const outer = this.enter();
        const message = this.fields(field.shape, (earlier ?? {}) as DecodedFields);
        this.leave(outer);
        return message;
      }
    }
  }

  #entry(map: DecodedFields, absent: unknown, readValue: () => unknown): DecodedFields {
    const outer = this.enter();
    let key = "";
    let value = absent;
    while (this.more) {
      const found = this.int();
      if (found === FIRST) key = this.string();
      else if (found === SECOND) value = readValue();
      else this.skip(found);
    }
    this.leave(outer);
    setOwnProperty(map, key, value);
    return map;
  }

  #struct(level: number, struct: DecodedFields = {}): DecodedFields {
    const readValue = () => this.#value(level + 1);
    this.#each(level, () => this.#entry(struct, null, readValue));
    return struct;
  }

  /** Reads the entries of a Struct or the items of a ListValue. All recursion passes through here. */
  #each(level: number, readOne: () => void): void {
    const { depth, objects } = this.#limits;
    if (level > depth) throw new TooDeep(depth);
    if (objects && ++this.#objects > objects) throw tooManyObjects(objects);
    const outer = this.enter();
    while (this.more) {
      const found = this.int();
      if (found === FIRST) readOne();
      else this.skip(found);
    }
    this.leave(outer);
  }

  #value(level: number): unknown {
    const outer = this.enter();
    let value: unknown;
    while (this.more) {
      const found = this.int();
      if (found === VALUE.string) value = this.string();
      else if (found === VALUE.number) value = this.#number();
      else if (found === VALUE.bool) value = this.int() !== 0;
      else if (found === VALUE.struct) value = this.#struct(level);
      else if (found === VALUE.list) {
        const list: unknown[] = [];
        this.#each(level, () => list.push(this.#value(level + 1)));
        value = list;
      } else {
        if (found === VALUE.null) value = null;
        this.skip(found);
      }
    }
    this.leave(outer);
    if (value === undefined) throw new ValidationError("has a Value with no kind set");
    return value;
  }

  #number(): number {
    const number = this.double();
    return this.#limits.exact && mayBeRounded(number) ? Number.POSITIVE_INFINITY : number;
  }

  #timestamp(): string {
    const outer = this.enter();
    const time = { seconds: 0, nanos: 0 };
    while (this.more) {
      const found = this.int();
      if (found === SECONDS) time.seconds = this.int();
      else if (found === NANOS) time.nanos = this.int();
      else this.skip(found);
    }
    this.leave(outer);
    return formatTimestamp(time);
  }
}
