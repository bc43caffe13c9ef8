/**
 * One execution of a task's handler, as a state machine. A task has several runs if it waits, crashes or moves to another
 * node; each later run replays the results in the task's journal. Events only change the state. `advance` then acts on it,
 * once the handler's promise reactions have finished. Members without a comment here are described in core.ts.
 *
 * | State        | Meaning                                                           | Goes to                                         |
 * | ------------ | ----------------------------------------------------------------- | ----------------------------------------------- |
 * | starting     | The journal is loaded, and access is checked again                 | running, stopping                               |
 * | running      | New calls start                                                   | straying, completing, stopping, suspending      |
 * | straying     | The handler ended without reaching every effect in the journal    | completing or stopping, if a branch reaches them|
 * | completing   | The handler returned, and the calls that it had made finish       | stopping, compensating                          |
 * | stopping     | The task ends early. Replay goes on to the effects to compensate  | compensating                                    |
 * | compensating | Effects are undone, newest first                                  |                                                 |
 * | handingOver  | Effects in flight finish. Then the task is released or paused     |                                                 |
 * | suspending   | The task's waits are being committed                              | suspended                                       |
 * | suspended    | The task holds no lease, and the run is in the node's cache       | starting                                        |
 * | closing      | The last commit is in flight                                      |                                                 |
 * | closed       | Nothing more is written                                           |                                                 |
 *
 * The first six can also go to `handingOver`, the first seven to `closing`, and any to `closed`.
 *
 * While a run is suspended, its task is parked: the task's waits are stored, and no node holds it.
 */
import type { HostedSkill } from "../../agent/agent.js";
import { AuthoringError } from "../../agent/check.js";
import type { Ending, TaskRecord } from "../../store/task-record.js";
import { isUnavailable } from "../errors.js";
import { WriteConflict } from "../ledger.js";
import { conclude, end, flagUncompensated, needsRunToStop, stop } from "../machine/ending.js";
import { defer, interrupt, release } from "../machine/lease.js";
import { type PauseCause, pause } from "../machine/pause.js";
import { andThen, type Transition } from "../machine/update.js";
import type { RunContext } from "../options.js";
import type { Watcher } from "../watch/watchers.js";
import { Calls } from "./calls.js";
import type { RunCore, StateName } from "./core.js";
import { Deadline } from "./deadline.js";
import { missedCall } from "./divergence.js";
import { endingForError } from "./failure.js";
import { fencedCommit, holdsLease } from "./fence.js";
import { Halt, never } from "./halt.js";
import { Journal } from "./journal.js";
import { Output } from "./output.js";
import { ResultQueue } from "./queue.js";
import { Scope } from "./scope.js";
import { Secrets } from "./secrets.js";
import { LazySignal } from "./signal.js";
import { Waits } from "./waits.js";

/** Why the task ends. `result` is committed with the end. After an `unknown` outcome, nothing is compensated. */
interface Decision {
  ending: Ending;
  result?: Transition | undefined;
  unknown?: boolean;
}

type State =
  | { name: "starting" | "closing" | "closed"; decision?: Decision | undefined }
  | { name: "running" | "suspending" | "suspended"; decision?: undefined }
  | { name: "straying" | "completing" | "stopping" | "compensating"; decision: Decision }
  | { name: "handingOver"; last: Transition; decision?: undefined };

export interface RunEvents {
  /** The run's task has a new version. */
  changed(task: TaskRecord): void;
  /** The run no longer holds its task's lease. If it is `suspended`, it can be resumed. */
  left(): void;
}

/** How many stored results are replayed in one iteration of the event loop. On a busy server each iteration is slow. */
const REPLAY_BURST = 32;

export class Run implements RunCore, Watcher {
  readonly journal = new Journal(this);
  readonly queue = new ResultQueue(() => this.schedule());
  readonly calls = new Calls(this);
  readonly waits = new Waits(this);
  readonly deadline = new Deadline(this);
  readonly scope = new Scope();
  readonly secrets = new Secrets();
  readonly output: Output;
  readonly cancellation = new LazySignal();
  /** The abort signal of effects. A cancel lets them finish, so this aborts only when the run is abandoned. */
  readonly effectAbort = new LazySignal();
  /** The compensations of the effects that happened, each with the journal position of its effect's result. */
  readonly compensations: { order: number; run(): Promise<void> }[] = [];
  handler: "unstarted" | "running" | "finished" = "unstarted";
  engine!: RunContext;
  task!: TaskRecord;
  leased!: TaskRecord;
  commitCount = 0;
  storeTask: (() => Promise<unknown>) | undefined;

