import { median } from "./load/loop.js";
import { LEGATE } from "./servers/index.js";

export const { format } = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** One run's figures on a line. */
export const describeRun = (figures) =>
  Object.entries(figures)
    .map(([name, value]) => `${name} ${format(value)}`)
    .join(", ");

/**
 * Holds the medians of `runs`, which has each subject's rounds, against one target. The target bounds the ratio to
 * the subject in `against`, or with none the figure itself. What was not measured is NaN.
 */
export function judge({ figure, subject = LEGATE, ...target }, runs) {
  const { against, atLeast, atMost } = target;
  const [ours, theirs] = [subject, against].map((name) => median((runs[name] ?? []).map((run) => run[figure])));
  const ratio = ours / theirs;
  const value = against ? ratio : ours;
  const missed = value < atLeast || value > atMost;
  const met = value >= atLeast || value <= atMost;
  const hasTarget = (atLeast ?? atMost) !== undefined;
  return { ...target, ours, theirs, ratio, result: missed ? "MISSED" : met ? "met" : hasTarget ? "not measured" : "" };
}

/** How many of the judged lines had each result. */
export function describeResults(lines) {
  const count = (result) => lines.filter((line) => line.result === result).length;
  return `Targets: ${count("met")} met, ${count("MISSED")} missed, ${count("not measured")} not measured.`;
}

const shown = (value, unit = "") => (Number.isNaN(value) ? "" : format(value) + unit);

/** A judged target as a line of the table. */
export function describeLine({ work, against = "", atLeast, atMost, ours, theirs, ratio, result }) {
  const unit = against && "x";
  return {
    Work: work,
    Legate: shown(ours),
    Against: against,
    Theirs: shown(theirs),
    Ratio: shown(ratio, "x"),
    Target: atLeast ? `at least ${atLeast}${unit}` : atMost ? `at most ${atMost}${unit}` : "",
    Result: result,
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
