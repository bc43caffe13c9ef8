import type { JsonObject, Part } from "../../protocol/types.js";
import type { Approval } from "../../store/approvals.js";
import type { Wait } from "../../store/task-record.js";
import { questionOf } from "../machine/inputs.js";
import { park, withdraw } from "../machine/lease.js";
import type { Status, Transition } from "../machine/step.js";
import { CallPromise } from "./call-promise.js";
import { handled, never } from "./halt.js";
import type { Run } from "./run.js";

export interface Waiting {
  wait: Wait;
  /** The name of the handler's call, if the wait ends when that loses a race. */
  call?: string | undefined;
  /** The status message. */
  text?: string;
  /** The status message as a peer gave it. With these, even a wait for a time is shown, as AUTH_REQUIRED. */
  parts?: Part[];
  /** Goes under `metadata.legate`. */
  legate?: JsonObject;
  approval?: Approval;
  /** For a time: called if it comes while the handler is still running. */
  fire?(): void;
}

/** `round` is the number of results that the handler had been given when it began to wait. */
type Listed = Waiting & { round: number; withdrawn?: true };

/** What the handler is waiting for. When nothing else is in flight, the task parks on all of it. */
export class Waits {
  private list: Listed[] = [];
  private round = 0;
  private promises: Map<string, CallPromise<unknown>> | undefined;
  /** Lets a call go on that was held back because it had lost. */
  private resumes: Map<string, () => void> | undefined;

  constructor(private readonly run: Run) {}

  get any(): boolean {
    return this.list.some((waiting) => !this.isLost(waiting));
  }

  /** The promise that the handler gets for a named call. */
  promise<T>(name: string, call: Promise<T>): Promise<T> {
    const promise = CallPromise.following(call, () => {
      this.resumes?.get(name)?.();
      this.run.calls.changed();
    });
    this.promises ??= new Map();
    this.promises.set(name, promise);
    return promise;
  }

  /** Resolves at once, unless the call has lost a race: then only if the handler comes back to it. */
  async wanted(call: string): Promise<void> {
    while (this.isLost({ call })) {
      await new Promise<void>((resume) => {
        this.resumes ??= new Map();
        this.resumes.set(call, resume);
      });
    }
  }

  /** Never settles: what it waits for is found in the journal by a later run. */
  add(waiting: Waiting): Promise<never> {
    this.list.push({ ...waiting, round: this.round });
    const { clock, scheduler } = this.run.engine;
    if (waiting.fire && waiting.wait.until > clock.now()) scheduler.wakeAt(waiting.wait.until);
    this.run.calls.changed();
    return never();
  }

  remove(waits: readonly Waiting[]): void {
    this.list = this.list.filter((listed) => !waits.some(({ wait }) => wait === listed.wait));
  }

  /** Resolves at a time, if the run lasts that long. */
  until(call: string, slot: string, until: number): Promise<void> {
    return new Promise((fire) => void this.add({ wait: { kind: "time", slot, until }, call, fire }));
  }

  /** The deadline that an earlier run gave this wait, or a new one. Waking for something else does not extend it. */
  deadline(slot: string, after: number): number {
    return this.run.task.waits?.find((wait) => wait.slot === slot)?.until ?? this.run.engine.clock.now() + after;
  }

  /** The handler moved on. What it waited for until now may have lost a race unseen, so newer questions come first. */
  passed(): void {
    this.round++;
  }

  /** Fires the timers that are due, earliest first, however late this run is. Says whether there were any. */
  fire(): boolean {
    if (this.list.length === 0 || !this.run.open) return false;
    const now = this.run.engine.clock.now();
    const isDue = ({ wait, fire }: Waiting) => fire !== undefined && wait.until <= now;
    const due = this.list.filter(isDue).sort((a, b) => a.wait.until - b.wait.until);
    this.list = this.list.filter((waiting) => !isDue(waiting));
    for (const { fire } of due) fire?.();
    return due.length > 0;
  }

  nextAfter(now: number): number {
    let next = Number.POSITIVE_INFINITY;
    for (const { wait, fire } of this.list) if (fire && wait.until > now) next = Math.min(next, wait.until);
    return next;
  }

  /** An approval or a credential that lost a race is withdrawn at once, or it could still start its effect. */
  withdrawLost(): void {
    for (const waiting of this.list) {
      const { kind, slot } = waiting.wait;
      if (kind === "time" || kind === "answer" || waiting.withdrawn || !this.isLost(waiting)) continue;
      waiting.withdrawn = true;
      handled(this.run.commit((task) => withdraw(task, slot)));
    }
  }

  /** `inputs` is the task's count of them when this run began. */
  parking(inputs: number | undefined): Transition {
    const isQuestion = ({ wait }: Waiting) => Number(wait.kind === "answer");
    // A question that stayed on show while the task looked at a peer is still the one that the caller will answer.
    const isAsked = ({ wait }: Waiting) => Number(wait.slot === questionOf(this.run.task));
    const list = this.list
      .filter((waiting) => !this.isLost(waiting))
      .sort((a, b) => isAsked(b) - isAsked(a) || b.round - a.round || isQuestion(b) - isQuestion(a));
    const parking = {
      waits: list.map(({ wait }) => wait),
      approvals: list.flatMap(({ approval }) => approval ?? []),
      status: statusOf(list),
      inputs,
    };
    return (task, now) => park(task, now, parking);
  }

  private isLost({ call }: Pick<Waiting, "call">): boolean {
    return call !== undefined && this.promises?.get(call)?.lost === true;
  }
}

/** A task that waits only for a time, or for an outside system, stays WORKING. */
function statusOf(list: Waiting[]): Status | undefined {
  const shown = list.find(({ wait, parts }) => wait.kind !== "time" || parts);
  if (!shown) return undefined;
  return {
    state: shown.wait.kind === "answer" ? "TASK_STATE_INPUT_REQUIRED" : "TASK_STATE_AUTH_REQUIRED",
    text: shown.text,
    parts: shown.parts,
    // The first of each kind is the one that is named.
    legate: list.some(({ legate }) => legate)
      ? Object.assign({}, ...list.map(({ legate }) => legate).reverse())
      : undefined,
  };
}
