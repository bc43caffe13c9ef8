import { setTimeout as sleep } from "node:timers/promises";
import type { HostedSkill } from "../agent/agent.js";
import { skillToRun } from "../agent/versions.js";
import type { Admitted } from "../gate/gate.js";
import type { Suspect, TaskRecord } from "../store/task-record.js";
import { HighChurnMap } from "./high-churn-map.js";
import { type NodeCapacity, Reservation, type StartReason } from "./isolation/reservation.js";
import { RunningCounts } from "./isolation/running-counts.js";
import type { Commit } from "./ledger.js";
import { delayBeforeRun, enterPhase } from "./machine/crashes.js";
import { recordSkillEffect } from "./machine/effects.js";
import { leaseTask } from "./machine/lease.js";
import { andThen, type TaskUpdate, type Transition } from "./machine/update.js";
import type { NodeContext } from "./options.js";
import { QUICK_MS, QuickSkills } from "./quick-skills.js";
import { execute, resume } from "./run/execute.js";
import { holdsLease } from "./run/fence.js";
import { Run } from "./run/run.js";
import { SuspendedRuns } from "./run/suspended.js";

/** Leases tasks and runs their handlers on this node, within its limits on running tasks and memory. */
export class Runner {
  readonly counts: RunningCounts;
  /** Absent where another server could accept a copy of a send while the handler of the first is running. */
  readonly quickSkills: QuickSkills | undefined;
  private readonly capacity: NodeCapacity;
  private readonly runs = new HighChurnMap<Run, Run>();
  private readonly suspended: SuspendedRuns;
  /** The number of task leases whose commit is in flight. Each occupies a slot. */
  private claiming = 0;
  private stopped = false;

  constructor(
    private readonly engine: NodeContext,
    /** Called when a run releases capacity that a due task may be waiting for. */
    private readonly capacityFreed: () => void,
  ) {
    this.counts = new RunningCounts(engine);
    // A gateway's first commit records what it is about to send, and the test kit acts between commits.
    if (engine.store.database.hasOneServer && !engine.intent && !engine.testing) this.quickSkills = new QuickSkills();
    this.capacity = { counts: this.counts, memory: engine.memory, suspects: engine.suspects };
    this.suspended = new SuspendedRuns(engine.clock);
  }

  get running(): number {
    return this.runs.size;
  }

  get freeSlots(): number {
    return this.stopped ? 0 : this.engine.settings.limits.running - this.runs.size - this.claiming;
  }

  /**
   * Commits a transition. If the task is then due and this node has capacity, the same commit leases it and its handler
   * starts, even if the caller has disconnected. Pass `admitted` for a new task, so that the gate is not asked twice.
   */
  advance(known: TaskRecord, transition: Transition, admitted?: Admitted): Promise<Commit> {
    if (admitted) return this.commitAndStart(known, transition, "new", admitted);
    const wake = () => this.commitAndStart(known, transition, "woken");
    return this.counts.refresh()?.then(wake) ?? wake();
  }

  /**
   * Like `advance`, for a new task of a quick skill. The handler starts first, and the task is written when it returns,
   * when it begins any work that the engine tracks, or after `QUICK_MS`.
   */
  runThenStore(created: TaskRecord, accept: Transition, admitted: Admitted): Promise<Commit> {
    const now = this.engine.clock.now();
    const accepted = accept(created, now) as TaskUpdate;
    const lease = this.tryLease(accepted.task, now, "new");
    if (!lease) return this.advance(created, accept, admitted);
    let write = () => {};
    const stored = new Promise<Commit>((resolve, reject) => {
      const fail = (error: unknown) => {
        // At once, or the run's next commit would store the task without its message.
        run.abandon();
        reject(error);
      };
      write = this.engine.ledger.hold(created, andThen(accepted, lease.update), { resolve, reject: fail });
    });
    const timer = setTimeout(write, QUICK_MS);
    const run = this.start(lease.update.task, lease.reservation, admitted, () => {
      write();
      return stored;
    });
    return stored.finally(() => clearTimeout(timer));
  }

  /** Like `advance`, for a due task that the scheduler has picked. */
  startDue(known: TaskRecord, transition: Transition): Promise<Commit> {
    return this.commitAndStart(known, transition, "due");
  }

  /** Ends overdue runs and fires due timers. Returns the time of the next deadline or timer. */
  tick(now: number): number {
    this.suspended.dropOld();
    let next = Number.POSITIVE_INFINITY;
    for (const run of this.runs.values()) next = Math.min(next, run.deadline.tick(now));
    return next;
  }

  /** Drops every run without writing anything, because this node no longer holds their tasks. */
  abandon(): void {
    for (const run of this.runs.values()) run.abandon();
    this.suspended.clear();
  }

  /** Pauses stalled runs without waiting for their timeout. For tests, whose clock is frozen. */
  endStalls(): void {
    for (const run of this.runs.values()) run.deadline.endStall();
  }

  /** Starts no more runs. Current runs get time to finish, are then asked to hand over, and are cut off at the deadline. */
  async drain(deadline: number): Promise<void> {
    this.stopped = true;
    const handOverAfter = Math.min(deadline / 2, 3000);
    await this.waitForRuns(handOverAfter);
    for (const run of this.runs.values()) run.handOver();
    await this.waitForRuns(deadline - handOverAfter);
    for (const run of this.runs.values()) run.interrupt();
    await this.waitForRuns(1000);
    this.abandon();
  }

