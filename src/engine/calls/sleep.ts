import { slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import type { Run } from "../run/run.js";

/** `task.sleep`. The wake-up time is stored on the first run, so a restart does not extend it. */
export async function sleep(run: Run, call: Call, ms: number): Promise<void> {
  const { calls, journal, waits } = run;
  const slot = slots.sleep(call.name);
  for (;;) {
    const entry = journal.get(slot);
    if (entry) return calls.deliverIfWanted(call, entry);
    await waits.wait(call, { wait: { kind: "time", slot, until: waits.timeout(call, slot, ms) } });
  }
}
