/** Encodes columns as arrays in PostgreSQL's binary format, which avoids escaping here and parsing on the server. */
import type { SqlValue } from "../database.js";

const TYPE_IDS = { text: 25, integer: 20 };
const HEADER = 20;
const WORD = 2 ** 32;

export function encodeColumns(
  types: readonly ("text" | "integer")[],
  rows: readonly { values: SqlValue[] }[],
): Buffer[] {
  const buffer = Buffer.allocUnsafe(maxEncodedSize(types.length, rows));
  const view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  let at = 0;
  const put = (word: number) => {
    view.setInt32(at, word);
    at += 4;
  };
  return types.map((type, column) => {
    const start = at;
    // The header: dimensions, a has-nulls flag that the server recomputes, element type, length and first index.
    for (const word of [1, 0, TYPE_IDS[type], rows.length, 1]) put(word);
    for (const { values } of rows) {
      const value = values[column] ?? null;
      if (value === null) put(-1);
      else if (type === "text") {
        const length = buffer.write(`${value}`, at + 4);
        put(length);
        at += length;
      } else {
        // A timestamp may be fractional or Infinity.
        const whole = Math.min(Math.floor(value as number), Number.MAX_SAFE_INTEGER);
        put(8);
        put(Math.floor(whole / WORD));
        put(whole % WORD);
      }
    }
    return buffer.subarray(start, at);
  });
}

/** An upper bound. Short strings are not measured: a character takes at most three bytes. */
function maxEncodedSize(columns: number, rows: readonly { values: SqlValue[] }[]): number {
  let bytes = columns * (HEADER + rows.length * 4);
  for (const { values } of rows) {
    for (const value of values) {
      if (typeof value !== "string") bytes += 24;
      else bytes += value.length > 4096 ? Buffer.byteLength(value) : value.length * 3 + 8;
    }
  }
  return bytes;
}
