import { A2AError } from "./errors.js";
import { explain, TooDeep } from "./fault.js";

/** Drops a leading byte order mark. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Up to this length any nesting parses quickly, and the reader then refuses it by field. */
const SHORT_TEXT = 65_536;

/** More levels than an envelope and the messages in it put around user data. */
const ENVELOPE_DEPTH = 16;

/** Parses a body. `depth` is the limit on user data in it, which a reader still has to enforce exactly. */
export function parseJson(bytes: Uint8Array, depth: number): unknown {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch (cause) {
    throw new A2AError("PARSE_ERROR", "The body is not valid UTF-8", { cause });
  }
  if (text.length > SHORT_TEXT && nestsDeeper(bytes, depth + ENVELOPE_DEPTH)) throw explain(new TooDeep(depth), "body");
  try {
    return JSON.parse(text);
  } catch (cause) {
    // The parser's own message quotes the body, which must stay out of logs and audit records.
    const position = /at position \d+/.exec(String(cause))?.[0];
    throw new A2AError("PARSE_ERROR", `The body is not valid JSON${position ? ` ${position}` : ""}`);
  }
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = new TextEncoder().encode('"\\[]{}');

function nestsDeeper(bytes: Uint8Array, limit: number): boolean {
  let depth = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (++depth > limit) return true;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      depth--;
    }
  }
  return false;
}
