import { recordEffectState } from "../machine/effects.js";
import { isSuperseded } from "../machine/inbox.js";
import { type EffectState, slots } from "../machine/slots.js";
import { withNewResult } from "../machine/update.js";
import type { Call } from "../run/call.js";
import { logFailure } from "../run/failure.js";
import { Halt } from "../run/halt.js";
import type { Run } from "../run/run.js";

/** The task began to stop before the effect's intent was committed, so the effect must not run. */
export class EffectPrevented extends Halt {}

/** The owner sent a message before the effect's intent was committed, so the effect must not run. */
export class EffectSuperseded extends Error {}

/** An effect's entry in the journal, which is always committed together with its evidence and its audit record. */
export class EffectRecord {
  /** Milliseconds after its intent within which an attempt begins. */
  protected leeway = 0;

  constructor(
    readonly run: Run,
    protected readonly call: Call,
    public state: EffectState,
    /** Its place in the journal, once it is there. */
    public order: number | undefined,
  ) {}

  /** The call as its author wrote it, for messages. */
  get label(): string {
    return this.call.label;
  }

  /** Commits a change. With `unlessStopping`, it is an intent, which a cancel or an unread message prevents. */
  async update(change: Partial<EffectState>, { unlessStopping = false } = {}): Promise<void> {
    const before = this.order === undefined ? undefined : this.state;
    const after = { ...this.state, ...change };
    const place = before?.status === "happened" ? this.order : undefined;
    let order: number | undefined;
    let superseded = false;
    await this.run.commit((task, now) => {
      order = undefined;
      superseded = false;
      if (unlessStopping && (task.ending !== undefined || this.run.stopping)) return undefined;
      superseded = unlessStopping && !after.harmless && isSuperseded(task, this.call);
      if (superseded) return undefined;
      // Use the commit's time, since it may have waited out an outage: `settleAfter` must not count that time.
      if (change.status === "started") after.startedAt = now + this.leeway;
      const step = recordEffectState(after.harmless ? withNewResult(task) : task, now, before, after, place);
      order = place ?? step.task.journaled;
      return step;
    });
    if (superseded) throw new EffectSuperseded();
    if (order === undefined) throw new EffectPrevented();
    this.state = after;
    this.order = order;
    this.run.journal.set(slots.effect(after.name), { order, value: after });
  }

  /** Pauses the task for an operator, since a restored store may have lost the record of an attempt. */
  pauseForRestore(what = this.label): Halt {
    return this.run.pause({
      reason: "restored",
      call: this.label,
      problem: `${what} may have run after the time to which the store went back`,
    });
  }

  /** Ends the task with an unknown outcome. The handler cannot catch this. */
  protected unknown(error: unknown): never {
    const { run } = this;
    if (run.hasLeft) throw new Halt();
    const errorId = logFailure(run, error ?? new Error("It was cut off"), `the outcome of ${this.label} is unknown`);
    const text = `The effect "${this.state.name}" gave no result (error id ${errorId})`;
    run.stop({ as: "failed", text, errorId }, { unknown: true });
    throw new Halt();
  }
}
