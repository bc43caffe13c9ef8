/** The state that a relayed task stores between runs, and the task transitions that only a relay makes. */
import { end } from "../../engine/machine/ending.js";
import { release } from "../../engine/machine/lease.js";
import { park } from "../../engine/machine/park.js";
import { withoutBytes } from "../../engine/machine/parsed-bytes.js";
import { revised } from "../../engine/machine/revise.js";
import { slots } from "../../engine/machine/slots.js";
import { putInJournal, type TaskUpdate, withStatus } from "../../engine/machine/update.js";
import type { JsonObject, Message, TaskState, TaskStatus } from "../../protocol/types.js";
import type { Slot } from "../../store/journal.js";
import type { Ending, StatusEntry, TaskRecord } from "../../store/task-record.js";

export const RELAY_SLOT: Slot<RelayState> = slots.relay;

/** A status of the remote task, without its ids. */
export interface RemoteStatus {
  state: TaskState;
  message?: Pick<Message, "parts" | "metadata" | "extensions"> | undefined;
  metadata?: JsonObject | undefined;
  /** The `statusId` of a question. */
  mark?: string | undefined;
}

/**
 * Identifies a status by its message id and timestamp, so it is undefined if the agent sends neither. Delegation's
 * `hashStatus` covers the whole status instead. Both values are stored in journals, so neither format can change.
 */
export const statusId = ({ message, timestamp }: TaskStatus): string | undefined =>
  `${message?.messageId ?? ""}${timestamp ?? ""}` || undefined;

export interface RelayState {
  /** The number of the owner's message that was forwarded last, or 0 before the first. */
  turn: number;
  /** `sending` means that the message may have arrived, and `following` that it did. */
  phase: "sending" | "following" | "waiting";
  taskId?: string | undefined;
  contextId?: string | undefined;
  wait?: RemoteWait | undefined;
}

export interface RemoteWait {
  said: RemoteStatus;
  since: number;
  /** How many messages the owner had sent when the wait began. The next message is the answer. */
  heard: number;
  metadata: JsonObject | undefined;
}

/** Stores the relay's state. `remote: true` tells the engine to start a run when the task is stopped, to cancel it. */
export function saveState(task: TaskRecord, state: RelayState): TaskUpdate {
  const marked = state.taskId === undefined ? task : revised(task, { remote: true });
  // The new state replaces one of about the same size, so it is not counted again.
  return putInJournal(withoutBytes(marked, state), RELAY_SLOT, state);
}

/** Sets a status without ending or parking the task. */
export const showStatus = (task: TaskRecord, now: number, said: RemoteStatus): TaskUpdate =>
  withRemoteStatus(withStatus(task, now, { state: said.state }), said);

export function parkForAnswer(task: TaskRecord, now: number, said: RemoteStatus, until: number): TaskUpdate {
  const waits = [{ kind: "answer", slot: slots.answer(String(task.messages)), until }] as const;
  const parked = park(task, now, { waits, approvals: [], status: { state: said.state }, inputs: task.inputs });
  return withRemoteStatus(parked, said);
}

/** Parks an AUTH_REQUIRED task until the next poll of the remote task, or until its owner sends a message. */
export function parkForPoll(
  task: TaskRecord,
  now: number,
  { heard, until }: { heard: number; until: number },
): TaskUpdate {
  if (task.messages > heard) return release(task, now);
  const waits = [{ kind: "time", slot: slots.nextMessage, until, polls: true }] as const;
  const parking = { waits, approvals: [], status: { state: task.state }, inputs: task.inputs };
  // Set the waits beforehand, so that `park` sees no change and does not replace the remote agent's status.
  return park({ ...task, waits }, now, parking);
}

const ENDINGS: Partial<Record<TaskState, Ending["as"]>> = {
  TASK_STATE_COMPLETED: "completed",
  TASK_STATE_CANCELED: "canceled",
  TASK_STATE_REJECTED: "rejected",
};

/** Ends the task in the same state as the remote task, unless it was stopped first. */
export function endTask(task: TaskRecord, now: number, said: RemoteStatus): TaskUpdate | undefined {
  const step = end(task, now, { as: ENDINGS[said.state] ?? "failed" });
  return step && !task.ending ? withRemoteStatus(step, said) : step;
}

/** Adds the remote message and metadata to the status that an update sets. Legate's own metadata takes precedence. */
function withRemoteStatus(step: TaskUpdate, { message, metadata }: RemoteStatus): TaskUpdate {
  const entry = step.entries?.findLast((one): one is StatusEntry => "status" in one);
  if (entry && message) entry.status.message = { role: "ROLE_AGENT", ...message } as Message;
  if (entry && metadata) {
    const legate = { ...(metadata.legate as JsonObject), ...(entry.metadata?.legate as JsonObject) };
    entry.metadata = { ...metadata, ...(Object.keys(legate).length > 0 && { legate }) };
  }
  return step;
}
