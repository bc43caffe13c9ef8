/** Classifies URLs as a guarded agent's own, internal or public, so that callers see only the last. It does no DNS. */
import { isIP } from "node:net";
import { isSelfAddress } from "../client/discovery/endpoint.js";
import { isLoopback, isPublic, unbracket } from "../egress/addresses.js";
import type { PinnedPeer } from "../peers/peer-store.js";

/** The origins that the operator configured or approved for a peer. The peer's card cannot add to them. */
const configuredOrigins = ({ pin, definition }: PinnedPeer): URL[] =>
  [definition.endpoint ?? pin.endpoint ?? [], pin.url, definition.origins, pin.origins]
    .flat()
    .map((address) => new URL(address));

/** The configured origins, and the addresses on the peer's card. */
export const listAddresses = (peer: PinnedPeer): URL[] => [
  ...configuredOrigins(peer),
  ...peer.pin.card.supportedInterfaces.flatMap(
    ({ url }) => URL.parse(url.includes("://") ? url : `http://${url}`) ?? [],
  ),
];

/** If a URL is the peer's own, returns the address to fetch it from. Agents often call themselves `localhost`. */
export function resolveOwnUrl(peer: PinnedPeer, address: string): string | undefined {
  const url = URL.parse(address);
  if (!url) return undefined;
  const origins = configuredOrigins(peer);
  if (origins.some(({ origin }) => origin === url.origin)) return address;
  const isAt = (known: URL) =>
    known.origin === url.origin || (isSelfAddress(url) && known.protocol === url.protocol && known.port === url.port);
  const endpoint = peer.definition.endpoint ?? peer.pin.endpoint;
  // If an endpoint is configured, it is origins[0], and it replaces any address on the card.
  const own = origins.find(isAt) ?? (endpoint && listAddresses(peer).some(isAt) ? origins[0] : undefined);
  return own && own.origin + url.pathname + url.search;
}

const LOCAL_NAME = /^[^.]*$|\.(localhost|local|internal|svc|home\.arpa)$/;

/** Whether a URL points into the agent's own network. In a scheme such as `s3:`, a plain name is not a host. */
export function isInternal(peer: PinnedPeer, address: string): boolean {
  const url = URL.parse(address);
  if (!url || url.protocol === "file:") return true;
  const host = unbracket(url.hostname).replace(/\.$/, "");
  if (isLoopback(host) || listAddresses(peer).some(({ hostname }) => unbracket(hostname) === host)) return true;
  return isIP(host) ? !isPublic(host) : url.origin !== "null" && LOCAL_NAME.test(host);
}

export function redactAddresses(peer: PinnedPeer, text: string): string {
  // A bare host name with no port may be an ordinary word.
  const mentions = listAddresses(peer).flatMap(({ origin, host }) => (/[.:]/.test(host) ? [origin, host] : [origin]));
  return mentions.reduce((shown, mention) => shown.replaceAll(mention, "[upstream]"), text);
}
