/** The in-memory resources for one definition of a peer: its network, credentials, trusted keys and client. */
import { calculateJwkThumbprint, type JWK } from "jose";
import { type Client, connect } from "../client/client.js";
import type { Credentials } from "../client/credentials/credentials.js";
import { chooseTarget } from "../client/discovery/discover.js";
import { normalizeCard } from "../client/discovery/normalize.js";
import { verifyCard } from "../client/discovery/verify.js";
import { ClientError, errorMessage } from "../client/errors.js";
import { isLoopback } from "../client/network.js";
import type { Egress } from "../egress/index.js";
import type { CachedDocument } from "../gate/identity/cached-document.js";
import { getJson, openKeySet, remoteKeySet } from "../gate/identity/key-sets.js";
import { isInForce, type PublicJwk } from "../keys/signing-key.js";
import { readPeerCard } from "./card-source.js";
import type { PeerDefinition } from "./definition.js";
import { createNetwork, fixedCredentials, type PeerNetwork } from "./network.js";
import type { Peer } from "./peer-store.js";
import type { Pin, VerifiedCard } from "./pin.js";

/** A verified card, or the reason that verification failed. */
export type CardCheck = { seen: VerifiedCard; maxAge?: number | undefined; problem?: undefined } | { problem: string };

type KeysByThumbprint = Map<string, PublicJwk>;

export class PeerLink {
  readonly credentials: Credentials | undefined;
  private readonly cardCredentials: Credentials | undefined;
  /** Until when the pinned card may be used without verifying it again. */
  freshUntil = 0;
  /** The verification in progress, which concurrent callers share. */
  verifying: Promise<Peer> | undefined;
  private connection: { route: string; pin: Pin; client: Promise<Client> } | undefined;
  private readonly clients: Client[] = [];

  private constructor(
    readonly definition: PeerDefinition,
    readonly network: PeerNetwork,
    private readonly keys: CachedDocument<KeysByThumbprint> | undefined,
  ) {
    this.credentials = fixedCredentials(definition.auth, this.network);
    const { cardAuth } = definition;
    this.cardCredentials = cardAuth === true ? this.credentials : fixedCredentials(cardAuth || undefined, this.network);
  }

  /** Throws if a file that the definition names cannot be used. */
  static async open(
    definition: PeerDefinition,
    options: { name: string; egress: Egress; onError(error: Error): void },
  ): Promise<PeerLink> {
    const { url = "", endpoint = "", origins, keys, plaintext } = definition;
    const network = createNetwork(options.egress, definition);
    if (keys === undefined) return new PeerLink(definition, network, undefined);
    const loading = { ...options, name: `The keys of the peer ${options.name}`, plaintext, prepare: byThumbprint };
    // If the peer serves its own keys, fetch them with the peer's `tls` settings.
    const ownOrigin = [URL.parse(url)?.origin, URL.parse(endpoint)?.origin, ...origins].find(
      (origin) => origin && String(keys).startsWith(`${origin}/`),
    );
    const set = ownOrigin
      ? remoteKeySet(() => getJson(network.transport(ownOrigin), String(keys)), loading)
      : await openKeySet(keys, loading);
    return new PeerLink(definition, network, set);
  }

  async trusts({ key = "" }: Pin): Promise<boolean> {
    if (!this.keys) return true;
    const jwk = (await this.keys.current()).get(key);
    return jwk !== undefined && isInForce(jwk);
  }

  /** Fetches and verifies the card. Throws if the card cannot be fetched or parsed. */
  async checkCard(pinned: Pin | undefined): Promise<CardCheck> {
    const check = await this.readAndVerify(pinned);
    if (pinned || check.problem !== undefined) return check;
    // Do not pin a first card that has no usable interface: fixing the definition would then quarantine the peer.
    const { origins, endpoint, plaintext, protocols } = this.definition;
    try {
      chooseTarget(check.seen.card, new URL(check.seen.url), { origins, endpoint, plaintext, protocols });
      return check;
    } catch (error) {
      return { problem: errorMessage(error) };
    }
  }

  private async readAndVerify(pinned: Pin | undefined): Promise<CardCheck> {
    const { definition, network, cardCredentials: credentials } = this;
    const { url = "", endpoint } = definition;
    const { json, maxAge } = await readPeerCard(definition, { network, credentials });
    if (!this.keys) return { seen: { url, endpoint, card: normalizeCard(json, { endpoint }) }, maxAge };
    const verify = async (trusted: KeysByThumbprint): Promise<CardCheck> => {
      // Try the pinned key first, because a card carries two signatures during a key rotation.
      const keys = [trusted.get(pinned?.key ?? "") ?? [], ...trusted.values()].flat();
      try {
        const { card, signer } = await verifyCard(json, { keys }, { endpoint });
        return { seen: { url, endpoint, card, key: signer.thumbprint }, maxAge };
      } catch (error) {
        if (error instanceof ClientError && error.code === "UNTRUSTED_CARD") return { problem: error.message };
        throw error;
      }
    };
    const check = await verify(await this.keys.current());
    return check.problem === undefined ? check : verify(await this.keys.reloadNow());
  }

  /** Returns a client for the pinned card. The client never fetches a card, so it calls only pinned addresses. */
  client(pin: Pin): Promise<Client> {
    if (this.connection?.pin === pin) return this.connection.client;
    const route = JSON.stringify([pin.url, pin.endpoint, pin.origins, pin.card.supportedInterfaces]);
    if (this.connection?.route !== route) {
      // An old client may still carry streams after the route changes, so it keeps its own card.
      const latest = () => (this.connection?.route === route ? this.connection.pin : pin).card;
      const client = this.connect(pin, latest);
      client.then(
        (connected) => this.clients.push(connected),
        () => (this.connection = undefined),
      );
      this.connection = { route, pin, client };
    }
    this.connection.pin = pin;
    return this.connection.client;
  }

  async close(): Promise<void> {
    await Promise.all(this.clients.splice(0).map((client) => client.close()));
  }

  private async connect(pin: Pin, card: () => object): Promise<Client> {
    const { origins, maxBytes, plaintext, protocols, streaming } = this.definition;
    const permitted = pin.origins.filter((origin) => plaintext || isSecure(new URL(origin)));
    return connect(pin.url, {
      ...this.network,
      card,
      cardMaxAge: 1000,
      protocols,
      streaming,
      endpoint: this.definition.endpoint ?? pin.endpoint,
      origins: [...origins, ...permitted],
      credentials: this.credentials,
      maxBytes,
    });
  }
}

const isSecure = (url: URL) => url.protocol === "https:" || isLoopback(url);

async function byThumbprint(keys: JWK[]): Promise<KeysByThumbprint> {
  const thumbprints = await Promise.all(keys.map((key) => calculateJwkThumbprint(key).catch(() => undefined)));
  const set: KeysByThumbprint = new Map();
  for (const [index, thumbprint] of thumbprints.entries()) {
    // If a key is listed twice, the entry that revokes it wins.
    if (thumbprint && !set.get(thumbprint)?.revoked) set.set(thumbprint, keys[index] as PublicJwk);
  }
  return set;
}
