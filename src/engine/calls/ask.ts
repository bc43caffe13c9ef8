import type { StandardSchemaV1 } from "@standard-schema/spec";
import { readInput, textOf } from "../../agent/input.js";
import type { Message } from "../../protocol/types.js";
import type { Run } from "../run/run.js";

/** The schema lives in the handler, so an answer is judged here, on the run that it wakes. */
export async function ask(
  run: Run,
  name: string,
  prompt: string,
  schema: StandardSchemaV1 | undefined,
): Promise<{ message: Message; value: unknown }> {
  const { calls, engine } = run;
  const slot = calls.declare("ask", name);
  let text = run.output.note(prompt, "A question");
  const entry = calls.journal.get(slot);
  if (entry) {
    const message = entry.value as Message;
    const checked = schema ? await calls.holding(() => readInput(message, schema)) : { value: textOf(message) };
    if (checked.problem === undefined) {
      await calls.replay(entry);
      return { message, value: checked.value };
    }
    text = `${prompt}\n\nThe last answer did not fit. ${checked.problem}`;
  }
  const until = calls.waits.deadline(slot, engine.settings.deadlines.waiting);
  return calls.waits.add({ wait: { kind: "answer", slot, until }, call: name, text });
}
