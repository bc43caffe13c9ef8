import type { JsonObject, Part } from "../../protocol/types.js";
import type { Approval } from "../../store/approvals.js";
import type { TaskRecord, Wait } from "../../store/task-record.js";
import { openQuestion } from "../machine/inputs.js";
import { park, withdrawWait } from "../machine/park.js";
import { slots, TIMED_OUT } from "../machine/slots.js";
import {
  andThen,
  type NewStatus,
  putInJournal,
  type TaskUpdate,
  type Transition,
  withNewResult,
} from "../machine/update.js";
import { isPoll, isTimer, WAIT_KINDS } from "../machine/wait-kinds.js";
import type { Call } from "./call.js";
import type { Calls } from "./calls.js";
import type { RunCore } from "./core.js";
import { markHandled } from "./halt.js";
import type { Journal } from "./journal.js";

/** A wait, with what the task shows while it lasts. */
export interface Waiting {
  wait: Wait;
  /** The status message. */
  text?: string;
  /** The status message as a peer gave it. With these, even a wait for a time is shown, as AUTH_REQUIRED. */
  parts?: Part[];
  /** Goes under `metadata.legate`. */
  legate?: JsonObject;
  approval?: Approval;
  /** The delegation whose peer asks this question. It is not asked while that call has lost a race. */
  askedFor?: Call;
}

/** Code that is blocked until any of its waits is over. */
interface Waiter {
  waitings: readonly Waiting[];
  /** The handler's call, if the waits are withdrawn when that loses a race. */
  call: Call | undefined;
  wake(): void;
}

/** What the handler is waiting for. When nothing else is in flight, the task parks on all of it. */
export class Waits {
  private waiters: Waiter[] = [];
  /** For each call, how many effects had returned when it began to wait. */
  private effectsBefore: WeakMap<Call, number> | undefined;
  private stored: { of: TaskRecord["waits"]; bySlot: Map<string, Wait> } | undefined;

  constructor(private readonly run: RunCore & { journal: Journal; calls: Calls }) {}

  get any(): boolean {
    return this.waiters.length > 0;
  }

  /** Whether the handler waits for something that the task was not waiting for before. */
  get anyNew(): boolean {
    return this.waitings.some(({ wait }) => !this.storedWait(wait.slot));
  }

  /**
   * Resolves when something may have changed, so call this in a loop that checks the journal. An expired timer has been
   * stored in its slot by then. If the run is dropped first, the promise never settles.
   */
  wait(call: Call | undefined, ...waitings: Waiting[]): Promise<void> {
    const { calls, engine } = this.run;
    for (const { wait } of waitings)
      if (isTimer(wait) && wait.until > engine.clock.now()) engine.scheduler.wakeAt(wait.until);
    this.effectsBefore ??= new WeakMap();
    if (call && !this.effectsBefore.has(call)) this.effectsBefore.set(call, calls.effectsReturned);
    this.run.schedule();
    return new Promise((wake) => this.waiters.push({ waitings, call, wake }));
  }

  /**
   * Wakes all code that an input may concern. A call whose question or approval is still open would only wait again, after
   * asking policy once more, so it is left waiting.
   */
  wake(): void {
    const isOpen = ({ wait: { kind, slot } }: Waiting) =>
      (kind === "answer" || kind === "approval") && this.storedWait(slot) !== undefined;
    for (const { wake } of this.take(({ call, waitings }) => !(call && waitings.every(isOpen)))) wake();
  }

  /** The deadline that an earlier run gave this wait, or a new one. Waking for something else does not extend it. */
  deadline(slot: string, after: number): number {
    return this.storedWait(slot)?.until ?? this.run.engine.clock.now() + after;
  }

  /** The time `ms` after a call was first made. It is stored, so a restart does not start the count again. */
  timeout(call: Call, slot: string, ms: number): number {
    const { engine, journal } = this.run;
    if (!(typeof ms === "number" && ms >= 0 && ms < 2 ** 46))
      throw this.run.authoringError(`${call.label} needs its time as a number of milliseconds, not ${String(ms)}`);
    const until = journal.get(slots.until(slot))?.value ?? Math.ceil(engine.clock.now() + ms);
    if (!journal.has(slots.until(slot)) && this.run.is("running")) journal.putInBackground(slots.until(slot), until);
    return until;
  }

  /** The time of the next timer, which is in the past if one is due. */
  get nextTimer(): number {
    return this.waitings.reduce((next, { wait }) => (isTimer(wait) ? Math.min(next, wait.until) : next), Infinity);
  }

  /** Withdraws the waits that have lost a race. Otherwise a late approval could still start its effect. */
  withdrawLost(): void {
    if (!this.waiters.some(({ call }) => call?.lost)) return;
    for (const { waitings, call, wake } of this.take(({ call }) => call?.lost === true)) {
      void call?.untilWanted().then(wake);
      for (const { wait } of waitings) {
        if (wait.kind !== "time" && this.storedWait(wait.slot))
          markHandled(this.run.commit((task, now) => withdrawWait(task, now, wait.slot)));
      }
    }
  }

  /** Stores the timers that are due, earliest first, however late this run is. Returns whether there were any. */
  fireTimers(): boolean {
    if (!this.any || this.run.engine.dryRun) return false;
    const now = this.run.engine.clock.now();
    const dueIn = ({ waitings }: Waiter) => waitings.find(({ wait }) => isTimer(wait) && wait.until <= now)?.wait;
    const due = this.take((waiter) => dueIn(waiter) !== undefined && !this.yieldsToEffect(waiter.call));
    if (due.length === 0) return false;
    const timers = due
      .map((waiter) => ({ wait: dueIn(waiter) as Wait, call: waiter.call }))
      .filter(({ wait }) => !isPoll(wait));
    timers.sort((a, b) => a.wait.until - b.wait.until);
    // Nothing else is released meanwhile, so no effect can begin between a timer's commit and its result.
    void this.run.hold(async () => {
      if (timers.length > 0) await this.storeTimers(timers);
      for (const { wake } of due) wake();
    });
    return true;
  }

