/** How long a reader of a task pauses between attempts, and when it gives up on an agent that is out of reach. */
import { pollDelay } from "../timing/backoff.js";
import type { ClientError } from "./errors.js";
import { retryAfter } from "./http-times.js";
import { LONGEST_PAUSE } from "./retry.js";
import { retryDelay } from "./time.js";

export interface PacingOptions {
  /** Asks with GetTask this often, in milliseconds, and opens no subscription. */
  pollEvery?: number;
  /** How long an agent may stay out of reach before the call fails, in milliseconds. A minute by default. */
  reconnectFor?: number;
}

const LONGEST_POLL_MS = 5000;

export class Pacing {
  readonly #options: PacingOptions;
  readonly #startedAt = Date.now();
  /** Attempts since the task last moved on. */
  #idle = 0;
  /** When the agent went out of reach, if it is. */
  #lostAt: number | undefined;
  /** The least pause before a reconnection, if a stream has named one. */
  #retry = 0;

  constructor(options: PacingOptions) {
    this.#options = options;
  }

  /** Records that the agent sent an event, and the stream's `retry` field if it has one. */
  noteEvent(retry: number | undefined): void {
    this.#lostAt = undefined;
    this.#retry = retry ?? this.#retry;
  }

  /** Records that the task moved on. */
  noteProgress(): void {
    this.#idle = 0;
  }

  /** Records how an attempt ended. Throws its failure once the agent has been out of reach for too long. */
  noteAttempt(failure: ClientError | undefined): void {
    this.#lostAt = failure && (this.#lostAt ?? Date.now());
    if (this.#lostAt && Date.now() - this.#lostAt >= (this.#options.reconnectFor ?? 60_000)) throw failure;
  }

  /** The pause before the next attempt. `confirming` polls check a status that a stream implied, and do not slow down. */
  nextPause(
    failure: ClientError | undefined,
    { polling, confirming }: { polling: boolean; confirming: boolean },
  ): number {
    const usual =
      polling && !failure ? pollDelay(Date.now() - this.#startedAt, LONGEST_POLL_MS) : retryDelay(this.#idle++);
    const asked = Math.max(failure ? retryAfter(failure.headers) : 0, this.#retry);
    return Math.max(this.#options.pollEvery ?? (confirming ? retryDelay(0) : usual), Math.min(asked, LONGEST_PAUSE));
  }
}
