import type { StandardSchemaV1 } from "@standard-schema/spec";
import { check } from "../../agent/input.js";
import { type Callback, CallbackTimeout } from "../../agent/task.js";
import { dropEntry } from "../../store/journal.js";
import { Refused } from "../ledger.js";
import { callbackSlot, linkToken } from "../links.js";
import { andThen, journaled } from "../machine/step.js";
import { never } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { timeOf } from "./sleep.js";

/** A callback's slot takes one entry: the POST or the timeout, whichever is stored first. */
export type Posted = { body: unknown; timedOut?: undefined } | { timedOut: true };

/** Where a run leaves its reason for refusing a POST, for the poster to read. */
export const problemSlot = (slot: string): string => `problem:${slot}`;

export function callback(
  run: Run,
  name: string,
  { schema, timeout }: { schema?: StandardSchemaV1; timeout?: number },
): Callback<unknown> {
  const { calls, engine, task } = run;
  calls.declare("callback", name);
  const slot = callbackSlot(name);
  const timedOut = () => new CallbackTimeout(`Nothing was posted to the callback "${name}" in time`);

  async function wait(): Promise<unknown> {
    calls.checkOutside(`The wait() of task.callback(${JSON.stringify(name)})`);
    const entry = calls.journal.get(slot);
    const posted = entry?.value as Posted | undefined;
    if (entry && posted?.timedOut) {
      await calls.replay(entry);
      throw timedOut();
    }
    if (entry && posted && !posted.timedOut) {
      const checked = schema ? await calls.holding(() => check(schema, posted.body, "body")) : { value: posted.body };
      if (checked.problem === undefined) {
        await calls.replay(entry);
        return checked.value;
      }
      // A body that fails the schema does not use the URL up.
      await calls.perform(() =>
        calls.commit((record) =>
          andThen(
            { task: record, changes: [dropEntry(task.id, slot)] },
            journaled(record, problemSlot(slot), { order: entry.order, problem: checked.problem }),
          ),
        ),
      );
    }

    await calls.waits.until(name, slot, await timeOf(run, slot, timeout ?? engine.settings.deadlines.waiting));
    try {
      await calls.perform(() => calls.commit((record) => journaled(record, slot, { timedOut: true }, true)));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      // The POST came just in time. The next run finds it.
      run.handOver({ patient: true });
      return never();
    }
    throw timedOut();
  }

  return { url: `${engine.publicUrl()}/_legate/callbacks/${linkToken(engine.secret, task.id, slot)}`, wait };
}
