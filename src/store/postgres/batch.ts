/**
 * Runs a planned batch, by a fast path that fails as a whole or a slow path that reports which writes were rejected.
 */
import type { Refusal } from "../database.js";
import { columnsOf } from "./arrays.js";
import { stateOf } from "./connection.js";
import type { Answer, Command, Outcome } from "./pipeline.js";
import type { Step } from "./plan.js";
import { KEY_SEPARATOR } from "./statements.js";

export type Send = (commands: readonly Command[]) => Promise<Answer>;

/** The SQLSTATEs of a unique violation and of `refuse_batch()`. */
const REFUSED = ["23505", "LG001"];

/** Commits in one round trip. Returns false, with nothing committed, if the batch needs `commitReportingRejections`. */
export async function commitAtOnce(send: Send, begin: Command, steps: readonly Step[]): Promise<boolean> {
  if (steps.some((step) => "query" in step && step.required)) return false;
  const { error } = await send([begin, ...steps.map((step) => commandOf(step, false))]);
  if (error && !REFUSED.includes(stateOf(error) ?? "")) throw error;
  return !error;
}

/** Runs the batch and collects the rejections, then commits or rolls back in a second round trip. */
export async function commitTelling(send: Send, begin: Command, steps: readonly Step[]): Promise<Refusal[]> {
  const { outcomes, error } = await send([{ text: "BEGIN" }, begin, ...steps.map((step) => commandOf(step, true))]);
  if (error && !stateOf(error)) throw error;
  // A constraint violation may just be the result of a rejected change earlier in the same write.
  const refusals = !error || stateOf(error)?.startsWith("23") ? refusalsIn(steps, outcomes.slice(2)) : [];
  const ended = await send([{ text: error || refusals.length > 0 ? "ROLLBACK" : "COMMIT" }]);
  if (ended.error) throw ended.error;
  if (error && refusals.length === 0) throw error;
  return refusals;
}

function commandOf(step: Step, reporting: boolean): Command {
  if ("query" in step) return { text: step.query.text, values: step.query.values };
  const { compiled, rows } = step;
  return { text: (reporting && compiled.reporting) || compiled.strict, values: columnsOf(compiled.types, rows) };
}

function refusalsIn(steps: readonly Step[], outcomes: readonly Outcome[]): Refusal[] {
  /** For each rejected write: its first rejected change, and the write in this batch that it conflicted with. */
  const first = new Map<number, { change: number; winner: number | undefined }>();
  const refuse = ({ write, change }: Refusal, winner?: number) => {
    if (change < (first.get(write)?.change ?? Number.POSITIVE_INFINITY)) first.set(write, { change, winner });
  };
  for (const [at, { count, rows }] of outcomes.entries()) {
    const step = steps[at] as Step;
    if ("query" in step) {
      if (step.required && count === 0) refuse(step);
    } else if (step.compiled.reporting) {
      const taken = new Set(rows.map((key) => key.join(KEY_SEPARATOR)));
      const winners = new Map<string, number>();
      for (const row of step.rows) {
        if (taken.delete(row.key)) winners.set(row.key, row.write);
        else refuse(row, winners.get(row.key));
      }
    }
  }
  // A write that only lost to an earlier write, which was itself rejected, is not reported, and so is retried.
  return [...first]
    .filter(([write, { winner = write }]) => winner >= write || !first.has(winner))
    .map(([write, { change }]) => ({ write, change }))
    .sort((a, b) => a.write - b.write);
}
