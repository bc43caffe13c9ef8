/** Decides how long a TaskStream waits between reconnections and polls, and when it gives up on the agent. */
import { pollDelay } from "../timing/backoff.js";
import type { ClientError } from "./errors.js";
import { retryAfter } from "./http-times.js";
import { MAX_DELAY_MS } from "./retry.js";
import { retryDelay } from "./time.js";

export interface PacingOptions {
  /** Polls with GetTask at this interval, in milliseconds, and opens no stream. */
  pollEvery?: number;
  /** How long the agent may be unreachable before the call fails, in milliseconds. A minute by default. */
  reconnectFor?: number;
}

const MAX_POLL_MS = 5000;

export class ReconnectSchedule {
  readonly #options: PacingOptions;
  readonly #startedAt = Date.now();
  /** Attempts since the task last made progress. */
  #idle = 0;
  /** When the current outage began. */
  #outageStart: number | undefined;
  /** The minimum delay before a reconnection, from a stream's `retry` field. */
  #retry = 0;

  constructor(options: PacingOptions) {
    this.#options = options;
  }

  noteEvent(retry: number | undefined): void {
    this.#outageStart = undefined;
    this.#retry = retry ?? this.#retry;
  }

  noteProgress(): void {
    this.#idle = 0;
  }

  /** Records how an attempt ended. Throws its failure if the outage has lasted longer than `reconnectFor`. */
  noteAttempt(failure: ClientError | undefined): void {
    this.#outageStart = failure && (this.#outageStart ?? Date.now());
    if (this.#outageStart && Date.now() - this.#outageStart >= (this.#options.reconnectFor ?? 60_000)) throw failure;
  }

  /** `confirming` polls check an ImpliedStatus, and do not back off. */
  nextDelay(
    failure: ClientError | undefined,
    { polling, confirming }: { polling: boolean; confirming: boolean },
  ): number {
    const usual = polling && !failure ? pollDelay(Date.now() - this.#startedAt, MAX_POLL_MS) : retryDelay(this.#idle++);
    const asked = Math.max(failure ? retryAfter(failure.headers) : 0, this.#retry);
    return Math.max(this.#options.pollEvery ?? (confirming ? retryDelay(0) : usual), Math.min(asked, MAX_DELAY_MS));
  }
}
