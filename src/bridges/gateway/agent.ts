/** The Agent that stands in front of a peer. */
import type { Logger } from "pino";
import type { Agent } from "../../agent/agent.js";
import { AuthoringError } from "../../agent/check.js";
import type { Egress } from "../../egress/index.js";
import { PeerError } from "../../peers/errors.js";
import type { Connected, Registry } from "../../peers/registry.js";
import type { AgentCard } from "../../protocol/card.js";
import { type RelaySettings, relayAgent } from "../relay/agent.js";
import { addressesOf, withoutMentions } from "./addresses.js";
import { Upstream } from "./upstream.js";

/** An entry under `gateway`. The effect class is the peer's. */
export type GatewayEntry = Omit<RelaySettings, "effect">;

interface Surroundings {
  registry: Registry;
  egress: Egress;
  log: Logger;
}

export async function guardedAgent(name: string, entry: GatewayEntry, surroundings: Surroundings): Promise<Agent> {
  const { registry, egress } = surroundings;
  const peer = await pinned(name, surroundings);
  const { effect, skills: allowed, auth } = peer.definition;
  const obeysSkillId = entry.obeysSkillId === true;
  if (allowed && !obeysSkillId)
    throw new AuthoringError("The peer lists skills, which only an agent with obeysSkillId: true can be held to");
  if (auth?.exchange)
    throw new AuthoringError(
      "The peer's auth is exchange, which needs the caller's token. Use mint or a fixed credential",
    );
  const card = withoutAddresses(peer);
  const skills = card.skills.filter(({ id }) => allowed?.includes(id) ?? true);
  const options = { name, registry, egress };
  return relayAgent(name, { ...card, skills }, { ...entry, effect }, (run) => new Upstream(run, options));
}

/** An agent that is down or in quarantine is served by the card that was pinned, so that its tasks can still be read. */
async function pinned(name: string, { registry, log }: Surroundings): Promise<Connected["peer"]> {
  try {
    return (await registry.connect(name)).peer;
  } catch (error) {
    if (!(error instanceof PeerError) || error.code === "PEER_UNVERIFIED") throw error;
    const peer = await registry.get(name);
    if (!peer.pin) throw error;
    log.warn({ peer: name, problem: error.message }, "a guarded agent cannot be used just now");
    return { ...peer, pin: peer.pin };
  }
}

/** The pinned card without its interfaces, any link to the agent's own hosts, or a mention of its address. */
function withoutAddresses(peer: Connected["peer"]): AgentCard {
  const { card } = peer.pin;
  const urls = addressesOf(peer);
  const isOwn = (link: string | undefined) => urls.some(({ hostname }) => hostname === URL.parse(link ?? "")?.hostname);
  const shown = {
    ...card,
    supportedInterfaces: [],
    provider: isOwn(card.provider?.url) ? undefined : card.provider,
    documentationUrl: isOwn(card.documentationUrl) ? undefined : card.documentationUrl,
    iconUrl: isOwn(card.iconUrl) ? undefined : card.iconUrl,
  };
  const hidden = (key: string, value: unknown) =>
    typeof value === "string" && key !== "uri" ? withoutMentions(peer, value) : value;
  return JSON.parse(JSON.stringify(shown, hidden));
}
