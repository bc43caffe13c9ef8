/** Tracks a chain of delegations, to limit its depth and to detect loops. */
import { hash } from "node:crypto";
import type { Message } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";
import type { Principal } from "../store/audit-record.js";
import type { PinnedPeer } from "./peer-store.js";

export interface HopChain {
  /** How many more delegations may follow. */
  hops: number;
  /** The hop ids of the Legate servers that have delegated the work, oldest first. */
  via: string[];
}

/** Identifies a server in `via` without revealing its address to downstream agents. */
export const hopId = (url: string): string => hash("sha256", url.replace(/\/+$/, ""), "base64url").slice(0, 16);

/**
 * Returns the chain that led to a task. Exchanged tokens and fixed credentials cannot carry the chain, so the message's
 * metadata carries it too. That copy is unsigned, so it can only tighten the limits.
 */
export function readChain(
  principals: readonly Principal[],
  { metadata }: Partial<Message>,
  maxDepth: number,
): HopChain {
  const claimed = isObject(metadata?.legate) ? metadata.legate : {};
  const claimedVia = Array.isArray(claimed.via) ? claimed.via.slice(0, maxDepth) : [];
  const signedVia = principals.flatMap(({ delegation }) => delegation?.via ?? []);
  const via = [...new Set([...signedVia, ...claimedVia.filter(isHopId)])];
  const limits = principals.flatMap(({ caller, delegation }) => [
    maxDepth - caller.chain.length,
    delegation?.hops ?? maxDepth,
  ]);
  if (Number.isInteger(claimed.hops)) limits.push(claimed.hops as number);
  return { hops: Math.max(0, Math.min(maxDepth - via.length, ...limits)), via };
}

const isHopId = (id: unknown): id is string => typeof id === "string" && /^[\w-]{16}$/.test(id);

/** Whether delegating to the peer would form a loop, because the work has already visited this agent or the peer. */
export function formsLoop(
  { via }: HopChain,
  principal: Principal,
  self: { name: string; url: string },
  { pin, definition }: PinnedPeer,
): boolean {
  const own = hopId(self.url);
  const addresses = [pin.url, ...pin.card.supportedInterfaces.map(({ url }) => url)].map(hopId);
  if (via.includes(own) || addresses.some((id) => id === own || via.includes(id))) return true;
  // A chain from an external issuer has no hop ids, so compare the actors' names instead.
  if (!principal.delegated || principal.delegation?.via?.length) return false;
  const { mint, exchange } = definition.auth ?? {};
  const names = [self.name, exchange?.clientId, pin.card.name, (mint ?? exchange)?.audience];
  return [principal.caller.agent, ...principal.caller.chain].some((actor) => names.includes(actor));
}
