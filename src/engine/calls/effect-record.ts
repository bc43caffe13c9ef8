import { type EffectState, moveEffect } from "../machine/effects.js";
import { logFailure } from "../run/failure.js";
import { Halt } from "../run/halt.js";
import type { Run } from "../run/run.js";

/** The task began to stop before an intent was committed. */
export class Prevented extends Halt {}

/** An effect's entry in the journal, which moves together with its evidence and its audit record. */
export class EffectRecord {
  /** Milliseconds after its intent within which an attempt begins. */
  protected leeway = 0;

  constructor(
    protected readonly run: Run,
    /** As the author wrote it, for messages. */
    protected readonly call: string,
    public state: EffectState,
    /** Whether the journal has it. */
    protected stored: boolean,
  ) {}

  /** Commits a change, and gives its place in the journal. */
  protected async move(change: Partial<EffectState>, unlessStopping = false): Promise<number> {
    const before = this.stored ? this.state : undefined;
    const after = { ...this.state, ...change };
    let [order, prevented] = [0, false];
    await this.run.calls.commit((task, now) => {
      prevented = unlessStopping && (task.ending !== undefined || this.run.stopping);
      if (prevented) return undefined;
      // Timed by the commit, which may have waited out an outage: `settleAfter` must not run before the attempt can.
      if (change.status === "started") after.startedAt = now + this.leeway;
      const step = moveEffect(task, now, before, after);
      order = step.task.journaled as number;
      return step;
    });
    if (prevented) throw new Prevented();
    this.state = after;
    this.stored = true;
    return order;
  }

  /** Ends the task, whatever the handler catches. */
  protected unknown(error: unknown): never {
    const { run } = this;
    if (run.over) throw new Halt();
    const errorId = logFailure(run, error ?? new Error("It was cut off"), `the outcome of ${this.call} is unknown`);
    run.calls.unknown = true;
    run.giveUp({ as: "failed", text: `The effect "${this.state.name}" gave no result (error id ${errorId})`, errorId });
    throw new Halt();
  }
}
