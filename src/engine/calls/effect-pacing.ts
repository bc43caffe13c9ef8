/** Decides whether an effect is tried again, and when each attempt may begin, from its `retry` and `limit` options. */
import { setTimeout as sleep } from "node:timers/promises";
import { type EffectOptions, EffectRefused } from "../../agent/effect.js";
import type { ReleaseSlot } from "../isolation/call-limits.js";
import { slots } from "../machine/slots.js";
import type { Call } from "../run/call.js";
import { Halt } from "../run/halt.js";
import type { Run } from "../run/run.js";
import { RETRY_MS } from "./compensation.js";
import { Retries } from "./retries.js";

export const NO_SLOT: ReleaseSlot = () => {};

/** Its methods are called from inside the effect's `calls.perform`. */
export class EffectPacing {
  private readonly retries: Retries | undefined;

  constructor(
    private readonly run: Run,
    private readonly call: Call,
    private readonly options: Pick<EffectOptions<unknown, unknown>, "idempotent" | "retry" | "limit">,
  ) {
    this.retries = options.retry && new Retries(run, call, slots.effect(call.name), options.retry);
  }

  /** Whether an attempt may have to wait for `waitUntilAllowed`. */
  get mayWait(): boolean {
    return this.options.limit !== undefined || this.retries?.hasFailed === true;
  }

  /** Whether to try again after this error. Without `retry`, an idempotent effect gets a few quick tries in each run. */
  async retriesAfter(error: unknown, failuresInRun: number): Promise<boolean> {
    const isRefusal = error instanceof EffectRefused;
    if (isRefusal ? error.retryAfter === undefined : !this.options.idempotent) return false;
    if (this.retries) return this.retries.countFailure(error);
    if (isRefusal || failuresInRun > RETRY_MS.length) return false;
    return sleep(RETRY_MS[failuresInRun - 1], true);
  }

  /** Waits out the pause and takes a slot. Returns undefined if the task is ending, and the attempt is not to be made. */
  waitUntilAllowed({ inDoubt }: { inDoubt: boolean }): Promise<ReleaseSlot | undefined> {
    return inDoubt ? this.waitInDoubt() : this.waitUnstarted();
  }

  /** An earlier attempt may have taken effect, so the next one is made even if the task is ending or a race is lost. */
  private async waitInDoubt(): Promise<ReleaseSlot> {
    const { retries, run } = this;
    const { limit } = this.options;
    const { signal } = run.effectAbort;
    if (retries) await run.calls.recount("effect", undefined, () => retries.waitLong({ withdrawable: false }));
    await retries?.waitShort(signal);
    const release = limit ? await run.engine.callLimits.acquire(limit, signal) : NO_SLOT;
    if (!release) throw new Halt();
    return release;
  }

  /** Nothing has happened yet, so meanwhile a timer can win a race, and a cancel or a hand-over need not wait. */
  private async waitUnstarted(): Promise<ReleaseSlot | undefined> {
    const { call, retries, run } = this;
    const { calls, journal } = run;
    calls.effectsInFlight?.delete(call);
    for (;;) {
      await calls.recount("effect", undefined, async () => {
        await retries?.waitLong({ withdrawable: true });
        await call.untilWanted();
        if (!run.stopping) await journal.whenAllReached(call.label);
      });
      if (!run.is("running", "completing", "stopping")) throw new Halt();
      if (run.stopping || retries?.longPause) return undefined;
      const release = await calls.recount("effect", "read", () => this.takeSlot());
      if (release && !call.lost && run.is("running", "completing")) {
        calls.effectsInFlight?.add(call);
        return release;
      }
      release?.();
    }
  }

  private async takeSlot(): Promise<ReleaseSlot | undefined> {
    const { cancellation, effectAbort, engine, queue } = this.run;
    const { limit } = this.options;
    await this.retries?.waitShort(cancellation.signal);
    const release = limit ? await engine.callLimits.acquire(limit, effectAbort.signal, cancellation.signal) : NO_SLOT;
    // A result that came meanwhile may make the call lose a race.
    if (release) await queue.last();
    return release;
  }
}
