/** Builds the Agent Card from the agent's definition and the configuration that the server enforces. */
import type { Agent, HostedSkill } from "../agent/agent.js";
import { toJsonSchema } from "../agent/json-schema.js";
import type { Config } from "../config/index.js";
import type { Addresses } from "../deployment/addresses.js";
import type { Identity } from "../gate/identity/index.js";
import { type AgentCard, type AgentInterface, type AgentSkill, LEGATE_EXTENSION } from "../protocol/card.js";
import type { JsonObject } from "../protocol/types.js";
import { isObject } from "../protocol/values.js";
import { PROTOCOL_VERSION, PROTOCOL_VERSIONS } from "../protocol/versions.js";

export interface CardContext {
  agent: Agent;
  addresses: Addresses;
  identity: Identity;
  config: Config;
}

export const hasExtendedCard = (agent: Agent): boolean => Object.values(agent.skills).some((skill) => skill.private);

export function buildCard({ agent, addresses, identity, config }: CardContext, hosted: HostedSkill[]): AgentCard {
  const skills = hosted.flatMap((skill) => agent.upstream?.skills?.map((shown) => ({ ...skill, ...shown })) ?? skill);
  const { name, description, version, provider, documentationUrl, iconUrl, extensions = [] } = agent;
  const requirements = (scopes: readonly string[]) =>
    config.card.securityRequirements ? identity.requirementsFor(scopes) : undefined;
  // A requirement that names no scheme is met by anyone.
  const open = config.card.securityRequirements ? [{ schemes: {} }] : undefined;
  const describe = (skill: HostedSkill): AgentSkill => ({
    id: skill.id,
    name: skill.name ?? skill.id,
    description: skill.description,
    tags: skill.tags?.length ? [...skill.tags] : [skill.id],
    examples: skill.examples?.length ? [...skill.examples] : undefined,
    inputModes: [...skill.inputModes],
    outputModes: [...skill.outputModes],
    securityRequirements: skill.anonymous ? open : skill.scopes.length > 0 ? requirements(skill.scopes) : undefined,
  });
  // A2A requires default modes, even when every skill is private.
  const modes = (side: "inputModes" | "outputModes") => [
    ...new Set((skills.length > 0 ? skills : Object.values(agent.skills)).flatMap((skill) => skill[side])),
  ];
  const legate = {
    uri: LEGATE_EXTENSION,
    description: "Safe retries, resumable streams, outcomes and approvals. The params give each skill's schemas.",
    params: { skills: Object.fromEntries(skills.map((skill) => [skill.id, describeContract(skill)])) },
  };
  const card: AgentCard = {
    name: agent.upstream?.name ?? name,
    description,
    supportedInterfaces: listInterfaces(addresses, config),
    provider,
    version,
    documentationUrl,
    capabilities: {
      streaming: true,
      pushNotifications: true,
      extensions: [legate, ...extensions],
      extendedAgentCard: hasExtendedCard(agent),
    },
    securitySchemes: identity.securitySchemes,
    securityRequirements: requirements([]),
    defaultInputModes: modes("inputModes"),
    defaultOutputModes: modes("outputModes"),
    skills: skills.map(describe),
    iconUrl,
  };
  return JSON.parse(JSON.stringify(card, toWellFormed));
}

/** Replaces unpaired surrogates, as in a description cut inside an emoji, since text with one cannot be signed. */
function toWellFormed(_key: string, value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key.toWellFormed(), child]));
}

function listInterfaces({ publicUrl, publicGrpc }: Addresses, { protocols }: Config): AgentInterface[] {
  const urls = { JSONRPC: `${publicUrl}/rpc`, "HTTP+JSON": publicUrl, GRPC: publicGrpc };
  const current = Object.entries(urls).flatMap(([protocolBinding, url]) =>
    url ? { url, protocolBinding, protocolVersion: PROTOCOL_VERSION } : [],
  );
  // Peers pin this list, so another version joins it only if `protocols` names it. 0.3 callers read the card's `url`.
  const others = PROTOCOL_VERSIONS.filter((version) => version !== PROTOCOL_VERSION && protocols?.includes(version));
  return [
    ...current,
    ...others.map((protocolVersion) => ({ url: urls.JSONRPC, protocolBinding: "JSONRPC", protocolVersion })),
  ];
}

function describeContract(skill: HostedSkill): JsonObject {
  const input = toJsonSchema("input", skill.input);
  const output = toJsonSchema("output", skill.output);
  return {
    effect: skill.effect,
    deduplicate: skill.deduplicate !== false,
    ...(skill.scopes.length > 0 && { scopes: [...skill.scopes] }),
    ...(skill.anonymous && { anonymous: true }),
    ...(skill.inbox && { inbox: true }),
    ...(input && { input }),
    ...(output && { output }),
  };
}
