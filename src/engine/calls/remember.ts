/** `task.remember`: adds data to the task's log, from which `history()` gives it to the conversation's later turns. */
import type { Json } from "../../protocol/types.js";
import { estimateBytes, parsedBytes } from "../machine/parsed-bytes.js";
import { revised } from "../machine/revise.js";
import { slots } from "../machine/slots.js";
import { callLabel } from "../run/call.js";
import type { Run } from "../run/run.js";
import { plainCopy, UnstorableError } from "../values/serialize.js";

export function remember(run: Run, name: string, given: unknown): void {
  run.noteHandlerActivity();
  if (run.hasLeft) return;
  run.calls.declare("remember", name);
  const slot = slots.remember(name);
  if (run.journal.has(slot)) return;
  const data = checkedCopy(run, name, given);
  const bytes = run.output.countBytes(Buffer.byteLength(JSON.stringify(data)));
  run.journal.putInBackground(slot, undefined, (task) => ({
    task: revised(task, {
      outputBytes: task.outputBytes + bytes,
      parsedBytes: parsedBytes(task) + estimateBytes(data),
    }),
    entries: [{ remembered: { name, data } }],
  }));
}

function checkedCopy(run: Run, name: string, data: unknown): Json {
  try {
    return plainCopy(data ?? null) as Json;
  } catch (error) {
    if (!(error instanceof UnstorableError)) throw error;
    throw run.authoringError(`The data of ${callLabel("remember", name)} must be plain JSON, but ${error.message}`);
  }
}
