import { backoff } from "../timing/backoff.js";
import { unsent } from "./errors.js";

/** A call's deadline and abort signal. */
export interface Bounds {
  /** In milliseconds since the epoch. */
  deadline: number;
  signal?: AbortSignal | undefined;
}

const aborted = (signal: AbortSignal) => unsent("ABORTED", "The call was aborted", signal.reason);
const timedOut = () => unsent("TIMED_OUT", "The call passed its deadline. Raise timeout if it needs longer");

/** Returns the milliseconds until the deadline. Throws if it has passed, or if the call was aborted. */
export function remainingMs({ deadline, signal }: Bounds): number {
  if (signal?.aborted) throw aborted(signal);
  const left = Math.ceil(deadline - Date.now());
  if (!(left > 0)) throw timedOut();
  return left;
}

/** Waits for `work`, but rejects when the deadline passes or the call is aborted. The work itself continues. */
export function raceDeadline<T>(bounds: Bounds, work: Promise<T>): Promise<T> {
  const { signal } = bounds;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let onAbort = () => {};
  return new Promise<T>((resolve, reject) => {
    work.then(resolve, reject);
    const left = remainingMs(bounds);
    if (left < 2 ** 31) timer = setTimeout(() => reject(timedOut()), left);
    if (signal) onAbort = () => reject(aborted(signal));
    signal?.addEventListener("abort", onAbort);
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  });
}

export function sleep(milliseconds: number, bounds: Bounds): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  return raceDeadline(bounds, elapsed).finally(() => clearTimeout(timer));
}

/** The delay before another request to an agent: 0.2 s at first, and 5 s at most. */
export const retryDelay = backoff({ base: 200, max: 5000 });
