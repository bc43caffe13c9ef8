/** The state machine's vocabulary. A transition is a pure function; the ledger applies what it returns. */
import type { JsonObject, Message, Part, TaskState } from "../../protocol/types.js";
import type { AuditRecord } from "../../store/audit-record.js";
import type { Change } from "../../store/database.js";
import { putEntry, type Slot } from "../../store/journal.js";
import type { Entry, TaskRecord } from "../../store/task-record.js";
import { estimateBytes, parsedBytes } from "./parsed-bytes.js";
import { revised } from "./revise.js";

/** The task's next record, and everything that is committed with it. */
export interface Step {
  task: TaskRecord;
  entries?: readonly Entry[] | undefined;
  changes?: readonly Change[] | undefined;
  audit?: readonly AuditRecord[] | undefined;
}

/** Gives nothing when there is nothing to do, and throws to refuse. After a conflict it is called again. */
export type Transition = (task: TaskRecord, now: number) => Step | undefined;

/** One step after another, as one. */
export function andThen(first: Step, second: Step | undefined): Step {
  if (!second) return first;
  return {
    task: second.task,
    entries: concat(first.entries, second.entries),
    changes: concat(first.changes, second.changes),
    audit: concat(first.audit, second.audit),
  };
}

const concat = <T>(a?: readonly T[], b?: readonly T[]) => (a && b ? [...a, ...b] : (a ?? b));

export interface Status {
  state: TaskState;
  /** Becomes the status message. */
  text?: string | undefined;
  /** The status message, where text alone will not do. */
  parts?: Part[] | undefined;
  /** Goes under `metadata.legate`, on the event and on the task. */
  legate?: JsonObject | undefined;
  /** The id of the question that it asks, which goes on the message. */
  question?: string | undefined;
}

/** Sets the status, which is an event. Its time never runs backwards, whatever the clock does. */
export function withStatus(task: TaskRecord, now: number, { state, text, parts, legate, question }: Status): Step {
  const updatedAt = Math.max(now, task.updatedAt);
  const timestamp = isoTime(updatedAt);
  // The view gives the message its ids.
  const message =
    (parts ?? text) === undefined ? undefined : ({ role: "ROLE_AGENT", parts: parts ?? [{ text }] } as Message);
  if (message && question) message.metadata = { legate: { question } };
  const status = message ? { state, message, timestamp } : { state, timestamp };
  return { task: revised(task, { state, updatedAt }), entries: [{ event: 0, status, metadata: legate && { legate } }] };
}

/** Stores a value in the journal. With `first`, only an empty slot takes it. */
export function journaled<T>(task: TaskRecord, slot: Slot<T>, value: NoInfer<T>, first = false): Step {
  const order = (task.journaled ?? 0) + 1;
  const bytes = parsedBytes(task) + estimateBytes(value);
  return {
    task: revised(task, { journaled: order, parsedBytes: bytes, crashes: undefined, deferredSince: undefined }),
    changes: [putEntry(task.id, slot, { order, value }, first)],
  };
}

/** After a restore, a new result may lead the handler to effects with other keys than the attempts that were forgotten. */
export function withNewResult(task: TaskRecord): TaskRecord {
  return task.restored === "same-keys" ? revised(task, { restored: "new-keys" }) : task;
}

let last = { time: 0, text: "" };

/** A whole batch shares one time, and formatting it is slow enough to do once. */
export function isoTime(time: number): string {
  if (time !== last.time) last = { time, text: new Date(time).toISOString() };
  return last.text;
}
