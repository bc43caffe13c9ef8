import type { IncomingMessage, RequestListener } from "node:http";
import { permissionDenied } from "../protocol/errors.js";
import { refuse } from "./refuse.js";

const EXPOSED =
  "a2a-extensions, x-a2a-extensions, www-authenticate, retry-after, etag, content-range, content-disposition";

/**
 * Allows cross-origin requests from the listed origins. Rejects state-changing requests from any other site, since a
 * browser attaches cookies and client certificates to them (CSRF).
 */
export function withCors(listener: RequestListener, origins: readonly string[]): RequestListener {
  return (request, response) => {
    const { origin } = request.headers;
    if (origins.length > 0) response.setHeader("vary", "origin");
    if (origin === undefined) return listener(request, response);
    if (!origins.includes(origin)) {
      if (request.method === "GET" || request.method === "HEAD" || isSameOrigin(request))
        return listener(request, response);
      return refuse(response, permissionDenied("This page's origin is not listed in cors.origins"));
    }
    response.setHeader("access-control-allow-origin", origin).setHeader("access-control-expose-headers", EXPOSED);
    if (request.method !== "OPTIONS") return listener(request, response);
    response.writeHead(204, {
      "access-control-allow-methods": "GET, POST, DELETE",
      "access-control-allow-headers": request.headers["access-control-request-headers"] ?? "",
      "access-control-max-age": "3600",
    });
    response.end();
  };
}

/** Prefers the browser's Sec-Fetch-Site header, since a proxy may rewrite Host. */
function isSameOrigin({ headers }: IncomingMessage): boolean {
  const site = headers["sec-fetch-site"];
  return site ? site === "same-origin" : URL.parse(headers.origin ?? "")?.host === headers.host;
}
