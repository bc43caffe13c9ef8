/** Limits the memory that large request and response bodies use on a node, and shares it fairly between callers. */
import { brieflyUnavailable } from "../protocol/errors.js";

/** A body up to this size is not counted against the budget, so it never waits. */
export const SMALL_BYTES = 64 * 1024;
/** One caller may use 1/SHARES of the budget, which is raised if needed so that the largest body fits in a share. */
const SHARES = 3;
const WAIT_MS = 30_000;
/** A reservation expires this long after its body has arrived, so that a slow handler does not block other uploads. */
const HOLD_MS = 5000;

export interface MemoryBudgetOptions {
  bodyBytes: number;
  inFlightBytes: number;
  waitMs?: number;
  stayMs?: number;
}

export interface MemoryReservation {
  /** Resolves when the memory is reserved. Rejects with UNAVAILABLE if the wait times out. */
  ready: Promise<void>;
  /** Shrinks the reservation to the body's actual size, and starts its expiry timer. */
  shrinkTo(bytes: number): void;
  /** Frees the memory, or stops waiting for it. */
  release(): void;
}

interface PendingReservation {
  bytes: number;
  grant(): void;
}

interface CallerUsage {
  held: number;
  /** Response bytes that the caller has not read yet. They block only this caller. */
  unread: number;
  waiting: Set<PendingReservation>;
}

/** A request reserves its maximum size in one step, so two requests cannot deadlock on partial reservations. */
export class MemoryBudget {
  readonly #total: number;
  readonly #waitMs: number;
  readonly #stayMs: number;
  /** By caller, in round-robin order. */
  readonly #accounts = new Map<string, CallerUsage>();
  #held = 0;
  #full = false;

  constructor({ bodyBytes, inFlightBytes, waitMs = WAIT_MS, stayMs = HOLD_MS }: MemoryBudgetOptions) {
    this.#total = Math.max(inFlightBytes, SHARES * bodyBytes);
    this.#waitMs = waitMs;
    this.#stayMs = stayMs;
  }

  reserve(caller: string, bytes: number): MemoryReservation {
    const account = this.#getAccount(caller);
    let held = 0;
    let timer: NodeJS.Timeout;
    let waiter: PendingReservation;
    const hold = (now: number) => {
      account.held += now - held;
      this.#held += now - held;
      held = now;
    };
    const release = () => {
      clearTimeout(timer);
      account.waiting.delete(waiter);
      hold(0);
      this.#grantWaiting();
    };
    const ready = new Promise<void>((resolve, reject) => {
      timer = setTimeout(() => {
        release();
        reject(budgetExhausted());
      }, this.#waitMs).unref();
      const grant = () => {
        clearTimeout(timer);
        hold(bytes);
        resolve();
      };
      waiter = { bytes, grant };
      account.waiting.add(waiter);
    });
    const shrinkTo = (size: number) => {
      timer = setTimeout(release, this.#stayMs).unref();
      hold(Math.min(size, held));
      this.#grantWaiting();
    };
    this.#grantWaiting();
    return { ready, shrinkTo, release };
  }

  /** Counts a response as unread until the returned function is called. Calling it again has no effect. */
  trackUnread(caller: string, bytes: number): () => void {
    const account = this.#getAccount(caller);
    // Cap the count: one response can exceed the whole budget, and must not block its caller while it downloads.
    let unread = Math.min(bytes, Math.floor(this.#total / 2));
    account.unread += unread;
    return () => {
      account.unread -= unread;
      unread = 0;
      this.#grantWaiting();
    };
  }

  /** Whether a caller has so many unread bytes that its new requests must wait. */
  isOverUnreadLimit(caller: string): boolean {
    return (this.#accounts.get(caller)?.unread ?? 0) > this.#total;
  }

  /** Whether a request is waiting because other callers have used up the budget. */
  get isFull(): boolean {
    return this.#full;
  }

  #getAccount(caller: string): CallerUsage {
    const account = this.#accounts.get(caller) ?? { held: 0, unread: 0, waiting: new Set() };
    this.#accounts.set(caller, account);
    return account;
  }

  /** Round-robin between callers. A request blocked only by the total limit keeps its place, to avoid starvation. */
  #grantWaiting(): void {
    this.#full = false;
    for (const [caller, account] of this.#accounts) {
      const [next] = account.waiting;
      if (!next && account.held + account.unread === 0) this.#accounts.delete(caller);
      if (!next || account.held + next.bytes > this.#total / SHARES || this.isOverUnreadLimit(caller)) continue;
      this.#full = this.#held + next.bytes > this.#total;
      if (this.#full) return;
      account.waiting.delete(next);
      next.grant();
      this.#accounts.delete(caller);
      this.#accounts.set(caller, account);
    }
  }
}

const budgetExhausted = () =>
  brieflyUnavailable(
    "Too many large requests or unread answers are in flight (limits.inFlightBytes). Try again shortly",
  );
