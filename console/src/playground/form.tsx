import { useState } from "preact/hooks";
import type { AgentSkill } from "../../../src/protocol/card.js";
import type { Json, Part } from "../../../src/protocol/types.js";
import { Field } from "../ui/fields.js";
import { Problem } from "../ui/page.js";
import { type FormField, fieldsOf, inputOf, nameOf, type Schema, textIn } from "./schema.js";

const MESSAGE: FormField = { path: ["Message"], kind: "text", choices: [], required: true, schema: {} };

function jsonIn(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A skill with no schema takes a message in words. */
export function SkillForm({
  skill,
  schema,
  submit,
}: {
  skill: AgentSkill;
  schema: Schema | undefined;
  submit(part: Part): void;
}) {
  const fields = schema ? fieldsOf(schema) : [MESSAGE];
  const [texts, setTexts] = useState<string[]>([]);
  const [error, setError] = useState<Error>();
  const [example] = skill.examples ?? [];

  function submitted(event: SubmitEvent) {
    event.preventDefault();
    try {
      submit(schema ? { data: inputOf(fields, texts) } : { text: texts[0] ?? "" });
      setError(undefined);
    } catch (error) {
      setError(error as Error);
    }
  }

  return (
    <form class="body" onSubmit={submitted}>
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
            set={(text) => setTexts((texts) => Object.assign([...texts], { [index]: text }))}
          />
        </Field>
      ))}
      <Problem error={error} />
      <div class="actions">
        {example && (
          <button
            type="button"
            onClick={() => setTexts(schema ? fields.map((field) => textIn(field, jsonIn(example))) : [example])}
          >
            Fill in the example
          </button>
        )}
        <button type="submit" class="primary">
          Send
        </button>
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
  if (field === MESSAGE) return <textarea {...shared} />;
  if (kind === "json") return <textarea {...shared} placeholder={placeholder ?? "JSON"} spellcheck={false} />;
  if (kind === "number")
    return <input {...shared} type="number" step={schema.type === "integer" ? 1 : "any"} placeholder={placeholder} />;
  return <input {...shared} placeholder={placeholder} autocomplete="off" />;
}
