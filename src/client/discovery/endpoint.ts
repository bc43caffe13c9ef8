/** Rewrites the addresses on a card that work only on the agent's own machine, such as `localhost`. */
import type { AgentInterface } from "../../protocol/card.js";
import { isLoopback } from "../network.js";

/** Whether an address means "this machine" to whoever wrote it. */
export const isSelfAddress = (url: URL) => isLoopback(url) || url.hostname === "0.0.0.0" || url.hostname === "[::]";

/**
 * Applies the `endpoint` option to a card's interfaces. An endpoint that is only an origin keeps each interface's path
 * and query. gRPC interfaces use another port, so they are kept only if the card offers nothing else.
 */
export function atEndpoint(interfaces: AgentInterface[], endpoint: string | undefined): AgentInterface[] {
  if (endpoint === undefined) return interfaces;
  const { origin, href } = new URL(endpoint);
  const http = interfaces.filter(({ protocolBinding }) => protocolBinding !== "GRPC");
  if (http.length === 0) return interfaces.map((entry) => ({ ...entry, url: origin }));
  return http.map((entry) => ({ ...entry, url: href === `${origin}/` ? origin + pathAndQuery(entry.url) : href }));
}

/**
 * Resolves an HTTP interface's address against the origins that the user named. A bare path resolves to the first
 * origin, and `localhost` or `0.0.0.0` to the origin with the same scheme and port.
 */
export function atNamedOrigin(entry: AgentInterface, origins: readonly URL[] = []): AgentInterface {
  if (entry.protocolBinding === "GRPC") return entry;
  const url = URL.parse(entry.url);
  let named: URL | undefined;
  if (/^\/(?!\/)/.test(entry.url)) named = origins[0];
  else if (url && isSelfAddress(url) && origins.every(({ origin }) => origin !== url.origin)) {
    named = origins.find(({ protocol, port }) => protocol === url.protocol && port === url.port);
  }
  return named ? { ...entry, url: named.origin + pathAndQuery(entry.url) } : entry;
}

function pathAndQuery(address: string): string {
  const absolute = address.startsWith("/") || address.includes("://") ? address : `//${address}`;
  const url = URL.parse(absolute, "http://localhost");
  return url ? url.pathname + url.search : "/";
}
