/// <reference lib="es2024.string" />
/** Validates and normalizes single JSON values. */
import { prependPath, TooDeep, ValidationError } from "./validation-error.js";

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Sets a key that a user chose. Plain assignment to `__proto__` would replace the prototype instead. */
export function setOwnProperty(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") target[key] = value;
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Half a surrogate pair has no UTF-8 form, so it could not be stored or sent back as it came. */
export function checkText(text: string): void {
  if (!text.isWellFormed()) throw new ValidationError("must be valid Unicode, but has an unpaired surrogate");
}

/** Validates free-form JSON: finite numbers, at most `rules.depth` levels and, if strict, valid Unicode. */
export function checkJson(value: unknown, rules: { depth: number; strict: boolean }, level = 1): void {
  if (typeof value === "string") {
    if (rules.strict) checkText(value);
  } else if (typeof value === "number") {
    if (!Number.isFinite(value))
      throw new ValidationError("must be a finite number that can be kept exactly. Send one beyond 2^53 as a string");
  } else if (typeof value === "object" && value !== null) {
    if (level > rules.depth) throw new TooDeep(rules.depth);
    let step: string | number = 0;
    try {
      if (Array.isArray(value)) {
        for (step = 0; step < value.length; step++) checkJson(value[step], rules, level + 1);
      } else {
        for (step in value) {
          if (rules.strict) checkText(step);
          checkJson((value as Record<string, unknown>)[step], rules, level + 1);
        }
      }
    } catch (error) {
      // Omit the path of a value that is too deep, since it would list every level.
      throw error instanceof TooDeep ? error : prependPath(step, error);
    }
  }
}

export function readInt(value: unknown): number {
  const number = typeof value === "string" && /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/.test(value) ? Number(value) : value;
  if (typeof number !== "number" || (number | 0) !== number) throw new ValidationError("must be a 32-bit integer");
  return number | 0;
}

/** Accepts standard or URL-safe base64, padded or not. Returns standard base64 with padding. */
export function readBase64(value: unknown): string {
  const problem = "must be base64";
  if (typeof value !== "string") throw new ValidationError(problem);
  const padding = value.endsWith("==") ? 2 : value.endsWith("=") ? 1 : 0;
  let digits = value.slice(0, value.length - padding);
  const rest = digits.length % 4;
  if (/[^\w+/-]/.test(digits) || rest === 1 || (padding && rest + padding !== 4)) throw new ValidationError(problem);
  const isUrlSafe = digits.includes("-") || digits.includes("_");
  if (isUrlSafe) digits = toStandardAlphabet(digits);
  // Encoding the last group again pads it and clears its unused bits.
  const last = rest ? btoa(atob(digits.slice(-rest))) : "";
  // Joining the two would copy a large file that is already in this form.
  return !isUrlSafe && value.endsWith(last) ? value : digits.slice(0, digits.length - rest) + last;
}

/** Works on bytes: `replaceAll` takes seconds and a gigabyte on a large file in which every digit needs replacing. */
function toStandardAlphabet(digits: string): string {
  const bytes = new TextEncoder().encode(digits);
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === 0x2d) bytes[at] = 0x2b;
    else if (bytes[at] === 0x5f) bytes[at] = 0x2f;
  }
  return new TextDecoder().decode(bytes);
}

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/;
const FIRST_SECOND = Date.parse("0001-01-01T00:00:00Z") / 1000;
const LAST_SECOND = Date.parse("9999-12-31T23:59:59Z") / 1000;

export function parseTimestamp(value: unknown): { seconds: number; nanos: number } {
  if (isNormalTimestamp(value)) {
    const milliseconds = Date.parse(value);
    return { seconds: Math.floor(milliseconds / 1000), nanos: (milliseconds % 1000) * 1e6 };
  }
  const [, local = "", fraction = "", zone] = (typeof value === "string" && RFC_3339.exec(value)) || [];
  const milliseconds = Date.parse(local + zone);
  // Date.parse rolls 30 February over into March.
  if (Number.isNaN(milliseconds) || new Date(`${local}Z`).getUTCDate() !== Number(local.slice(8, 10))) {
    throw new ValidationError("must be an RFC 3339 time, such as 2030-01-31T12:00:00Z");
  }
  return { seconds: milliseconds / 1000, nanos: Number(fraction.padEnd(9, "0")) };
}

/** UTC with 3 decimals, as `toISOString` writes it, or 6 or 9 where the time needs them. */
export function formatTimestamp({ seconds, nanos }: { seconds: number; nanos: number }): string {
  if (seconds < FIRST_SECOND || seconds > LAST_SECOND || nanos < 0 || nanos > 999_999_999) {
    throw new ValidationError("must be a time in the years 1 to 9999");
  }
  const decimals = nanos % 1e6 === 0 ? 3 : nanos % 1e3 === 0 ? 6 : 9;
  return `${new Date(seconds * 1000).toISOString().slice(0, 20)}${String(nanos).padStart(9, "0").slice(0, decimals)}Z`;
}

/** The form that `formatTimestamp` returns, on the days that every month has. Most senders write it. */
const NORMAL_TIMESTAMP = /^2\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

const isNormalTimestamp = (value: unknown): value is string =>
  typeof value === "string" && NORMAL_TIMESTAMP.test(value);

/** Validates a time and returns it in UTC. */
export const normalizeTimestamp = (value: unknown): string =>
  isNormalTimestamp(value) ? value : formatTimestamp(parseTimestamp(value));
