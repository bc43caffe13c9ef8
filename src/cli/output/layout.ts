/** Formats tables and lists of fields. Control characters in every value are escaped. */
import { escapeLine, hangingIndent, paint, toSafeJson } from "./text.js";

export type TableRow = Record<string, unknown>;

const GAP = "  ";

const isPlain = (value: unknown) => typeof value !== "object";

function formatValue(value: unknown, indent?: number): string {
  if (value === undefined || value === null) return "";
  if (Array.isArray(value) && value.every(isPlain)) return escapeLine(value.join(", "));
  return isPlain(value) ? escapeLine(String(value)) : toSafeJson(value, indent);
}

/** Omits empty columns. Only the last column is truncated to fit the terminal, so ids can always be copied. */
export function formatTable(rows: readonly TableRow[]): string[] {
  const names = Object.keys(rows[0] ?? {}).filter((name) => rows.some((row) => formatValue(row[name])));
  const heading = names.map((name) => name.toUpperCase());
  const lines = [heading, ...rows.map((row) => names.map((name) => formatValue(row[name])))];
  const widths = names.map((_, at) => lines.reduce((most, cells) => Math.max(most, cells[at]?.length ?? 0), 0));
  const taken = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
  const lastWidth = Math.max((process.stdout.columns || Infinity) - taken, 36);
  const fitCell = (cell: string, at: number) =>
    at < names.length - 1 ? cell.padEnd(widths[at] ?? 0) : truncate(cell, lastWidth);
  return lines
    .map((cells) => cells.map(fitCell).join(GAP).trimEnd())
    .map((line, at) => (at === 0 ? paint("dim", line) : line));
}

export const truncate = (text: string, width: number): string =>
  text.length > width ? `${text.slice(0, width - 1).replace(/\p{Cs}$/u, "")}…` : text;

/** Formats one name and value per line, without truncation. */
export function formatFields(record: object, margin = ""): string[] {
  const entries = Object.entries(record)
    .map(([name, value]) => [name, formatValue(value, 2)] as const)
    .filter(([, value]) => value);
  const width = Math.max(...entries.map(([name]) => name.length)) + GAP.length;
  return entries.map(
    ([name, value]) => margin + paint("dim", name.padEnd(width)) + hangingIndent(value, margin.length + width),
  );
}
