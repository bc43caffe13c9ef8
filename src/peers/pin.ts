/** A pin is the verified card that a peer was accepted with. This file compares a newer card with the pin. */
import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { atEndpoint } from "../client/discovery/endpoint.js";
import { normalizeCard } from "../client/discovery/normalize.js";
import { withScheme } from "../client/discovery/select.js";
import type { AgentCard, AgentInterface } from "../protocol/card.js";

export interface VerifiedCard {
  url: string;
  /** The operator's override of the card's addresses. */
  endpoint?: string | undefined;
  /** Only the signed fields. */
  card: AgentCard;
  /** The RFC 7638 thumbprint of the key that signed it. Absent for an unsigned peer. */
  key?: string | undefined;
}

export interface Pin extends VerifiedCard {
  /** Origins that an operator has approved, in addition to the configured ones. */
  origins: string[];
}

/** One field that differs from the pin. `before` or `after` is undefined if that card lacks the field. */
export interface CardDifference {
  field: string;
  before?: unknown;
  after?: unknown;
}

/** Why a peer was quarantined: its verified card differs from the pin, or verification failed with `problem`. */
export interface CardChange {
  /** A hash of the change, so that an operator approves exactly what they saw. */
  id: string;
  seenAt: string;
  difference: CardDifference[];
  problem?: string | undefined;
}

const canonical = (value: unknown) => (canonicalize as unknown as (value: unknown) => string)(value ?? null);

/**
 * Returns the interfaces with `endpoint` applied, so that an overridden address can change freely. The card is
 * normalized again, since the release that pinned it may have spelled a binding or a version differently.
 */
const effectiveInterfaces = (card: AgentCard, endpoint: string | undefined) =>
  atEndpoint(normalizeCard(card).supportedInterfaces, endpoint);

/** Extracts the fields that affect routing, credentials and trust. Descriptive fields may change freely. */
function pinnedFields({ url, key, card }: VerifiedCard, endpoint: string | undefined): Map<string, unknown> {
  const schemes = Object.entries(card.securitySchemes ?? {});
  const identity = new Map<string, unknown>([
    ["url", url],
    ["endpoints", effectiveInterfaces(card, endpoint)],
    ["signingKey", key],
    ["securityRequirements", card.securityRequirements],
  ]);
  // Ignore a flow's available scopes, which change whenever the peer's skills do.
  const essential = (name: string, value: unknown) => (name === "description" || name === "scopes" ? undefined : value);
  for (const [name, scheme] of schemes)
    identity.set(`securitySchemes.${name}`, JSON.parse(JSON.stringify(scheme, essential)));
  return identity;
}

export function diffCards(pinned: VerifiedCard, seen: VerifiedCard): CardDifference[] {
  const [before, after] = [pinnedFields(pinned, seen.endpoint), pinnedFields(seen, seen.endpoint)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((field) => ({ field, before: before.get(field), after: after.get(field) }))
    .filter((one) => canonical(one.before) !== canonical(one.after));
}

export function createChange(difference: CardDifference[], problem?: string): CardChange {
  const id = hash("sha256", canonical([difference, problem ?? null]), "hex").slice(0, 24);
  return { id, seenAt: new Date().toISOString(), difference, problem };
}

/** Returns the pin for an approved card. It adds only the origins that the difference showed as new. */
export function createPin(pinned: Pin | undefined, seen: VerifiedCard): Pin {
  if (!pinned) return { ...seen, origins: [] };
  const known = listOrigins(effectiveInterfaces(pinned.card, seen.endpoint));
  const origins = listOrigins(effectiveInterfaces(seen.card, seen.endpoint)).filter(
    (origin) => pinned.origins.includes(origin) || !known.includes(origin),
  );
  return { ...seen, origins };
}

function listOrigins(interfaces: AgentInterface[]): string[] {
  const urls = interfaces.map(({ url }) => URL.parse(withScheme(url)));
  return [...new Set(urls.flatMap((url) => (url && /^https?:$/.test(url.protocol) ? url.origin : [])))];
}
