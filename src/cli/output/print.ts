/** Results go to standard output, and everything else to standard error. */
import { OutputClosed } from "../errors.js";
import { formatFields, formatTable, type TableRow } from "./layout.js";
import { escapeText, paint, toSafeJson } from "./text.js";

export interface OutputOptions {
  json?: boolean | undefined;
}

/** Writes to standard output, waiting for a slow reader. */
export function write(text: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error?: NodeJS.ErrnoException | null) => {
      if (error) reject(error.code === "EPIPE" ? new OutputClosed() : error);
      else resolve();
    });
  });
}

export const printLines = (lines: readonly (string | false | undefined)[]): Promise<void> =>
  write(lines.flatMap((line) => (typeof line === "string" ? `${line}\n` : [])).join(""));

/** Prints one value: indented on a terminal, and on one line otherwise. */
export const printJson = (value: unknown): Promise<void> =>
  printLines([toSafeJson(value, process.stdout.isTTY ? 2 : undefined)]);

export const printJsonLines = (values: readonly unknown[]): Promise<void> =>
  printLines(values.map((value) => toSafeJson(value)));

export function note(text: string): void {
  process.stderr.write(`${paint("dim", escapeText(text), process.stderr)}\n`);
}

/** Prints a command's result: as JSON with `--json`, and otherwise as sentences. */
export const report = ({ json }: OutputOptions, result: object, ...sentences: (string | false)[]): Promise<void> =>
  json ? printJson(result) : printLines(sentences.map((sentence) => sentence && escapeText(sentence)));

const wantsJson = ({ json }: OutputOptions) => json || !process.stdout.isTTY;

/** Prints one record: as fields on a terminal, and otherwise as JSON. */
export const printRecord = (options: OutputOptions, record: object): Promise<void> =>
  wantsJson(options) ? printJson(record) : printLines(formatFields(record));

interface Listing<Item> {
  /** The table's columns, by heading. */
  row(item: Item): TableRow;
  /** The message for an empty list. */
  none: string;
}

/** Prints a list: as a table on a terminal, and otherwise as streamed JSON Lines. */
export async function printList<Item>(
  options: OutputOptions,
  items: Iterable<Item> | AsyncIterable<Item>,
  { row, none }: Listing<Item>,
): Promise<void> {
  const rows: TableRow[] = [];
  for await (const item of items) {
    if (wantsJson(options)) await printJsonLines([item]);
    else rows.push(row(item));
  }
  if (rows.length > 0) await printLines(formatTable(rows));
  else if (!wantsJson(options)) note(none);
}
