/** A task's journal maps slots to values. This lists each kind of slot and its value's type. The names are stored data. */
import { hash } from "node:crypto";
import type { EffectRefused, Evidence } from "../../agent/effect.js";
import type { Json, JsonObject, Message, Part } from "../../protocol/types.js";
import type { Spent } from "../../store/budgets.js";
import type { Slot } from "../../store/journal.js";
import type { TurnSnapshot } from "../../store/turns.js";

/** A value in its stored form: plain JSON as it is, or anything else as devalue flattens it. */
export interface StoredValue {
  result?: unknown;
  rich?: unknown[] | number | undefined;
}

/** The fields of an error that are safe to keep: its name, message and code, its numbers and booleans, and its cause. */
export interface StoredError {
  name: string;
  message: string;
  code?: string | number;
  cause?: StoredError;
  [field: string]: unknown;
}

export type StepResult = StoredValue & { error?: StoredError };

/** Between two tries of a call: how many have failed, and the length and the end of the current pause. */
export type Backoff = { tries: number; pause: number; until: number };

export interface ResponseHead {
  /** The place, in the order of results, at which the handler got the response. Its body ended at the entry's own. */
  order: number;
  status: number;
  statusText: string;
  headers: [string, string][];
}

/** What `task.fetch` received. An `error` beside a `head` means that the body was cut off. */
export interface StoredResponse {
  head?: ResponseHead | undefined;
  text?: string;
  base64?: string;
  error?: StoredError | undefined;
}

/** The output of a schema. */
export type ValidatedValue = StoredValue & {
  /** For a value that cannot be stored, such as a class instance. Parsing the input again must produce this JSON. */
  json?: Json;
};

/** The result of validating an answer, a callback's body or a remote result. `of` is a digest of the validated input. */
export type StoredValidation = ValidatedValue & { of: string; problem?: string };

export interface EffectState extends Pick<Evidence, "name" | "compensation">, StoredValue {
  key: string;
  status: "started" | "happened" | "not_happened";
  /** In a retry, the id of the earlier task from which `key` was derived. */
  origin?: string | undefined;
  /** The arguments, for operators. Absent if they are too large to show. */
  shownArgs?: unknown;
  /** The fields that an approver changed. `key` is derived from the handler's own arguments. */
  edit?: JsonObject | undefined;
  /** When the latest attempt began, or slightly later, but never earlier. */
  startedAt: number;
  /** The keyed hash of the effect's `once` key. */
  once?: string | undefined;
  /** Why the result could not be stored unchanged. */
  mistake?: string | undefined;
  /** For a delegation: the peer, and the id of its task. */
  delegation?: { peer: string; task?: string | undefined } | undefined;
  /** Marks a read-only delegation. It does not affect the outcome, but a stopping task must still cancel it. */
  harmless?: true;
  /** Set while an effect that did not happen waits to be tried again. */
  retries?: true | undefined;
  refusal?: Refusal;
}

export type Refusal = Pick<EffectRefused, "message" | "code"> & Partial<Pick<EffectRefused, "reason"> & StoredError>;

/** The value in a wait's slot when the handler's own timeout expired first. */
export const TIMED_OUT = { timedOut: true } as const;
export type TimedOut = typeof TIMED_OUT;
export const isTimedOut = (value: unknown): value is TimedOut => (value as TimedOut | null)?.timedOut === true;

/** A granted approval. One that a single person gave, without an edit, is stored as its id alone. */
export interface Grant {
  id: string;
  /** How many different people approved. */
  approvers: number;
  edit?: JsonObject | undefined;
}

/** Reads the value of an approval's slot. Returns undefined unless the approval was granted. */
export function toGrant(value: string | Grant | TimedOut | Denied | undefined): Grant | undefined {
  if (typeof value === "string") return { id: value, approvers: 1 };
  return value && "approvers" in value ? value : undefined;
}

/** The value in an approval's slot when it was denied, and its call has `onDenied: "throw"`. */
export type Denied = { denied: true; reason: string | undefined };
export const isDenied = (value: unknown): value is Denied => (value as Denied | null)?.denied === true;

