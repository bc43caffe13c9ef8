/**
 * The agents of this server, as peers of one another. They are deployed together, so their cards are neither pinned nor
 * listed in the registry.
 */
import type { Agent } from "../agent/agent.js";
import { EFFECT_CLASSES, type EffectClass } from "../agent/effect.js";
import { normalizeCard } from "../client/discovery/normalize.js";
import type { Egress, Outbound } from "../egress/index.js";
import type { AgentCard } from "../protocol/card.js";
import { PROTOCOL_VERSION } from "../protocol/versions.js";
import type { PeerDefinition } from "./definition.js";
import { PeerLink } from "./link.js";
import type { Peer } from "./peer-store.js";
import type { ConnectedPeer } from "./registry.js";

/** How to reach a hosted agent from inside the process. */
export interface HostedRoute {
  url: string;
  card: AgentCard;
  outbound: Outbound;
}

const MAX_BYTES = 4 * 2 ** 20;

export class HostedPeer {
  private connected: Promise<ConnectedPeer> | undefined;

  /** `route` resolves once the server has started. */
  constructor(
    private readonly agent: Agent,
    private readonly options: { egress: Egress; route(): Promise<HostedRoute> },
  ) {}

  /** The effect classes of its skills, from least to most dangerous. */
  get effects(): EffectClass[] {
    const skills = Object.values(this.agent.skills);
    return EFFECT_CLASSES.filter((effect) => skills.some((skill) => skill.effect === effect));
  }

  /** A call has the effect class of the skill that it names. If it names none, it could be routed to any. */
  describe(skill?: string): Peer {
    const { name, skills } = this.agent;
    const definition: PeerDefinition = {
      effect: (skill === undefined ? undefined : skills[skill]?.effect) ?? this.effects.at(-1) ?? "destructive",
      auth: { mint: { audience: name } },
      trust: "internal",
      origins: [],
      unsigned: true,
      // No request leaves the process.
      plaintext: true,
      protocols: [PROTOCOL_VERSION],
      redelegate: true,
      refresh: Number.POSITIVE_INFINITY,
      maxBytes: MAX_BYTES,
    };
    return { name, version: 0, source: "server", status: "active", definition };
  }

  connect(): Promise<ConnectedPeer> {
    this.connected ??= this.open();
    return this.connected;
  }

  private async open(): Promise<ConnectedPeer> {
    const { url, card, outbound } = await this.options.route();
    const peer = { ...this.describe(), pin: { url, card: normalizeCard(card), origins: [] } };
    const egress = { ...this.options.egress, configured: () => outbound };
    const link = await PeerLink.open(peer.definition, { name: peer.name, egress, onError() {} });
    return { peer, link, client: await link.client(peer.pin) };
  }
}
