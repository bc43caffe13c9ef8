/** Builds the task that retries a failed one. */
import { putEntry } from "../../store/journal.js";
import type { LogEntry } from "../../store/task-record.js";
import { revised } from "../machine/revise.js";
import { slots } from "../machine/slots.js";
import { andThen, type TaskUpdate, withStatus } from "../machine/update.js";
import { effectsIn, type JournalEntries } from "./kept-journal.js";
import type { FailedTask } from "./refusals.js";

export interface NewTaskOptions {
  id: string;
  now: number;
  kept: JournalEntries;
  /** When the store was restored, if that was after the task failed. */
  restoredAt: number | undefined;
}

/** The record carries over what replay depends on, such as the turn and the agent's version, and what has been spent. */
export function createRetry({ task: failed, entries }: FailedTask, options: NewTaskOptions): TaskUpdate {
  const { id, now, kept, restoredAt } = options;
  const standing = effectsIn(kept).filter(({ status, harmless }) => status === "happened" && !harmless);
  const compensable = standing.filter(({ compensation }) => compensation === "pending").length;
  const journaled = [...kept.values()].reduce((last, { order }) => Math.max(last, order), 0);
  const task = revised(failed, {
    id,
    retryOf: failed.id,
    firstId: failed.firstId ?? failed.id,
    createdAt: now,
    updatedAt: now,
    dueAt: now,
    outcome: undefined,
    version: 1,
    epoch: 0,
    logSize: 0,
    events: 0,
    journaled: journaled || undefined,
    // The journal may be shorter now, and the next read of the inbox must still count as later than the last message.
    inbox: failed.inbox && { ...failed.inbox, arrivedAfter: Math.min(failed.inbox.arrivedAfter, journaled) },
    effects: failed.effects && { open: 0, happened: standing.length, compensable },
    // The restore may have lost an earlier retry, whose new effects had other keys.
    restored: restoredAt === undefined ? undefined : "new-keys",
    restoredAt,
    crashes: undefined,
    suspect: undefined,
    deferredSince: undefined,
    remote: undefined,
    webhooks: undefined,
  });
  const changes = [...kept].map(([slot, entry]) => putEntry(id, slot, entry));
  const copied = keptEntries(entries, kept);
  const notes = { task, entries: copied.filter((entry) => !("artifact" in entry)), changes };
  // A task's first event must be a status, since a stream opens with it as the Task.
  const submitted = andThen(notes, withStatus(task, now, { state: "TASK_STATE_SUBMITTED" }));
  return andThen(submitted, { task: submitted.task, entries: copied.filter((entry) => "artifact" in entry) });
}

/** A replay does not send again what the failed task sent, so the log starts with that. A broken stream is left out. */
function keptEntries(entries: readonly LogEntry[], kept: JournalEntries): LogEntry[] {
  const isWhole = new Map<string, boolean | undefined>();
  for (const entry of entries) if ("artifact" in entry) isWhole.set(entry.artifact.artifactId, entry.lastChunk);
  return entries.filter((entry) => {
    if ("artifact" in entry) return isWhole.get(entry.artifact.artifactId);
    if ("evidence" in entry) return kept.has(slots.effect(entry.evidence.name));
    // A denial that the handler caught must be known to a retry of this retry.
    if ("decision" in entry) return kept.has(slots.effect(entry.decision.effect ?? ""));
    return !("status" in entry || "failure" in entry || "settlement" in entry);
  });
}
