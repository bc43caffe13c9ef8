/** Decides which entries of a failed task's journal its retry starts with. */
import type { JournalEntry } from "../../store/journal.js";
import type { Failure, TaskRecord } from "../../store/task-record.js";
import type { DelegationEnd } from "../delegation/record.js";
import {
  type EffectState,
  isEffectSlot,
  isTimedOut,
  parseSlotName,
  type StoredResponse,
  slots,
  splitSlot,
} from "../machine/slots.js";
import { CALL_KINDS } from "../run/call.js";

export type JournalEntries = ReadonlyMap<string, JournalEntry>;

export const effectsIn = (journal: JournalEntries): EffectState[] =>
  [...journal].flatMap(([slot, { value }]) => (isEffectSlot(slot) ? [value as EffectState] : []));

/**
 * Leaves out the error that ended the task and any errors after it, so that those calls are made again. Earlier errors
 * stay: the handler caught them, and must take the same path to come back to its effects.
 */
export function keptJournal(task: TaskRecord, journal: JournalEntries, ending: Failure["ending"]): JournalEntries {
  const errors = [...journal].filter(([slot, { value }]) => holdsError(slot, value));
  const thrown = errors.findLast(([slot]) => ending?.call && belongsTo(slot, ending.call))?.[1].order;
  // If the handler threw an error of its own, the last result that it was given is the likely cause.
  const last = thrown ?? ending?.delivered ?? task.journaled ?? 0;
  const dropped = new Set<string>();
  for (const [slot, { order, value }] of errors) {
    const wasHandled = thrown === undefined && (isTimedOut(value) || (value as EffectState).refusal !== undefined);
    if (order > last || (order === last && !wasHandled)) dropped.add(slot);
  }
  // An effect without a result was a read, was between two tries, or was found by an operator not to have happened.
  for (const { name, status, retries } of effectsIn(journal))
    if (status === "started" || retries) dropped.add(slots.effect(name));

  const isKept = (slot: string): boolean => journal.has(slot) && !dropped.has(slot) && isStillValid(slot, isKept);
  const kept = [...journal].filter(([slot]) => isKept(slot));
  // An effect's key is derived from the id of the task that first made the call.
  return new Map(
    kept.map(([slot, { order, value }]) => [
      slot,
      { order, value: isEffectSlot(slot) ? { origin: task.id, ...(value as EffectState) } : value },
    ]),
  );
}

/** Whether a slot holds the failure of a call that changed nothing, and so can be made again. */
function holdsError(slot: string, value: unknown): boolean {
  if (!isEffectSlot(slot)) {
    const { error, result } = Object(value) as { error?: unknown; result?: { failure?: unknown } };
    const toolFailed = parseSlotName(slot, "tool") !== undefined && result?.failure !== undefined;
    const requestFailed = ((value as StoredResponse | undefined)?.head?.status ?? 0) >= 400;
    return error !== undefined || requestFailed || toolFailed || isTimedOut(value);
  }
  const { status, harmless, result } = value as EffectState;
  return status === "not_happened" || (harmless === true && (result as DelegationEnd).failure !== undefined);
}

function belongsTo(slot: string, { kind, name }: { kind: string; name: string }): boolean {
  if (kind === "artifact") return slot.replace(/^artifact:\d+:/, "") === name;
  return [`${kind}:${name}`, slots.effect(name), slots.callback(name)].includes(slot);
}

/** Judges the slots that are not a call's own result. */
function isStillValid(slot: string, isKept: (slot: string) => boolean): boolean {
  const { kind, id } = splitSlot(slot);
  // Credentials were erased when the task ended, and a file that was refused is read again.
  if (kind === "credential" || kind === "failed-read") return false;
  // An effect that has yet to happen is approved anew, since the fix may change its arguments.
  if (kind === "approval") return slot === slots.approval() || isKept(slots.effect(id));
  // An answer that was forwarded to a peer is not given to another task of that peer.
  if (kind === "relay") return isKept(slots.effect(id.split(":").slice(2).join(":")));
  // A slot such as `until:ask:size` goes with the result that it is about. A sleep keeps its time.
  const about = splitSlot(id).kind;
  const isAboutCall = !(kind in CALL_KINDS) && id.includes(":") && (about in CALL_KINDS || about === "approval");
  return !isAboutCall || about === "sleep" || isKept(id);
}
