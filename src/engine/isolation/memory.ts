/** The budget for the memory that tasks' input and journals take in this process. */
import { getHeapStatistics } from "node:v8";
import { A2AError } from "../../protocol/errors.js";
import type { Principal } from "../../store/audit-record.js";

/** A task or a message of up to this size is not counted, and never waits for memory. */
export const UNCOUNTED_BYTES = 8 * 1024;
/** The default budget is this fraction of the heap's limit. */
const HEAP_FRACTION = 1 / 16;
/** Its owner's messages may bring one task to this size. A run or a read holds all of it, so no queue would help. */
export const MAX_TASK_BYTES = getHeapStatistics().heap_size_limit / 4;

/** Anyone can be a new anonymous owner, so those all count as one caller. */
export const callerKey = ({ anonymous, owner }: Principal): string => (anonymous ? "" : owner);

/**
 * Bytes, of which each caller has a share of half. So that the largest request can run, a few callers at a time may
 * pass their share, by one item each. What they hold beyond it takes nothing from the others.
 */
class Pool {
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
  readonly runs: Pool;
  /** A send keeps its message until it is answered, also while its task is queued or parked. Mostly a run shares it. */
  private readonly sends: Pool;
  /** Whether a stored task waits for other callers to free memory. New tasks then queue behind it. */
  private contended = false;

  constructor(budget = Math.floor(getHeapStatistics().heap_size_limit * HEAP_FRACTION)) {
    this.runs = new Pool(budget, 1);
    this.sends = new Pool(budget, 2);
  }

  /** Whether a run of this size may start. `inTurn` says that the scheduler chose it. */
  admitsRun(caller: string, bytes: number, inTurn: boolean): boolean {
    if (bytes <= UNCOUNTED_BYTES) return true;
    if (this.runs.isOverShare(caller) || (this.contended && !inTurn)) return false;
    this.contended = !this.runs.fits(caller, bytes);
    return !this.contended;
  }

  /** Throws if the caller is over its share. */
  checkShare(principal: Principal): void {
    const caller = callerKey(principal);
    if (this.runs.isOverShare(caller) || this.sends.isOverShare(caller)) throw overShare();
  }

  /** Counts a send's message until the returned function is first called, or throws the refusal. */
  holdSend(principal: Principal, bytes: number): (() => void) | undefined {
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

const RETRY = { "retry-after": "1" };

function overShare(): A2AError {
  const message =
    "This caller's unfinished work takes its whole share of the server's memory (limits.runningBytes). Try again when some has finished";
  const metadata = { quota: "caller.runningBytes", retryAfter: "1" };
  return new A2AError("RATE_LIMITED", message, { metadata, headers: RETRY });
}

function outOfMemory(): A2AError {
  const message = "Too many large messages are waiting for their answers (limits.runningBytes). Try again shortly";
  return new A2AError("UNAVAILABLE", message, { headers: RETRY });
}
