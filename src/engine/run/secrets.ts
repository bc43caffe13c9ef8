import { inspect } from "node:util";
import { unfold } from "../../store/chunks/fold.js";
import type { LogEntry } from "../../store/task-record.js";
import type { StoredError } from "../machine/slots.js";
import type { TaskUpdate } from "../machine/update.js";
import { encodeError } from "../values/serialize.js";

const REDACTED = "[credential]";

/** Redacts the credentials that a run was given, so that none of them is stored, shown or logged by accident. */
export class Secrets {
  private values: string[] | undefined;

  get any(): boolean {
    return this.values !== undefined;
  }

  add(value: string): void {
    if (!this.values?.includes(value)) this.values = [...(this.values ?? []), value];
  }

  foundIn(json: string): boolean {
    return this.values?.some((value) => json.includes(JSON.stringify(value).slice(1, -1))) === true;
  }

  redact(text: string): string {
    return this.values?.reduce((clean, value) => clean.replaceAll(value, REDACTED), text) ?? text;
  }

  /** How many characters at the end of a chunk could be the start of a credential that the next chunk completes. */
  partialMatchLength(text: string): number {
    let longest = 0;
    for (const value of this.values ?? []) {
      for (let length = Math.min(value.length - 1, text.length); length > longest; length--) {
        if (text.endsWith(value.slice(0, length))) longest = length;
      }
    }
    return longest;
  }

  redactStep(step: TaskUpdate | undefined): TaskUpdate | undefined {
    if (!this.values || !step) return step;
    const ending = this.redactJson(step.task.ending);
    const task = ending === step.task.ending ? step.task : { ...step.task, ending };
    // Redaction changes a text's length, which a folded entry has recorded.
    const entries = step.entries?.flatMap((entry): LogEntry[] => ("artifact" in entry ? unfold(entry) : [entry]));
    return { ...step, task, entries: this.redactJson(entries) };
  }

  storeError(error: unknown): StoredError {
    return encodeError(error, (text) => this.redact(text));
  }

  redactError(error: unknown): unknown {
    return this.values ? { message: this.redact(inspect(error, { maxStringLength: null })) } : error;
  }

  redactJson<T>(value: T): T {
    const json = JSON.stringify(value) as string | undefined;
    if (json === undefined || !this.foundIn(json)) return value;
    const escaped = (this.values ?? []).map((secret) => JSON.stringify(secret).slice(1, -1));
    return JSON.parse(escaped.reduce((clean, secret) => clean.replaceAll(secret, REDACTED), json));
  }
}