  private async commitAndStart(known: TaskRecord, transition: Transition, start: StartReason, admitted?: Admitted) {
    const { ledger, lease } = this.engine;
    let reservation = undefined as Reservation | undefined;
    // After a write conflict the ledger calls the transition again, so each call first releases the last reservation.
    const releaseReservation = () => {
      if (reservation) this.claiming--;
      reservation?.release();
      reservation = undefined;
    };
    try {
      const commit = await ledger.change(known, (task, now) => {
        releaseReservation();
        const update = transition(task, now);
        const leased = this.tryLease(update?.task ?? task, now, start);
        if (!leased) return update;
        reservation = leased.reservation;
        this.claiming++;
        const combined = update ? andThen(update, leased.update) : leased.update;
        return admitted ? andThen(combined, recordIntent(this.engine, combined.task, now, admitted)) : combined;
      });
      if (reservation && commit.task.node === lease.node && commit.task.epoch === reservation.task.epoch) {
        const { suspect } = commit.task;
        if (suspect?.phase === "delayed") void this.startAfterDelay(commit.task, suspect, reservation);
        else this.start(commit.task, reservation, admitted);
        this.claiming--;
        reservation = undefined;
      }
      return commit;
    } finally {
      releaseReservation();
    }
  }

  /** Returns undefined unless the task is due and this node has the capacity to run it. */
  private tryLease(task: TaskRecord, now: number, start: StartReason) {
    const { agent, lease } = this.engine;
    const update = this.freeSlots > 0 && skillToRun(agent, task) ? leaseTask(task, now, lease.node) : undefined;
    const reservation = update && Reservation.tryAcquire(this.capacity, update.task, start);
    return update && reservation && { update, reservation };
  }

  /** A crash suspect stays leased during its delay, so that the next node can tell if the process died meanwhile. */
  private async startAfterDelay(leased: TaskRecord, suspect: Suspect, reservation: Reservation): Promise<void> {
    await sleep(delayBeforeRun(suspect), undefined, { ref: false });
    const task = this.stopped ? undefined : await this.enterPhase(leased, "running");
    const isHeld = task && holdsLease({ leased }, task) && task.node === this.engine.lease.node;
    if (isHeld && !this.stopped) return void this.start(task, reservation, undefined);
    reservation.release();
    this.capacityFreed();
  }

  private async enterPhase(leased: TaskRecord, phase: Suspect["phase"]): Promise<TaskRecord | undefined> {
    const { ledger, log } = this.engine;
    const commit = await ledger
      .change(leased, (task) => enterPhase(task, leased, phase), true)
      .catch((err) => log.warn({ err, task: leased.id }, "could not store the phase of a task's crash test"));
    return commit?.task;
  }

  private start(
    task: TaskRecord,
    reservation: Reservation,
    admitted: Admitted | undefined,
    store?: Run["storeTask"],
  ): Run {
    const { suspect } = task;
    const survive = () => void this.enterPhase(task, "survived");
    const survival = suspect?.phase === "running" ? setTimeout(survive, suspect.window).unref() : undefined;
    const trace = this.engine.traceRun?.(task);
    const traced = trace && { trace, log: this.engine.log.child(trace.ids) };
    const engine = traced ? Object.assign({}, this.engine, traced) : this.engine;
    const events = {
      changed: (changed: TaskRecord) => void (reservation.update(changed) && this.capacityFreed()),
      left: () => {
        clearTimeout(survival);
        this.runs.delete(run);
        trace?.end(run.task);
        if (run.is("suspended")) this.suspended.keep(run);
        reservation.release();
        this.capacityFreed();
      },
    };
    const suspended = admitted ? undefined : this.suspended.take(task, (kept) => kept.lease(engine, task, events));
    const run: Run = suspended ?? new Run(skillToRun(engine.agent, task) as HostedSkill, engine, task, events);
    this.runs.set(run, run);
    run.storeTask = store;
    const proceed = () => (suspended ? resume(run) : this.execute(run, admitted));
    void (trace ? trace.within(proceed) : proceed());
    return run;
  }

  private async execute(run: Run, admitted: Admitted | undefined): Promise<void> {
    const { quickSkills } = this;
    if (!quickSkills || !admitted || !QuickSkills.covers(admitted)) return execute(run, admitted);
    const started = performance.now();
    await execute(run, admitted);
    quickSkills.record(run.skill, performance.now() - started < QUICK_MS && run.commitCount <= 1 && !run.calls.any);
  }

  private async waitForRuns(ms: number): Promise<void> {
    const until = performance.now() + ms;
    while (this.runs.size + this.claiming > 0 && performance.now() < until) await sleep(10);
  }
}

/** Records the intent of a new task's first effect in the accepting commit, unless the task must wait for authorization. */
function recordIntent(engine: NodeContext, task: TaskRecord, now: number, admitted: Admitted): TaskUpdate | undefined {
  if (admitted.verdict.review || admitted.verdict.scopes) return undefined;
  return task.replayable ? engine.intent?.(engine, task, now, admitted) : recordSkillEffect(task, now, "started");
}
