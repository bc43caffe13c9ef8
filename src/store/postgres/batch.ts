/** Runs a planned batch. The fast path fails as a whole, and the slow path reports which writes were rejected. */
import type { RejectedWrite } from "../database.js";
import { sqlState } from "./connection.js";
import type { CommandResult, PipelineCommand, PipelineResult } from "./pipeline.js";
import type { BatchStep } from "./plan.js";

export type SendCommands = (commands: readonly PipelineCommand[]) => Promise<PipelineResult>;

/** The SQLSTATEs of a unique violation and of `refuse_batch()`. */
const REJECTED_STATES = ["23505", "LG001"];

/** Joins the parts of a key. PostgreSQL text cannot contain NUL. */
const KEY_SEPARATOR = "\0";

/** Commits in one round trip. Returns false, with nothing committed, if the batch needs `commitReportingRejections`. */
export async function tryFastCommit(
  send: SendCommands,
  begin: PipelineCommand,
  steps: readonly BatchStep[],
): Promise<boolean> {
  const { error } = await send([begin, ...steps.map((step) => toCommand(step, false))]);
  if (error && !REJECTED_STATES.includes(sqlState(error) ?? "")) throw error;
  return !error;
}

/** Runs the batch and collects the rejections, then commits or rolls back in a second round trip. */
export async function commitReportingRejections(
  send: SendCommands,
  begin: PipelineCommand,
  steps: readonly BatchStep[],
): Promise<RejectedWrite[]> {
  const { outcomes, error } = await send([{ text: "BEGIN" }, begin, ...steps.map((step) => toCommand(step, true))]);
  if (error && !sqlState(error)) throw error;
  // A constraint violation may just be the result of a rejected change earlier in the same write.
  const rejections = !error || sqlState(error)?.startsWith("23") ? findRejections(steps, outcomes.slice(2)) : [];
  const ended = await send([{ text: error || rejections.length > 0 ? "ROLLBACK" : "COMMIT" }]);
  if (ended.error) throw ended.error;
  if (error && rejections.length === 0) throw error;
  return rejections;
}

function toCommand(step: BatchStep, reporting: boolean): PipelineCommand {
  if ("query" in step) {
    const { text, values } = step.query;
    return { text: step.required && !reporting ? failingIfUnchanged(text) : text, values };
  }
  const { compiled, rows } = step;
  return { text: (reporting && compiled.reporting) || compiled.strict, arrays: { types: compiled.types, rows } };
}

/** Checked in the server, since a second round trip would hold a lease's row for as long as the event loop is blocked. */
const failingIfUnchanged = (change: string) =>
  `WITH done AS (${change} RETURNING 1) SELECT refuse_batch() FROM done HAVING count(*) = 0`;

function findRejections(steps: readonly BatchStep[], outcomes: readonly CommandResult[]): RejectedWrite[] {
  /** For each rejected write: its first rejected change, and the write in this batch that it conflicted with. */
  const first = new Map<number, { change: number; winner: number | undefined }>();
  const reject = ({ write, change }: RejectedWrite, winner?: number) => {
    if (change < (first.get(write)?.change ?? Number.POSITIVE_INFINITY)) first.set(write, { change, winner });
  };
  for (const [at, { count, rows }] of outcomes.entries()) {
    const step = steps[at] as BatchStep;
    if ("query" in step) {
      if (step.required && count === 0) reject(step);
    } else if (step.compiled.reporting) {
      const taken = new Set(rows.map((key) => key.join(KEY_SEPARATOR)));
      const winners = new Map<string, number>();
      for (const row of step.rows) {
        const key = step.compiled.keyColumns.map((column) => row.values[column]).join(KEY_SEPARATOR);
        if (taken.delete(key)) winners.set(key, row.write);
        else reject(row, winners.get(key));
      }
    }
  }
  // A write that only lost to an earlier write, which was itself rejected, is not reported, and so is retried.
  return [...first]
    .filter(([write, { winner = write }]) => winner >= write || !first.has(winner))
    .map(([write, { change }]) => ({ write, change }))
    .sort((a, b) => a.write - b.write);
}
