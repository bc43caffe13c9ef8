/** Escapes and styles text for a terminal. All text from an agent, a caller or a file must pass through here. */

/** Control characters, direction overrides, line separators and invisible characters. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Controls and direction overrides, except tabs and line breaks. Joiners stay, since emoji and scripts need them. */
const CONTROLS = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const toEscapes = (found: string) =>
  found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Escapes every control or invisible character as `\uXXXX`. For names and values, which must stay on one line. */
export const escapeLine = (text: string): string => text.replace(INVISIBLE, toEscapes);

/** Escapes what could move the cursor, or recolour or reorder text. For prose, which keeps its line breaks. */
export const escapeText = (text: string): string => text.replaceAll("\r\n", "\n").replace(CONTROLS, toEscapes);

/** JSON that parses to the same value and is safe to print. */
export const toSafeJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value ?? null, null, indent)
    .split("\n")
    .map(escapeLine)
    .join("\n");

/** Indents every line but the first, so that untrusted text cannot imitate a line of the command's own output. */
export const hangingIndent = (text: string, width: number): string => text.replaceAll("\n", `\n${" ".repeat(width)}`);

export const formatCount = (number: number, one: string, many = `${one}s`): string =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

const STYLES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39] };

export type Style = keyof typeof STYLES;

export const isInteractive = (stream: NodeJS.WriteStream): boolean => !!stream.isTTY && process.env.TERM !== "dumb";

/** Styles text for a terminal, unless NO_COLOR is set. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const [on, off] = STYLES[style];
  return isInteractive(stream) && !process.env.NO_COLOR ? `\u001b[${on}m${text}\u001b[${off}m` : text;
}

/** Quotes text as one word for a POSIX shell. */
export const quoteForShell = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
