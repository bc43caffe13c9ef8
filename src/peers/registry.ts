import type { Logger } from "pino";
import type { Client } from "../client/client.js";
import { messageOf } from "../client/errors.js";
import type { Egress } from "../egress/index.js";
import type { Secret } from "../keys/secret.js";
import type { Principal } from "../store/audit-record.js";
import type { Storage } from "../store/store.js";
import { Counts } from "./counts.js";
import type { PeerDefinition, RegistryConfig } from "./definition.js";
import { PeerError } from "./errors.js";
import { type Finding, PeerLink } from "./link.js";
import type { Pin } from "./pin.js";
import { type Peer, type PinnedPeer, Records } from "./records.js";
import { Source } from "./source.js";
import { approved, checkActive, followed, revoked, unverified, verified } from "./standing.js";

export interface RegistryOptions extends Storage {
  config: RegistryConfig;
  secret: Secret;
  egress: Egress;
  log: Logger;
}

/** A peer that may be called now. */
export interface Connected {
  peer: PinnedPeer;
  /** Sends the peer's fixed credential, if there is one. Pass a minted or exchanged token with each call. */
  client: Client;
  link: PeerLink;
}

/** How long a peer's status is cached, and so how soon a change by another node or a command takes effect. */
const STANDING_MS = 1000;
/** Without a minimum, a card that forbids caching would be fetched before every call. */
const LEAST_AGE_MS = 1000;

/** The peers of a deployment. Cards are verified on demand, and nothing runs in the background. */
export class Registry {
  readonly counts: Counts;
  private readonly records: Records;
  private readonly sources: Map<string, Source>;
  private readonly links = new Map<string, Promise<PeerLink>>();
  private readonly recent = new Map<string, { peer: Peer; link: PeerLink; readAt: number }>();

  constructor(private readonly options: RegistryOptions) {
    const { config, egress } = options;
    this.records = new Records(options, config.peers);
    this.counts = new Counts(options);
    const sources = Object.entries(config.registry.sources);
    this.sources = new Map(sources.map(([name, source]) => [name, new Source(source, egress)]));
  }

  list(): Promise<Peer[]> {
    return this.records.all();
  }

  /** Reads the peer from the store. Throws UNKNOWN_PEER. */
  async get(name: string): Promise<Peer> {
    return (await this.load(name)).peer;
  }

  /**
   * Returns a client for an active peer whose card is verified and pinned, or throws PeerError. Call this before each
   * request: it does no I/O while the cached status and card are fresh.
   */
  async connect(name: string): Promise<Connected> {
    const recent = this.recent.get(name);
    const current = recent && Date.now() - recent.readAt < STANDING_MS;
    let { peer, link } = current ? recent : await this.load(name);
    checkActive(peer);
    if (!peer.pin || Date.now() >= link.freshUntil || !(await link.trusts(peer.pin).catch(() => false))) {
      peer = await this.verify(peer, link);
      checkActive(peer);
    }
    const pinned = peer as PinnedPeer;
    const client = await link.client(pinned.pin).catch((error) => {
      throw unverified(peer, messageOf(error));
    });
    return { peer: pinned, client, link };
  }

  /** Verifies the peer's card now, whatever the peer's status. */
  async refresh(name: string): Promise<Peer> {
    const { peer, link } = await this.load(name);
    return this.verify(peer, link);
  }

  /** Verifies a new peer's card and pins it. `replace` allows overwriting a peer that was added earlier. */
  async add(name: string, definition: PeerDefinition, { replace = false } = {}): Promise<Peer> {
    const old = await this.records.find(name);
    if (Object.hasOwn(this.options.config.peers, name))
      throw new PeerError("PEER_EXISTS", `The peer ${name} is in the configuration. Change it there`);
    if (old?.source === "command" && !replace)
      throw new PeerError("PEER_EXISTS", `There is already a peer ${name}. To overwrite it, add --replace`);
    const peer: Peer = { name, version: old?.version ?? 0, source: "command", definition, status: "active" };
    const link = await this.linkOf(peer);
    const finding = definition.registry ? undefined : await this.look(peer, link);
    if (finding?.problem !== undefined) throw unverified(peer, finding.problem);
    const update = finding ? verified(peer, finding) : followed(peer, await this.pinFromSource(peer));
    await link.client(update.peer?.pin as Pin);
    update.audit.push({ action: "peer.add", detail: { peer: name } });
    return (await this.records.commit(update)) ? this.get(name) : this.add(name, definition, { replace });
  }

