/** Text that is fit for a terminal. Whatever came from an agent, a caller or a file passes through here. */

/** What a terminal would obey or hide: controls, direction changes, line separators and invisible characters. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** What a terminal would obey, but for tabs and line breaks. Joiners stay, since emoji and many scripts need them. */
const OBEYED = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (found: string) =>
  found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** A name or a value, on one line, with each hidden character written as a JSON escape. */
export const visible = (text: string): string => text.replace(HIDDEN, escaped);

/** Prose, which keeps its lines and cannot move the cursor, recolour or reorder anything. */
export const harmless = (text: string): string => text.replaceAll("\r\n", "\n").replace(OBEYED, escaped);

/** JSON that parses to the same value and is safe to print. */
export const visibleJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value ?? null, null, indent)
    .split("\n")
    .map(visible)
    .join("\n");

/** Sets every line but the first in, so that no line of a stranger's text can pass for one of the command's. */
export const hanging = (text: string, width: number): string => text.replaceAll("\n", `\n${" ".repeat(width)}`);

export const count = (number: number, one: string, many = `${one}s`): string =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

const STYLES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39] };

export type Style = keyof typeof STYLES;

export const isInteractive = (stream: NodeJS.WriteStream): boolean => !!stream.isTTY && process.env.TERM !== "dumb";

/** Styles text for a terminal, unless NO_COLOR is set. */
export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const [on, off] = STYLES[style];
  return isInteractive(stream) && !process.env.NO_COLOR ? `\u001b[${on}m${text}\u001b[${off}m` : text;
}

/** Text as one word of a POSIX shell's command line. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
