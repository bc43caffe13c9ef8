import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { AgentCard } from "../protocol/card.js";
import type { Endpoint } from "./endpoint.js";
import { type Route, RouteResponse } from "./routes.js";

interface Served {
  card: AgentCard;
  body: string;
  etag: string;
  modified: string;
}

/** The public Agent Card, with the headers that let clients cache and revalidate it. */
export function cardRoute(endpoint: Endpoint): Route {
  let served: Served | undefined;
  return {
    method: "GET",
    path: "/.well-known/agent-card.json",
    public: true,
    handle({ incoming }) {
      const card = endpoint.card();
      if (served?.card !== card) served = render(card, served);
      const headers = { "cache-control": "public, max-age=300", etag: served.etag, "last-modified": served.modified };
      if (isFresh(incoming.headers, served)) return new RouteResponse({ status: 304, headers });
      return new RouteResponse({ headers: { ...headers, "content-type": "application/json" }, body: served.body });
    },
  };
}

function render(card: AgentCard, previous: Served | undefined): Served {
  const body = JSON.stringify(card);
  const etag = `"${createHash("sha256").update(body).digest("base64url")}"`;
  return { card, body, etag, modified: etag === previous?.etag ? previous.modified : new Date().toUTCString() };
}

/** RFC 9110, section 13.2.2: the date counts only when no tag is sent. */
function isFresh(headers: IncomingHttpHeaders, { etag, modified }: Served): boolean {
  const tags = headers["if-none-match"];
  if (tags !== undefined) return tags === "*" || tags.includes(etag);
  return Date.parse(headers["if-modified-since"] ?? "") >= Date.parse(modified);
}
