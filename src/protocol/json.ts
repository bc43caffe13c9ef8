import { A2AError } from "./errors.js";
import { TooDeep, toInvalidParams, tooManyObjects } from "./validation-error.js";

/** Drops a leading byte order mark. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Text up to this length parses quickly at any depth, so its depth is left to validation, which can name the field. */
const SHORT_TEXT = 65_536;

/** An upper bound on the levels that an envelope and its messages add around user data. */
const ENVELOPE_DEPTH = 16;

/**
 * Parses a body. `depth` limits the nesting of user data, roughly: validation enforces it exactly. `objects` limits the
 * number of objects and lists, since each costs far more time and memory than its two characters suggest.
 */
export function parseJson(body: Uint8Array | string, depth: number, objects = Number.POSITIVE_INFINITY): unknown {
  const text = utf8Text(body);
  if (text.length > SHORT_TEXT || text.length > 2 * objects) checkStructure(text, depth, objects);
  try {
    return JSON.parse(text);
  } catch (cause) {
    // The parser's own message quotes the body, which must stay out of logs and audit records.
    const position = /at position \d+/.exec(String(cause))?.[0];
    throw new A2AError("PARSE_ERROR", `The body is not valid JSON${position ? ` ${position}` : ""}`);
  }
}

export function utf8Text(body: Uint8Array | string): string {
  if (typeof body === "string") return body;
  try {
    return utf8.decode(body);
  } catch (cause) {
    throw new A2AError("PARSE_ERROR", "The body is not valid UTF-8", { cause });
  }
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = new TextEncoder().encode('"\\[]{}');

function checkStructure(text: string, depth: number, objects: number): void {
  let level = 0;
  let opened = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) {
      at = endOfString(text, at);
    } else if (char === OPEN_LIST || char === OPEN_OBJECT) {
      if (++level > depth + ENVELOPE_DEPTH) throw toInvalidParams(new TooDeep(depth), "body");
      if (++opened > objects) throw tooManyObjects(objects);
    } else if (char === CLOSE_LIST || char === CLOSE_OBJECT) {
      level--;
    }
  }
}

/** Returns the index of a string's closing quote: the first one that follows an even number of backslashes. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at;
    while (text.charCodeAt(before - 1) === BACKSLASH) before--;
    if ((at - before) % 2 === 0) return at;
  }
  return text.length;
}
