/** Estimates the heap size of parsed JSON. Length is a poor measure: `{},` is 3 characters but takes 64 bytes. */
import type { TaskRecord } from "../../store/task-record.js";
import { revised } from "./revise.js";

/** Measured on V8 without pointer compression. The cost of a property assumes that it needs a new hidden class. */
const BYTES = { object: 64, property: 64, primitive: 24, character: 2 };

export function estimateBytes(json: unknown): number {
  if (typeof json === "string") return BYTES.primitive + BYTES.character * json.length;
  if (typeof json !== "object" || json === null) return json === undefined ? 0 : BYTES.primitive;
  let bytes = BYTES.object;
  if (Array.isArray(json)) for (const item of json) bytes += estimateBytes(item);
  else for (const key in json) bytes += BYTES.property + key.length + estimateBytes(json[key as keyof object]);
  return bytes;
}

/** The estimated memory for a run of this task. Format 9 stored no estimate, so the length of its messages is used. */
export const parsedBytes = (task: TaskRecord): number =>
  task.parsedBytes ?? Math.max(0, task.logSize - task.outputBytes);

/** Subtracts a journal entry that is about to be replaced from the task's estimate. */
export const withoutBytes = (task: TaskRecord, replaced: unknown): TaskRecord =>
  replaced === undefined ? task : revised(task, { parsedBytes: parsedBytes(task) - estimateBytes(replaced) });
