const strict = new TextDecoder("utf-8", { fatal: true });

/** Decodes a hand-edited UTF-8 file, dropping any byte-order mark. The error names the first invalid line. */
export function decodeText(bytes: Buffer): string {
  try {
    return strict.decode(bytes);
  } catch {
    const line = bytes.toString().split("\ufffd", 1).join().split("\n").length;
    throw new Error(`line ${line} is not UTF-8. Save it as UTF-8, not as UTF-16 or ANSI`);
  }
}
