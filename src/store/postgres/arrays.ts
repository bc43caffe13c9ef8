/** Encodes columns as arrays in PostgreSQL's binary format, which avoids escaping here and parsing on the server. */
import type { LargeText } from "../../protocol/large-text.js";
import type { SqlValue } from "../database.js";

/** Rows to send as one array parameter for each column. */
export interface ColumnArrays {
  types: readonly ("text" | "integer")[];
  rows: readonly { values: readonly SqlValue[] }[];
}

const TYPE_IDS = { text: 25, integer: 20 };
const WORD = 2 ** 32;
const HEADER = 20;
/** The bytes of a Bind message, without its statement's name and its parameters. */
const BIND_OVERHEAD = 15;

/** Returns the parameters for a query through the driver. */
export function encodeColumns(arrays: ColumnArrays): Buffer[] {
  const writer = new ArrayWriter(arrays);
  return arrays.types.map((_, column) => writer.bytes.subarray(writer.at, writer.column(column)));
}

/** Returns a whole Bind message. Given `encodeColumns`, the driver would copy every array twice more. */
export function encodeBind(statement: string, arrays: ColumnArrays): Buffer {
  const { length } = arrays.types;
  const writer = new ArrayWriter(arrays, BIND_OVERHEAD + statement.length + 4 * length);
  const { bytes } = writer;
  // The message's type, room for its length, the unnamed portal, the statement, and one format for all: binary.
  writer.at = bytes.writeInt16BE(length, bytes.write(`B\0\0\0\0\0${statement}\0\0\x01\0\x01`, "latin1"));
  for (let column = 0; column < length; column++) {
    const start = writer.at;
    writer.at += 4;
    bytes.writeInt32BE(writer.column(column) - start - 4, start);
  }
  // No formats for the results, which means text.
  const end = bytes.writeInt16BE(0, writer.at);
  bytes.writeInt32BE(end - 1, 1);
  return bytes.subarray(0, end);
}

class ArrayWriter {
  readonly bytes: Buffer;
  at = 0;
  private readonly view: DataView;

  constructor(
    private readonly arrays: ColumnArrays,
    spareBytes = 0,
  ) {
    this.bytes = Buffer.allocUnsafe(maxEncodedSize(arrays) + spareBytes);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
  }

  /** Writes one column's array, and returns the offset after it. */
  column(index: number): number {
    const { types, rows } = this.arrays;
    const type = types[index] as ColumnArrays["types"][number];
    // The header: dimensions, a has-nulls flag that the server recomputes, element type, length and first index.
    for (const word of [1, 0, TYPE_IDS[type], rows.length, 1]) this.word(word);
    for (const { values } of rows) {
      const value = values[index] ?? null;
      if (value === null) this.word(-1);
      else if (type === "text") this.text(typeof value === "number" ? `${value}` : value);
      else this.integer(value as number);
    }
    return this.at;
  }

  private text(value: string | LargeText): void {
    const start = this.at + 4;
    const length = typeof value === "string" ? writeString(this.bytes, value, start) : value.writeTo(this.bytes, start);
    this.word(length);
    this.at += length;
  }

  private integer(value: number): void {
    // A timestamp may be fractional or Infinity.
    const whole = Math.min(Math.floor(value), Number.MAX_SAFE_INTEGER);
    this.word(8);
    this.word(Math.floor(whole / WORD));
    this.word(whole | 0);
  }

  private word(value: number): void {
    this.view.setInt32(this.at, value);
    this.at += 4;
  }
}

/** Most columns hold short ASCII names and ids, which a loop copies faster than a call to `Buffer.write`. */
function writeString(buffer: Buffer, text: string, at: number): number {
  if (text.length > 24) return buffer.write(text, at);
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code > 0x7f) return buffer.write(text, at);
    buffer[at + index] = code;
  }
  return text.length;
}

/** An upper bound. Short strings are not measured: a character takes at most three bytes. */
function maxEncodedSize({ types, rows }: ColumnArrays): number {
  let bytes = types.length * (HEADER + rows.length * 4);
  for (const { values } of rows) {
    for (const value of values) {
      if (typeof value === "string") bytes += value.length > 4096 ? Buffer.byteLength(value) : value.length * 3 + 8;
      else bytes += typeof value === "object" && value ? value.byteLength : 24;
    }
  }
  return bytes;
}
