import type { Logger } from "pino";
import type { Client } from "../client/client.js";
import { errorMessage } from "../client/errors.js";
import type { Egress } from "../egress/index.js";
import type { Secret } from "../keys/secret.js";
import type { Principal } from "../store/audit-record.js";
import type { Storage } from "../store/store.js";
import { CallCounter } from "./counts.js";
import type { PeerDefinition, RegistryConfig } from "./definition.js";
import { PeerError } from "./errors.js";
import { type CardCheck, PeerLink } from "./link.js";
import { type Peer, PeerStore, type PinnedPeer } from "./peer-store.js";
import type { Pin } from "./pin.js";
import { RemoteRegistry } from "./remote-registry.js";
import { applyCardCheck, applyRemotePin, approvePeer, checkActive, revokePeer, unverifiedError } from "./status.js";

export interface RegistryOptions extends Storage {
  config: RegistryConfig;
  secret: Secret;
  egress: Egress;
  log: Logger;
}

/** A peer that may be called now. */
export interface ConnectedPeer {
  peer: PinnedPeer;
  /** Sends the peer's fixed credential, if there is one. Pass a minted or exchanged token with each call. */
  client: Client;
  link: PeerLink;
}

/** How long a peer's status is cached, and so how soon a change by another node or a command takes effect. */
const STATUS_CACHE_MS = 1000;
/** Without a minimum, a card that forbids caching would be fetched before every call. */
const MIN_CACHE_MS = 1000;

/** The peers of a deployment. Cards are verified on demand, and nothing runs in the background. */
export class PeerRegistry {
  readonly counts: CallCounter;
  private readonly store: PeerStore;
  private readonly sources: Map<string, RemoteRegistry>;
  private readonly links = new Map<string, Promise<PeerLink>>();
  private readonly recent = new Map<string, { peer: Peer; link: PeerLink; readAt: number }>();

  constructor(private readonly options: RegistryOptions) {
    const { config, egress } = options;
    this.store = new PeerStore(options, config.peers);
    this.counts = new CallCounter(options);
    const sources = Object.entries(config.registry.sources);
    this.sources = new Map(sources.map(([name, source]) => [name, new RemoteRegistry(source, egress)]));
  }

  list(): Promise<Peer[]> {
    return this.store.all();
  }

  /** Reads the peer from the store. Throws UNKNOWN_PEER. */
  async get(name: string): Promise<Peer> {
    return (await this.load(name)).peer;
  }

  /**
   * Returns a client for an active peer whose card is verified and pinned, or throws PeerError. Call this before each
   * request: it does no I/O while the cached status and card are fresh.
   */
  async connect(name: string): Promise<ConnectedPeer> {
    const recent = this.recent.get(name);
    const current = recent && Date.now() - recent.readAt < STATUS_CACHE_MS;
    let { peer, link } = current ? recent : await this.load(name);
    checkActive(peer);
    if (!peer.pin || Date.now() >= link.freshUntil || !(await link.trusts(peer.pin).catch(() => false))) {
      peer = await this.verify(peer, link);
      checkActive(peer);
    }
    const pinned = peer as PinnedPeer;
    const client = await link.client(pinned.pin).catch((error) => {
      throw unverifiedError(peer, errorMessage(error));
    });
    return { peer: pinned, client, link };
  }

  /** Verifies the peer's card now, whatever the peer's status. */
  async refresh(name: string): Promise<Peer> {
    const { peer, link } = await this.load(name);
    return this.verify(peer, link);
  }

  /** Reads the peer's card, or throws. Unless the card has changed, this records nothing and delays no call. */
  async probe(name: string): Promise<void> {
    const { peer, link } = await this.load(name);
    const check = peer.definition.registry ? undefined : await this.checkCard(peer, link);
    if (check?.problem !== undefined && !peer.pin) throw unverifiedError(peer, check.problem);
    const update = check ? applyCardCheck(peer, check) : applyRemotePin(peer, await this.pinFromSource(peer));
    if (update.peer) await this.verify(peer, link);
  }

