import type { TaskTally } from "#built/admin/overview.js";

export function sum(tallies: (TaskTally | undefined)[]): TaskTally {
  const add = (all: (Record<string, number | undefined> | undefined)[]) => {
    const total: Record<string, number> = {};
    for (const [key, count = 0] of all.flatMap((counts) => Object.entries(counts ?? {})))
      total[key] = (total[key] ?? 0) + count;
    return total;
  };
  return {
    outcomes: add(tallies.map((tally) => tally?.outcomes)),
    durations: add(tallies.map((tally) => tally?.durations)),
  };
}

export const totalOf = (counts: Record<string, number | undefined>): number =>
  Object.values(counts).reduce((total: number, count = 0) => total + count, 0);

export const failuresOf = ({ outcomes }: TaskTally): number =>
  (outcomes.failed_before_effect ?? 0) + (outcomes.failed_after_effect ?? 0) + (outcomes.unknown ?? 0);

/** The duration within which this share of the ended tasks ended. */
export function quantile({ durations }: TaskTally, share: number): number | undefined {
  let left = totalOf(durations) * share;
  const sorted = Object.keys(durations)
    .map(Number)
    .sort((a, b) => a - b);
  return sorted.find((ms) => {
    left -= durations[ms] ?? 0;
    return left <= 0;
  });
}
