import { setTimeout as sleep } from "node:timers/promises";
import { type EffectContext, type EffectOptions, EffectRefused } from "../../agent/effect.js";
import { findClaims } from "../../store/claims.js";
import { copy } from "../content.js";
import { Refused } from "../ledger.js";
import { type EffectState, moveEffect } from "../machine/effects.js";
import { Halt } from "../run/calls.js";
import { logFailure } from "../run/failure.js";
import { insideCall } from "../run/nesting.js";
import type { Run } from "../run/run.js";

export const ALREADY_CLAIMED = {
  code: "ALREADY_CLAIMED",
  message: "This action has already been done, or is under way, and is done only once",
} as const;

const DID_NOT_HAPPEN = { code: "EFFECT_REFUSED", message: "The effect did not happen" } as const;

/** The pauses before an idempotent effect that threw is tried again. After the last, its outcome is unknown. */
const RETRY_MS = [50, 250, 1000];

/** One effect: its intent, its attempts, its result and its compensation, each committed before the next. */
export class Attempts<Args, Result> {
  /** What `run` threw, where the effect turned out not to have happened. */
  error: unknown;
  private readonly call: string;

  constructor(
    private readonly run: Run,
    readonly options: EffectOptions<Args, Result>,
    public state: EffectState,
    /** Whether the journal has it. */
    private stored: boolean,
  ) {
    this.call = `task.effect(${JSON.stringify(state.name)})`;
  }

  /** Resolves once it is committed that the effect happened or did not. If nobody can tell, the task ends. */
  async conclude(): Promise<void> {
    let failure: unknown;
    let failures = 0;
    for (;;) {
      if (this.state.status === "started") {
        // Judged before asking: a "no" counts only if no attempt could land after it.
        const settled = this.hasSettled();
        const found = await this.reconcile();
        if (found !== null && found !== undefined) return this.happened(found);
        if (this.options.idempotent) {
          if (failures > RETRY_MS.length) return this.unknown(failure);
          if (failures > 0) await sleep(RETRY_MS[failures - 1]);
        } else if (found === undefined || !settled) return this.unknown(failure);
        // It did not happen. After a crash it is tried again; after an error, the handler is told.
        else if (failures > 0 || this.run.stopping) return this.refused(failure, DID_NOT_HAPPEN);
      }
      const repeated = this.state.status === "started" && this.options.idempotent;
      if (!(await this.intend(repeated === true))) return;
      await this.run.confirmLease();
      let result: Result;
      try {
        result = await this.inside(() => this.options.run(this.args, this.context()));
      } catch (error) {
        if (error instanceof EffectRefused)
          return this.refused(error, { code: "EFFECT_REFUSED", message: error.message });
        failure = error;
        failures++;
        continue;
      }
      return this.happened(result);
    }
  }

  /** Lists the effect for compensation, if it has one to come. */
  keepCompensation(): void {
    const { compensation } = this.state;
    if (compensation === "pending" || compensation === "started")
      this.run.calls.compensations.push(() => this.compensate());
  }

  /** Commits the intent, with the claim on `once`. A cancel that came first prevents it, unless it may have happened. */
  private async intend(repeated: boolean): Promise<boolean> {
    const { run } = this;
    while (!this.state.refusal) {
      try {
        await this.move({ status: "started", startedAt: run.engine.clock.now() }, !repeated);
        return true;
      } catch (error) {
        if (error instanceof Halt && this.state.status === "started" && !run.over) break;
        if (!(error instanceof Refused) || !this.state.once) throw error;
        const [held] = await findClaims(run.engine.store.database, [this.state.once]);
        if (held) this.state.refusal = ALREADY_CLAIMED;
      }
    }
    await this.refused(undefined, this.state.refusal ?? DID_NOT_HAPPEN);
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

  private hasSettled(): boolean {
    const { settleAfter } = this.options;
    return settleAfter !== undefined && this.run.engine.clock.now() >= this.state.startedAt + settleAfter;
  }

  private async happened(result: Result): Promise<void> {
    // That it happened is stored even when its result cannot be.
    const mistake = this.run.calls.adviceOn(result, `The result of ${this.call}`);
    const kept = mistake || result === undefined ? undefined : copy(result);
    await this.move({ status: "happened", result: kept, mistake, compensation: this.options.compensate && "pending" });
    this.keepCompensation();
  }

  private async refused(error: unknown, { code, message }: NonNullable<EffectState["refusal"]>): Promise<void> {
    if (error !== undefined && !(error instanceof EffectRefused)) logFailure(this.run, error, `${this.call} failed`);
    else this.error = error;
    await this.move({ status: "not_happened", refusal: { code, message: this.run.secrets.redact(message) } });
  }

  private unknown(error: unknown): never {
    const { run } = this;
    const errorId = logFailure(run, error ?? new Error("It was cut off"), `the outcome of ${this.call} is unknown`);
    run.calls.unknown = true;
    run.giveUp({ as: "failed", text: `The effect "${this.state.name}" gave no result (error id ${errorId})`, errorId });
    throw new Halt();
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

  private async move(change: Partial<EffectState>, unlessStopping = false): Promise<void> {
    const [before, after] = [this.stored ? this.state : undefined, { ...this.state, ...change }];
    await this.run.commit((task, now) => {
      if (unlessStopping && (task.ending || this.run.stopping)) throw new Halt();
      return moveEffect(task, now, before, after);
    });
    this.state = after;
    this.stored = true;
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
