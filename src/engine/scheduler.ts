import type { TaskRecord } from "../store/task-record.js";
import { AutoPause, describeCapability } from "./auto-pause.js";
import { startQueued } from "./conversation/queue.js";
import { DueTasks } from "./isolation/due-tasks.js";
import { describeCrash, recover } from "./machine/crashes.js";
import { resetDueTime } from "./machine/lease.js";
import type { Transition } from "./machine/update.js";
import type { NodeContext } from "./options.js";
import type { Runner } from "./runner.js";
import type { Streams } from "./watch/streams.js";

const BATCH = 256;
const TOPIC = "due";
/** Runs that end within this time of each other trigger a single pass. */
const REFILL_MS = 10;

/** Looks for work in passes, one at a time: due tasks, the tasks of dead nodes, and expired deadlines. */
export class Scheduler {
  private timer: NodeJS.Timeout | undefined;
  /** When the timer fires, by the engine's clock. */
  private wakeTime = Number.POSITIVE_INFINITY;
  /** The time of the last pass, to detect a clock that was set back. Infinite at first, so the first pass checks too. */
  private lastTime = Number.POSITIVE_INFINITY;
  private lastSweep = Number.NEGATIVE_INFINITY;
  /** Whether capacity has been freed since the last pass. */
  private freed = false;
  private passes: Promise<void> = Promise.resolve();
  private stopped = false;

  private readonly due: DueTasks;
  private readonly autoPause: AutoPause;

  constructor(
    private readonly engine: NodeContext,
    private readonly runner: Runner,
    private readonly streams: Streams,
  ) {
    const capability = describeCapability(engine.agent);
    this.due = new DueTasks(engine, runner, capability);
    this.autoPause = new AutoPause(engine, capability);
    engine.store.database.signals.subscribe(TOPIC, (agent) => {
      if (agent === engine.agent.name) this.wakeAt(0);
    });
  }

  /** Resumes the paused tasks that this node's code may have fixed, then starts the due tasks. */
  async start(): Promise<void> {
    await this.autoPause.resumeAtStart().catch((err) => this.engine.log.warn({ err }, "could not resume paused tasks"));
    await this.pass();
  }

  /** Runs a pass once the current one has finished. With `sweep`, it includes the checks made once per poll interval. */
  pass({ sweep = false } = {}): Promise<void> {
    if (sweep) this.lastSweep = Number.NEGATIVE_INFINITY;
    this.passes = this.passes
      .then(() => this.findWork())
      .catch((err) => this.engine.log.warn({ err }, "could not look for work"));
    return this.passes;
  }

  /** Ensures that a pass runs no later than `time`. */
  wakeAt(time: number): void {
    if (time >= this.wakeTime || this.stopped) return;
    clearTimeout(this.timer);
    this.wakeTime = time;
    const delay = Math.min(time - this.engine.clock.now(), this.engine.settings.cluster.poll);
    this.timer = setTimeout(() => void this.pass(), Math.max(delay, 0)).unref();
  }

  /** Called when a commit leaves an unfinished task without a lease. If the task is due, all nodes are notified. */
  onTaskReleased(task: TaskRecord): void {
    const dueAt = task.dueAt ?? 0;
    this.wakeAt(dueAt);
    if (dueAt > this.engine.clock.now()) return;
    this.due.add(task);
    this.engine.store.database.signals.publish(TOPIC, task.agent);
  }

  /** Makes the next queued task of a conversation due. If this fails, or the process dies first, a sweep does it. */
  advanceQueue(task: TaskRecord): void {
    if (this.stopped) return;
    this.passes = this.passes
      .then(() => startQueued(this.engine, task))
      .catch((err) => this.engine.log.warn({ err }, "could not start a conversation's next task"));
  }

  capacityFreed(): void {
    if (!this.due.hasBacklog) return;
    this.freed = true;
    this.wakeAt(this.engine.clock.now() + REFILL_MS);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.timer);
    await this.passes;
  }

  private async findWork(): Promise<void> {
    if (this.stopped) return;
    const { clock, settings, store } = this.engine;
    const now = clock.now();
    this.wakeTime = Number.POSITIVE_INFINITY;
    this.wakeAt(Math.min(now + settings.cluster.poll, this.runner.tick(now)));
    if (now < this.lastTime) await this.resetFutureDueTimes(now);
    this.lastTime = now;
    if (performance.now() - this.lastSweep >= settings.cluster.poll * 0.9) {
      this.lastSweep = performance.now();
      await this.sweep();
      // Other nodes, and other agents in this process, free capacity without notifying this scheduler.
      this.freed = true;
    }
    if (this.freed) this.due.retryBlocked();
    this.freed = false;
    if (await this.due.startRound()) this.wakeAt(0);
    this.wakeAt((await store.work.nextDue(now)) ?? Number.POSITIVE_INFINITY);
  }

  /** After the clock is set back, tasks that were ready to run have a due time in the future. This makes them due now. */
  private async resetFutureDueTimes(now: number): Promise<void> {
    const { agent, ledger, store } = this.engine;
    const ahead = await store.work.ahead(agent.name, now, BATCH);
    const ready = ahead.filter((task) => resetDueTime(task, now));
    await Promise.all(ready.map((known) => ledger.change(known, (task) => resetDueTime(task, now))));
    if (ahead.length === BATCH && ready.length > 0) await this.resetFutureDueTimes(now);
  }

  /** The periodic checks, for changes that are never signalled and for signals that were lost. */
  private async sweep(): Promise<void> {
    const { gate, lease, store, watchers } = this.engine;
    await watchers.poll();
    // Not awaited: a slow token issuer must not delay scheduling.
    this.streams
      .recheckCredentials(gate.isValid)
      .catch((err) => this.engine.log.warn({ err }, "could not check streams' credentials"));

    await lease.evictOthers();
    this.due.share = await store.work.share(lease.node);
    this.runner.counts.otherNodes = (this.due.share?.of ?? 1) - 1;
    await this.recoverOrphans();
    await store.chunks.dropUnused();
    await startQueued(this.engine);
    await this.autoPause.matchVersions({ backlog: this.due.hasBacklog });
  }

  /** Recovers the tasks of dead nodes, node by node, since crash detection depends on which tasks ran together. */
  private async recoverOrphans(): Promise<void> {
    const { agent, ledger, store } = this.engine;
    const all = await store.work.orphans(agent.name);
    for (const node of new Set(all.map((task) => task.node as string))) {
      const orphans = all.filter((task) => task.node === node);
      const crash = describeCrash(node, orphans);
      const recovery: Transition = (task, now) => recover(task, now, crash, this.engine);
      await Promise.all(orphans.map((known) => ledger.change(known, recovery)));
    }
  }
}