  /** Ends a quarantine or a revocation. `change` defaults to the recorded change, and must match the current card. */
  async approve(name: string, { change, by }: { change?: string | undefined; by?: Principal } = {}): Promise<Peer> {
    const { peer, link } = await this.load(name);
    const finding = peer.definition.registry ? undefined : await this.look(peer, link);
    if (finding) await this.records.update(name, (stored) => verified(stored, finding));
    const shown = change ?? peer.change?.id;
    const updated = await this.records.update(name, (stored) => approved(stored, finding, shown, by));
    return (await this.remember(updated)).peer;
  }

  async revoke(name: string, by?: Principal): Promise<Peer> {
    this.recent.delete(name);
    return this.records.update(name, (peer) => revoked(peer, by)).finally(() => this.recent.delete(name));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.links.values()].map(async (link) => (await link).close()));
  }

  private async verify(peer: Peer, link: PeerLink): Promise<Peer> {
    link.verifying ??= this.check(peer, link).finally(() => (link.verifying = undefined));
    return link.verifying;
  }

  private async check(peer: Peer, link: PeerLink): Promise<Peer> {
    const { name, definition } = peer;
    link.freshUntil = 0;
    if (definition.registry) {
      const pin = await this.pinFromSource(peer);
      const stored = await this.records.update(name, (stored) => followed(stored, pin));
      link.freshUntil = Date.now() + definition.refresh;
      return (await this.remember(stored)).peer;
    }
    const finding = await this.look(peer, link);
    const stored = await this.records.update(name, (stored) => verified(stored, finding));
    await this.remember(stored);
    if (stored.status !== peer.status) this.options.log.warn({ peer: name }, `a peer is ${stored.status}`);
    if (finding.problem !== undefined && !stored.pin) throw unverified(peer, finding.problem);
    if (finding.problem === undefined) {
      const age = Math.max(finding.maxAge ?? definition.refresh, LEAST_AGE_MS);
      link.freshUntil = Date.now() + Math.min(age, definition.refresh);
    }
    return stored;
  }

  private look(peer: Peer, link: PeerLink): Promise<Finding> {
    return link.look(peer.pin).catch((error) => Promise.reject(unreachable(peer, error)));
  }

  private async pinFromSource(peer: Peer): Promise<Pin> {
    const { registry = "" } = peer.definition;
    const source = this.sources.get(registry);
    if (!source) throw unverified(peer, `Its registry, ${registry}, is not under registry.sources`);
    return source.pinOf(peer.name).catch((error) => Promise.reject(unreachable(peer, error)));
  }

  private async load(name: string) {
    return this.remember(await this.records.get(name));
  }

  private async remember(peer: Peer): Promise<{ peer: Peer; link: PeerLink }> {
    const entry = { peer, readAt: Date.now(), link: await this.linkOf(peer) };
    // Reads can finish out of order, and an older one must not undo a revocation.
    if ((this.recent.get(peer.name)?.peer.version ?? 0) <= peer.version) this.recent.set(peer.name, entry);
    return entry;
  }

  private linkOf(peer: Peer): Promise<PeerLink> {
    const { name, definition } = peer;
    const { egress, log } = this.options;
    const key = JSON.stringify([name, definition]);
    let link = this.links.get(key);
    if (!link) {
      const onError = (err: Error) => log.warn({ err }, "could not load a peer's keys");
      link = PeerLink.open(definition, { name, egress, onError }).catch((error) => {
        this.links.delete(key);
        throw unverified(peer, messageOf(error));
      });
      this.links.set(key, link);
    }
    return link;
  }
}

function unreachable({ name }: Peer, cause: unknown): PeerError {
  if (cause instanceof PeerError) return cause;
  const message = `The card of the peer ${name} could not be read. ${messageOf(cause)}`;
  return new PeerError("PEER_UNREACHABLE", message, { cause });
}
