import type { Ending } from "../../store/task-record.js";
import { steadyTime } from "../clock.js";
import { OVERDUE } from "../machine/lease.js";
import type { Run } from "./run.js";

/** How long a run may take. The handler has its timeout, and its compensations have that time again. */
export class Deadline {
  /** Whether the handler's time is up, and the run goes on only to undo what it did. */
  overtime = false;
  /** By the steady clock. */
  private at = 0;

  constructor(private readonly run: Run) {}

  /** Starts the count, and gives the time of day at which it runs out. */
  start(): number {
    const { clock, scheduler } = this.run.engine;
    const due = clock.now() + this.timeout;
    this.at = steadyTime(clock) + this.timeout;
    scheduler.wakeAt(Math.min(due, this.dueBy));
    return due;
  }

  /** Ends a run that is late, and fires its timers. Gives the next time at which it wants to be called. */
  tick(now: number): number {
    const { run } = this;
    if (run.gone) return Number.POSITIVE_INFINITY;
    if (now >= this.dueBy) run.stop(OVERDUE);
    const left = this.at - steadyTime(run.engine.clock);
    if (left > 0) return Math.min(now + left, this.dueBy, run.calls.tick(now));

    const late: Ending = { as: "failed", text: `The task ran past its deadline of ${this.timeout} ms` };
    const { effects } = run.task;
    const undoes = run.calls.outstanding || (effects?.compensable && !effects.open);
    if (undoes && !this.overtime && !run.compensating) {
      this.overtime = true;
      run.giveUp(late);
      return this.start();
    }
    run.endNow(late);
    return Number.POSITIVE_INFINITY;
  }

  /** The caller's deadline. A skill that is one effect is not cut off for it, which would leave its outcome unknown. */
  private get dueBy(): number {
    const { task, ending } = this.run;
    return (task.replayable && !ending ? task.deadline : undefined) ?? Number.POSITIVE_INFINITY;
  }

  private get timeout(): number {
    return this.run.skill.timeout ?? this.run.engine.settings.deadlines.running;
  }
}
