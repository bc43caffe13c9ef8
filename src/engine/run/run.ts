import type { HostedSkill } from "../../agent/agent.js";
import { AuthoringError } from "../../agent/check.js";
import type { Ending, TaskRecord } from "../../store/task-record.js";
import type { EngineContext } from "../context.js";
import { end, stop } from "../machine/ending.js";
import { release } from "../machine/lease.js";
import { andThen, type Transition } from "../machine/step.js";
import type { Watcher } from "../watchers.js";
import { Calls, Halt } from "./calls.js";
import { failureOf } from "./failure.js";
import { Output } from "./output.js";
import { Secrets } from "./secrets.js";
import { LazySignal } from "./signal.js";

export interface RunEvents {
  /** It stored something, so it is not stuck in a loop of crashes. */
  progressed(): void;
  over(): void;
}

/** One run of a handler, from the top until the task ends, parks or leaves this node. */
export class Run implements Watcher {
  readonly skill: HostedSkill;
  readonly calls: Calls;
  readonly output: Output;
  readonly secrets = new Secrets();
  /** The handler's signal. */
  readonly cancellation = new LazySignal();
  /** The signal of effects, which a cancel leaves to finish. */
  readonly cutoff = new LazySignal();

  private readonly node: string;
  private readonly epoch: number;
  private deadline: number;
  private overtime = false;
  /** Why the task ends, once that is decided. No call starts after it. */
  private ending: Ending | undefined;
  /** Committed together with the end: the handler's result. */
  private last: Transition | undefined;
  private handlerDone = false;
  private handingOver = false;
  private phase: "running" | "finishing" | "over" = "running";

  constructor(
    readonly engine: EngineContext,
    public task: TaskRecord,
    private readonly events: RunEvents,
  ) {
    this.skill = engine.agent.skills[task.skill] as HostedSkill;
    this.calls = new Calls(this);
    this.output = new Output(this);
    this.node = task.node as string;
    this.epoch = task.epoch;
    this.ending = task.ending;
    this.deadline = engine.clock.now() + this.timeout;
    engine.scheduler.wakeAt(this.deadline);
    engine.watchers.add(this);
  }

  /** Whether new calls and output may start. */
  get open(): boolean {
    return this.phase === "running" && !this.ending && !this.handingOver;
  }

  /** Whether the task is to end, so that nothing which has not happened should be tried. */
  get stopping(): boolean {
    return this.ending !== undefined;
  }

  get over(): boolean {
    return this.phase === "over";
  }

  /** Commits under this run's lease. Rejects with `Halt` once the task has ended or has been taken over. */
  async commit(transition: Transition): Promise<void> {
    if (this.over) throw new Halt();
    const fenced: Transition = (task, now) => {
      if (!this.holds(task)) throw new Halt();
      return this.secrets.redactStep(transition(task, now));
    };
    try {
      await this.engine.ledger.change(this.task, fenced, true);
    } catch (error) {
      if (error instanceof Halt) await this.engine.watchers.refresh(this.task.id);
      throw error;
    }
  }

  /** Call it just before touching the outside world: a node that stalled may have lost the task meanwhile. */
  async confirmLease(): Promise<void> {
    if (this.over || !(await this.engine.lease.confirm(this.node))) throw new Halt();
  }

  /** The handler has returned or thrown. */
  finish(ending: Ending, last?: Transition): void {
    this.handlerDone = true;
    // A handler that fails while it hands over may have failed for that reason. The next run will tell.
    if (!this.handingOver || ending.as === "completed") this.stop(ending, last);
    this.settle();
  }

  /** Decides that the task ends, whatever the handler does next. */
  stop(ending: Ending, last?: Transition): void {
    if (this.ending) return;
    this.ending = ending;
    this.last = last;
    this.calls.changed();
  }

  /** As `stop`, where the handler cannot be expected to come to any further effect. */
  giveUp(ending: Ending): void {
    this.handlerDone = true;
    if (this.ending?.as === "completed") this.ending = undefined;
    this.stop(ending);
    this.calls.changed();
  }

  /** Ends the task for a mistake in the agent's code, even if the handler catches the error that this gives. */
  mistake(advice: string): AuthoringError {
    const error = new AuthoringError(advice);
    if (!this.over) this.giveUp(failureOf(this, error));
    return error;
  }

