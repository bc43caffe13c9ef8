import type { Run } from "../run/run.js";

export async function sleep(run: Run, name: string, ms: number): Promise<void> {
  const { calls } = run;
  const slot = calls.declare("sleep", name);
  const entry = calls.journal.get(slot);
  if (entry) return calls.replay(entry);
  await calls.waits.until(name, slot, await timeOf(run, slot, ms));
  await calls.perform(() => calls.store(slot, undefined));
}

/** The time `ms` after a call was first made. It is stored, so a restart does not start the count again. */
export async function timeOf(run: Run, slot: string, ms: number): Promise<number> {
  const { calls, engine } = run;
  if (!(ms >= 0 && ms < 2 ** 46)) throw run.mistake(`The wait of ${slot} needs a number of milliseconds, not ${ms}`);
  const stored = calls.journal.get(`until:${slot}`);
  if (stored) return stored.value as number;
  const until = Math.ceil(engine.clock.now() + ms);
  await calls.perform(() => calls.store(`until:${slot}`, until));
  return until;
}
