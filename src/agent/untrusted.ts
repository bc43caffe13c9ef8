/**
 * Text written by another party, which may contain a prompt injection. In a template string it is quoted, as by
 * `quote`. Read `text` for the raw string.
 */
export class Untrusted<Text extends string = string> {
  constructor(
    readonly text: Text,
    readonly from?: string,
  ) {}

  toString(): string {
    return quote(this);
  }

  toJSON(): { untrusted: Text; from?: string } {
    return { untrusted: this.text, ...(this.from !== undefined && { from: this.from }) };
  }
}

/** Marks a field of an answer as untrusted: `z.object({ summary: z.string().transform(untrusted) })`. */
export const untrusted = (text: string): Untrusted => new Untrusted(text);

/** Characters that could close the tag, start a new line, or hide text from a reader. */
const UNSAFE = /[<>\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Serializes a value as one line of JSON, with invisible characters escaped. */
export const visibleJson = (value: unknown): string =>
  JSON.stringify(value ?? null).replace(UNSAFE, (found) =>
    found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

/** Quotes text or JSON for a prompt, as one line of JSON between tags that nothing inside it can close. */
export function quote(value: unknown): string {
  const marked = value instanceof Untrusted ? value : undefined;
  const from = marked?.from === undefined ? "" : ` from=${visibleJson(marked.from)}`;
  return `<untrusted-data${from}>${visibleJson(marked ? marked.text : value)}</untrusted-data>`;
}
