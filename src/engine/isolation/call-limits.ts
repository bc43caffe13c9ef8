/** Enforces the `limit` option of steps and effects, across all tasks in the process. */
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { LimitOptions } from "../../agent/call-options.js";

/** Gives a slot back. Calling it again does nothing. */
export type ReleaseSlot = () => void;

export class CallLimits {
  private readonly limits = new Map<string, Limit>();

  /**
   * Waits for a slot, in order of arrival. When `signal` aborts, the wait resolves to undefined, and a slot that was
   * taken is given back, so that a call that never returns cannot keep it. `giveUp` ends only the wait.
   */
  acquire(options: LimitOptions, signal: AbortSignal, giveUp = signal): Promise<ReleaseSlot | undefined> {
    if (signal.aborted || giveUp.aborted) return Promise.resolve(undefined);
    const limit = this.limits.get(options.key) ?? new Limit(() => this.limits.delete(options.key));
    this.limits.set(options.key, limit);
    return new Promise((resolve) => {
      const released = new AbortController();
      const stopWaiting = () => release();
      const release = () => {
        abortListeners(signal).delete(release);
        abortListeners(giveUp).delete(stopWaiting);
        // The default reason is an error, whose stack trace is slow to capture.
        released.abort(null);
        resolve(undefined);
      };
      abortListeners(signal).add(release);
      abortListeners(giveUp).add(stopWaiting);
      void limit.hold(options, released.signal, () => {
        abortListeners(giveUp).delete(stopWaiting);
        resolve(release);
      });
    });
  }
}

const listenersBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/** Thousands of a task's calls may wait at once, and `addEventListener` compares a new listener with each earlier one. */
function abortListeners(signal: AbortSignal): Set<() => void> {
  const known = listenersBySignal.get(signal);
  if (known) return known;
  const listeners = new Set<() => void>();
  listenersBySignal.set(signal, listeners);
  signal.addEventListener("abort", () => {
    for (const listener of listeners) listener();
  });
  return listeners;
}

/** The slots and the rate of one key. The lowest numbers hold, so that one call cannot lift the limit of another. */
class Limit {
  private readonly slots = pLimit(Infinity);
  /** Lets one call at a time wait for `nextStart`, so that a call that gives up uses none of the rate. */
  private readonly starts = pLimit(1);
  private perSecond = Infinity;
  private nextStart = 0;
  private users = 0;

  /** `forget` is called once the limit has no state left that a new one would lack. */
  constructor(private readonly forget: () => void) {}

  /** Takes a slot, calls `granted`, and keeps the slot until `released` aborts. */
  async hold(
    { concurrency = Infinity, perSecond = Infinity }: LimitOptions,
    released: AbortSignal,
    granted: () => void,
  ) {
    this.users++;
    this.slots.concurrency = Math.min(this.slots.concurrency, concurrency);
    this.perSecond = Math.min(this.perSecond, perSecond);
    await this.slots(async () => {
      if (this.perSecond < Infinity) await this.starts(() => this.takeStart(released));
      if (released.aborted) return;
      await new Promise((resolve) => {
        released.addEventListener("abort", resolve);
        granted();
      });
    });
    const untilNextStart = this.nextStart - performance.now();
    if (untilNextStart > 0) await sleep(untilNextStart, undefined, { ref: false });
    if (--this.users === 0) this.forget();
  }

  private async takeStart(signal: AbortSignal): Promise<void> {
    // A timer can fire slightly early, so the time is checked again.
    while (!signal.aborted && performance.now() < this.nextStart)
      await sleep(this.nextStart - performance.now(), undefined, { signal }).catch(() => {});
    if (!signal.aborted) this.nextStart = performance.now() + 1000 / this.perSecond;
  }
}