  /** Verifies a new peer's card and pins it. `replace` allows overwriting a peer that was added earlier. */
  async add(name: string, definition: PeerDefinition, { replace = false } = {}): Promise<Peer> {
    const old = await this.store.find(name);
    if (Object.hasOwn(this.options.config.peers, name))
      throw new PeerError("PEER_EXISTS", `The peer ${name} is in the configuration. Change it there`);
    if (old?.source === "command" && !replace)
      throw new PeerError("PEER_EXISTS", `There is already a peer ${name}. To overwrite it, add --replace`);
    const peer: Peer = { name, version: old?.version ?? 0, source: "command", definition, status: "active" };
    const link = await this.openLink(peer);
    const check = definition.registry ? undefined : await this.checkCard(peer, link);
    if (check?.problem !== undefined) throw unverifiedError(peer, check.problem);
    const update = check ? applyCardCheck(peer, check) : applyRemotePin(peer, await this.pinFromSource(peer));
    await link.client(update.peer?.pin as Pin);
    update.audit.push({ action: "peer.add", detail: { peer: name } });
    return (await this.store.commit(update)) ? this.get(name) : this.add(name, definition, { replace });
  }

  /** Ends a quarantine or a revocation. `change` defaults to the recorded change, and must match the current card. */
  async approve(name: string, { change, by }: { change?: string | undefined; by?: Principal } = {}): Promise<Peer> {
    const { peer, link } = await this.load(name);
    const check = peer.definition.registry ? undefined : await this.checkCard(peer, link);
    if (check) await this.store.update(name, (stored) => applyCardCheck(stored, check));
    const shown = change ?? peer.change?.id;
    const updated = await this.store.update(name, (stored) => approvePeer(stored, check, shown, by));
    return (await this.cache(updated)).peer;
  }

  async revoke(name: string, by?: Principal): Promise<Peer> {
    this.recent.delete(name);
    return this.store.update(name, (peer) => revokePeer(peer, by)).finally(() => this.recent.delete(name));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.links.values()].map(async (link) => (await link).close()));
  }

  private async verify(peer: Peer, link: PeerLink): Promise<Peer> {
    link.verifying ??= this.verifyNow(peer, link).finally(() => (link.verifying = undefined));
    return link.verifying;
  }

  private async verifyNow(peer: Peer, link: PeerLink): Promise<Peer> {
    const { name, definition } = peer;
    link.freshUntil = 0;
    if (definition.registry) {
      const pin = await this.pinFromSource(peer);
      const stored = await this.store.update(name, (stored) => applyRemotePin(stored, pin));
      link.freshUntil = Date.now() + definition.refresh;
      return (await this.cache(stored)).peer;
    }
    const check = await this.checkCard(peer, link);
    const stored = await this.store.update(name, (stored) => applyCardCheck(stored, check));
    await this.cache(stored);
    if (stored.status !== peer.status) this.options.log.warn({ peer: name }, `a peer is ${stored.status}`);
    if (check.problem !== undefined && !stored.pin) throw unverifiedError(peer, check.problem);
    if (check.problem === undefined) {
      const age = Math.max(check.maxAge ?? definition.refresh, MIN_CACHE_MS);
      link.freshUntil = Date.now() + Math.min(age, definition.refresh);
    }
    return stored;
  }

  private checkCard(peer: Peer, link: PeerLink): Promise<CardCheck> {
    return link.checkCard(peer.pin).catch((error) => Promise.reject(unreachable(peer, error)));
  }

  private async pinFromSource(peer: Peer): Promise<Pin> {
    const { registry = "" } = peer.definition;
    const source = this.sources.get(registry);
    if (!source) throw unverifiedError(peer, `Its registry, ${registry}, is not under registry.sources`);
    return source.fetchPin(peer.name).catch((error) => Promise.reject(unreachable(peer, error)));
  }

  private async load(name: string) {
    return this.cache(await this.store.get(name));
  }

  private async cache(peer: Peer): Promise<{ peer: Peer; link: PeerLink }> {
    const entry = { peer, readAt: Date.now(), link: await this.openLink(peer) };
    // Reads can finish out of order, and an older one must not undo a revocation.
    if ((this.recent.get(peer.name)?.peer.version ?? 0) <= peer.version) this.recent.set(peer.name, entry);
    return entry;
  }

  private openLink(peer: Peer): Promise<PeerLink> {
    const { name, definition } = peer;
    const { egress, log } = this.options;
    const key = JSON.stringify([name, definition]);
    let link = this.links.get(key);
    if (!link) {
      const onError = (err: Error) => log.warn({ err }, "could not load a peer's keys");
      link = PeerLink.open(definition, { name, egress, onError }).catch((error) => {
        this.links.delete(key);
        throw unverifiedError(peer, errorMessage(error));
      });
      this.links.set(key, link);
    }
    return link;
  }
}

function unreachable({ name }: Peer, cause: unknown): PeerError {
  if (cause instanceof PeerError) return cause;
  const message = `The card of the peer ${name} could not be read. ${errorMessage(cause)}`;
  return new PeerError("PEER_UNREACHABLE", message, { cause });
}
