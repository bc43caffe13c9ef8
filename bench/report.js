import { median } from "./load/loop.js";
import { LEGATE } from "./servers/index.js";

const { format } = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** One run's figures on a line. */
export const describeRun = (figures) =>
  Object.entries(figures)
    .map(([name, value]) => `${name} ${format(value)}`)
    .join(", ");

/** A line of the table: the medians of `runs`, which holds each subject's rounds, against one target. */
export function judge({ work, figure, subject = LEGATE, against, atLeast, atMost }, runs) {
  const [ours, theirs] = [subject, against].map((name) => runs[name] && median(runs[name].map((run) => run[figure])));
  const ratio = ours / theirs;
  const met = atLeast === undefined ? ratio <= atMost : ratio >= atLeast;
  return {
    Work: work,
    Legate: ours === undefined ? "" : format(ours),
    Against: against,
    Theirs: theirs === undefined ? "" : format(theirs),
    Ratio: Number.isNaN(ratio) ? "" : `${format(ratio)}x`,
    Target: atLeast === undefined ? `at most ${atMost}x` : `at least ${atLeast}x`,
    Result: Number.isNaN(ratio) ? "" : met ? "met" : "MISSED",
  };
}

/** Objects with the same keys as an aligned Markdown table. */
export function table(lines) {
  const rows = [Object.keys(lines[0]), ...lines.map(Object.values)];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  return rows
    .toSpliced(1, 0, rule)
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}
