/** Formats peers for the operators' API and the commands. The output never includes a credential. */
import type { AgentCard, AgentSkill } from "../protocol/card.js";
import { PeerError } from "./errors.js";
import type { Peer } from "./peer-store.js";
import type { PeerRegistry } from "./registry.js";

export interface PeerSearch {
  skill?: string | undefined;
  tag?: string | undefined;
  /** A media type that the skill accepts or returns. Wildcards match on either side. */
  mediaType?: string | undefined;
  status?: Peer["status"] | undefined;
}

type CheckedPeer = { peer: Peer; problem?: string };

/**
 * Lists the matching peers. A search by skill, tag or media type returns only active peers, unless `status` is set.
 * With `pinning`, it first reads each card that has never been read.
 */
export async function listPeers(registry: PeerRegistry, search: PeerSearch = {}, { pinning = true } = {}) {
  const searching = (search.skill ?? search.tag ?? search.mediaType) !== undefined;
  const status = search.status ?? (searching ? "active" : undefined);
  const needsPin = (peer: Peer) => pinning && !peer.pin && peer.status === "active";
  const known = (await registry.list()).map((peer) => (needsPin(peer) ? verifyIfActive(registry, peer) : { peer }));
  const shown = await Promise.all(known.map(async (found) => summarizePeer(registry, await found, search)));
  return shown.filter((peer) => (status ?? peer.status) === peer.status && (!searching || peer.skills.length > 0));
}

/** Returns one peer and its pinned card, after verifying the card as a call would. */
export async function showPeer(registry: PeerRegistry, name: string) {
  const found = await verifyIfActive(registry, await registry.get(name));
  return { ...(await summarizePeer(registry, found)), card: found.peer.pin?.card };
}

async function verifyIfActive(registry: PeerRegistry, peer: Peer): Promise<CheckedPeer> {
  try {
    return { peer: peer.status === "active" ? (await registry.connect(peer.name)).peer : peer };
  } catch (error) {
    if (!(error instanceof PeerError)) throw error;
    const now = await registry.get(peer.name).catch(() => peer);
    return { peer: now, ...(now.status === "active" && { problem: error.message }) };
  }
}

export async function summarizePeer(registry: PeerRegistry, found: CheckedPeer, search: PeerSearch = {}) {
  const { name, status, source, definition, pin, change } = found.peer;
  const { effect, trust, registry: from, redelegate } = definition;
  const skills = pin ? listSkills(pin.card).filter(({ id }) => definition.skills?.includes(id) ?? true) : [];
  return {
    name,
    status,
    source,
    url: pin?.url ?? definition.url,
    endpoint: definition.endpoint ?? pin?.endpoint,
    registry: from,
    origins: [...new Set([...definition.origins, ...(pin?.origins ?? [])])],
    effect,
    trust,
    redelegate,
    auth: Object.entries(definition.auth ?? {}).find(([, value]) => value)?.[0] ?? "none",
    signingKey: pin?.key,
    allowedSkills: definition.skills,
    skills: skills.filter((skill) => matches(skill, search)),
    counts: await registry.counts.read(name),
    change,
    problem: found.problem,
  };
}

type ListedSkill = Required<Pick<AgentSkill, "id" | "name" | "description" | "tags" | "inputModes" | "outputModes">>;

function listSkills(card: AgentCard): ListedSkill[] {
  return card.skills.map(({ id, name, description, tags, inputModes, outputModes }) => ({
    id,
    name,
    description,
    tags,
    inputModes: inputModes?.length ? inputModes : card.defaultInputModes,
    outputModes: outputModes?.length ? outputModes : card.defaultOutputModes,
  }));
}

function matches({ id, tags, inputModes, outputModes }: ListedSkill, { skill = id, tag, mediaType }: PeerSearch) {
  if (skill !== id) return false;
  if (tag !== undefined && !tags.some((one) => one.toLowerCase() === tag.toLowerCase())) return false;
  return mediaType === undefined || [...inputModes, ...outputModes].some((mode) => overlap(mode, mediaType));
}

function overlap(a: string, b: string): boolean {
  const halves = (type: string) => type.replace(/;.*/s, "").trim().toLowerCase().split("/");
  const [first, second] = [halves(a), halves(b)];
  return [0, 1].every((half) => first[half] === second[half] || first[half] === "*" || second[half] === "*");
}
