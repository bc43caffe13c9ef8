import type { Operation } from "../protocol/operations.js";
import type { InboundCall } from "./inbound-call.js";
import { type MemoryReservation, SMALL_BYTES } from "./memory-budget.js";

/** How long a large response may go unread before its connection is closed. */
export const STALL_MS = 60_000;

/** Charges one call's large bodies to the node's memory budget, and makes a caller with too much unread wait. */
export class CallMemory {
  private reservation: MemoryReservation | undefined;

  constructor(private readonly call: InboundCall) {}

  /** Waits until `bytes` are available. A call reserves only once, so it must ask for the most that it can need. */
  reserve(bytes: number): Promise<void> | undefined {
    this.reservation ??= this.call.endpoint.memoryBudget?.reserve(this.call.caller, bytes);
    return this.reservation?.ready;
  }

  /** Shrinks the reservation to the body's actual size, and checks a large body against the caller's quota. */
  bodyReceived(bytes: number): void {
    const call = this.call;
    this.reservation?.shrinkTo(bytes);
    if (bytes > SMALL_BYTES && call.isAuthenticated) call.endpoint.admitLargeBody?.(call.session);
  }

  /** Frees the reservation. Call this when the response begins or the call fails. */
  release(): void {
    this.reservation?.release();
    this.reservation = undefined;
  }

  /** Counts a large response as unread until the returned function is called. */
  trackUnread(bytes: number): (() => void) | undefined {
    return bytes > SMALL_BYTES ? this.call.endpoint.memoryBudget?.trackUnread(this.call.caller, bytes) : undefined;
  }

  /** `trackUnread` for a batch of events. A stalled stream is closed only if it blocks its caller's other requests. */
  trackUnreadEvents(bytes: number, channel: { destroy(error: Error): void }): (() => void) | undefined {
    const markRead = this.trackUnread(bytes);
    if (!markRead) return undefined;
    const stallCheck = setInterval(() => {
      if (!this.isOverUnreadLimit) return;
      markRead();
      channel.destroy(new Error("The stream was not being read"));
    }, STALL_MS).unref();
    return () => {
      clearInterval(stallCheck);
      markRead();
    };
  }

  /** Waits if the caller is over its unread limit. Reserving `bytes` makes its waiting requests resume one by one. */
  applyBackpressure(bytes = this.call.endpoint.limits.bodyBytes): Promise<void> | undefined {
    if (this.reservation || !this.isOverUnreadLimit) return undefined;
    return this.reserve(bytes)?.then(() => this.reservation?.shrinkTo(bytes));
  }

  invoke(operation: Operation, json: unknown): Promise<unknown> {
    const call = this.call;
    if (this.reservation) this.releaseOnceStored();
    // A send reserves nothing here: it may wait long for its task, and would block the requests behind it.
    const waiting = this.applyBackpressure(operation.kind === "send" ? 0 : undefined);
    if (waiting) return waiting.then(() => call.invoke(operation, json));
    const answer = call.invoke(operation, json);
    if (operation.kind !== "read") return answer;
    // Concurrent reads all pass the check above. If the caller is over its limit by now, drop the result and read again later.
    return answer.then((result) => this.applyBackpressure()?.then(() => call.invoke(operation, json)) ?? result);
  }

  private get isOverUnreadLimit(): boolean | undefined {
    return this.call.endpoint.memoryBudget?.isOverUnreadLimit(this.call.caller);
  }

  /** The service calls `onLeave` once it has stored the message and starts to wait, so the body is no longer needed. */
  private releaseOnceStored(): void {
    const { onLeave } = this.call;
    this.call.onLeave = (listener) => {
      this.release();
      onLeave(listener);
    };
  }
}