  private state!: State;
  private events!: RunEvents;
  private cancelers: Set<() => void> | undefined;
  /** Whether anything has happened since the last `advance`. */
  private dirty = false;
  /** How many calls of `advance` are scheduled. */
  private scheduled = 0;

  constructor(
    readonly skill: HostedSkill,
    ...lease: Parameters<Run["lease"]>
  ) {
    this.lease(...lease);
    this.output = new Output(this);
  }

  is(...names: StateName[]): boolean {
    return names.includes(this.state.name);
  }

  get stopping(): boolean {
    const { decision, name } = this.state;
    return decision !== undefined && decision.ending.as !== "completed" && name !== "straying";
  }

  get hasLeft(): boolean {
    return this.state.name === "closed" || this.state.name === "suspended";
  }

  // What calls use

  commit(transition: Transition): Promise<void> {
    return fencedCommit(this, transition, (error) => {
      throw error instanceof WriteConflict ? error : this.handleFailure(error);
    });
  }

  /** Call this just before an effect: a node that stalled may have lost the task's lease meanwhile. */
  async confirmLease(): Promise<void> {
    if (!(await this.engine.lease.confirm(this.leased.node as string)) || this.hasLeft || this.is("closing"))
      throw new Halt();
  }

  hold<T>(work: () => T | Promise<T>): Promise<T> {
    return this.queue.hold(work).catch((error) => {
      this.handleFailure(error);
      return never();
    });
  }

  /**
   * Registers work that runs at another agent. `cancel` is called if the task is about to end, and the end waits for any
   * request that `cancel` starts. Returns a function that unregisters it.
   */
  onEnding(cancel: () => void): () => void {
    this.cancelers ??= new Set();
    this.cancelers.add(cancel);
    if (this.is("completing", "stopping")) this.cancelRemoteWork();
    return () => this.cancelers?.delete(cancel);
  }

  get hasRemoteWork(): boolean {
    return Boolean(this.cancelers?.size);
  }

  // Events

  /** The node has leased the task: for a new run, or again for one that is suspended. */
  lease(engine: RunContext, task: TaskRecord, events: RunEvents): void {
    this.engine = engine;
    this.task = this.leased = task;
    this.events = events;
    this.state = { name: "starting", decision: task.ending && { ending: task.ending } };
    this.scope.setActive(true);
    this.deadline.start();
    engine.watchers.add(this);
  }

  /** The journal is loaded and access has been checked. Returns whether the run continues. */
  start(): boolean {
    const { name, decision } = this.state;
    if (name !== "starting") return false;
    this.state = { name: "running" };
    if (decision) this.decide(decision);
    this.readInputs();
    return true;
  }

  /** The handler has returned or thrown. */
  finish(ending: Ending, result?: Transition): void {
    this.handler = "finished";
    this.noteHandlerActivity();
    if (this.is("running")) this.decideIfReached({ ending, result });
    // A handler that made no call has nothing to wait for.
    if (this.calls.any || this.dirty) this.schedule();
    else this.advance();
  }

  /** The handler's own code ends the task early, whatever it does next. */
  fail(ending: Ending): void {
    if (this.is("running")) this.decideIfReached({ ending });
    else if (!this.is("straying")) this.stop(ending);
    this.schedule();
  }

  authoringError(advice: string): AuthoringError {
    const error = new AuthoringError(advice);
    if (!this.hasLeft) this.fail(endingForError(this, error));
    return error;
  }

  stop(ending: Ending, { unknown = false } = {}): void {
    const { state } = this;
    if (this.stopping) (state.decision as Decision).unknown ||= unknown;
    else if (state.name === "starting") state.decision = { ending };
    else if (this.is("running", "straying", "completing")) this.decide({ ending, unknown });
    this.schedule();
  }

  caughtUp(): void {
    if (this.state.name === "straying") this.decide(this.state.decision);
  }

  noteHandlerActivity(): void {
    this.deadline.clearStall();
    if (this.is("suspended")) this.drop();
    if (!this.is("suspending")) return;
    this.state = { name: "closing" };
    this.calls.close({ abort: false });
  }

  handOver(): void {
    if (this.task.replayable && this.is("starting", "running")) this.handOverWith(release);
  }

