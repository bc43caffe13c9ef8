/** Reading from the API, and keeping what was read fresh. */
import { useEffect, useState } from "preact/hooks";
import { ApiError, api, type Query } from "./api.js";

export interface Loaded<T> {
  /** What was read last. It stays while a later read fails. */
  data: T | undefined;
  error: Error | undefined;
  reload(): void;
}

export interface LoadOptions<T> {
  /** Says what is read. When it changes, what was read before is dropped. */
  key: string;
  /** When this changes, it is read again, and what was read before stays meanwhile. */
  variant?: unknown;
  /** The milliseconds until the next read, if there is to be one. */
  every?: number | ((data: T) => number | undefined) | undefined;
}

const RETRY_MS = 3000;

export function useLoad<T>(
  read: (signal: AbortSignal, previous: T | undefined) => Promise<T>,
  { key, variant, every }: LoadOptions<T>,
): Loaded<T> {
  const [state, setState] = useState<{ key: string; data?: T | undefined; error?: Error }>({ key });
  const [round, setRound] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    let timer: number | undefined;
    const later = (ms: number | undefined, previous?: T) => {
      if (ms !== undefined)
        timer = window.setTimeout(() => (document.hidden ? later(1000, previous) : run(previous)), ms);
    };
    async function run(previous?: T) {
      try {
        const data = await read(signal, previous);
        if (signal.aborted) return;
        setState({ key, data });
        later(typeof every === "function" ? every(data) : every, data);
      } catch (error) {
        if (signal.aborted) return;
        setState((old) => ({ key, data: old.key === key ? old.data : undefined, error: error as Error }));
        if (error instanceof ApiError && (error.status === 0 || error.status >= 429)) later(RETRY_MS);
      }
    }
    void run();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, variant, round]);
  const { data, error } = state.key === key ? state : { data: undefined, error: undefined };
  return { data, error, reload: () => setRound((round) => round + 1) };
}

export const useGet = <T>(path: string, every?: number): Loaded<T> =>
  useLoad((signal) => api.get<T>(path, {}, signal), { key: path, every });

export interface Paged<Page> extends Loaded<Page[]> {
  /** Present when there is more to read. */
  more: (() => void) | undefined;
  busy: boolean;
}

export interface PageOptions<Page> {
  query?: Query;
  /** The query that gives the page after this one. */
  next?(page: Page): Query | undefined;
  /** The server's pages are bounded by its work and may be empty, so several are read until they hold enough. */
  enough?(pages: Page[]): boolean;
  every?: number;
}

const PAGES_AT_ONCE = 10;

/** Whether the lists under this key fill a screen. */
export const aScreenOf =
  <Key extends string>(list: Key) =>
  (pages: Record<Key, unknown[]>[]): boolean =>
    pages.flatMap((page) => page[list]).length >= 25;

const byToken = ({ nextPageToken }: { nextPageToken?: string }) =>
  nextPageToken ? { pageToken: nextPageToken } : undefined;

/** A list that keeps itself fresh until the reader asks for more of it, and from then on holds still. */
export function usePages<Page extends object>(path: string, options: PageOptions<Page> = {}): Paged<Page> {
  const { query = {}, next = byToken as (page: Page) => Query | undefined, enough = () => true, every } = options;
  const key = JSON.stringify([path, query]);
  const [held, hold] = useState<{ key: string; pages: Page[] }>();
  // Shown while the first pages are still being read, so that a long search answers at once.
  const [soFar, setSoFar] = useState<typeof held>();
  const earlier = held?.key === key ? held.pages : [];
  const after = (pages: Page[]) => (pages.length > 0 ? next(pages.at(-1) as Page) : {});

  async function read(signal: AbortSignal) {
    const pages: Page[] = [];
    do {
      pages.push(await api.get<Page>(path, { ...query, ...after([...earlier, ...pages]) }, signal));
      if (!signal.aborted) setSoFar({ key, pages: [...earlier, ...pages] });
    } while (after(pages) && !enough(pages) && pages.length < PAGES_AT_ONCE);
    return [...earlier, ...pages];
  }
  // What took many pages to find is asked for less often.
  const pace = (pages: Page[]) => (every && earlier.length === 0 ? every * pages.length : undefined);
  const { data, error, reload } = useLoad(read, { key, variant: earlier.length, every: pace });
  return {
    data: data ?? (soFar?.key === key ? soFar.pages : undefined),
    error,
    busy: !error && (data?.length ?? 0) <= earlier.length,
    more: data && after(data) ? () => hold({ key, pages: data }) : undefined,
    reload() {
      hold(undefined);
      reload();
    },
  };
}
