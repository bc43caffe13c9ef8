import type { ProtocolBinding } from "../../protocol/card.js";
import type { Incoming } from "../session.js";

/** The base URLs at which callers reach a binding's listener, the public one first. */
export type BaseUrls = (binding: ProtocolBinding) => readonly string[];

/**
 * The URL that a caller must have addressed. The Host header only chooses among the server's own: believing it would
 * let a proof made for another server be spent here.
 */
export function targetOf({ binding, headers, url }: Incoming, baseUrls: BaseUrls): string {
  const bases = baseUrls(binding);
  const base = (bases.length > 1 && bases.find((base) => new URL(base).host === headers.host)) || bases[0];
  return `${base?.replace(/\/$/, "")}${url}`;
}
