/** Stores a schema's output, so that a replay sees the same value even if a default, the time or the schema changes. */
import type { HostedSkill } from "../../agent/agent.js";
import { joinTextParts, readInput, type ValidationResult } from "../../agent/input.js";
import type { Message } from "../../protocol/types.js";
import { readEntry } from "../../store/journal.js";
import type { Store } from "../../store/store.js";
import type { TaskRecord } from "../../store/task-record.js";
import { estimateBytes, parsedBytes } from "../machine/parsed-bytes.js";
import { revised } from "../machine/revise.js";
import { slots, type ValidatedValue } from "../machine/slots.js";
import { putInJournal, type TaskUpdate } from "../machine/update.js";
import { decodeValue, encodeValue, plainCopy, toJson, UnstorableError } from "./serialize.js";

/** Returns a schema's output in its stored form, together with the value to pass to the handler. */
export function toStoredOutput(value: unknown): { stored: ValidatedValue; value: unknown } {
  try {
    const stored = encodeValue(value);
    return { stored, value: decodeValue(stored) };
  } catch (error) {
    if (!(error instanceof UnstorableError)) throw error;
    return { stored: { json: toJson(value) }, value };
  }
}

/** Reads a validated value back. If only its JSON could be stored, it is parsed again and must produce the same JSON. */
export async function readValidated(
  stored: ValidatedValue,
  parse: () => ValidationResult | Promise<ValidationResult>,
): Promise<ValidationResult> {
  if (stored.json === undefined) return { value: decodeValue(stored) };
  const checked = await parse();
  if (checked.problem !== undefined || isSameJson(toJson(checked.value), stored.json)) return checked;
  // If the schema's output is plain JSON, the stored JSON is the complete original value.
  if (toStoredOutput(checked.value).stored.result !== undefined) return { value: plainCopy(stored.json) };
  return { field: "", problem: "The schema returned a different value than it did the first time" };
}

type PreparedInput = { input: unknown; store(task: TaskRecord): TaskUpdate };

/** Returns the input for the handler, and `store`, which saves it. Input equal to the message is not stored twice. */
export function prepareInput(message: Message, input: unknown): PreparedInput {
  const sent = readRawInput(message);
  if (isSameJson(input, sent)) {
    const copy = input === sent ? 0 : estimateBytes(input);
    const mark = (task: TaskRecord) => revised(task, { input: "message", parsedBytes: parsedBytes(task) + copy });
    return { input, store: (task) => ({ task: mark(task) }) };
  }
  const { stored, value } = toStoredOutput(input);
  return { input: value, store: (task) => withStoredInput(task, stored) };
}

export function withStoredInput(task: TaskRecord, stored: ValidatedValue): TaskUpdate {
  return putInJournal(revised(task, { input: "journal" }), slots.input, stored);
}

/** Reads a task's validated input. The message is parsed again only if the input was never stored or has been erased. */
export async function readStoredInput(
  { database }: Pick<Store, "database">,
  task: TaskRecord,
  { message, skill }: { message: Message; skill: HostedSkill | undefined },
): Promise<ValidationResult> {
  if (task.input === "message") return { value: structuredClone(readRawInput(message)) };
  const parse = () => readInput(message, skill?.input);
  const entry = task.input && (await readEntry(database, task.id, slots.input));
  return entry ? readValidated(entry.value, parse) : parse();
}

/** The input as the caller sent it: the message's first data part, or else its text. */
function readRawInput(message: Message): unknown {
  const part = message.parts.find(({ data }) => data !== undefined);
  return part ? part.data : joinTextParts(message);
}

/** Whether `value` is exactly what storing `json` and reading it back would return, down to the order of its keys. */
function isSameJson(value: unknown, json: unknown): boolean {
  if (typeof json !== "object" || json === null) return value === json && !Object.is(value, -0);
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.getPrototypeOf(json))
    return false;
  const [ours, theirs] = [value, json] as [Record<string, unknown>, Record<string, unknown>];
  if (Array.isArray(json)) return ours.length === json.length && json.every((item, at) => isSameJson(ours[at], item));
  const [keys, expected] = [Object.keys(ours), Object.keys(theirs)];
  if (keys.length !== expected.length) return false;
  return keys.every((key, at) => key === expected[at] && isSameJson(ours[key], theirs[key]));
}
