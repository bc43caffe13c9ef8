/** Undoes an effect with its `compensate` function when its task ends early. */
import { setTimeout as sleep } from "node:timers/promises";
import type { EffectOptions } from "../../agent/effect.js";
import { diverged } from "../run/divergence.js";
import { logFailure } from "../run/failure.js";
import { decodeValue } from "../values/serialize.js";
import type { EffectRecord } from "./effect-record.js";

/** The delays before an idempotent effect, or its compensation, is tried again after an error. */
export const RETRY_MS = [50, 250, 1000];

type Compensable<Args, Result> = EffectRecord & {
  options: EffectOptions<Args, Result>;
  runAuthorCode<T>(code: (args: Args) => T | Promise<T>): Promise<T>;
};

/** Registers the effect's compensation with the run, if it has one that has not finished. */
export function registerCompensation<Args, Result>(effect: Compensable<Args, Result>): void {
  const { compensation } = effect.state;
  if (compensation === "pending" || compensation === "started")
    effect.run.compensations.push({ order: effect.order as number, run: () => compensate(effect) });
}

/** A compensation that was interrupted is repeated only if the effect is idempotent. Otherwise its outcome stays unknown. */
async function compensate<Args, Result>(effect: Compensable<Args, Result>): Promise<void> {
  const { label, options, run, state } = effect;
  if (!options.compensate)
    throw run.pause(diverged(label, `${label} must be compensated, and no longer has a compensate function`));
  // After a restore, the task may really have completed, and then nothing must be undone.
  if (run.task.restored) throw effect.pauseForRestore(`The rest of the task, or the compensation of ${label},`);
  if (state.compensation === "started" && !options.idempotent) return;
  await effect.update({ compensation: "started" });
  for (let failures = 0; ; failures++) {
    await run.confirmLease();
    const context = { key: `${state.key}-undo`, signal: run.effectAbort.signal, result: decodeValue(state) as Result };
    const [attempt] = await Promise.allSettled([effect.runAuthorCode((args) => options.compensate?.(args, context))]);
    if (attempt.status === "fulfilled") return effect.update({ compensation: "done" });
    if (!options.idempotent || failures === RETRY_MS.length) {
      logFailure(run, attempt.reason, `the compensation of ${label} failed, and needs an operator`);
      return effect.update({ compensation: "failed" });
    }
    await sleep(RETRY_MS[failures]);
  }
}
