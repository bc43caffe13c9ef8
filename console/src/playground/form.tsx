import type { Json, Part } from "../../../src/protocol/types.js";
import { Field } from "../ui/fields.js";
import { Problem } from "../ui/page.js";
import { SubmitButton, useSubmit } from "../ui/submit.js";
import { type FormField, fieldsOf, inputOf, nameOf, type Schema, textIn } from "./schema.js";

function jsonIn(text: string | undefined): Json | undefined {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

/** What has been typed: as text, and in each field of the form. */
export interface Draft {
  prefersText: boolean;
  text: string;
  texts: string[];
}

export const EMPTY_DRAFT: Draft = { prefersText: false, text: "", texts: [] };

interface ComposerProps {
  draft: Draft;
  edit(change: (draft: Draft) => Partial<Draft>): void;
  label: string;
  /** With a schema, the composer starts as a form. */
  schema: Schema | undefined;
  examples: string[];
  send(part: Part): Promise<void>;
  /** Keeps what was sent, because an answer that does not fit is asked for again. */
  keep: boolean;
}

export function Composer({ draft, edit, label, schema, examples, send, keep }: ComposerProps) {
  const { prefersText, text, texts } = draft;
  const fields = schema && !prefersText ? fieldsOf(schema) : undefined;
  const example = examples.find((example) => (jsonIn(example) !== undefined) === (fields !== undefined));
  const { submit, busy, error } = useSubmit(async () => {
    await send(fields ? { data: inputOf(fields, texts) } : { text });
    if (!keep) edit((current) => ({ text: current.text === text ? "" : current.text, texts: [] }));
  });

  function submitted(event: SubmitEvent) {
    event.preventDefault();
    void submit();
  }

  function sendOnEnter(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }

  return (
    <form class="composer" onSubmit={submitted}>
      {fields ? (
        <div class="fields">
          {fields.map((field, index) => (
            <Field
              key={index}
              label={
                <>
                  {nameOf(field)} {!field.required && <small>optional</small>}
                </>
              }
              hint={field.schema.description}
            >
              <Control
                field={field}
                text={texts[index] ?? ""}
                set={(text) => edit(({ texts }) => ({ texts: Object.assign([...texts], { [index]: text }) }))}
              />
            </Field>
          ))}
        </div>
      ) : (
        <textarea
          aria-label={label}
          placeholder={label}
          required
          rows={2}
          value={text}
          onInput={({ currentTarget: { value } }) => edit(() => ({ text: value }))}
          onKeyDown={sendOnEnter}
        />
      )}
      <Problem error={error} />
      <div class="actions">
        {schema && (
          <button type="button" onClick={() => edit(() => ({ prefersText: !prefersText }))}>
            {prefersText ? "Use the form" : "Write text"}
          </button>
        )}
        {example && (
          <button
            type="button"
            onClick={() =>
              edit(() =>
                fields ? { texts: fields.map((field) => textIn(field, jsonIn(example))) } : { text: example },
              )
            }
          >
            Fill in the example
          </button>
        )}
        <SubmitButton busy={busy}>Send</SubmitButton>
      </div>
    </form>
  );
}

function Control({ field, text, set }: { field: FormField; text: string; set(text: string): void }) {
  const { kind, choices, required, schema } = field;
  const shared = { required, value: text, onInput: ({ target }: Event) => set((target as HTMLInputElement).value) };
  const placeholder = schema.default === undefined ? schema.format : `Default: ${JSON.stringify(schema.default)}`;
  if (kind === "choice") {
    return (
      <select {...shared}>
        <option value="">{placeholder ?? "Choose…"}</option>
        {choices.map((choice) => (
          <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
            {String(choice)}
          </option>
        ))}
      </select>
    );
  }
  if (kind === "json") return <textarea {...shared} placeholder={placeholder ?? "JSON"} spellcheck={false} />;
  if (kind === "number")
    return <input {...shared} type="number" step={schema.type === "integer" ? 1 : "any"} placeholder={placeholder} />;
  return <input {...shared} placeholder={placeholder} autocomplete="off" />;
}
