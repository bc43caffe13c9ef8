/** The basic types of the task state machine. A transition is a pure function, and the ledger commits what it returns. */
import type { JsonObject, Message, Part, TaskState } from "../../protocol/types.js";
import type { AuditRecord } from "../../store/audit-record.js";
import type { Change } from "../../store/database.js";
import { putEntry, type Slot } from "../../store/journal.js";
import type { LogEntry, TaskRecord } from "../../store/task-record.js";
import { estimateBytes, parsedBytes } from "./parsed-bytes.js";
import { revised } from "./revise.js";

/** The task's next record, and everything that is committed with it. */
export interface TaskUpdate {
  task: TaskRecord;
  entries?: readonly LogEntry[] | undefined;
  changes?: readonly Change[] | undefined;
  audit?: readonly AuditRecord[] | undefined;
}

/** Returns undefined if there is nothing to do, and throws to reject a request. Called again after a write conflict. */
export type Transition = (task: TaskRecord, now: number) => TaskUpdate | undefined;

/** A change that was computed from a read. If the store rejects it, `refresh` reads again and calls `commit`. */
export type RefreshableChange = Change & { refresh?(commit: () => Promise<void>): Promise<void> };

/** Merges two updates. `second` must have been computed from `first.task`. */
export function andThen(first: TaskUpdate, second: TaskUpdate | undefined): TaskUpdate {
  if (!second) return first;
  return {
    task: second.task,
    entries: concat(first.entries, second.entries),
    changes: concat(first.changes, second.changes),
    audit: concat(first.audit, second.audit),
  };
}

/** Returns one transition that applies both, in order. */
export function inSequence(first: Transition | undefined, second: Transition | undefined): Transition | undefined {
  if (!first || !second) return first ?? second;
  return (task, now) => {
    const update = first(task, now);
    return update ? andThen(update, second(update.task, now)) : second(task, now);
  };
}

const concat = <T>(a?: readonly T[], b?: readonly T[]) => (a && b ? [...a, ...b] : (a ?? b));

export interface NewStatus {
  state: TaskState;
  /** Becomes the status message. */
  text?: string | undefined;
  /** The parts of the status message, in place of `text`. */
  parts?: Part[] | undefined;
  /** Goes under `metadata.legate`, on the event and on the task. */
  legate?: JsonObject | undefined;
  /** The id of the question being asked, which goes in the message's metadata. */
  question?: string | undefined;
}

/** Sets the status and logs it as an event. Timestamps never decrease, even if the clock is set back. */
export function withStatus(
  task: TaskRecord,
  now: number,
  { state, text, parts, legate, question }: NewStatus,
): TaskUpdate {
  const updatedAt = Math.max(now, task.updatedAt);
  const timestamp = isoTime(updatedAt);
  // The message's ids are added when it is read.
  const message =
    (parts ?? text) === undefined ? undefined : ({ role: "ROLE_AGENT", parts: parts ?? [{ text }] } as Message);
  if (message && question) message.metadata = { legate: { question } };
  const status = message ? { state, message, timestamp } : { state, timestamp };
  return { task: revised(task, { state, updatedAt }), entries: [{ event: 0, status, metadata: legate && { legate } }] };
}

/** Stores a value in the journal, which counts as progress. With `ifEmpty`, a filled slot is a write conflict. */
export function putInJournal<T>(task: TaskRecord, slot: Slot<T>, value: NoInfer<T>, ifEmpty = false): TaskUpdate {
  const order = (task.journaled ?? 0) + 1;
  const bytes = parsedBytes(task) + estimateBytes(value);
  return {
    task: revised(task, { journaled: order, parsedBytes: bytes, crashes: undefined, deferredSince: undefined }),
    changes: [putEntry(task.id, slot, { order, value }, ifEmpty)],
  };
}

/** Call it when a restored task gets a new result: its later effects may then have other keys than the lost attempts. */
export function withNewResult(task: TaskRecord): TaskRecord {
  return task.restored === "same-keys" ? revised(task, { restored: "new-keys" }) : task;
}

let last = { time: 0, text: "" };

/** Caches the last result, since formatting is slow and all commits in a batch share one time. */
export function isoTime(time: number): string {
  if (time !== last.time) last = { time, text: new Date(time).toISOString() };
  return last.text;
}
