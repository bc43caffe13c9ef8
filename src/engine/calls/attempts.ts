import { AuthoringError } from "../../agent/check.js";
import { type EffectContext, type EffectOptions, EffectRefused } from "../../agent/effect.js";
import { findClaims } from "../../store/claims.js";
import { monotonicTime } from "../clock.js";
import { WriteConflict } from "../ledger.js";
import type { EffectState } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { endingForError, logFailure } from "../run/failure.js";
import { Halt } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { withEdit } from "../values/edits.js";
import { plainCopy, toJson } from "../values/serialize.js";
import { registerCompensation } from "./compensation.js";
import { EffectPacing, NO_SLOT } from "./effect-pacing.js";
import { EffectPrevented, EffectRecord, EffectSuperseded } from "./effect-record.js";
import { storeLateResult } from "./late-result.js";
import { REFUSALS } from "./refusals.js";

/** With `settleAfter`, the time first allowed between an intent's timestamp and the start of its attempt. */
const BEGINS_WITHIN_MS = 1000;

/** Runs one effect: commits the intent, makes the attempt, then commits the result. Retries and reconciles if allowed. */
export class Attempts<Args, Result> extends EffectRecord {
  constructor(
    run: Run,
    call: Call,
    readonly options: EffectOptions<Args, Result>,
    state: EffectState,
    order: number | undefined,
  ) {
    super(run, call, state, order);
  }

  /** Resolves once it is committed that the effect happened or did not. If that cannot be found out, the task ends. */
  async conclude(): Promise<void> {
    const { run, options } = this;
    const { clock } = run.engine;
    const pacing = new EffectPacing(run, this.call, options);
    /** The start time of the latest attempt whose outcome is unknown. It may have taken effect, or still may. */
    let doubt = this.earlierAttempt();
    /** That time on the monotonic clock, for an attempt of this run, so that a clock jump cannot shorten `settleAfter`. */
    let began: number | undefined;
    let failure: unknown;
    for (let failures = 0; ; failures++) {
      if (doubt !== undefined) {
        // Measure before calling reconcile: "not found" is proof only if no attempt could take effect afterwards.
        const age = began === undefined ? clock.now() - doubt : monotonicTime(clock) - began;
        const settled = options.settleAfter !== undefined && age >= options.settleAfter;
        const found = await this.reconcile();
        if (found !== null && found !== undefined) return this.happened(found);
        if (found === null && settled) doubt = undefined;
      }
      // EffectRefused says nothing about an earlier attempt whose outcome is unknown.
      const inDoubt = doubt !== undefined;
      const goesOn = failures === 0 ? !inDoubt || options.idempotent : await pacing.retriesAfter(failure, failures);
      if (!goesOn && failures === 0 && run.task.restored) throw this.pauseForRestore();
      if (!goesOn) return inDoubt ? this.unknown(failure) : this.refused(failure);
      // During the pause, a crash or a cancel must not take the attempt for one whose outcome is unknown.
      if (failures > 0 && !inDoubt && options.retry) await this.update({ status: "not_happened", retries: true });

      const release = pacing.mayWait && !this.state.refusal ? await pacing.waitUntilAllowed({ inDoubt }) : NO_SLOT;
      if (!release && this.order === undefined) throw new Halt();
      if (!release) return this.refused(failure);
      let begun = false;
      try {
        begun = await this.begin({ inDoubt });
      } finally {
        if (!begun) release();
      }
      if (!begun) return this.refused(failure);
      const attempted = monotonicTime(clock);
      let result: Result;
      try {
        result = await this.runAuthorCode((args) => options.run(args, this.context()));
      } catch (error) {
        failure = error;
        if (!(error instanceof EffectRefused)) [doubt, began] = [this.state.startedAt, attempted];
        continue;
      } finally {
        release();
      }
      return this.happened(result);
    }
  }

  /** Runs the author's code, with a copy of the args, so that no attempt can change what the next one is given. */
  runAuthorCode<T>(code: (args: Args) => T | Promise<T>): Promise<T> {
    const args = withEdit(this.options.args, this.state.edit);
    return this.run.scope.inCall({ label: this.label }, () => code(plainCopy(args)), this.run.engine.trace);
  }

  /** When an attempt of an earlier run began, at the latest. After a restore, there may be one that the journal lacks. */
  private earlierAttempt(): number | undefined {
    const { restored, restoredAt = this.run.engine.clock.now() } = this.run.task;
    const started = this.state.status === "started" ? this.state.startedAt : undefined;
    if (!restored) return started;
    // The forgotten attempt may have had another key, and then neither a look-up nor a repeat says anything about it.
    if (restored === "new-keys" && started === undefined) throw this.pauseForRestore();
    return Math.max(started ?? 0, restoredAt);
  }

