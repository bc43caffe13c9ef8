import { unavailable } from "./errors.js";
import { EXPIRED, isCurrent, periodFromNow } from "./period.js";

/** A cached document, such as a key set, that is reloaded when it is older than `maxAge`. */
export interface CachedDocument<T> {
  current(): Promise<T>;
  /** Reloads now, as for an unknown key id, but at most once in ten seconds. */
  reloadNow(): Promise<T>;
}

export interface CachedDocumentOptions<T> {
  /** What is being loaded, for messages: "The keys of https://login.example.com". */
  name: string;
  load(): Promise<T>;
  maxAge: number;
  /** The first value of a local document. Unlike a remote one, it stays usable however long reloads fail. */
  initial?: T;
  onError?(error: Error): void;
}

const COOLDOWN_MS = 10_000;
const RETRY_INTERVAL = 2000;
/** How long a remote document is used while reloads fail. After that, trusting a withdrawn key is the greater risk. */
const MAX_STALE = 6 * 3_600_000;

export function cacheDocument<T>(options: CachedDocumentOptions<T>): CachedDocument<T> {
  const { name, load, maxAge, initial, onError } = options;
  const remote = initial === undefined;
  let value = initial;
  let failure: Error | undefined;
  let pending: Promise<void> | undefined;
  let usable = EXPIRED;
  let fresh = remote ? EXPIRED : periodFromNow(maxAge);
  let cooldown = EXPIRED;

  function reload(): Promise<void> {
    pending ??= load().then(
      (loaded) => {
        value = loaded;
        failure = pending = undefined;
        fresh = periodFromNow(maxAge);
        usable = periodFromNow(MAX_STALE);
      },
      (cause: Error) => {
        const repeated = failure?.message === cause.message;
        failure = cause;
        pending = undefined;
        fresh = periodFromNow(RETRY_INTERVAL);
        if (!repeated) onError?.(new Error(`${name} could not be loaded: ${cause.message}`, { cause }));
      },
    );
    return pending;
  }

  const isStale = () => remote && !isCurrent(usable);
  const outage = () => unavailable(`${name} could not be loaded. Try again`, failure);

  async function current(): Promise<T> {
    if (!isCurrent(fresh)) {
      const reloading = reload();
      // While the source is failing, serve the cached value without waiting for the retry.
      if (!failure || isStale()) await reloading;
    }
    if (value === undefined || isStale()) throw outage();
    return value;
  }

  return {
    current,
    async reloadNow() {
      if (!isCurrent(cooldown)) {
        cooldown = periodFromNow(COOLDOWN_MS);
        reload();
      }
      await pending;
      if (failure && remote) throw outage();
      return current();
    },
  };
}
