/**
 * Reads and writes the protobuf wire format over a Buffer. Only gRPC uses it, so no browser loads this folder. It
 * replaces protobuf-es's codec for speed: decoding a short SendMessage request and encoding its completed task takes 11
 * µs of CPU here, and 31 µs with fromBinary, toJson, fromJson and toBinary. (Median of five runs of 20,000 after a
 * warm-up, in CPU time, on Node 20 with protobuf-es 2.17.)
 */
import { ValidationError } from "../validation-error.js";

export const VARINT = 0;
const FIXED64 = 1;
export const DELIMITED = 2;
const FIXED32 = 5;

export const tag = (number: number, type: number) => (number << 3) | type;

/** The tags of google.protobuf.Value's fields. */
export const VALUE = {
  null: tag(1, VARINT),
  number: tag(2, FIXED64),
  string: tag(3, DELIMITED),
  bool: tag(4, VARINT),
  struct: tag(5, DELIMITED),
  list: tag(6, DELIMITED),
};

/** The tags of a map entry's key and value. A Struct's entries and a ListValue's items are also FIRST. */
export const FIRST = tag(1, DELIMITED);
export const SECOND = tag(2, DELIMITED);
export const SECONDS = tag(1, VARINT);
export const NANOS = tag(2, VARINT);

/** The bytes in front of a gRPC message: a flag for compression, and a 32-bit length. */
export const PREFIX = 5;

export const malformed = () => new ValidationError("is not valid protobuf");
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Never reads past the end of the current nested message. */
export class WireReader {
  readonly #bytes: Buffer;
  #at = 0;
  #end: number;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#end = bytes.length;
  }

  get more(): boolean {
    return this.#at < this.#end;
  }

  /** Steps into a nested message. Pass the result to `leave` once it is read. */
  enter(): number {
    const outer = this.#end;
    const start = this.#take(this.int());
    this.#end = this.#at;
    this.#at = start;
    return outer;
  }

  leave(outer: number): void {
    this.#end = outer;
  }

  /** A signed 64-bit varint, exact up to 2^53. */
  int(): number {
    const first = this.#byte();
    if (first < 0x80) return first;
    const start = this.#at - 1;
    let value = first & 0x7f;
    for (let scale = 0x80; scale < 2 ** 70; scale *= 0x80) {
      const byte = this.#byte();
      value += (byte & 0x7f) * scale;
      if (byte >= 0x80) continue;
      if (value <= Number.MAX_SAFE_INTEGER) return value;
      const groups = this.#bytes.subarray(start, this.#at);
      const exact = groups.reduceRight((sum, group) => (sum << 7n) | BigInt(group & 0x7f), 0n);
      return Number(BigInt.asIntN(64, exact));
    }
    throw malformed();
  }

  double(): number {
    return this.#bytes.readDoubleLE(this.#take(8));
  }

  base64(): string {
    return this.#bytes.toString("base64", this.#take(this.int()), this.#at);
  }

  string(): string {
    const start = this.#take(this.int());
    const text = this.#bytes.toString("utf8", start, this.#at);
    try {
      // Buffer's decoder replaces invalid bytes with U+FFFD, which is also a valid character, so check strictly.
      if (text.includes("\uFFFD")) utf8.decode(this.#bytes.subarray(start, this.#at));
    } catch {
      throw new ValidationError("must be valid UTF-8");
    }
    return text;
  }

  skip(tag: number): void {
    const type = tag & 7;
    if (tag < 8) throw malformed();
    if (type === VARINT) this.int();
    else if (type === DELIMITED) this.#take(this.int());
    else if (type === FIXED64) this.#take(8);
    else if (type === FIXED32) this.#take(4);
    else throw malformed();
  }

  #byte(): number {
    return this.#bytes[this.#take(1)] as number;
  }

  #take(length: number): number {
    const start = this.#at;
    if (length < 0 || start + length > this.#end) throw malformed();
    this.#at += length;
    return start;
  }
}

/** Writes back to front, so that each length is known when its prefix is written, and no bytes are moved. */
export class WireWriter {
  #bytes = Buffer.allocUnsafe(1024);
  #at = this.#bytes.length;

  get length(): number {
    return this.#bytes.length - this.#at;
  }

  int(value: number): void {
    if (value >= 0 && value < 0x80) {
      const at = this.#reserve(1);
      this.#bytes[at] = value;
    } else if (value < 0) {
      const bits = BigInt.asUintN(64, BigInt(value));
      const at = this.#reserve(10);
      for (let i = 0; i < 10; i++) this.#bytes[at + i] = Number((bits >> BigInt(7 * i)) & 0x7fn) | (i < 9 ? 0x80 : 0);
    } else {
      this.int(Math.floor(value / 0x80));
      const at = this.#reserve(1);
      this.#bytes[at] = (value % 0x80) | 0x80;
    }
  }

  double(value: number): void {
    const at = this.#reserve(8);
    this.#bytes.writeDoubleLE(value, at);
  }

  /** Writes a string, or the bytes that it spells in base64, with the length in front. */
  text(value: string, encoding: "utf8" | "base64" = "utf8"): void {
    const length = Buffer.byteLength(value, encoding);
    const at = this.#reserve(length);
    // The buffer is not zeroed, so a short write would send out stale memory.
    if (this.#bytes.write(value, at, length, encoding) !== length) throw new ValidationError("must be base64");
    this.int(length);
  }

  /** The start of an uncompressed gRPC frame. */
  prefix(length: number): void {
    const at = this.#reserve(PREFIX);
    this.#bytes[at] = 0;
    this.#bytes.writeUInt32BE(length, at + 1);
  }

  finish(): Buffer {
    return this.#bytes.subarray(this.#at);
  }

  #reserve(length: number): number {
    if (length > this.#at) {
      // Leave spare capacity for the small fields around a large value, so that it is not copied again.
      const larger = Buffer.allocUnsafe(this.#bytes.length * 2 + length + (length >> 4));
      const at = larger.length - this.length;
      this.#bytes.copy(larger, at, this.#at);
      this.#bytes = larger;
      this.#at = at;
    }
    this.#at -= length;
    return this.#at;
  }
}
