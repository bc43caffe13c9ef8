/** A peer as an operator describes it, in the configuration or with `legate peers add`. */
import type { EffectClass } from "../agent/effect.js";
import type { KeySource } from "../gate/identity/config.js";
import type { ClientAuthConfig } from "../keys/client-key.js";
import type { ProtocolVersion } from "../protocol/versions.js";

export const PEER_NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

/** How much the operator trusts a peer. It has no effect by itself, but policy rules can read it. */
export const TRUST_LEVELS = ["internal", "partner", "external"] as const;

export interface PeerOAuthClient extends ClientAuthConfig {
  issuer: string;
  /** Found by discovery when absent. */
  tokenUrl?: string | undefined;
  clientId: string;
  audience?: string | undefined;
  resource?: string | undefined;
}

export interface ExchangeClient extends PeerOAuthClient {
  audience: string;
  /** RFC 8693 unless it is set. */
  grant?: "token_exchange" | "on_behalf_of" | undefined;
}

/** Credentials that are the same for every caller. */
export interface FixedAuth {
  bearer?: string | undefined;
  apiKey?: { key: string; header: string } | undefined;
  clientCredentials?: (PeerOAuthClient & { scopes: string[] }) | undefined;
}

/** Exactly one of these fields is set. */
export interface PeerAuth extends FixedAuth {
  mint?: { audience: string } | undefined;
  exchange?: ExchangeClient | undefined;
}

/** How to connect to an origin. `tls` holds paths of PEM files. */
export interface TransportOptions {
  plaintext: boolean;
  tls?: { ca?: string | undefined; cert?: string | undefined; key?: string | undefined } | undefined;
}

export interface PeerDefinition extends TransportOptions {
  /** One of `url` and `registry` is set. */
  url?: string | undefined;
  registry?: string | undefined;
  /** The card's exact URL, or a file path. By default the card is at the well-known path under `url`. */
  card?: string | undefined;
  /** The credential for fetching the card. `true` reuses `auth`. */
  cardAuth?: FixedAuth | boolean | undefined;
  /** Overrides the addresses on the card. */
  endpoint?: string | undefined;
  /** Other origins that the card may point to. */
  origins: string[];
  effect: EffectClass;
  keys?: KeySource | undefined;
  unsigned: boolean;
  auth?: PeerAuth | undefined;
  trust: (typeof TRUST_LEVELS)[number];
  /** The skills that may be called. All of them if undefined. */
  skills?: string[] | undefined;
  protocols: ProtocolVersion[];
  /** `false` disables streaming, whatever the card offers. */
  streaming?: boolean | undefined;
  /** Whether the peer may delegate the work further. */
  redelegate: boolean;
  /** How long to cache the verified card at most, in milliseconds. */
  refresh: number;
  maxBytes: number;
}

/** Another Legate server, whose peer registry is trusted. */
export interface SourceDefinition extends TransportOptions {
  url: string;
  auth?: FixedAuth | undefined;
}

/** The keys of the configuration that the registry reads. */
export interface RegistryConfig {
  peers: Record<string, PeerDefinition>;
  registry: { sources: Record<string, SourceDefinition> };
}
