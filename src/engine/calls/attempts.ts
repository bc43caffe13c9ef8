import { setTimeout as sleep } from "node:timers/promises";
import { type EffectContext, type EffectOptions, EffectRefused } from "../../agent/effect.js";
import { findClaims } from "../../store/claims.js";
import { steadyTime } from "../clock.js";
import { copy } from "../content.js";
import { Refused } from "../ledger.js";
import type { EffectState } from "../machine/effects.js";
import { logFailure } from "../run/failure.js";
import { insideCall } from "../run/nesting.js";
import type { Run } from "../run/run.js";
import { EffectRecord, Prevented } from "./effect-record.js";

export const ALREADY_CLAIMED = {
  code: "ALREADY_CLAIMED",
  message: "This action has already been done, or is under way, and is done only once",
} as const;

const DID_NOT_HAPPEN = { code: "EFFECT_REFUSED", message: "The effect did not happen" } as const;

/** The pauses before an idempotent effect that threw is tried again. After the last, its outcome is unknown. */
const RETRY_MS = [50, 250, 1000];

/** With `settleAfter`, how long an intent first allows for its own commit and the check of the lease. */
const BEGINS_WITHIN_MS = 1000;

/** One effect: its intent, its attempts, its result and its compensation, each committed before the next. */
export class Attempts<Args, Result> extends EffectRecord {
  /** The refusal that `run` threw, if it threw one. */
  cause: unknown;

  constructor(
    run: Run,
    call: string,
    readonly options: EffectOptions<Args, Result>,
    state: EffectState,
    stored: boolean,
  ) {
    super(run, call, state, stored);
  }

  /** Resolves once it is committed that the effect happened or did not. If nobody can tell, the task ends. */
  async conclude(): Promise<void> {
    const { run, options } = this;
    const { clock } = run.engine;
    /** When the latest attempt began that gave no answer, and so may have landed or may yet. */
    let doubt = this.state.status === "started" ? this.state.startedAt : undefined;
    /** The same by the steady clock, for an attempt of this run. A clock that jumps must not settle it early. */
    let began: number | undefined;
    let failure: unknown;
    for (let failures = 0; ; failures++) {
      if (doubt !== undefined) {
        // Judged before asking: a "no" counts only if no attempt could land after it.
        const age = began === undefined ? clock.now() - doubt : steadyTime(clock) - began;
        const settled = options.settleAfter !== undefined && age >= options.settleAfter;
        const found = await this.reconcile();
        if (found !== null && found !== undefined) return this.happened(found);
        if (found === null && settled) doubt = undefined;
      }
      // A refusal speaks for its own attempt alone: it ends the retries, and lifts no doubt about an earlier one.
      const retries = options.idempotent && failures <= RETRY_MS.length && !(failure instanceof EffectRefused);
      if (doubt !== undefined && !retries) return this.unknown(failure);
      if (doubt === undefined && failures > 0 && !retries) return this.refused(failure);
      if (failures > 0) await sleep(RETRY_MS[failures - 1]);

      if (!(await this.begin({ inDoubt: doubt !== undefined }))) return this.refused(failure);
      const attempted = steadyTime(clock);
      let result: Result;
      try {
        result = await this.inside(() => options.run(this.args, this.context()));
      } catch (error) {
        failure = error;
        if (!(error instanceof EffectRefused)) [doubt, began] = [this.state.startedAt, attempted];
        continue;
      }
      return this.happened(result);
    }
  }

  /** Lists the effect for compensation, if it has one to come. `order` is the place of its result in the journal. */
  keepCompensation(order: number): void {
    const { compensation } = this.state;
    if (compensation === "pending" || compensation === "started")
      this.run.calls.compensations.push({ order, run: () => this.compensate() });
  }

  /**
   * Says whether an attempt may begin now. A later run counts `settleAfter` from the time in the intent, so an attempt
   * that would begin after that time stores its intent again, and allows twice as long.
   */
  private async begin(attempt: { inDoubt: boolean }): Promise<boolean> {
    const { run } = this;
    for (this.leeway = this.options.settleAfter ? BEGINS_WITHIN_MS : 0; await this.intend(attempt); this.leeway *= 2) {
      await run.confirmLease();
      if (this.leeway === 0 || run.engine.clock.now() <= this.state.startedAt) return true;
    }
    return false;
  }

  /**
   * Commits the intent, with the claim on `once`, and says whether the attempt may go ahead. A cancel that came first
   * prevents it, unless trying again is the only way to learn what happened.
   */
  private async intend({ inDoubt }: { inDoubt: boolean }): Promise<boolean> {
    const { run } = this;
    while (!this.state.refusal) {
      try {
        await this.move({ status: "started" }, !inDoubt);
        return true;
      } catch (error) {
        if (error instanceof Prevented && this.stored) return false;
        const { once } = this.state;
        if (!(error instanceof Refused) || !once) throw run.fault(error);
        const held = await findClaims(run.engine.store.database, [once]).catch((error) =>
          Promise.reject(run.fault(error)),
        );
        if (held.length > 0) this.state.refusal = ALREADY_CLAIMED;
      }
    }
    return false;
  }

  /** The result, `null` for no trace of it, or `undefined` where there is no way to ask. */
  private async reconcile(): Promise<Result | null | undefined> {
    const { options } = this;
    if (!options.reconcile || this.run.over) return undefined;
    try {
      return (await this.inside(() => options.reconcile?.(this.args, this.context()))) ?? null;
    } catch (error) {
      logFailure(this.run, error, `the reconcile of ${this.call} failed`);
      return undefined;
    }
  }

  private async happened(result: Result): Promise<void> {
    // That it happened is stored even when its result cannot be.
    const mistake = this.run.calls.adviceOn(result, `The result of ${this.call}`);
    const kept = mistake || result === undefined ? undefined : copy(result);
    const compensation = this.options.compensate && "pending";
    this.keepCompensation(await this.move({ status: "happened", result: kept, mistake, compensation }));
  }

  private async refused(error: unknown): Promise<void> {
    let refusal = this.state.refusal ?? DID_NOT_HAPPEN;
    if (error instanceof EffectRefused) {
      this.cause = error;
      refusal = { code: "EFFECT_REFUSED", message: this.run.secrets.redact(error.message) };
    } else if (error !== undefined) logFailure(this.run, error, `${this.call} failed`);
    await this.move({ status: "not_happened", refusal });
  }

  /** A compensation that was cut off is repeated only where the effect is idempotent. Otherwise it stays unknown. */
  private async compensate(): Promise<void> {
    const { options, run, state } = this;
    if (!options.compensate || (state.compensation === "started" && !options.idempotent)) return;
    await this.move({ compensation: "started" });
    await run.confirmLease();
    let compensation: "done" | "failed" = "done";
    try {
      const context = { key: `${state.key}-undo`, signal: run.cutoff.signal, result: state.result as Result };
      await this.inside(() => options.compensate?.(this.args, context));
    } catch (error) {
      logFailure(run, error, `the compensation of ${this.call} failed`);
      compensation = "failed";
    }
    await this.move({ compensation });
  }

  /** A copy each time, so that no attempt can change what the next one is given. */
  private get args(): Args {
    return structuredClone(this.options.args);
  }

  private context(): EffectContext {
    return { key: this.state.key, signal: this.run.cutoff.signal };
  }

  private inside<T>(code: () => T | Promise<T>): Promise<T> {
    return insideCall(this.run, this.call, code);
  }
}
