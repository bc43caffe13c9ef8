/** Builds the Agent that the gateway serves in front of a peer, from the peer's pinned card. */
import type { Logger } from "pino";
import type { Agent } from "../agent/agent.js";
import { AuthoringError } from "../agent/check.js";
import { PeerError } from "../peers/errors.js";
import type { PinnedPeer } from "../peers/peer-store.js";
import type { AgentCard } from "../protocol/card.js";
import { listAddresses, redactAddresses } from "./addresses.js";
import { type RelaySettings, relayAgent } from "./relay/agent.js";
import { Upstream, type UpstreamOptions } from "./upstream.js";

/** An entry under `gateway`. The effect class is the peer's. */
export type GatewayEntry = Omit<RelaySettings, "effect">;

export interface GatewayOptions extends Omit<UpstreamOptions, "name"> {
  log: Logger;
}

export async function guardedAgent(name: string, entry: GatewayEntry, gateway: GatewayOptions): Promise<Agent> {
  const peer = await loadPinnedPeer(name, gateway);
  const { skills, auth } = peer.definition;
  if (skills && !entry.obeysSkillId)
    throw new AuthoringError("The peer's skills list can be enforced only with obeysSkillId: true");
  if (auth?.exchange)
    throw new AuthoringError(
      "The peer's auth is exchange, which needs the caller's token. Use mint or a fixed credential",
    );
  return buildAgent(peer, entry, gateway);
}

/**
 * Refreshes the peer's card, and updates the agent's descriptions and media types in place. New skills are not served
 * until a restart, because no operator has reviewed their effect class and scopes.
 */
export async function refreshCard(agent: Agent, entry: GatewayEntry, gateway: GatewayOptions): Promise<void> {
  const peer = (await gateway.registry.refresh(agent.name)) as PinnedPeer;
  const { skills, ...described } = buildAgent(peer, { ...entry, skills: undefined }, gateway);
  for (const [id, fresh] of Object.entries(skills)) {
    const known = agent.skills[id];
    if (known) Object.assign(known, fresh, { effect: known.effect, scopes: known.scopes, private: known.private });
    else gateway.log.warn({ peer: agent.name, skill: id }, "a guarded agent has a new skill. Restart to serve it");
  }
  Object.assign(agent, described);
}

function buildAgent(peer: PinnedPeer, entry: GatewayEntry, gateway: GatewayOptions): Agent {
  const { name, definition } = peer;
  const card = withoutAddresses(peer);
  const skills = card.skills.filter(({ id }) => definition.skills?.includes(id) ?? true);
  const options = { ...gateway, name };
  const settings = { ...entry, effect: definition.effect };
  return relayAgent(name, { ...card, skills }, settings, (run) => new Upstream(run, options));
}

/** Falls back to the stored pin if the peer is down or quarantined, so that callers can still read their tasks. */
async function loadPinnedPeer(name: string, { registry, log }: GatewayOptions): Promise<PinnedPeer> {
  try {
    return (await registry.connect(name)).peer;
  } catch (error) {
    if (!(error instanceof PeerError) || error.code === "PEER_UNVERIFIED") throw error;
    const peer = await registry.get(name);
    if (!peer.pin) throw error;
    log.warn({ peer: name, problem: error.message }, "a guarded agent is unavailable");
    return { ...peer, pin: peer.pin };
  }
}

/** Returns the pinned card without its interfaces, links to the agent's own hosts, or mentions of its address. */
function withoutAddresses(peer: PinnedPeer): AgentCard {
  const { card } = peer.pin;
  const urls = listAddresses(peer);
  const isOwn = (link: string | undefined) => urls.some(({ hostname }) => hostname === URL.parse(link ?? "")?.hostname);
  const shown = {
    ...card,
    supportedInterfaces: [],
    provider: isOwn(card.provider?.url) ? undefined : card.provider,
    documentationUrl: isOwn(card.documentationUrl) ? undefined : card.documentationUrl,
    iconUrl: isOwn(card.iconUrl) ? undefined : card.iconUrl,
  };
  const hidden = (key: string, value: unknown) =>
    typeof value === "string" && key !== "uri" ? redactAddresses(peer, value) : value;
  return JSON.parse(JSON.stringify(shown, hidden));
}
