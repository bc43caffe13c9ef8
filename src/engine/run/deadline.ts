import type { Ending } from "../../store/task-record.js";
import { monotonicTime } from "../clock.js";
import { needsRunToStop } from "../machine/ending.js";
import { OVERDUE } from "../machine/lease.js";
import { missedCall, type ReplayingRun, STALL_MS } from "./divergence.js";

const NEVER = Number.POSITIVE_INFINITY;

/** Enforces a run's time limits. The handler gets the skill's timeout, and its compensations get the same time again. */
export class Deadline {
  /** Whether the handler's time is up, and the run goes on only to undo what it did. */
  overtime = false;
  /** These two times are on the monotonic clock. */
  private at = 0;
  private stalledUntil = NEVER;

  constructor(private readonly run: ReplayingRun) {}

  /** Starts the timeout, and returns the wall-clock time at which it expires. */
  start(): number {
    const { clock, scheduler } = this.run.engine;
    const due = clock.now() + this.timeout;
    this.at = monotonicTime(clock) + this.timeout;
    scheduler.wakeAt(Math.min(due, this.dueBy));
    return due;
  }

  /** The milliseconds that the run has left. */
  get remaining(): number {
    return this.at - monotonicTime(this.run.engine.clock);
  }

  /** The handler has no call in flight and has not reached all stored effects. If that lasts, the task is paused. */
  noteStall(): void {
    const { clock, scheduler } = this.run.engine;
    this.stalledUntil = Math.min(this.stalledUntil, monotonicTime(clock) + STALL_MS);
    scheduler.wakeAt(clock.now() + STALL_MS);
  }

  clearStall(): void {
    this.stalledUntil = NEVER;
  }

  get stalled(): boolean {
    return this.stalledUntil < NEVER && this.run.is("running", "stopping");
  }

  endStall(): void {
    if (this.stalled) this.run.pause(missedCall(this.run, "stalled"));
  }

  /** Ends a run that is late, and fires its timers. Returns the next time at which it wants to be called. */
  tick(now: number): number {
    const { run } = this;
    if (run.is("suspending", "closing")) return NEVER;
    const steady = monotonicTime(run.engine.clock);
    if (steady >= Math.min(this.stalledUntil, this.at)) this.endStall();
    if (now >= this.dueBy) run.stop(OVERDUE);
    if (steady >= this.at) return this.timeOut();
    const timer = run.waits.nextTimer;
    if (timer <= now) run.schedule();
    const left = Math.min(this.at, this.stalled ? this.stalledUntil : NEVER) - steady;
    return Math.min(now + left, this.dueBy, timer > now ? timer : NEVER);
  }

  private timeOut(): number {
    const { run } = this;
    const { effects } = run.task;
    const late: Ending = { as: "failed", text: `The task ran past its deadline of ${this.timeout} ms` };
    const undoes = run.hasRemoteWork || (effects?.compensable && !effects.open);
    if (run.is("handingOver")) run.interrupt();
    else if (run.is("starting") && needsRunToStop(run.task)) run.handleFailure(new Error(late.text));
    else if (undoes && !this.overtime && !run.is("compensating")) {
      this.overtime = true;
      run.stop(late);
      return this.start();
    } else run.endNow(late);
    return NEVER;
  }

  /** The caller's deadline. It does not interrupt a skill that cannot be replayed, whose outcome would be unknown. */
  private get dueBy(): number {
    const { run } = this;
    if (!run.task.replayable || !run.is("starting", "running") || run.stopping) return NEVER;
    return run.task.deadline ?? NEVER;
  }

  private get timeout(): number {
    return this.run.skill.timeout ?? this.run.engine.settings.deadlines.running;
  }
}
