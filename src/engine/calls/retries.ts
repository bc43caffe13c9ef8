/** The `retry` option of a step or an effect: decides whether to try again, and pauses between tries. */
import { setTimeout as sleep } from "node:timers/promises";
import type { RetryOptions } from "../../agent/call-options.js";
import type { Slot } from "../../store/journal.js";
import { backoff } from "../../timing/backoff.js";
import { type Backoff, slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { logFailure } from "../run/failure.js";
import type { Run } from "../run/run.js";
import { requestedDelay } from "./retry-after.js";

/** A pause up to this long is spent in memory. A longer one is a wait, during which the task can park. */
const SHORT_PAUSE_MS = 2000;
/** Pauses stop doubling at this length. */
const MAX_BACKOFF_MS = 3_600_000;

/** The count of tries and the end of the current pause are in the journal, so a later run continues from them. */
export class Retries {
  private readonly slot: Slot<Backoff>;

  /** `of` is the slot that will hold the call's result. */
  constructor(
    private readonly run: Run,
    private readonly call: Call,
    of: string,
    private readonly options: RetryOptions,
  ) {
    this.slot = slots.backoff(of);
  }

  /** Whether a try has failed, in this run or an earlier one. */
  get hasFailed(): boolean {
    return this.run.journal.has(this.slot);
  }

  /** Whether to try again after this error. If so, the try is counted and the next pause begins. */
  async countFailure(error: unknown): Promise<boolean> {
    const { engine, journal, secrets, task } = this.run;
    const { attempts = 3, backoff: base = 500 } = this.options;
    const tries = (journal.get(this.slot)?.value.tries ?? 0) + 1;
    if (tries >= attempts || !(await this.isWorthRetrying(error))) return false;
    const requested = requestedDelay(error);
    if (requested > engine.settings.deadlines.waiting) return false;
    const delay = backoff({ base, max: Math.max(base, MAX_BACKOFF_MS) })(Math.min(tries - 1, 64));
    // Calls that were all told the same time must not all come back at once.
    const pause = Math.ceil(Math.max(delay, requested * (1 + Math.random() / 10)));
    const about = { err: secrets.redactError(error), task: task.id, tries, pause };
    engine.log.debug(about, `${this.call.label} failed, and will be tried again`);
    await journal.put(this.slot, { tries, pause, until: engine.clock.now() + pause });
    return true;
  }

  /** The milliseconds left of the current pause, if it is a long one. Otherwise 0. */
  get longPause(): number {
    const current = this.run.journal.get(this.slot)?.value;
    return current && current.pause > SHORT_PAUSE_MS ? Math.max(0, current.until - this.run.engine.clock.now()) : 0;
  }

  /**
   * Waits out a long pause, and must not be counted as work in flight. It ends early if the task begins to end. With
   * `withdrawable`, the task stops waking for it once the call has lost a race.
   */
  async waitLong({ withdrawable }: { withdrawable: boolean }): Promise<void> {
    const { call, run, slot } = this;
    while (this.longPause > 0 && run.is("running")) {
      const wait = { kind: "time", slot, until: run.engine.clock.now() + this.longPause, polls: true } as const;
      let unregister = () => {};
      await new Promise<void>((wake) => {
        unregister = run.onEnding(wake);
        void run.waits.wait(withdrawable ? call : undefined, { wait }).then(wake);
      });
      unregister();
    }
  }

  /** Waits out a short pause, or a short part of a long one that the task's end has interrupted. */
  async waitShort(signal: AbortSignal): Promise<void> {
    const current = this.run.journal.get(this.slot)?.value;
    const left = current ? Math.min(current.until - this.run.engine.clock.now(), SHORT_PAUSE_MS) : 0;
    if (left > 0) await sleep(left, undefined, { signal }).catch(() => {});
  }

  private async isWorthRetrying(error: unknown): Promise<boolean> {
    try {
      return this.options.when ? await this.options.when(Object(error)) : true;
    } catch (thrown) {
      logFailure(this.run, thrown, `the retry.when of ${this.call.label} failed, so the call is not tried again`);
      return false;
    }
  }
}
