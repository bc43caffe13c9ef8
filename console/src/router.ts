/** The place is in the URL's fragment, as `#/tasks?state=…`, so the server has one page to serve. */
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

/** Changes some of the page's filters, and adds nothing to the browser's history. */
export function refine(changes: Query): void {
  const { page, query } = currentPlace();
  location.replace(href(page, { ...query, ...changes }));
}
