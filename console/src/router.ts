/** The current page is in the URL's fragment, as `#/tasks?state=…`, so the server serves only one HTML file. */
import { useEffect, useState } from "preact/hooks";
import { type Query, withQuery } from "./api.js";

export interface Place {
  page: string;
  id: string | undefined;
  query: Record<string, string | undefined>;
}

function currentPlace(): Place {
  const [path = "", search] = location.hash.replace(/^#\/?/, "").split("?");
  const [page = "", id] = path.split("/");
  return { page, id: id || undefined, query: Object.fromEntries(new URLSearchParams(search)) };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const moved = () => setPlace(currentPlace());
    addEventListener("hashchange", moved);
    moved();
    return () => removeEventListener("hashchange", moved);
  }, []);
  return place;
}

export const href = (path: string, query: Query = {}): string => withQuery(`#/${path}`, query);

/** Changes some of the URL's parameters, and adds nothing to the browser's history. */
export function setQuery(changes: Query): void {
  const { page, id, query } = currentPlace();
  location.replace(href(id ? `${page}/${id}` : page, { ...query, ...changes }));
}

/** Changes some of the page's filters. The list starts again at its first screen. */
export const refine = (changes: Query): void => setQuery({ ...changes, screens: undefined });

/**
 * Scrolls a newly opened page to its top, and a page that Back returns to where it was left.
 * The browser cannot do this itself, because the rows arrive after it has tried.
 */
export function useScrollRestoration({ page, id }: Place): void {
  useEffect(() => {
    history.scrollRestoration = "manual";
    const top: number = history.state?.scrollY ?? 0;
    const growth = new ResizeObserver(() => {
      scrollTo(0, top);
      if (scrollY >= top - 1) growth.disconnect();
    });
    growth.observe(document.body);
    const listening = new AbortController();
    const options = { capture: true, passive: true, signal: listening.signal };
    function remember() {
      growth.disconnect();
      if (history.state?.scrollY !== scrollY) history.replaceState({ scrollY }, "");
    }
    for (const event of ["click", "keydown"]) addEventListener(event, remember, options);
    for (const event of ["wheel", "touchmove"]) addEventListener(event, () => growth.disconnect(), options);
    return () => {
      growth.disconnect();
      listening.abort();
    };
  }, [page, id]);
}
