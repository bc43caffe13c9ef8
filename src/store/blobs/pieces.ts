import type { Bytes } from "./backend.js";

export interface Piece {
  /** Valid only until the next piece is requested, since all pieces share one buffer. */
  bytes: Buffer;
  number: number;
  last: boolean;
}

/** Splits content into fixed-size pieces. The last may be shorter, and is empty only if the content is empty. */
export async function* splitIntoPieces(content: Bytes, size: number): AsyncGenerator<Piece> {
  const buffer = Buffer.allocUnsafe(size);
  let filled = 0;
  let number = 0;
  for await (const chunk of content) {
    for (let taken = 0; taken < chunk.length; ) {
      if (filled === size) {
        yield { bytes: buffer, number: number++, last: false };
        filled = 0;
      }
      const next = chunk.subarray(taken, taken + size - filled);
      buffer.set(next, filled);
      filled += next.length;
      taken += next.length;
    }
  }
  yield { bytes: buffer.subarray(0, filled), number, last: true };
}
