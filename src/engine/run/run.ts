import type { HostedSkill } from "../../agent/agent.js";
import { AuthoringError } from "../../agent/check.js";
import { A2AError } from "../../protocol/errors.js";
import type { Ending, TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { Refused } from "../ledger.js";
import { conclude, end, stop } from "../machine/ending.js";
import { interrupt, release } from "../machine/lease.js";
import type { Transition } from "../machine/step.js";
import type { Watcher } from "../watchers.js";
import { Calls } from "./calls.js";
import { Deadline } from "./deadline.js";
import { failureOf } from "./failure.js";
import { holds, write } from "./fence.js";
import { Halt } from "./halt.js";
import { forgetCalls } from "./nesting.js";
import { Output } from "./output.js";
import { Secrets } from "./secrets.js";
import { LazySignal } from "./signal.js";

export interface RunEvents {
  /** It stored something, so it is not stuck in a loop of crashes. */
  progressed(): void;
  over(): void;
}

interface HandOver {
  /** Whether steps in flight may finish. Effects always may. */
  patient?: boolean;
  /** Milliseconds before the next run. */
  delay?: number;
}

const OUTAGE_PAUSE_MS = 1000;

/**
 * One run of a handler, from the top. Whatever happens to it only notes a way out: an ending, a hand-over or a wait.
 * `settle` takes the first of those three that applies, once nothing in flight is left to commit.
 */
export class Run implements Watcher {
  readonly skill: HostedSkill;
  readonly calls: Calls;
  readonly output: Output;
  readonly deadline = new Deadline(this);
  readonly secrets = new Secrets();
  /** The handler's signal. */
  readonly cancellation = new LazySignal();
  /** The signal of effects, which a cancel leaves to finish. */
  readonly cutoff = new LazySignal();
  /** The task as it was leased. */
  readonly leased: TaskRecord;
  /** Why the task is to end, once that has been decided. */
  ending: Ending | undefined;

  private phase: "running" | "compensating" | "leaving" | "over" = "running";
  /** What the handler returned, which is committed together with the end. */
  private result: Transition | undefined;
  private handingOver: HandOver | undefined;
  private handlerDone = false;

  constructor(
    readonly engine: EngineContext,
    public task: TaskRecord,
    private readonly events: RunEvents,
  ) {
    this.skill = engine.agent.skills[task.skill] as HostedSkill;
    this.leased = task;
    this.ending = task.ending;
    this.calls = new Calls(this);
    this.output = new Output(this);
    this.deadline.start();
    engine.watchers.add(this);
  }

  /** Whether new calls and output may start. */
  get open(): boolean {
    return this.phase === "running" && !this.ending && !this.handingOver;
  }

  /** Whether the handler has returned, and the task only waits for the calls that it had started. */
  get completing(): boolean {
    return this.closing && !this.stopping;
  }

  /** Whether the task is to end, for whatever reason, once its calls have been seen to. */
  get closing(): boolean {
    return this.phase === "running" && this.ending !== undefined;
  }

  /** Whether the task is to end early, so that nothing which has not happened should be tried. */
  get stopping(): boolean {
    return this.ending !== undefined && this.ending.as !== "completed";
  }

  /** Whether the task goes on in another run, which will give the handler any further result. */
  get yielding(): boolean {
    return this.handingOver !== undefined && !this.ending;
  }

  get compensating(): boolean {
    return this.phase === "compensating";
  }

  /** Whether its last commit has been made, or is on its way. */
  get gone(): boolean {
    return this.phase === "leaving" || this.phase === "over";
  }

  get over(): boolean {
    return this.phase === "over";
  }

  /** Commits under this run's lease. Rejects with `Refused` for a key that is taken, and otherwise with `Halt`. */
  commit(transition: Transition): Promise<void> {
    return write(this, transition).catch((error) => {
      throw error instanceof Refused ? error : this.fault(error);
    });
  }

  /** Call it just before touching the outside world: a node that stalled may have lost the task meanwhile. */
  async confirmLease(): Promise<void> {
    if (!(await this.engine.lease.confirm(this.leased.node as string)) || this.gone) throw new Halt();
  }

  // What decides the way out

  /** The handler has returned or thrown. */
  finish(ending: Ending, result?: Transition): void {
    this.handlerDone = true;
    // During a hand-over its output was dropped, so how it ends is for the next run to say.
    if (this.open) {
      this.ending = ending;
      this.result = result;
    }
    // A call that was only just made gets until the next check to begin.
    if (!this.calls.checking) this.settle();
  }

  /** Decides that the task ends early, whatever the handler does next or has returned. The first reason stays. */
  stop(ending: Ending): void {
    if (this.stopping) return;
    this.ending = ending;
    this.result = undefined;
    this.calls.changed();
  }

  /** As `stop`, where the handler cannot be expected to come to any further effect. */
  giveUp(ending: Ending): void {
    this.handlerDone = true;
    this.stop(ending);
    this.calls.changed();
  }

  /** Ends the task for a mistake in the agent's code, even if the handler catches the error that this gives. */
  mistake(advice: string): AuthoringError {
    const error = new AuthoringError(advice);
    if (!this.over) this.giveUp(failureOf(this, error));
    return error;
  }

  /** Takes a failure of the engine's own work, which no handler may catch. An outage only puts the task off. */
  fault(error: unknown): Halt {
    if (error instanceof Halt || this.over) return new Halt();
    const outage = error instanceof A2AError && error.code === "UNAVAILABLE";
    if (outage && (this.task.replayable || !this.task.effects)) {
      this.engine.log.warn({ err: error, task: this.task.id }, "a task is put off by an outage");
      this.handingOver = { delay: OUTAGE_PAUSE_MS };
      this.calls.changed();
    } else this.giveUp(failureOf(this, error));
    return new Halt();
  }

  /** Starts no more calls, and leaves the task to another run. A skill that is one effect cannot. */
  handOver({ patient }: Pick<HandOver, "patient"> = {}): void {
    if (!this.task.replayable) return;
    this.handingOver = { ...this.handingOver, patient };
    this.calls.changed();
  }

  changed(): void {
    const { task } = this;
    if (!holds(this, task)) this.abandon();
    if (this.over) return;
    if (!task.crashes) this.events.progressed();
    // A replay would see this input before any later result. Going on without it could take another path.
    if (task.inputs !== this.leased.inputs && !this.handingOver) this.handOver({ patient: true });
    if (task.ending && task.ending !== this.ending) {
      this.ending = undefined;
      this.stop(task.ending);
    }
  }

  // The ways out

  /** Ends, hands over or parks the task, if nothing is in flight that must be committed first. */
  settle(): void {
    const { calls, ending, handingOver } = this;
    if (this.phase !== "running" || calls.pending) return;
    // Even a task that is ending needs another run, if this one cannot see to all of its effects.
    if (ending && !(handingOver && (handingOver.delay || calls.unreached > 0))) {
      if (calls.recall()) return;
      // A handler that is winding up must first be replayed as far as the effects that need it.
      if (calls.unreached > 0 && !this.handlerDone) return;
      if (this.stopping) this.cancellation.abort();
      const hurried = this.deadline.overtime || this.task.ending !== undefined;
      if ((hurried ? calls.activeEffects : calls.active) === 0) this.windUp(ending);
    } else if (handingOver) {
      const { patient, delay = 0 } = handingOver;
      if ((patient ? calls.active : calls.activeEffects) === 0) this.leave((task, now) => release(task, now + delay));
    } else if (calls.active === 0 && calls.waits.any) {
      // Parking is no abort: none of the handler's code may notice it.
      this.handlerDone = true;
      this.leave(calls.waits.parking(this.leased.inputs));
    } else calls.waits.withdrawLost();
  }

  /** Ends the task without waiting for anything. An earlier reason for stopping stays. */
  endNow(reason: Ending): void {
    const ending = this.stopping ? (this.ending as Ending) : reason;
    this.leave((task, now) => end(task, now, ending));
  }

  /** The process is about to end. What is in flight is left for the next run to find out about. */
  cutOff(): void {
    this.leave(interrupt);
  }

  dismissed(): void {
    this.abandon();
  }

  /** Stops without writing. A handler that has not finished is told through its signal. */
  abandon(): void {
    if (this.over) return;
    const busy = !this.handlerDone || this.calls.active > 0;
    this.phase = "over";
    if (busy) {
      this.cancellation.abort();
      this.cutoff.abort();
      forgetCalls(this);
    }
    this.engine.watchers.remove(this);
    this.events.over();
  }

  private windUp(ending: Ending): void {
    const concluded: Transition = (task, now) => conclude(task, now, ending, this.result);
    if (this.task.effects?.compensable || this.calls.compensations.length > 0) void this.compensate(ending, concluded);
    else this.leave(concluded);
  }

  private async compensate(ending: Ending, concluded: Transition): Promise<void> {
    this.phase = "compensating";
    this.deadline.start();
    try {
      // One commit settles the race with a cancel: either the task completes, or its reason for stopping is stored.
      const completes = ending.as === "completed";
      await write(this, (task, now) => (completes && !task.ending ? concluded(task, now) : stop(task, now, ending)));
      if (!this.over) await this.calls.compensate();
      this.leave(concluded);
    } catch (error) {
      this.fault(error);
      this.leave(this.handingOver?.delay ? release : (task, now) => end(task, now, this.ending as Ending));
    }
  }

  /** The run's last commit. If the store cannot take that one, the task fails. */
  private leave(transition: Transition): void {
    if (this.gone) return;
    this.phase = "leaving";
    const abandon = () => this.abandon();
    write(this, transition).then(abandon, (error) => {
      if (error instanceof Halt || this.over) return abandon();
      const ending = failureOf(this, error);
      return write(this, (task, now) => end(task, now, ending)).then(abandon, abandon);
    });
  }
}