  /** Lets the calls in flight finish, then leaves the task to another run. A skill that is one effect cannot. */
  handOver(): void {
    if (!this.task.replayable) return;
    this.handingOver = true;
    this.calls.changed();
  }

  /** The process is about to end. What is in flight is left for the next run to find out about. */
  cutOff(): void {
    const ending: Ending = { as: "failed", text: "The server stopped while the skill was running" };
    this.leave(this.task.replayable || !this.task.effects?.open ? release : (task, now) => end(task, now, ending));
  }

  /** Gives the next time at which it wants to be called. */
  tick(now: number): number {
    if (now < this.deadline) return Math.min(this.deadline, this.calls.tick(now));
    const ending: Ending = { as: "failed", text: `The task ran past its deadline of ${this.timeout} ms` };
    if (this.overtime || this.task.effects?.open || !this.task.effects?.compensable || this.phase !== "running") {
      this.leave((task, at) => end(task, at, this.ending?.as === "completed" ? ending : (this.ending ?? ending)));
      return Number.POSITIVE_INFINITY;
    }
    // Compensations get a deadline of their own.
    this.overtime = true;
    this.deadline = now + this.timeout;
    this.giveUp(ending);
    return this.deadline;
  }

  changed(): void {
    const { task } = this;
    if (!this.holds(task)) this.abandon();
    if (this.over) return;
    if (!task.crashes) this.events.progressed();
    if (!task.ending || task.ending === this.ending) return;
    this.ending = task.ending;
    this.last = undefined;
    this.calls.changed();
  }

  dismissed(): void {
    this.abandon();
  }

  /** Stops without writing. A handler that has not finished is told through its signal. */
  abandon(): void {
    if (this.over) return;
    this.phase = "over";
    if (!this.handlerDone || this.calls.active > 0) this.abort();
    this.engine.watchers.remove(this);
    this.events.over();
  }

  /** Ends, hands over or parks the task, if nothing is in flight that must be committed first. */
  settle(): void {
    const { calls, ending } = this;
    if (this.phase !== "running" || calls.pending) return;
    if (ending) {
      // A handler that is winding up must first be replayed as far as the effects that need it.
      if (calls.unreached > 0 && !this.handlerDone) return;
      if (ending.as !== "completed") this.cancellation.abort();
      const interrupted = this.overtime || this.task.ending !== undefined;
      if ((interrupted ? calls.activeEffects : calls.active) === 0) void this.windUp(ending);
    } else if (this.handingOver) {
      if (calls.activeEffects === 0) this.leave(release);
    } else if (calls.active === 0 && calls.waits.any) {
      // Parking is no abort: none of the handler's code may notice it.
      this.handlerDone = true;
      this.leave(calls.waits.parking());
    }
  }

  private holds(task: TaskRecord): boolean {
    return task.node === this.node && task.epoch === this.epoch;
  }

  private get timeout(): number {
    return this.skill.timeout ?? this.engine.settings.deadlines.running;
  }

  private async windUp(ending: Ending): Promise<void> {
    this.phase = "finishing";
    try {
      if (this.task.effects?.compensable || this.calls.compensations.length > 0) {
        // A cancel may still come before the end. Stopping first settles which it is.
        await this.commit((task, now) =>
          ending.as === "completed" ? this.ended(task, now, ending, true) : stop(task, now, ending),
        );
        if (!this.over) await this.calls.compensate();
      }
    } catch (error) {
      if (!(error instanceof Halt)) failureOf(this, error);
    }
    this.leave((task, now) => this.ended(task, now, ending, false));
  }

  private ended(task: TaskRecord, now: number, ending: Ending, onlyIfUnopposed: boolean): ReturnType<Transition> {
    if (task.ending) return onlyIfUnopposed ? undefined : end(task, now, ending);
    const last = this.last?.(task, now);
    return last ? andThen(last, end(last.task, now, ending)) : end(task, now, ending);
  }

  /** The run's last commit. */
  private leave(transition: Transition): void {
    if (this.over) return;
    this.phase = "finishing";
    this.commit(transition).then(
      () => this.abandon(),
      (error) => {
        if (error instanceof Halt) return this.abandon();
        const ending = failureOf(this, error);
        this.commit((task, now) => end(task, now, ending)).catch(() => this.abandon());
      },
    );
  }

  private abort(): void {
    this.cancellation.abort();
    this.cutoff.abort();
  }
}
