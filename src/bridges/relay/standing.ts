/** Where a relayed task stands, and the commits that move it on. */
import { type EffectState, effectSlot, moveEffect } from "../../engine/machine/effects.js";
import { andThen, type Step, type Transition } from "../../engine/machine/step.js";
import { Halt } from "../../engine/run/halt.js";
import type { Run } from "../../engine/run/run.js";
import type { JsonObject } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import { asking, ended, RELAY_SLOT, type RelayState, remembered, type Said, showing } from "./state.js";
import { effectName } from "./turn.js";

/** Without one, the turn's effect stays open and the task's outcome is unknown. */
type Result = EffectState["status"] | undefined;

export class Standing {
  /** Turn 0 is before the first message. */
  state: RelayState;
  /** The remote task's metadata so far. */
  metadata: JsonObject | undefined;
  /** Whether the run's last commit has been asked for. */
  left = false;
  /** This turn's effect, while it is open. A `read` agent has none. */
  private effect: EffectState | undefined;

  constructor(private readonly run: Run) {
    const { journal } = run.calls;
    this.state = (journal.get(RELAY_SLOT)?.value as RelayState | undefined) ?? { turn: 0, phase: "waiting" };
    this.metadata = this.state.wait?.metadata;
    const effect = journal.get(effectSlot(effectName(this.state.turn)))?.value as EffectState | undefined;
    if (effect?.status === "started") this.effect = effect;
  }

  /** Stores that a message is about to leave. A cancel that came first prevents it. */
  async begin(turn: number, effect: EffectState | undefined): Promise<void> {
    const state: RelayState = { ...this.state, turn, phase: "sending" };
    // The first message to a `read` agent may be sent again, so it needs no record.
    if (effect || turn > 1) {
      await this.run.commit((task, now) => {
        if (task.ending) throw new Halt();
        const saved = remembered(task, state);
        return andThen(saved, effect && moveEffect(saved.task, now, undefined, effect));
      });
      this.effect = effect;
      await this.run.confirmLease();
    }
    this.state = state;
  }

  /** Stores the remote task's ids as soon as they are known, so that a later run can reattach. */
  named(taskId: string, contextId: string | undefined): void {
    const state: RelayState = { turn: this.state.turn, phase: "following", taskId, contextId, wait: this.state.wait };
    this.state = state;
    void this.run.output.send((task) => remembered(task, state), true);
  }

  /** Gives the turn's effect its result, where the task stays in this run. */
  async settle(result: Result): Promise<void> {
    if (this.effect) await this.run.commit(this.settling(result));
  }

  /** Shows that the agent waits for a sign-in. The task stays in this run, since the agent may go on by itself. */
  authorize(said: Said): Promise<void> {
    return this.run.commit(this.waiting(said, (task, now) => showing(task, now, said)));
  }

  ask(said: Said): Promise<void> {
    const { waiting } = this.run.engine.settings.deadlines;
    return this.leave(
      "happened",
      this.waiting(said, (task, now) => asking(task, now, said, now + waiting)),
    );
  }

  end(said: Said, result: Result): Promise<void> {
    return this.leave(result, (task, now) => ended(task, now, said));
  }

  private waiting(said: Said, show: Transition): Transition {
    return (task, now) => {
      this.state = { ...this.state, phase: "waiting", wait: { said, heard: task.messages, metadata: this.metadata } };
      const saved = remembered(task, this.state);
      return andThen(saved, show(saved.task, now));
    };
  }

  private leave(result: Result, last: Transition): Promise<void> {
    const settle = this.settling(result);
    this.left = true;
    return this.run.commit((task, now) => {
      const step = settle(task, now);
      return andThen(step, last(step.task, now));
    });
  }

  private settling(status: Result): (task: TaskRecord, now: number) => Step {
    const { effect } = this;
    this.effect = undefined;
    return (task, now) => (effect && status ? moveEffect(task, now, effect, { ...effect, status }) : { task });
  }
}
