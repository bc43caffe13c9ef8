/**
 * JSON.parse rounds 9007199254740993 to 9007199254740992, which would corrupt an id. These parsers never return an
 * integer that was rounded. Fractions of smaller numbers, and numbers with an exponent, are read as ordinary doubles.
 */
import { endOfString, parseJson, utf8Text } from "./json.js";

/** A number in a request that would be rounded becomes Infinity, which `checkJson` refuses by its field's name. */
export function parseRequestJson(body: Uint8Array | string, depth: number, objects?: number): unknown {
  return parseExactly(utf8Text(body), { depth, objects }, () => "1e999");
}

/** A number in an answer that would be rounded becomes a string of its digits, since the work is already done. */
export function parseResponseJson(body: Uint8Array | string, depth: number, objects?: number): unknown {
  return parseExactly(utf8Text(body), { depth, objects }, (digits) => `"${digits}"`);
}

/** Protobuf carries every number as a double, so the sender has already rounded a 64-bit integer in this range. */
export const mayBeRounded = (number: number) => Math.abs(number) >= 2 ** 53 && Math.abs(number) <= 2 ** 64;

/**
 * Matches 16 digits at the start of a value, the fewest that can be rounded. This one search rules out most texts, and
 * V8 runs it several times faster with `\d` repeated than with `\d{16}`.
 */
const LONG_NUMBER = new RegExp(`[-:,[\\s]${"\\d".repeat(16)}`);

function parseExactly(
  text: string,
  { depth, objects }: { depth: number; objects: number | undefined },
  replacement: (digits: string) => string,
): unknown {
  // Parse first, so that a syntax error reports its original position and the search below sees only valid JSON.
  const value = parseJson(text, depth, objects);
  if (typeof value !== "number" && !LONG_NUMBER.test(text)) return value;
  const tokens = /"|(?<![\d.eE+-])-?\d{16}[\d.eE+-]*/g;
  let exact = "";
  let copied = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === '"') tokens.lastIndex = endOfString(text, token.index) + 1;
    else if (isRounded(token[0])) {
      exact += text.slice(copied, token.index) + replacement(token[0]);
      copied = tokens.lastIndex;
    }
  }
  return copied === 0 ? value : JSON.parse(exact + text.slice(copied));
}

/** Whether the double nearest to a literal would be written back with other digits. */
function isRounded(literal: string): boolean {
  const number = Math.abs(Number(literal));
  if (number <= Number.MAX_SAFE_INTEGER || /e/i.test(literal)) return false;
  const kept = number.toExponential().replace(/\.|e.*/g, "");
  const written = literal.replace(/[-.]/g, "");
  return written !== kept.padEnd(written.length, "0");
}
