/** Every kind of slot in a task's journal, with the type of what it holds. The spellings are part of the stored format. */
import { hash } from "node:crypto";
import type { EffectRefused, Evidence } from "../../agent/effect.js";
import type { Json, Message, Part } from "../../protocol/types.js";
import type { Slot } from "../../store/journal.js";
import type { TurnMark } from "../../store/turns.js";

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

/** How a step ended. */
export type StepResult = StoredValue & { error?: StoredError };

/** What a schema returned. */
export type CheckedValue = StoredValue & {
  /** The JSON of a value that cannot be stored, such as a class instance. Parsing again must give the same. */
  json?: Json;
};

/** The check of an answer, a callback's body or another system's result. `of` is a digest of what was checked. */
export type Check = CheckedValue & { of: string; problem?: string };

export interface EffectState extends Pick<Evidence, "name" | "compensation">, StoredValue {
  key: string;
  status: "started" | "happened" | "not_happened";
  /** When the latest attempt began, or a time shortly after. */
  startedAt: number;
  /** The claim that it holds, as a keyed hash. */
  once?: string | undefined;
  /** Why its result could not be stored as it was. */
  mistake?: string | undefined;
  /** For a delegation: who was asked, and the id of the task that they made. */
  delegation?: { peer: string; task?: string | undefined } | undefined;
  /** A delegation to a peer that only reads. It bears on no outcome, but a task that stops must still cancel it. */
  harmless?: true;
  refusal?: Pick<EffectRefused, "message" | "code"> & Partial<StoredError>;
}

/** What a wait's slot holds when the handler's own timeout came first. */
export const TIMED_OUT = { timedOut: true } as const;
export type TimedOut = typeof TIMED_OUT;
export const isTimedOut = (value: unknown): value is TimedOut => (value as TimedOut | null)?.timedOut === true;

/** These slots are named by a digest, so that a URL can name one without showing the author's words. */
const digest = (name: string) => hash("sha256", name, "base64url").slice(0, 16);

export const slots = {
  input: "input" as Slot<CheckedValue>,
  step: (kind: "step" | "stream" | "tool", name: string): Slot<StepResult> => `${kind}:${name}`,
  effect: (name: string): Slot<EffectState> => `effect:${name}`,
  /** The id of the approval that was given. Without a name, it is that of the whole skill. */
  approval: (effect?: string): Slot<string | TimedOut> => (effect === undefined ? "approval" : `approval:${effect}`),
  answer: (name: string): Slot<Message | TimedOut> => `ask:${name}`,
  sleep: (name: string): Slot<undefined> => `sleep:${name}`,
  callback: (name: string): Slot<{ body: unknown } | TimedOut> => digestSlot("callback", digest(name)),
  /** A hash of what the credential was given for. The credential itself is sealed, in a table of its own. */
  credential: (name: string): Slot<string | null | TimedOut> => digestSlot("credential", digest(name)),
  race: (name: string): Slot<{ winner: string }> => `race:${name}`,
  artifact: (name: string, count: number): Slot<{ error: StoredError } | undefined> => `artifact:${count}:${name}`,
  history: (last: number | undefined): Slot<TurnMark[]> => `history:${last ?? ""}`,
  /** The error of a read that has no name, such as that of a file. `count` says which of the handler's reads it was. */
  failedRead: (count: number): Slot<StoredError> => `failed-read:${count}`,
  /** When the wait for another slot is over. */
  until: (slot: string): Slot<number> => `until:${slot}`,
  check: (slot: string): Slot<Check> => `check:${slot}`,
  /** Why a callback's body was refused, for its poster to read. */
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
export function nameIn(slot: string, kind: SlotKind): string | undefined {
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
