/** Where a task stands in a chain of delegations, and whether it may add a hop. */
import { hash } from "node:crypto";
import type { Message } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";
import type { Principal } from "../store/audit-record.js";
import type { PinnedPeer } from "./records.js";

export interface Chain {
  /** How many more delegations may follow. */
  hops: number;
  /** The Legates that have passed the work on, first one first. */
  via: string[];
}

/** Names a Legate in `via` without showing its address to the agents further down. */
export const hopId = (url: string): string => hash("sha256", url.replace(/\/+$/, ""), "base64url").slice(0, 16);

/**
 * The chain that led to a task. An exchanged token or a fixed credential cannot carry it, so the message does too.
 * Nothing vouches for the message, and all that it can do is narrow.
 */
export function chainOf(principals: readonly Principal[], { metadata }: Partial<Message>, maxDepth: number): Chain {
  const told = isObject(metadata?.legate) ? metadata.legate : {};
  const toldVia = Array.isArray(told.via) ? told.via.slice(0, maxDepth) : [];
  const signedVia = principals.flatMap(({ delegation }) => delegation?.via ?? []);
  const via = [...new Set([...signedVia, ...toldVia.filter(isHopId)])];
  const limits = principals.flatMap(({ caller, delegation }) => [
    maxDepth - caller.chain.length,
    delegation?.hops ?? maxDepth,
  ]);
  if (Number.isInteger(told.hops)) limits.push(told.hops as number);
  return { hops: Math.max(0, Math.min(maxDepth - via.length, ...limits)), via };
}

const isHopId = (id: unknown): id is string => typeof id === "string" && /^[\w-]{16}$/.test(id);

/** Whether the work has already been at this agent, or at the peer. */
export function loops(
  { via }: Chain,
  principal: Principal,
  self: { name: string; url: string },
  { pin, definition }: PinnedPeer,
): boolean {
  const own = hopId(self.url);
  const addresses = [pin.url, ...pin.card.supportedInterfaces.map(({ url }) => url)].map(hopId);
  if (via.includes(own) || addresses.some((id) => id === own || via.includes(id))) return true;
  // Where an issuer wrote the chain, there are only names to go by.
  if (!principal.delegated || principal.delegation?.via?.length) return false;
  const { mint, exchange } = definition.auth ?? {};
  const names = [self.name, exchange?.clientId, pin.card.name, (mint ?? exchange)?.audience];
  return [principal.caller.agent, ...principal.caller.chain].some((actor) => names.includes(actor));
}