  pause(cause: PauseCause): Halt {
    this.handOverWith((task, now) => pause(task, now, cause, this.engine));
    return new Halt();
  }

  /** Reschedules the task after a transient failure. Returns false once that has gone on for `deadlines.waiting`. */
  defer(error: unknown): boolean {
    const { clock, log, settings } = this.engine;
    const { id, replayable, effects, deferredSince = clock.now() } = this.task;
    if ((!replayable && effects) || clock.now() - deferredSince >= settings.deadlines.waiting) return false;
    log.warn({ err: this.secrets.redactError(error), task: id }, "a task is postponed by a transient failure");
    this.handOverWith(defer);
    return true;
  }

  handleFailure(error: unknown): Halt {
    if (error instanceof Halt || this.hasLeft) return new Halt();
    // A run that has not started cannot compensate, so its task must not end here.
    const mayBeTransient = isUnavailable(error) || (this.is("starting") && needsRunToStop(this.task));
    if (mayBeTransient && this.defer(error)) return new Halt();
    if (this.is("starting", "compensating")) this.endNow(endingForError(this, error));
    else this.stop(endingForError(this, error));
    return new Halt();
  }

  endNow(reason: Ending): void {
    const ending = this.stopping ? (this.state.decision as Decision).ending : reason;
    this.close(this.flagIfUncompensated((task, now) => end(task, now, ending)));
  }

  interrupt(): void {
    this.close(this.state.name === "handingOver" ? this.state.last : interrupt);
  }

  changed(): void {
    const { task } = this;
    if (!this.is("starting")) this.readInputs();
    if (this.is("suspending", "closing")) return;
    if (!holdsLease(this, task)) this.abandon();
    if (this.hasLeft) return;
    this.events.changed(task);
    if (task.ending && !this.stopping) this.stop(task.ending);
  }

  dismissed(): void {
    this.abandon();
  }

  /** Stops without writing. If the handler has not finished, its signal aborts and its pending calls reject. */
  abandon(): void {
    if (this.is("closed")) return;
    const busy = this.handler !== "finished" || !this.calls.isIdle;
    this.leave({ name: "closed", decision: this.state.decision });
    if (busy) {
      this.cancellation.abort();
      this.effectAbort.abort();
    }
    const settle = () => this.calls.close({ abort: true });
    if (this.engine.testing && !this.task.outcome) this.engine.testing.dropped(settle);
    else settle();
  }

  /** Discards a run whose task is parked. Nothing is aborted, so none of the handler's code runs. */
  drop(): void {
    this.leave({ name: "closed" });
    this.calls.close({ abort: false });
  }

  // Advancing

  schedule(): void {
    if (this.is("suspending", "suspended")) this.noteHandlerActivity();
    if (this.hasLeft) return;
    this.dirty = true;
    if (this.scheduled > 0) return;
    // Node runs all promise reactions between two immediates, so results are still delivered one at a time.
    const burst = this.queue.isReplaying(this.journal.replayedThrough) ? REPLAY_BURST : 1;
    for (; this.scheduled < burst; this.scheduled++) {
      setImmediate(() => {
        this.scheduled--;
        if (this.dirty) this.advance();
      });
    }
  }

  private advance(): void {
    const { calls, queue, state } = this;
    this.dirty = false;
    if (this.is("running", "straying", "completing", "stopping") && queue.canRelease) {
      // schedule() looks at the head of the queue to decide on a burst, so it must come before release().
      this.schedule();
      this.deadline.clearStall();
      queue.release();
    } else if (state.name === "running" && queue.isEmpty) this.parkIfIdle();
    else if (state.name === "straying" && queue.isEmpty) this.pause(missedCall(this, "ended"));
    else if (state.name === "stopping") this.stopIfSettled(state.decision);
    else if (state.name === "handingOver" && !calls.isWriting) this.close(state.last);
    else if (state.name === "completing" && !queue.hasWork && !calls.isWriting && calls.inFlight.read === 0)
      this.conclude(state.decision);
  }

  private parkIfIdle(): void {
    const { calls, journal, waits } = this;
    waits.withdrawLost();
    if (waits.fireTimers() || !calls.isIdle || calls.expectedRetries?.any) return;
    const blocked = journal.heldEffect !== undefined || journal.missesOpenEffect;
    if (waits.any && !blocked) this.suspend();
    else if (journal.firstUnreached()) this.deadline.noteStall();
  }

