/** The options that steps and effects share, and the types of `task.map` and `task.spend`. */

export interface RetryOptions {
  /** The most tries, including the first. 3 by default. The count survives a restart. */
  attempts?: number;
  /**
   * The first pause, in milliseconds: 500 by default. Each later one is twice as long, and all have jitter. A longer
   * `Retry-After` on the error takes precedence.
   */
  backoff?: number;
  /** Whether an error is worth another try. It gets the error as it was thrown. By default, every error is. */
  when?(error: Error & { status?: number; statusCode?: number; code?: string | number }): boolean | Promise<boolean>;
}

/** A limit that all tasks on a node share. A call counts against it only while its `run` function runs. */
export interface LimitOptions {
  /** Calls with the same key share the limit. If their numbers differ, the lowest hold until the key is idle. */
  key: string;
  /** The most calls that run at once. */
  concurrency?: number;
  /** The most calls that start in a second. They are spaced evenly. */
  perSecond?: number;
}

export interface StepOptions {
  /** Tries again after an error. Only the last error is stored. */
  retry?: RetryOptions;
  limit?: LimitOptions;
}

export interface MapOptions {
  /** The most items in progress at once, including those that wait. 10 by default. */
  concurrency?: number;
}

/** An amount for `task.spend`. Cents may be fractional. */
export interface Spending {
  tokens?: number | undefined;
  cents?: number | undefined;
}
