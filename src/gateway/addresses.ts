/** Which addresses are a guarded agent's own, and which are otherwise not for callers. No name is resolved. */
import { isIP } from "node:net";
import { isSelfAddress } from "../client/discovery/endpoint.js";
import { isLoopback, isPublic, unbracket } from "../egress/addresses.js";
import type { PinnedPeer } from "../peers/records.js";

/** The origins at which the operator placed a peer. Its card cannot add one. */
const originsOf = ({ pin, definition }: PinnedPeer): URL[] =>
  [definition.endpoint ?? pin.endpoint ?? [], pin.url, definition.origins, pin.origins]
    .flat()
    .map((address) => new URL(address));

/** Those, and the ones on its card. */
export const addressesOf = (peer: PinnedPeer): URL[] => [
  ...originsOf(peer),
  ...peer.pin.card.supportedInterfaces.flatMap(
    ({ url }) => URL.parse(url.includes("://") ? url : `http://${url}`) ?? [],
  ),
];

/** Where to fetch a URL that is the peer's own. An agent often calls itself `localhost`, wherever it is reached. */
export function ownAddress(peer: PinnedPeer, address: string): string | undefined {
  const url = URL.parse(address);
  if (!url) return undefined;
  const origins = originsOf(peer);
  if (origins.some(({ origin }) => origin === url.origin)) return address;
  const isAt = (known: URL) =>
    known.origin === url.origin || (isSelfAddress(url) && known.protocol === url.protocol && known.port === url.port);
  const endpoint = peer.definition.endpoint ?? peer.pin.endpoint;
  // With an endpoint, which comes first among the origins, an address on the card stands for that endpoint.
  const own = origins.find(isAt) ?? (endpoint && addressesOf(peer).some(isAt) ? origins[0] : undefined);
  return own && own.origin + url.pathname + url.search;
}

const LOCAL_NAME = /^[^.]*$|\.(localhost|local|internal|svc|home\.arpa)$/;

/** Whether a URL points into the network that the agent is in. In a scheme such as `s3:`, a plain name is no host. */
export function isInternal(peer: PinnedPeer, address: string): boolean {
  const url = URL.parse(address);
  if (!url || url.protocol === "file:") return true;
  const host = unbracket(url.hostname).replace(/\.$/, "");
  if (isLoopback(host) || addressesOf(peer).some(({ hostname }) => unbracket(hostname) === host)) return true;
  return isIP(host) ? !isPublic(host) : url.origin !== "null" && LOCAL_NAME.test(host);
}

/** A text without any mention of the peer's addresses. */
export function withoutMentions(peer: PinnedPeer, text: string): string {
  // A bare host name with no port may be an ordinary word.
  const mentions = addressesOf(peer).flatMap(({ origin, host }) => (/[.:]/.test(host) ? [origin, host] : [origin]));
  return mentions.reduce((shown, mention) => shown.replaceAll(mention, "[upstream]"), text);
}
