/** The memory that large requests and answers may take on a node, shared out between callers. */
import { A2AError } from "../protocol/errors.js";

/** A body or an answer of up to this size needs no room, so it never waits. */
export const SMALL_BYTES = 64 * 1024;
/** One caller gets one of this many shares, and the largest body fits in it. */
const SHARES = 3;
const WAIT_MS = 30_000;
/** For a body that is not seen to be stored, as one for a reply. A slow handler must not keep the next one out. */
const STAY_MS = 5000;

export interface RoomOptions {
  bodyBytes: number;
  inFlightBytes: number;
  waitMs?: number;
  stayMs?: number;
}

/** One request's part of the room. */
export interface Place {
  /** Settles when the bytes may be read. Rejects with UNAVAILABLE after too long a wait. */
  ready: Promise<void>;
  /** The body is in, and has this size. The rest is given back now, and all of it shortly. */
  arrived(bytes: number): void;
  /** Gives the room back, or stops waiting for it. */
  leave(): void;
}

interface Waiter {
  bytes: number;
  enter(): void;
}

interface Account {
  held: number;
  /** The bytes of answers that the caller has yet to read. They hold up no one else. */
  unread: number;
  waiting: Set<Waiter>;
}

/** A request takes all that it may need at once, so no two can each hold what the other waits for. */
export class Room {
  readonly #total: number;
  readonly #waitMs: number;
  readonly #stayMs: number;
  /** In the order of their turns. */
  readonly #accounts = new Map<string, Account>();
  #held = 0;
  #full = false;

  constructor({ bodyBytes, inFlightBytes, waitMs = WAIT_MS, stayMs = STAY_MS }: RoomOptions) {
    this.#total = Math.max(inFlightBytes, SHARES * bodyBytes);
    this.#waitMs = waitMs;
    this.#stayMs = stayMs;
  }

  take(caller: string, bytes: number): Place {
    const account = this.#accountOf(caller);
    let held = 0;
    let timer: NodeJS.Timeout;
    let waiter: Waiter;
    const hold = (now: number) => {
      account.held += now - held;
      this.#held += now - held;
      held = now;
    };
    const leave = () => {
      clearTimeout(timer);
      account.waiting.delete(waiter);
      hold(0);
      this.#admit();
    };
    const ready = new Promise<void>((resolve, reject) => {
      timer = setTimeout(() => {
        leave();
        reject(noRoom());
      }, this.#waitMs).unref();
      const enter = () => {
        clearTimeout(timer);
        hold(bytes);
        resolve();
      };
      waiter = { bytes, enter };
      account.waiting.add(waiter);
    });
    const arrived = (size: number) => {
      timer = setTimeout(leave, this.#stayMs).unref();
      hold(Math.min(size, held));
      this.#admit();
    };
    this.#admit();
    return { ready, arrived, leave };
  }

  /** Counts an answer as unread, until the function that it gives is first called. */
  owe(caller: string, bytes: number): () => void {
    const account = this.#accountOf(caller);
    // One answer can be larger than the whole room, and its caller must be able to go on while it downloads.
    let owed = Math.min(bytes, Math.floor(this.#total / 2));
    account.unread += owed;
    return () => {
      account.unread -= owed;
      owed = 0;
      this.#admit();
    };
  }

  /** Whether a caller has so much left to read that it must ask for no more. */
  isBehind(caller: string): boolean {
    return (this.#accounts.get(caller)?.unread ?? 0) > this.#total;
  }

  /** Whether a body is waiting for other callers to make way. */
  get isFull(): boolean {
    return this.#full;
  }

  #accountOf(caller: string): Account {
    const account = this.#accounts.get(caller) ?? { held: 0, unread: 0, waiting: new Set() };
    this.#accounts.set(caller, account);
    return account;
  }

  /** Lets callers in by turns. A body that lacks only the node's room is not overtaken, or it might never get in. */
  #admit(): void {
    this.#full = false;
    for (const [caller, account] of this.#accounts) {
      const [next] = account.waiting;
      if (!next && account.held + account.unread === 0) this.#accounts.delete(caller);
      if (!next || account.held + next.bytes > this.#total / SHARES || this.isBehind(caller)) continue;
      this.#full = this.#held + next.bytes > this.#total;
      if (this.#full) return;
      account.waiting.delete(next);
      next.enter();
      this.#accounts.delete(caller);
      this.#accounts.set(caller, account);
    }
  }
}

function noRoom(): A2AError {
  const message = "Too many large requests or unread answers are in flight (limits.inFlightBytes). Try again shortly";
  return new A2AError("UNAVAILABLE", message, { headers: { "retry-after": "1" } });
}
