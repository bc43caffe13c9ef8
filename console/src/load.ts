/** Reading from the API, and keeping what was read fresh. */
import { useEffect, useState } from "preact/hooks";
import { ApiError, api, type Query } from "./api.js";
import { setQuery, usePlace } from "./router.js";

export interface Loaded<T> {
  /** What was read last. It stays while a later read fails. */
  data: T | undefined;
  /** When `data` was read. */
  readAt: number | undefined;
  error: Error | undefined;
  reload(): void;
}

export interface LoadOptions<T> {
  /** Identifies the resource. When it changes, the old data is dropped. */
  key: string;
  /** When this changes, the resource is read again, and the old data stays meanwhile. */
  variant?: unknown;
  /** The milliseconds until the next read, if there is to be one. */
  every?: number | ((data: T) => number | undefined) | undefined;
}

const RETRY_MS = 3000;

export function useLoad<T>(
  read: (signal: AbortSignal, previous: T | undefined) => Promise<T>,
  { key, variant, every }: LoadOptions<T>,
): Loaded<T> {
  const [state, setState] = useState<{ key: string; data?: T; readAt?: number; error?: Error }>({ key });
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
        setState({ key, data, readAt: Date.now() });
        later(typeof every === "function" ? every(data) : every, data);
      } catch (error) {
        if (signal.aborted) return;
        setState((old) => ({ ...(old.key === key && old), key, error: error as Error }));
        if (error instanceof ApiError && (error.status === 0 || error.status >= 429)) later(RETRY_MS);
      }
    }
    void run();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [key, variant, round]);
  const { data, readAt, error }: typeof state = state.key === key ? state : { key };
  return { data, readAt, error, reload: () => setRound((round) => round + 1) };
}

/** A server that takes longer is treated as unreachable, so that a page never looks live while a request hangs. */
const TIMEOUT_MS = 20_000;

function getWithTimeout<T>(path: string, query: Query, signal: AbortSignal): Promise<T> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  return api.get<T>(path, query, AbortSignal.any([signal, timeout])).catch((error) => {
    throw timeout.aborted ? new ApiError("The server does not answer.", 0) : error;
  });
}

/** Reads one resource, and reads it again every `every` milliseconds. */
export const useGet = <T>(path: string, every = 3000): Loaded<T> =>
  useLoad((signal) => getWithTimeout<T>(path, {}, signal), { key: path, every });

export interface Paged<Page> extends Loaded<Page[]> {
  /** Present when there is more to read. */
  more: (() => void) | undefined;
  busy: boolean;
}

export interface PageOptions<Page> {
  query?: Query;
  /** The server limits the work of a request, so a page may be empty. Pages are read until this returns true. */
  enough?(pages: Page[]): boolean;
  every?: number;
}

const MAX_PAGES_PER_SCREEN = 10;

/** Whether the lists under this key fill a screen. */
export const aScreenOf =
  <Key extends string>(list: Key) =>
  (pages: Record<Key, unknown[]>[]): boolean =>
    pages.flatMap((page) => page[list]).length >= 25;

const nextToken = (page: object | undefined): string | undefined =>
  (page && "nextPageToken" in page && String(page.nextPageToken ?? "")) || undefined;

/** Reads every page of a list once, for an action on all of its rows. */
export async function readAllPages<Page extends object>(path: string, query: Query = {}): Promise<Page[]> {
  const pages: Page[] = [];
  do pages.push(await api.get<Page>(path, { ...query, pageToken: nextToken(pages.at(-1)) }));
  while (nextToken(pages.at(-1)));
  return pages;
}

/**
 * A paged list. Every refresh reads all that is shown, from the first page on, so older rows stay live too.
 * The number of screens shown is the URL's `screens` parameter, so Back and a reload return to the same rows.
 */
export function usePages<Page extends object>(path: string, options: PageOptions<Page> = {}): Paged<Page> {
  const { query = {}, enough = () => true, every = 3000 } = options;
  const key = JSON.stringify([path, query]);
  const screens = Math.max(Number.parseInt(usePlace().query.screens ?? "", 10) || 1, 1);
  // Shown while the first read is still going on, so that a long search answers at once.
  const [partial, setPartial] = useState<{ key: string; pages: Page[] }>();

  async function read(signal: AbortSignal) {
    const pages: Page[] = [];
    const hasMore = () => pages.length === 0 || nextToken(pages.at(-1)) !== undefined;
    for (let screen = 0; screen < screens && hasMore(); screen++) {
      const start = pages.length;
      do {
        pages.push(await getWithTimeout<Page>(path, { ...query, pageToken: nextToken(pages.at(-1)) }, signal));
        if (!signal.aborted) setPartial({ key, pages: [...pages] });
      } while (hasMore() && !enough(pages.slice(start)) && pages.length - start < MAX_PAGES_PER_SCREEN);
    }
    return { pages, screens };
  }
  // A list of many pages is refreshed less often, which keeps the rate of requests the same.
  const { data, ...state } = useLoad(read, { key, variant: screens, every: ({ pages }) => every * pages.length });
  return {
    ...state,
    data: data?.pages ?? (partial?.key === key ? partial.pages : undefined),
    busy: !state.error && data?.screens !== screens,
    more: data && nextToken(data.pages.at(-1)) ? () => setQuery({ screens: data.screens + 1 }) : undefined,
  };
}
