const strict = new TextDecoder("utf-8", { fatal: true });

/** The text of a file that a person saved, without its byte-order mark. The error names the line that is not UTF-8. */
export function decodeText(bytes: Buffer): string {
  try {
    return strict.decode(bytes);
  } catch {
    const line = bytes.toString().split("\ufffd", 1).join().split("\n").length;
    throw new Error(`line ${line} is not UTF-8. Save it as UTF-8, not as UTF-16 or ANSI`);
  }
}