  private stopIfSettled(decision: Decision): void {
    const { calls, deadline, journal, queue } = this;
    if (!decision.unknown && journal.firstUnreached({ needingCleanup: true })) {
      if (!queue.isEmpty || !calls.isIdle) return;
      if (this.handler === "unstarted") this.handOverWith(release);
      else if (this.handler === "finished") this.pause(missedCall(this, "ended"));
      else if (!calls.startDeferred()) deadline.noteStall();
      return;
    }
    this.cancellation.abort();
    // Steps get time to react to the abort, unless a cancel or the deadline needs the task to end now.
    const waitsForSteps = !deadline.overtime && !this.task.ending;
    if (!calls.isWriting && !(waitsForSteps && calls.inFlight.read > 0)) this.conclude(decision);
  }

  private decideIfReached(decision: Decision): void {
    if (this.journal.firstUnreached()) this.state = { name: "straying", decision };
    else this.decide(decision);
  }

  private decide(decision: Decision): void {
    this.state = { name: decision.ending.as === "completed" ? "completing" : "stopping", decision };
    this.cancelRemoteWork();
  }

  private cancelRemoteWork(): void {
    const { cancelers = [] } = this;
    this.cancelers = undefined;
    for (const cancel of cancelers) cancel();
  }

  private readInputs(): void {
    if (!this.journal.isBehind(this.task) || !this.is("running", "straying", "completing", "stopping")) return;
    void this.hold(() => this.journal.catchUp().then(() => this.waits.wake()));
  }

  private conclude(decision: Decision): void {
    const concluded = this.flagIfUncompensated((task, now) => conclude(task, now, decision.ending, decision.result));
    if (this.compensations.length === 0 || decision.unknown) this.close(concluded);
    else this.compensate(decision, concluded).catch((error) => this.handleFailure(error));
  }

  private async compensate(decision: Decision, concluded: Transition): Promise<void> {
    const { ending } = decision;
    this.state = { name: "compensating", decision };
    this.deadline.start();
    // One commit decides a race with a cancel: either the task completes, or its reason for stopping is stored.
    const completes = ending.as === "completed";
    await fencedCommit(this, (task, now) =>
      completes && !task.ending ? concluded(task, now) : stop(task, now, ending),
    );
    for (const { run } of this.compensations.toSorted((a, b) => b.order - a.order)) {
      if (this.is("compensating")) await this.calls.perform("effect", run, { begun: true });
    }
    if (this.is("compensating")) this.close(concluded);
  }

  /** Wraps an ending so that it flags the task for an operator if an effect is left uncompensated. */
  private flagIfUncompensated(ending: Transition): Transition {
    return (task, now) => {
      const step = ending(task, now);
      return step?.task.outcome !== "completed" && this.journal.owesCompensation ? flagUncompensated(step, now) : step;
    };
  }

  private handOverWith(last: Transition): void {
    if (!this.is("starting", "running", "straying", "completing", "stopping", "compensating")) return;
    // A reason for stopping is stored, since the next run may not find it again.
    const ending = this.stopping ? this.state.decision?.ending : undefined;
    const stopThenLast: Transition = (task, now) => {
      const stopped = (ending && needsRunToStop(task) && stop(task, now, ending)) || { task };
      return andThen(stopped, last(stopped.task, now));
    };
    this.state = { name: "handingOver", last: stopThenLast };
    this.schedule();
  }

  private suspend(): void {
    this.state = { name: "suspending" };
    this.commitLast(this.waits.parking(), () =>
      this.is("suspending") ? this.leave({ name: "suspended" }) : this.drop(),
    );
  }

  private close(last: Transition): void {
    if (this.is("suspending", "suspended", "closing", "closed")) return;
    this.state = { name: "closing", decision: this.state.decision };
    this.commitLast(last, () => this.abandon());
  }

  /** Makes the run's last commit. If the store rejects it, the task fails. */
  private commitLast(last: Transition, done: () => void): void {
    const abandon = () => this.abandon();
    fencedCommit(this, last).then(done, (error) => {
      if (error instanceof Halt || this.hasLeft) return abandon();
      const ending = endingForError(this, error);
      const failed = this.flagIfUncompensated((task, now) => end(task, now, ending));
      return fencedCommit(this, failed).then(abandon, abandon);
    });
  }

  private leave(state: State): void {
    const held = !this.hasLeft;
    this.state = state;
    if (!held) return;
    this.scope.setActive(false);
    this.engine.watchers.remove(this);
    this.events.left();
  }
}
