import type { StandardSchemaV1 } from "@standard-schema/spec";
import { validateValue } from "../../agent/input.js";
import { type Callback, CallbackTimeout } from "../../agent/task.js";
import { dropEntry } from "../../store/journal.js";
import { createSlotToken } from "../decisions/slot-tokens.js";
import { isTimedOut, slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import type { Run } from "../run/run.js";
import { checkOnce } from "./check-once.js";

/** `task.callback`: a URL for an outside system to POST to. The POST or the timeout wins, whichever is stored first. */
export function callback(
  run: Run,
  name: string,
  { schema, timeout }: { schema?: StandardSchemaV1 | undefined; timeout?: number } = {},
): Callback<unknown> {
  const { calls, engine, journal, task, waits } = run;
  calls.declare("callback", name);
  const slot = slots.callback(name);

  /** The call that `wait()` returns. One that has lost a `task.race` never settles, so the next `wait()` starts another. */
  let current: Call | undefined;
  let result: Promise<unknown> | undefined;

  async function wait(call: Call): Promise<unknown> {
    current = call;
    calls.checkOutside(() => `The wait() of ${call.label}`);
    for (;;) {
      const entry = journal.get(slot);
      if (!entry) {
        const until = waits.timeout(call, slot, timeout ?? engine.settings.deadlines.waiting);
        await waits.wait(call, { wait: { kind: "time", slot, until } });
        continue;
      }

      await calls.deliverIfWanted(call, entry);
      if (isTimedOut(entry.value)) throw new CallbackTimeout(`Nothing was posted to the callback "${name}" in time`);
      const { body } = entry.value;
      if (!schema) return body;
      const checked = await checkOnce(run, { call, slot, source: body }, () => validateValue(schema, body, "body"));
      if (checked.problem === undefined) return checked.value;
      // A body that fails the schema is dropped, so that the URL can be used again.
      journal.forget(slot);
      journal.putInBackground(slots.problem(slot), { order: entry.order, problem: checked.problem }, (record) => ({
        task: record,
        changes: [dropEntry(task.id, slot)],
      }));
    }
  }

  return {
    url: `${engine.publicUrl()}/_legate/callbacks/${createSlotToken(engine.secret, task.firstId ?? task.id, slot)}`,
    wait() {
      if (!result || current?.branch?.closed) result = calls.start("callback", name, wait);
      return result;
    },
  };
}
