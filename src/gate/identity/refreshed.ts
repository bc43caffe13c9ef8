import { lasts, OVER, periodOf } from "./period.js";
import { unavailable } from "./refusal.js";

/** A cached document, such as a key set, that is reloaded when it is older than `maxAge`. */
export interface Refreshed<T> {
  current(): Promise<T>;
  /** Reloads now, as for an unknown key id, but at most once in ten seconds. */
  latest(): Promise<T>;
}

export interface RefreshOptions<T> {
  /** What is being loaded, for messages: "The keys of https://login.example.com". */
  name: string;
  load(): Promise<T>;
  maxAge: number;
  /** The first value of a local document. Unlike a remote one, it stays usable however long reloads fail. */
  initial?: T;
  onError?(error: Error): void;
}

const EARLY_INTERVAL = 10_000;
const RETRY_INTERVAL = 2000;
/** How long a remote document is used while reloads fail. After that, trusting a withdrawn key is the greater risk. */
const MAX_STALE = 6 * 3_600_000;

export function refreshed<T>({ name, load, maxAge, initial, onError }: RefreshOptions<T>): Refreshed<T> {
  const remote = initial === undefined;
  let value = initial;
  let failure: Error | undefined;
  let pending: Promise<void> | undefined;
  let usable = OVER;
  let fresh = remote ? OVER : periodOf(maxAge);
  let resting = OVER;

  function reload(): Promise<void> {
    pending ??= load().then(
      (loaded) => {
        value = loaded;
        failure = pending = undefined;
        fresh = periodOf(maxAge);
        usable = periodOf(MAX_STALE);
      },
      (cause: Error) => {
        const repeated = failure?.message === cause.message;
        failure = cause;
        pending = undefined;
        fresh = periodOf(RETRY_INTERVAL);
        if (!repeated) onError?.(new Error(`${name} could not be loaded: ${cause.message}`, { cause }));
      },
    );
    return pending;
  }

  const isStale = () => remote && !lasts(usable);
  const outage = () => unavailable(`${name} could not be loaded. Try again`, failure);

  async function current(): Promise<T> {
    if (!lasts(fresh)) {
      const reloading = reload();
      // While the source is failing, serve the cached value without waiting for the retry.
      if (!failure || isStale()) await reloading;
    }
    if (value === undefined || isStale()) throw outage();
    return value;
  }

  return {
    current,
    async latest() {
      if (!lasts(resting)) {
        resting = periodOf(EARLY_INTERVAL);
        reload();
      }
      await pending;
      if (failure && remote) throw outage();
      return current();
    },
  };
}
