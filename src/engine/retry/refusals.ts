/** The reasons for which a task cannot be retried. Most are cases in which a retry could act twice. */
import type { LogEntry, TaskRecord } from "../../store/task-record.js";
import { slots } from "../machine/slots.js";
import { effectsIn, type JournalEntries } from "./kept-journal.js";

/** What is stored of a failed task. */
export interface FailedTask {
  task: TaskRecord;
  entries: readonly LogEntry[];
  journal: JournalEntries;
  /** Whether the task is flagged as owing a compensation. */
  uncompensated: boolean;
  /** Whether it has stored files that retention has not deleted. */
  hasFiles: boolean;
}

/** The reasons that the record alone shows. */
export function refusalByRecord(task: TaskRecord, now: number): string | undefined {
  const { outcome, retriedAs, deadline = Number.POSITIVE_INFINITY } = task;
  if (retriedAs) return `it has been retried already, as task ${retriedAs}`;
  if (task.state !== "TASK_STATE_FAILED")
    return outcome ? `it ended as ${outcome}, and did not fail` : "it has not ended";
  if (!task.replayable) return "its skill cannot resume, so all of it would run again";
  if (outcome === "unknown") return "whether an effect happened is unknown. Settle that first";
  if (task.restored) return "the store was restored while it ran, so it may have done more than its journal shows";
  if (outcome === "failed_before_effect" && task.effect !== "read")
    return "it failed before any effect, which tells its caller to send the request again";
  if (task.inbox?.unread.length) return "it ended before it read a message, which tells its caller to send that again";
  return deadline <= now ? "the deadline that its caller set has passed" : undefined;
}

/** `kept` is the part of the journal that the retry would start with. */
export function refusalByHistory(failed: FailedTask, kept: JournalEntries): string | undefined {
  const { task, entries, journal } = failed;
  if (task.journaled && journal.size === 0) return "retention has deleted its journal";
  if (task.fileBytes && !failed.hasFiles && entries.some(refersToFile)) return "retention has deleted its files";

  const settledAsHappened = entries.some((entry) => "settlement" in entry && entry.settlement.happened);
  for (const { name, status, compensation, mistake, harmless } of effectsIn(journal)) {
    const effect = `the effect ${JSON.stringify(name)}`;
    if (compensation === "pending" && !failed.uncompensated) return `${effect} was compensated by hand`;
    if (compensation && compensation !== "pending") return `the compensation of ${effect} has run`;
    if (mistake || (status === "started" && !harmless && settledAsHappened))
      return `${effect} happened, and has no stored result`;
  }

  // A denial that the handler caught stays in the journal. Any other would be put to the approvers again.
  const isAskedAgain = (entry: LogEntry) =>
    "decision" in entry &&
    entry.decision.action === "approval.deny" &&
    !kept.has(slots.effect(entry.decision.effect ?? ""));
  return entries.some(isAskedAgain) ? "an approver denied it, and a denial is final" : undefined;
}

function refersToFile(entry: LogEntry): boolean {
  const parts = "artifact" in entry ? entry.artifact.parts : "message" in entry ? entry.message.parts : [];
  return parts.some(({ url }) => url !== undefined);
}
