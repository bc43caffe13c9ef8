import type { JsonObject } from "../../protocol/types.js";
import type { Approval } from "../../store/approvals.js";
import type { Wait } from "../../store/task-record.js";
import { park } from "../machine/lease.js";
import type { Status, Transition } from "../machine/step.js";
import { never } from "./calls.js";
import type { Run } from "./run.js";

export interface Waiting {
  wait: Wait;
  /** The status message. */
  text?: string;
  /** Goes under `metadata.legate`. */
  legate?: JsonObject;
  approval?: Approval;
  /** For a time: called if it comes while the handler is still running. */
  fire?(): void;
}

/** What the handler is waiting for. When nothing else is in flight, the task parks on all of it. */
export class Waits {
  private list: Waiting[] = [];
  /** How many of the list were there when a stored result was last handed back. */
  private stale = 0;
  private readonly inputs: number | undefined;

  constructor(private readonly run: Run) {
    this.inputs = run.task.inputs;
  }

  get any(): boolean {
    return this.list.length > 0;
  }

  /** Never settles: what it waits for is found in the journal by a later run. */
  add(waiting: Waiting): Promise<never> {
    this.list.push(waiting);
    if (waiting.fire) this.run.engine.scheduler.wakeAt(waiting.wait.until);
    this.run.calls.changed();
    return never();
  }

  /** Resolves at a time, if the run lasts that long. */
  until(slot: string, until: number): Promise<void> {
    if (until <= this.run.engine.clock.now()) return Promise.resolve();
    return new Promise((fire) => void this.add({ wait: { kind: "time", slot, until }, fire }));
  }

  /** The deadline that an earlier run gave this wait, or a new one. Waking for something else does not extend it. */
  deadline(slot: string, after: number): number {
    return this.run.task.waits?.find((wait) => wait.slot === slot)?.until ?? this.run.engine.clock.now() + after;
  }

  /** The handler moved on. What it waited for until now may have lost a race, so newer questions come first. */
  passed(): void {
    this.stale = this.list.length;
  }

  tick(now: number): number {
    let next = Number.POSITIVE_INFINITY;
    if (!this.any || !this.run.open) return next;
    this.list = this.list.filter(({ wait, fire }) => {
      if (fire && wait.until <= now) return void fire();
      if (fire) next = Math.min(next, wait.until);
      return true;
    });
    return next;
  }

  parking(): Transition {
    const list = [...this.list.slice(this.stale), ...this.list.slice(0, this.stale)];
    const parking = {
      waits: list.map(({ wait }) => wait),
      approvals: list.flatMap(({ approval }) => approval ?? []),
      status: statusOf(list),
      inputs: this.inputs,
    };
    return (task, now) => park(task, now, parking);
  }
}

/** A task that waits only for a time, or for an outside system, stays WORKING. */
function statusOf(list: Waiting[]): Status | undefined {
  const question = list.find(({ wait }) => wait.kind === "answer");
  const shown = question ?? list.find(({ wait }) => wait.kind !== "time");
  if (!shown) return undefined;
  return {
    state: question ? "TASK_STATE_INPUT_REQUIRED" : "TASK_STATE_AUTH_REQUIRED",
    text: shown.text,
    // The first of each kind is the one that is named.
    legate: list.some(({ legate }) => legate)
      ? Object.assign({}, ...list.map(({ legate }) => legate).reverse())
      : undefined,
  };
}
