/** Formats tables and lists of fields. Control characters in every value are escaped. */
import { hanging, paint, visible, visibleJson } from "./text.js";

export type Row = Record<string, unknown>;

const GAP = "  ";

const isPlain = (value: unknown) => typeof value !== "object";

function shown(value: unknown, indent?: number): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value) && value.every(isPlain)) return visible(value.join(", "));
  return isPlain(value) ? visible(String(value)) : visibleJson(value, indent);
}

/** Omits empty columns. Only the last column is truncated to fit the terminal, so ids can always be copied. */
export function table(rows: readonly Row[]): string[] {
  const names = Object.keys(rows[0] ?? {}).filter((name) => rows.some((row) => shown(row[name])));
  const heading = names.map((name) => name.toUpperCase());
  const lines = [heading, ...rows.map((row) => names.map((name) => shown(row[name])))];
  const widths = names.map((_, at) => lines.reduce((most, cells) => Math.max(most, cells[at]?.length ?? 0), 0));
  const taken = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
  const room = Math.max((process.stdout.columns || Infinity) - taken, 36);
  const fitted = (cell: string, at: number) => (at < names.length - 1 ? cell.padEnd(widths[at] ?? 0) : cut(cell, room));
  return lines
    .map((cells) => cells.map(fitted).join(GAP).trimEnd())
    .map((line, at) => (at === 0 ? paint("dim", line) : line));
}

export const cut = (text: string, width: number): string =>
  text.length > width ? `${text.slice(0, width - 1).replace(/\p{Cs}$/u, "")}…` : text;

/** Formats one name and value per line, without truncation. */
export function fields(record: object, margin = ""): string[] {
  const entries = Object.entries(record)
    .map(([name, value]) => [name, shown(value, 2)] as const)
    .filter(([, value]) => value);
  const width = Math.max(...entries.map(([name]) => name.length)) + GAP.length;
  return entries.map(
    ([name, value]) => margin + paint("dim", name.padEnd(width)) + hanging(value, margin.length + width),
  );
}
