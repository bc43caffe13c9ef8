import type { StandardSchemaV1 } from "@standard-schema/spec";
import { joinTextParts, readInput } from "../../agent/input.js";
import { toJsonSchema } from "../../agent/json-schema.js";
import { WaitTimeout } from "../../agent/task.js";
import type { Message } from "../../protocol/types.js";
import { isTimedOut, slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import type { Run } from "../run/run.js";
import { checkOnce } from "./check-once.js";

/** `task.ask`. Only the handler has the schema, so an answer is validated here, and an invalid one repeats the question. */
export async function ask(
  run: Run,
  call: Call,
  prompt: string,
  { schema, timeout }: { schema?: StandardSchemaV1 | undefined; timeout?: number | undefined } = {},
): Promise<{ message: Message; value: unknown }> {
  const { calls, engine, journal, waits } = run;
  const slot = slots.answer(call.name);
  let text = run.output.checkText(prompt, "A question");
  /** The order of the latest answer that did not fit. It stays in the slot until the next one replaces it. */
  let refused: number | undefined;
  for (;;) {
    const entry = journal.get(slot);
    if (!entry || entry.order === refused) {
      const limit =
        timeout === undefined ? undefined : { until: waits.timeout(call, slot, timeout), timesOut: true as const };
      const until = limit ?? { until: waits.deadline(slot, engine.settings.deadlines.waiting) };
      const jsonSchema = toJsonSchema("input", schema);
      await waits.wait(call, {
        wait: { kind: "answer", slot, id: questionId(run, slot), ...until },
        text,
        legate: jsonSchema && { schema: jsonSchema },
      });
      continue;
    }

    await calls.deliverIfWanted(call, entry);
    const { value: message } = entry;
    if (isTimedOut(message)) throw new WaitTimeout(`The question "${call.name}" was not answered in time`);
    const checked = schema
      ? await checkOnce(run, { call, slot, source: message }, () => readInput(message, schema))
      : { value: joinTextParts(message) };
    if (checked.problem === undefined) return { message, value: checked.value };
    refused = entry.order;
    text = `${prompt}\n\nThe last answer did not fit. ${checked.problem}`;
  }
}

export const questionId = ({ engine, task }: Run, slot: string): string =>
  `q_${engine.hash(`${task.id} ${slot}`).slice(0, 16)}`;
