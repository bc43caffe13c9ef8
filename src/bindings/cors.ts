import type { IncomingMessage, RequestListener } from "node:http";
import { A2AError } from "../protocol/errors.js";
import { refuse } from "./refuse.js";

const EXPOSED =
  "a2a-extensions, x-a2a-extensions, www-authenticate, retry-after, etag, content-range, content-disposition";

/**
 * Lets pages from the listed origins call, and keeps all other sites' pages from changing anything: a browser would
 * send its cookies and certificates along with their requests.
 */
export function withCors(listener: RequestListener, origins: readonly string[]): RequestListener {
  return (request, response) => {
    const { origin } = request.headers;
    if (origins.length > 0) response.setHeader("vary", "origin");
    if (origin === undefined) return listener(request, response);
    if (!origins.includes(origin)) {
      if (request.method === "GET" || request.method === "HEAD" || isSameOrigin(request))
        return listener(request, response);
      return refuse(response, new A2AError("PERMISSION_DENIED", "This page's origin is not listed in cors.origins"));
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

/** A proxy may rewrite Host, so the browser's own word comes first. */
function isSameOrigin({ headers }: IncomingMessage): boolean {
  const site = headers["sec-fetch-site"];
  return site ? site === "same-origin" : URL.parse(headers.origin ?? "")?.host === headers.host;
}
