/** What a relayed task remembers between runs, and the transitions that are a relay's own. */
import { end } from "../../engine/machine/ending.js";
import { release } from "../../engine/machine/lease.js";
import { park } from "../../engine/machine/park.js";
import { withoutBytes } from "../../engine/machine/parsed-bytes.js";
import { revised } from "../../engine/machine/revise.js";
import { slots } from "../../engine/machine/slots.js";
import { journaled, type Step, withStatus } from "../../engine/machine/step.js";
import type { JsonObject, Message, TaskState, TaskStatus } from "../../protocol/types.js";
import type { Slot } from "../../store/journal.js";
import type { Ending, StatusEntry, TaskRecord } from "../../store/task-record.js";

export const RELAY_SLOT: Slot<RelayState> = slots.relay;

/** A status of the remote task, without its ids. */
export interface Said {
  state: TaskState;
  message?: Pick<Message, "parts" | "metadata" | "extensions"> | undefined;
  metadata?: JsonObject | undefined;
  /** See `markOf`. */
  mark?: string | undefined;
}

/** Tells one status from the next, where the agent gives it a message or a time. */
export const markOf = ({ message, timestamp }: TaskStatus): string | undefined =>
  `${message?.messageId ?? ""}${timestamp ?? ""}` || undefined;

export interface RelayState {
  /** The number of the owner's message that was passed on last. */
  turn: number;
  /** `sending` means that the message may have arrived, and `following` that it did. */
  phase: "sending" | "following" | "waiting";
  taskId?: string | undefined;
  contextId?: string | undefined;
  wait?: RemoteWait | undefined;
}

/** What the remote task last waited for. */
export interface RemoteWait {
  said: Said;
  since: number;
  /** The owner had sent this many messages by then, so the next is the answer. */
  heard: number;
  metadata: JsonObject | undefined;
}

/** Once there is a remote task, whatever stops this one leaves a run time to cancel it. */
export function remembered(task: TaskRecord, state: RelayState): Step {
  const marked = state.taskId === undefined ? task : revised(task, { remote: true });
  // It replaces a state of about the same size.
  return journaled(withoutBytes(marked, state), RELAY_SLOT, state);
}

/** Sets a status that leaves the task in its run. */
export const showing = (task: TaskRecord, now: number, said: Said): Step =>
  restated(withStatus(task, now, { state: said.state }), said);

/** Parks the task until its owner answers. */
export function asking(task: TaskRecord, now: number, said: Said, until: number): Step {
  const waits = [{ kind: "answer", slot: slots.answer(String(task.messages)), until }] as const;
  const parked = park(task, now, { waits, approvals: [], status: { state: said.state }, inputs: task.inputs });
  return restated(parked, said);
}

/** Parks a task that shows AUTH_REQUIRED until it is time to look at the remote one, or its owner speaks. */
export function polling(task: TaskRecord, now: number, { heard, until }: { heard: number; until: number }): Step {
  if (task.messages > heard) return release(task, now);
  const waits = [{ kind: "time", slot: slots.nextMessage, until, polls: true }] as const;
  const parking = { waits, approvals: [], status: { state: task.state }, inputs: task.inputs };
  // Waits that it already has give no new status.
  return park({ ...task, waits }, now, parking);
}

const ENDINGS: Partial<Record<TaskState, Ending["as"]>> = {
  TASK_STATE_COMPLETED: "completed",
  TASK_STATE_CANCELED: "canceled",
  TASK_STATE_REJECTED: "rejected",
};

/** Ends the task as the remote one ended, unless it was stopped first. */
export function ended(task: TaskRecord, now: number, said: Said): Step | undefined {
  const step = end(task, now, { as: ENDINGS[said.state] ?? "failed" });
  return step && !task.ending ? restated(step, said) : step;
}

/** Puts the remote agent's words on the status that a step sets. Legate's own metadata wins. */
function restated(step: Step, { message, metadata }: Said): Step {
  const entry = step.entries?.findLast((one): one is StatusEntry => "status" in one);
  if (entry && message) entry.status.message = { role: "ROLE_AGENT", ...message } as Message;
  if (entry && metadata) {
    const legate = { ...(metadata.legate as JsonObject), ...(entry.metadata?.legate as JsonObject) };
    entry.metadata = { ...metadata, ...(Object.keys(legate).length > 0 && { legate }) };
  }
  return step;
}
