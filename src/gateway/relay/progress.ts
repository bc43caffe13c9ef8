/** Holds a relayed task's state during a run, and commits each change together with the current message's effect. */

import { recordEffectState } from "../../engine/machine/effects.js";
import { type EffectState, slots } from "../../engine/machine/slots.js";
import { andThen, type TaskUpdate, type Transition } from "../../engine/machine/update.js";
import { Halt } from "../../engine/run/halt.js";
import type { Run } from "../../engine/run/run.js";
import type { JsonObject } from "../../protocol/types.js";
import type { TaskRecord } from "../../store/task-record.js";
import { pollDelay } from "../../timing/backoff.js";
import { effectName, messageEffect } from "./message-effect.js";
import { RelayError } from "./remote.js";
import {
  endTask,
  parkForAnswer,
  parkForPoll,
  RELAY_SLOT,
  type RelayState,
  type RemoteStatus,
  type RemoteWait,
  saveState,
  showStatus,
} from "./state.js";

/** An effect's result. If undefined, the effect stays open and the task's outcome is unknown. */
type EffectResult = EffectState["status"] | undefined;

export class RelayProgress {
  state: RelayState;
  /** The remote task's metadata so far. */
  metadata: JsonObject | undefined;
  /** Whether the commit that ends or parks the task has been requested. */
  finished = false;
  /** The current message's effect, while it is open. A `read` agent has none. */
  private effect: EffectState | undefined;
  /** Whether this is the first run, and the commit that accepted the task already started the message's effect. */
  readonly begun: boolean;

  constructor(private readonly run: Run) {
    const { journal, task } = run;
    const effectIn = (turn: number) => journal.get(slots.effect(effectName(turn)))?.value;
    // A first run does not load the journal, so it detects the started effect from the task record.
    this.begun = journal.replayedThrough === 0 && task.effects !== undefined;
    const stored = journal.get(RELAY_SLOT)?.value;
    this.state = stored ?? (this.begun || effectIn(1) ? { turn: 1, phase: "sending" } : { turn: 0, phase: "waiting" });
    this.metadata = this.state.wait?.metadata;
    const effect = this.begun ? messageEffect(run, 1, task.updatedAt) : effectIn(this.state.turn);
    if (effect?.status === "started") this.effect = effect;
  }

  /** Commits the intent to send a message. Throws Halt if the task was canceled first. */
  async begin(turn: number, effect: EffectState | undefined): Promise<void> {
    const state: RelayState = { ...this.state, turn, phase: "sending" };
    // The first message to a `read` agent may be sent again, so it needs no record.
    if (effect || turn > 1) {
      await this.run.commit((task, now) => {
        if (task.ending) throw new Halt();
        const saved = saveState(task, state);
        return andThen(saved, effect && recordEffectState(saved.task, now, undefined, effect));
      });
      this.effect = effect;
      await this.run.confirmLease();
    }
    this.state = state;
  }

  /** Stores the remote task's ids as soon as they are known, so that a later run can reattach. */
  setRemoteTask(taskId: string, contextId: string | undefined): void {
    const state: RelayState = { turn: this.state.turn, phase: "following", taskId, contextId, wait: this.state.wait };
    this.state = state;
    void this.run.output.send((task) => saveState(task, state), true);
  }

  /** Commits the result of the current message's effect, without ending or parking the task. */
  async settle(result: EffectResult): Promise<void> {
    if (this.effect) await this.run.commit(this.settleTransition(result));
  }

  showSignIn(said: RemoteStatus): Promise<void> {
    return this.run.commit(this.signInTransition(said));
  }

  /** Shows the sign-in and parks the task. If the agent `resumesItself` after a sign-in, the task wakes to poll it. */
  awaitSignIn(said: RemoteStatus, { resumesItself }: { resumesItself: boolean }): Promise<void> {
    const { clock, settings } = this.run.engine;
    const since = this.signIn?.since ?? clock.now();
    const deadline = since + settings.deadlines.waiting;
    if (clock.now() >= deadline) throw new RelayError("The task's deadline passed while it waited for a sign-in");
    const show = this.signInTransition(said);
    return this.commitFinal(undefined, (task, now) => {
      const shown = show(task, now);
      const until = resumesItself ? Math.min(now + pollDelay(now - since), deadline) : deadline;
      return andThen(shown, parkForPoll(shown.task, now, { heard: (this.state.wait as RemoteWait).heard, until }));
    });
  }

  ask(said: RemoteStatus): Promise<void> {
    const { waiting } = this.run.engine.settings.deadlines;
    return this.commitFinal("happened", (task, now) => {
      const saved = this.saveWait(task, { said, since: now, heard: task.messages });
      return andThen(saved, parkForAnswer(saved.task, now, said, now + waiting));
    });
  }

  end(said: RemoteStatus, result: EffectResult): Promise<void> {
    return this.commitFinal(result, (task, now) => endTask(task, now, said));
  }

  /** The sign-in that the task already shows. */
  private get signIn(): RemoteWait | undefined {
    const { phase, wait } = this.state;
    return phase === "waiting" && this.run.task.state === "TASK_STATE_AUTH_REQUIRED" ? wait : undefined;
  }

  private signInTransition(said: RemoteStatus): (task: TaskRecord, now: number) => TaskUpdate {
    const { signIn } = this;
    if (signIn && JSON.stringify(signIn.said.message) === JSON.stringify(said.message)) return (task) => ({ task });
    return (task, now) => {
      const saved = this.saveWait(task, { said, since: signIn?.since ?? now, heard: signIn?.heard ?? task.messages });
      return andThen(saved, showStatus(saved.task, now, said));
    };
  }

  private saveWait(task: TaskRecord, wait: Omit<RemoteWait, "metadata">): TaskUpdate {
    this.state = { ...this.state, phase: "waiting", wait: { ...wait, metadata: this.metadata } };
    return saveState(task, this.state);
  }

  private commitFinal(result: EffectResult, last: Transition): Promise<void> {
    const settle = this.settleTransition(result);
    this.finished = true;
    return this.run.commit((task, now) => {
      const step = settle(task, now);
      return andThen(step, last(step.task, now));
    });
  }

  private settleTransition(status: EffectResult): (task: TaskRecord, now: number) => TaskUpdate {
    const { effect } = this;
    this.effect = undefined;
    return (task, now) => (effect && status ? recordEffectState(task, now, effect, { ...effect, status }) : { task });
  }
}