/** Slots that appear in URLs use a digest, so that the URL does not reveal the call's name. */
const digest = (name: string) => hash("sha256", name, "base64url").slice(0, 16);

export const slots = {
  input: "input" as Slot<ValidatedValue>,
  step: (kind: "step" | "stream" | "tool", name: string): Slot<StepResult> => `${kind}:${name}`,
  effect: (name: string): Slot<EffectState> => `effect:${name}`,
  /** Without an effect's name, the approval is for the whole skill. */
  approval: (effect?: string): Slot<string | Grant | TimedOut | Denied> =>
    effect === undefined ? "approval" : `approval:${effect}`,
  answer: (name: string): Slot<Message | TimedOut> => `ask:${name}`,
  sleep: (name: string): Slot<undefined> => `sleep:${name}`,
  callback: (name: string): Slot<{ body: unknown } | TimedOut> => digestSlot("callback", digest(name)),
  /** Holds a hash of the credential's owner, resource and scopes. The credential is stored encrypted in another table. */
  credential: (name: string): Slot<string | null | TimedOut> => digestSlot("credential", digest(name)),
  fetch: (name: string): Slot<StoredResponse> => `fetch:${name}`,
  spend: (name: string): Slot<Spent> => `spend:${name}`,
  /** Holds the failed tries of the call whose result will be in another slot. */
  backoff: (slot: string): Slot<Backoff> => `backoff:${slot}`,
  race: (name: string): Slot<{ winner: string }> => `race:${name}`,
  artifact: (name: string, count: number): Slot<{ error: StoredError } | undefined> => `artifact:${count}:${name}`,
  history: (last: number | undefined): Slot<TurnSnapshot[]> => `history:${last ?? ""}`,
  inbox: (name: string): Slot<{ result: Message[] }> => `inbox:${name}`,
  /** Marks the data as stored. The data itself is in the log. */
  remember: (name: string): Slot<undefined> => `remember:${name}`,
  /** Holds the conversation's state as the task first read it. */
  state: "state" as Slot<JsonObject>,
  /** Holds the error of an unnamed read, such as of a file. `count` is the read's position in the run. */
  failedRead: (count: number): Slot<StoredError> => `failed-read:${count}`,
  /** Holds the time at which the wait for another slot expires. */
  until: (slot: string): Slot<number> => `until:${slot}`,
  check: (slot: string): Slot<StoredValidation> => `check:${slot}`,
  /** Holds the reason why a callback's body failed validation, to return to its sender. */
  problem: (slot: string): Slot<{ order: number; problem: string }> => `problem:${slot}`,
  /** A gateway's progress in relaying the task. The gateway declares its type. */
  relay: "relay",
  /** The upstream agent's part from which a gateway fetched a stored file. */
  fileOrigin: (file: string): Slot<Part> => `origin:${file}`,
  /** Never filled. A timer with this slot also ends when the task's owner sends a message. */
  nextMessage: "message",
};

/** The prefixes of the slots that are read back by kind. */
export type SlotKind = "step" | "tool" | "race" | "effect" | "approval" | "ask" | "sleep" | "callback" | "credential";

/** Returns the part of a slot after its prefix, or undefined for a slot of another kind. */
export function parseSlotName(slot: string, kind: SlotKind): string | undefined {
  return slot.startsWith(`${kind}:`) ? slot.slice(kind.length + 1) : undefined;
}

export const isEffectSlot = (slot: string): boolean => slot.startsWith("effect:");

/** Splits a slot into its prefix and the rest, which is the call's name or, for some kinds, a digest of it. */
export function splitSlot(slot: string): { kind: string; id: string } {
  const colon = slot.indexOf(":");
  return colon < 0 ? { kind: slot, id: "" } : { kind: slot.slice(0, colon), id: slot.slice(colon + 1) };
}

/** The kinds of slot whose id is a digest. */
export type DigestKind = "callback" | "credential";
export const digestSlot = (kind: DigestKind, id: string): string => `${kind}:${id}`;
