/** Limits the memory that tasks' messages and journals use in this process, so that no caller can exhaust the heap. */
import { getHeapStatistics } from "node:v8";
import { A2AError, brieflyUnavailable } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";

/** A task or a message of up to this size is not counted, and never waits for memory. */
export const UNCOUNTED_BYTES = 8 * 1024;
const HEAP_FRACTION = 1 / 16;
/** Follow-up messages may grow a task to this size. A run or a read loads the whole task, so queueing would not help. */
export const MAX_TASK_BYTES = getHeapStatistics().heap_size_limit / 4;

/** All anonymous owners count as one caller, since anyone can create more of them. */
export const callerKey = ({ anonymous, owner }: Principal): string => (anonymous ? "" : owner);

/**
 * A budget of bytes, of which each caller may use half. So that a request larger than that can still run, up to
 * `maxCallersOver` callers may exceed their share by one item each. The excess is not charged to the budget.
 */
class BytePool {
  private readonly held = new Map<string, number>();
  private readonly share: number;
  private withinShares = 0;
  private callersOver = 0;

  constructor(
    private readonly budget: number,
    private readonly maxCallersOver: number,
  ) {
    this.share = budget / 2;
  }

  isOverShare(caller: string): boolean {
    return (this.held.get(caller) ?? 0) > this.share;
  }

  fits(caller: string, bytes: number): boolean {
    if ((this.held.get(caller) ?? 0) + bytes <= this.share) return this.withinShares + bytes <= this.budget;
    return !this.isOverShare(caller) && this.callersOver < this.maxCallersOver;
  }

  /** Negative bytes are released. */
  add(caller: string, bytes: number): void {
    const before = this.held.get(caller) ?? 0;
    const after = before + bytes;
    this.withinShares += Math.min(after, this.share) - Math.min(before, this.share);
    this.callersOver += Number(after > this.share) - Number(before > this.share);
    if (after > 0) this.held.set(caller, after);
    else this.held.delete(caller);
  }
}

export class HandlerMemory {
  readonly runs: BytePool;
  /** The messages that open send requests hold, even while their task is queued or parked. A run usually shares them. */
  private readonly sends: BytePool;
  /** Whether a due task is waiting for other callers to free memory. New tasks then queue behind it. */
  private contended = false;

  constructor(budget = Math.floor(getHeapStatistics().heap_size_limit * HEAP_FRACTION)) {
    this.runs = new BytePool(budget, 1);
    this.sends = new BytePool(budget, 2);
  }

  /** Whether a run of this size may start. `scheduled` means that the scheduler picked it, so it jumps no queue. */
  admitsRun(caller: string, bytes: number, scheduled: boolean): boolean {
    if (bytes <= UNCOUNTED_BYTES) return true;
    if (this.runs.isOverShare(caller) || (this.contended && !scheduled)) return false;
    this.contended = !this.runs.fits(caller, bytes);
    return !this.contended;
  }

  checkShare(principal: Principal): void {
    const caller = callerKey(principal);
    if (this.runs.isOverShare(caller) || this.sends.isOverShare(caller)) throw overShare();
  }

  /** Reserves memory for a send's message, or throws. Returns an idempotent function that releases it. */
  reserveSend(principal: Principal, bytes: number): (() => void) | undefined {
    if (bytes <= UNCOUNTED_BYTES) return undefined;
    const caller = callerKey(principal);
    this.checkShare(principal);
    if (!this.sends.fits(caller, bytes)) throw outOfMemory();
    let held = bytes;
    this.sends.add(caller, held);
    return () => {
      this.sends.add(caller, -held);
      held = 0;
    };
  }
}

function overShare(): A2AError {
  const message =
    "This caller's unfinished work takes its whole share of the server's memory (limits.runningBytes). Try again when some has finished";
  const metadata = { quota: "caller.runningBytes", retryAfter: "1" };
  return new A2AError("RATE_LIMITED", message, { metadata, headers: { "retry-after": "1" } });
}

const outOfMemory = () =>
  brieflyUnavailable("Too many large messages are waiting for a response (limits.runningBytes). Try again shortly");
