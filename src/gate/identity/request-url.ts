import type { ProtocolBinding } from "../../protocol/card.js";
import type { Incoming } from "../session.js";

/** The base URLs at which callers reach a binding's listener, the public one first. */
export type BaseUrls = (binding: ProtocolBinding) => readonly string[];

/**
 * Returns the full URL that the caller requested. The Host header only selects among the server's own base URLs:
 * trusting it would let a proof that was made for another server be used here.
 */
export function requestUrl({ binding, headers, url }: Incoming, baseUrls: BaseUrls): string {
  const bases = baseUrls(binding);
  const base = (bases.length > 1 && bases.find((base) => new URL(base).host === headers.host)) || bases[0];
  return `${base?.replace(/\/$/, "")}${url}`;
}