  /** The transition that parks the task. The question that the caller sees stays first, and later ones queue behind it. */
  parking(): Transition {
    const { engine, journal, task } = this.run;
    const shown = (openQuestion(task) ?? task.asked)?.slot;
    const places = new Map(task.waits?.map(({ slot }, place) => [slot, place]));
    const rank = ({ wait: { kind, slot } }: Waiting) => (slot === shown ? 0 : kind === "answer" ? 1 : 2);
    const place = ({ wait }: Waiting) => places.get(wait.slot) ?? places.size;
    // A due timer that yields to an effect between two of its tries would wake the task again at once.
    const now = this.run.engine.clock.now();
    const yielding = this.waiters.filter(
      ({ call }) => this.run.calls.effectsInFlight?.size && this.yieldsToEffect(call),
    );
    const overdue = new Set(
      yielding.flatMap(({ waitings }) => waitings).filter(({ wait }) => isTimer(wait) && wait.until <= now),
    );
    const list = this.waitings
      .filter((waiting) => !overdue.has(waiting))
      .sort((a, b) => rank(a) - rank(b) || place(a) - place(b));
    const parking = {
      waits: list.map(({ wait }) => wait),
      approvals: list.flatMap(({ approval }) => approval ?? []),
      status: statusWhileWaiting(list),
      inputs: journal.inputs,
    };
    return (task, now) =>
      park(task, now, {
        ...parking,
        notify: (approval) => engine.notifyApprovers?.("opened", task, approval, now) ?? [],
      });
  }

  /**
   * Whether a due timer must wait. In a race, a timer does not beat an effect that has begun, nor the steps that follow
   * it. An async function hides which calls share a race, so it is enough that the timer or the effect is in any race.
   */
  private yieldsToEffect(call: Call | undefined): boolean {
    const { calls, journal } = this.run;
    if (!call?.racing) return call !== undefined && [...(calls.effectsInFlight ?? [])].some((effect) => effect.racing);
    const follows =
      calls.effectsReturned > (this.effectsBefore?.get(call) ?? 0) && calls.inFlight.read + calls.inFlight.output > 0;
    return calls.inFlight.effect > 0 || Boolean(calls.effectsInFlight?.size) || follows || journal.missesOpenEffect;
  }

  /** Stores nothing if the task has an input that the run has not read, since that input may have beaten the timer. */
  private async storeTimers(timers: { wait: Wait; call: Call | undefined }[]): Promise<void> {
    const { journal } = this.run;
    const { inputs } = journal;
    const storedFor = (call: Call | undefined) => (call?.kind === "sleep" ? undefined : TIMED_OUT);
    let first: number | undefined;
    await this.run.commit((task, now) => {
      first = task.inputs === inputs ? (task.journaled ?? 0) + 1 : undefined;
      if (first === undefined) return undefined;
      return timers.reduce<TaskUpdate>(
        (step, { wait, call }) => {
          // A plain sleep ends the same way every time. Any other timer can change the handler's path.
          const decides = call?.kind !== "sleep" || call.racing;
          const before = decides ? withNewResult(step.task) : step.task;
          const stored = andThen(step, putInJournal(before, wait.slot, storedFor(call)));
          return andThen(stored, withdrawWait(stored.task, now, wait.slot));
        },
        { task },
      );
    });
    if (first === undefined) return;
    for (const [index, { wait, call }] of timers.entries())
      journal.set(wait.slot, { order: first + index, value: storedFor(call) });
  }

  private get waitings(): Waiting[] {
    return this.waiters.flatMap(({ waitings }) => waitings).filter(({ askedFor }) => !askedFor?.lost);
  }

  private take(wanted: (waiter: Waiter) => boolean): Waiter[] {
    const [taken, left]: [Waiter[], Waiter[]] = [[], []];
    for (const waiter of this.waiters) (wanted(waiter) ? taken : left).push(waiter);
    this.waiters = left;
    return taken;
  }

  private storedWait(slot: string): Wait | undefined {
    const { waits } = this.run.task;
    if (this.stored?.of !== waits)
      this.stored = { of: waits, bySlot: new Map(waits?.map((wait) => [wait.slot, wait])) };
    return this.stored?.bySlot.get(slot);
  }
}

/** A task that waits only for a time, or for an outside system, stays WORKING. */
function statusWhileWaiting(list: Waiting[]): NewStatus | undefined {
  const shown = list.find((one) => stateWhile(one) !== "TASK_STATE_WORKING");
  if (!shown) return undefined;
  const { wait, text, parts } = shown;
  const question = wait.kind === "answer" ? wait.id : undefined;
  // The metadata describes the first wait of each kind.
  const named = list.flatMap((one) => (one.legate && (one === shown || one.wait.kind !== "answer") ? one.legate : []));
  if (question) named.push({ question });
  return {
    state: stateWhile(shown),
    text,
    parts,
    question,
    legate: named.length > 0 ? Object.assign({}, ...named.reverse()) : undefined,
  };
}

/** While a peer waits for authorization, this task only polls it, but shows the peer's status. */
const stateWhile = ({ wait, parts }: Waiting) =>
  wait.kind === "time" && parts ? "TASK_STATE_AUTH_REQUIRED" : WAIT_KINDS[wait.kind].state;
