/** The form in which an approver changes an effect's editable arguments. */
import type { ApprovalView } from "#built/engine/decisions/pending-approvals.js";
import type { JsonObject } from "../../../src/protocol/types.js";
import type { Fields } from "../ui/dialog.js";
import { Field } from "../ui/fields.js";

interface EditableField {
  name: string;
  /** Anything but text is typed as JSON. */
  kind: "text" | "number" | "json";
  hint: string | undefined;
  /** The current value, as its control shows it. */
  text: string;
}

function editableFields({ editable, args }: ApprovalView): EditableField[] {
  const values = new Map(Object.entries(Object(args)));
  const properties = Object.entries<{ type?: unknown; description?: string }>(Object(editable?.properties));
  return properties.map(([name, { type, description }]) => {
    const kind = type === "string" ? "text" : type === "number" || type === "integer" ? "number" : "json";
    const value = values.get(name);
    // A textarea turns every line break into a line feed, which must not count as an edit.
    const text =
      value === undefined ? "" : kind === "text" ? String(value).replace(/\r\n?/g, "\n") : JSON.stringify(value);
    return { name, kind, hint: description ?? (kind === "json" ? "JSON" : undefined), text };
  });
}

export const EditFields = (approval: ApprovalView) => (
  <>
    {editableFields(approval).map(({ name, kind, hint, text }) => (
      <Field key={name} label={name} hint={hint}>
        {kind === "number" ? (
          <input name={name} type="number" step="any" inputMode="decimal" defaultValue={text} required={text !== ""} />
        ) : (
          <textarea name={name} defaultValue={text} spellcheck={kind === "text"} />
        )}
      </Field>
    ))}
  </>
);

/** Returns the `args` to send: the edit so far, and the fields that were changed in the form. */
export function readEdit(approval: ApprovalView, fields: Fields): JsonObject {
  const changed = editableFields(approval).flatMap(({ name, kind, text }) => {
    const typed = fields[name] ?? text;
    if (typed === text) return [];
    return [[name, kind === "text" ? typed : kind === "number" ? Number(typed) : parseField(name, typed)]];
  });
  return { ...approval.edit, ...Object.fromEntries(changed) };
}

function parseField(name: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${name} must be JSON. ${(error as Error).message}`);
  }
}