  /**
   * Returns whether an attempt may begin now. A later run counts `settleAfter` from the time in the intent, so an attempt
   * that would begin after that time stores its intent again, and allows twice as long.
   */
  private async begin(attempt: { inDoubt: boolean }): Promise<boolean> {
    const { run } = this;
    this.leeway = this.options.settleAfter ? BEGINS_WITHIN_MS : 0;
    while (await this.commitIntent(attempt)) {
      await run.confirmLease();
      if (this.leeway === 0 || run.engine.clock.now() <= this.state.startedAt) return true;
      this.leeway *= 2;
    }
    return false;
  }

  /**
   * Commits the intent, with the claim on `once`, and returns whether the attempt may go ahead. A cancel that came first
   * prevents it, unless trying again is the only way to learn what happened.
   */
  private async commitIntent({ inDoubt }: { inDoubt: boolean }): Promise<boolean> {
    const { run } = this;
    while (!this.state.refusal) {
      try {
        await this.update({ status: "started", retries: undefined }, { unlessStopping: !inDoubt });
        return true;
      } catch (error) {
        if (error instanceof EffectSuperseded) {
          this.state = { ...this.state, refusal: REFUSALS.SUPERSEDED };
          return false;
        }
        if (error instanceof EffectPrevented && this.order !== undefined) return false;
        const { once } = this.state;
        if (!(error instanceof WriteConflict) || !once) throw run.handleFailure(error);
        const held = await findClaims(run.engine.store.database, [once]).catch((error) =>
          Promise.reject(run.handleFailure(error)),
        );
        if (held.length > 0) this.state.refusal = REFUSALS.ALREADY_CLAIMED;
      }
    }
    return false;
  }

  /** Returns the effect's result, `null` if `reconcile` found nothing, or `undefined` if it is absent or failed. */
  private async reconcile(): Promise<Result | null | undefined> {
    const { label, options, run } = this;
    if (!options.reconcile || run.hasLeft) return undefined;
    let found: Result | null | undefined;
    try {
      found = await this.runAuthorCode((args) => options.reconcile?.(args, this.context()));
    } catch (error) {
      logFailure(run, error, `the reconcile of ${label} failed`);
      return undefined;
    }
    if (found !== false && !(Array.isArray(found) && found.length === 0)) return found ?? null;
    const what = found === false ? "false" : "an empty list";
    const advice = `The reconcile of ${label} returned ${what}. Return the effect's result, or null if there is no trace of it`;
    if (run.task.restored) throw run.pause({ reason: "restored", call: label, problem: advice });
    run.stop(endingForError(run, new AuthoringError(advice)), { unknown: true });
    throw new Halt();
  }

  private async happened(result: Result): Promise<void> {
    const { calls, secrets } = this.run;
    // An effect that reconcile finds after a restore has no stored intent. Record it even if its `once` is now taken.
    if (this.order === undefined && !(await this.commitIntent({ inDoubt: true })))
      this.state = { ...this.state, once: undefined, refusal: undefined };
    const stored = calls.toStoredValue(result, `The result of ${this.label}`);
    // If the result cannot be stored, still record that the effect happened, with a JSON copy for its compensation.
    const kept = typeof stored === "string" ? { result: secrets.redactJson(toJson(result)), mistake: stored } : stored;
    const change: Partial<EffectState> = {
      status: "happened",
      ...kept,
      compensation: this.options.compensate && "pending",
    };
    try {
      await this.update(change);
    } catch (error) {
      if (error instanceof Halt && this.run.hasLeft) void storeLateResult(this.run, { ...this.state, ...change });
      throw error;
    }
    registerCompensation(this);
  }

  private async refused(error: unknown): Promise<void> {
    let refusal = this.state.refusal ?? REFUSALS.EFFECT_REFUSED;
    if (error instanceof EffectRefused && !this.state.refusal)
      refusal = { ...this.run.secrets.storeError(error), name: "EffectRefused", code: "EFFECT_REFUSED" };
    else if (error !== undefined) logFailure(this.run, error, `${this.label} failed`);
    await this.update({ status: "not_happened", refusal, retries: undefined });
  }

  private context(): EffectContext {
    return { key: this.state.key, signal: this.run.effectAbort.signal };
  }
}
