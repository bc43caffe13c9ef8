/**
 * JSON that holds long strings, written in slices. `JSON.stringify` would copy a 30 MB string twice, once to escape it
 * and once to flatten the result, and both copies would stay in memory until the next full garbage collection.
 */

/** A string of this many characters is long, and is written in slices of this size. */
const SLICE = 32 * 1024;
/** A value is large if its long strings total this many characters. */
const LARGE = 1024 * 1024;

/** Text that is produced again each time it is read, and so takes no memory of its own. */
export class LargeText {
  /** In UTF-16 units, like a string's. */
  readonly length: number = 0;
  /** In UTF-8. */
  readonly byteLength: number = 0;

  constructor(readonly slices: () => Iterable<string>) {
    for (const slice of slices()) {
      this.length += slice.length;
      this.byteLength += Buffer.byteLength(slice);
    }
  }

  /** Writes the text as UTF-8, and returns the number of bytes. */
  writeTo(buffer: Buffer, offset = 0): number {
    let at = offset;
    for (const slice of this.slices()) at += buffer.write(slice, at);
    return at - offset;
  }

  toString(): string {
    return [...this.slices()].join("");
  }
}

/** Returns `prefix + JSON.stringify(value)`, as `LargeText` if the value is large. */
export function toJsonText(value: unknown, prefix = ""): string | LargeText {
  if (longStringsLength(value) < LARGE) return prefix + JSON.stringify(value);
  const marker = crypto.randomUUID();
  const long: string[] = [];
  const marked = JSON.stringify(value, (_key, item) =>
    typeof item === "string" && item.length >= SLICE && long.push(item) ? marker : item,
  );
  const around = (prefix + marked).split(marker);
  return new LargeText(function* () {
    for (const [index, text] of around.entries()) {
      yield text;
      yield* escapeInSlices(long[index] ?? "");
    }
  });
}

function longStringsLength(value: unknown): number {
  if (typeof value === "string") return value.length < SLICE ? 0 : value.length;
  if (typeof value !== "object" || value === null) return 0;
  let length = 0;
  if (Array.isArray(value)) for (const item of value) length += longStringsLength(item);
  else for (const key in value) length += longStringsLength(value[key as keyof object]);
  return length;
}

function* escapeInSlices(text: string): Iterable<string> {
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + SLICE;
    // A surrogate pair stays in one slice. Its halves would be escaped.
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    yield JSON.stringify(text.slice(start, end)).slice(1, -1);
  }
}
