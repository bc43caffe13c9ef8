/** Results go to standard output, and everything else to standard error. */
import { OutputClosed } from "../errors.js";
import { fields, type Row, table } from "./layout.js";
import { harmless, paint, visibleJson } from "./text.js";

export interface OutputOptions {
  json?: boolean | undefined;
}

/** Writes at the reader's pace. */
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

/** One value, indented for a terminal and on one line for a program. */
export const printJson = (value: unknown): Promise<void> =>
  printLines([visibleJson(value, process.stdout.isTTY ? 2 : undefined)]);

export const printJsonLines = (values: readonly unknown[]): Promise<void> =>
  printLines(values.map((value) => visibleJson(value)));

/** A remark for a person, beside the result. */
export function note(text: string): void {
  process.stderr.write(`${paint("dim", harmless(text), process.stderr)}\n`);
}

/** What a command did: as JSON with `--json`, and otherwise in sentences. */
export const report = ({ json }: OutputOptions, result: object, ...sentences: (string | false)[]): Promise<void> =>
  json ? printJson(result) : printLines(sentences.map((sentence) => sentence && harmless(sentence)));

const wantsJson = ({ json }: OutputOptions) => json || !process.stdout.isTTY;

/** One record: its fields on a terminal, and otherwise JSON. */
export const printRecord = (options: OutputOptions, record: object): Promise<void> =>
  wantsJson(options) ? printJson(record) : printLines(fields(record));

interface Listing<Item> {
  /** The table's columns, by heading. */
  row(item: Item): Row;
  /** What a person is told when there is nothing to list. */
  none: string;
}

/** A list: a table on a terminal, and otherwise JSON Lines, which are printed as they come. */
export async function printList<Item>(
  options: OutputOptions,
  items: Iterable<Item> | AsyncIterable<Item>,
  { row, none }: Listing<Item>,
): Promise<void> {
  const rows: Row[] = [];
  for await (const item of items) {
    if (wantsJson(options)) await printJsonLines([item]);
    else rows.push(row(item));
  }
  if (rows.length > 0) await printLines(table(rows));
  else if (!wantsJson(options)) note(none);
}
