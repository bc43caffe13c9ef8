/** Loads an agent's card, verifies it, chooses the interface to call, and decides how long to cache the result. */
import { platform } from "#client-platform";
import type { AgentCard, ProtocolBinding } from "../../protocol/card.js";
import type { ProtocolVersion } from "../../protocol/versions.js";
import { unsent } from "../errors.js";
import { secureUrl } from "../network.js";
import type { NetworkOptions } from "../transport.js";
import { type FetchedCard, isAddress, loadCard } from "./fetch.js";
import { normalizeCard, repeatsSafely } from "./normalize.js";
import { BINDINGS, type ChosenInterface, selectInterface } from "./select.js";
import { type Signer, type TrustedKeys, verifyCard } from "./verify.js";

/** A value, or a function that is called again each time the card is refreshed. */
type ValueOrLoader<T> = T | (() => T | Promise<T>);

export interface DiscoveryOptions extends NetworkOptions {
  /** The card's exact address, or the card itself from a configuration or a registry. */
  card?: string | URL | ValueOrLoader<object>;
  /** Where to call the agent, in place of the addresses on its card. An origin alone keeps the card's paths. */
  endpoint?: string;
  /** The keys trusted for this agent. With them, a card that none of them signed is refused. */
  keys?: ValueOrLoader<TrustedKeys>;
  /** Other origins that the card may point to, besides the agent's own. They receive the credentials too. */
  origins?: readonly string[];
  /** The bindings that may be used. The card's order decides among them. */
  bindings?: readonly ProtocolBinding[];
  /** The A2A versions to allow. The newest that the card offers is used. 1.0 and 0.3 by default. */
  protocols?: readonly ProtocolVersion[];
  /** How long to cache the card at most, in milliseconds. 5 minutes by default. */
  cardMaxAge?: number;
  /** Headers for the request that fetches the card. That request does not get `credentials` or `headers`. */
  cardHeaders?: Record<string, string>;
}

export interface Discovered extends ChosenInterface {
  card: AgentCard;
  signer: Signer | undefined;
  repeatsSafely: boolean;
  expiresAt: number;
  fetched: FetchedCard | undefined;
}

/** Without a minimum, a card that forbids caching would be fetched before every call. */
const MIN_CACHE_MS = 1000;

const read = async <T extends object>(source: ValueOrLoader<T>) => (typeof source === "function" ? source() : source);

export async function discover(
  given: URL | undefined,
  options: DiscoveryOptions,
  previous?: FetchedCard,
): Promise<Discovered> {
  const { keys, endpoint, cardMaxAge = 300_000 } = options;
  const address = given ?? (isAddress(options.card) ? secureUrl(options.card, options) : undefined);
  if (!address && !options.card) throw unsent("INVALID_OPTION", "Pass the agent's URL, or set card");
  const origins = namedOrigins(address, options);
  if (!origins && typeof options.card === "function") {
    throw unsent(
      "INVALID_OPTION",
      "When card is a function, also pass the agent's URL or origins to limit its addresses",
    );
  }

  // The client's own timeout is for calls, and may be an hour.
  const { json, fetched } = await loadCard(address ?? "", { ...options, timeout: undefined, previous });
  const { card, signer } =
    keys === undefined
      ? { card: normalizeCard(json, { endpoint }), signer: undefined }
      : await verifyCard(json, await read(keys), { endpoint });

  const target = chooseTarget(card, address, options);
  const expiresAt = Date.now() + Math.min(cardMaxAge, Math.max(fetched?.maxAge ?? cardMaxAge, MIN_CACHE_MS));
  return { ...target, card, signer, repeatsSafely: repeatsSafely(card), expiresAt, fetched };
}

/** Returns the interface that a client with these options would call. Throws if there is none. */
export function chooseTarget(card: AgentCard, address: URL | undefined, options: DiscoveryOptions): ChosenInterface {
  const { protocols, endpoint, plaintext } = options;
  const bindings = (options.bindings ?? BINDINGS).filter((binding) => binding !== "GRPC" || platform.loadGrpc);
  return selectInterface(card, { bindings, protocols, origins: namedOrigins(address, options), endpoint, plaintext });
}

function namedOrigins(address: URL | undefined, options: DiscoveryOptions): URL[] | undefined {
  const { endpoint, origins } = options;
  if (!address && endpoint === undefined && !origins) return undefined;
  return [endpoint ?? [], address ?? [], origins ?? []].flat().map((named) => secureUrl(named, options));
}
