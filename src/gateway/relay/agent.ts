/** Builds an ordinary Agent from a remote agent's card. Each of its skills runs a Relay. */
import { type Agent, agent, type ConversationOptions } from "../../agent/agent.js";
import { AuthoringError } from "../../agent/check.js";
import { EFFECT_CLASSES, type EffectClass } from "../../agent/effect.js";
import type { Skill } from "../../agent/skill.js";
import type { ResumableTask } from "../../agent/task.js";
import { HandlerTask } from "../../engine/run/handler-task.js";
import { type AgentCard, type AgentSkill, LEGATE_EXTENSION } from "../../protocol/card.js";
import { Relay } from "./relay.js";
import type { OpenRemote } from "./remote.js";

/** Settings for guarding an agent that was not written with Legate. */
export interface RelaySettings {
  /** The highest effect class that a message to the agent can have. */
  effect: EffectClass;
  /** A caller needs all of these. */
  scopes?: readonly string[] | undefined;
  /** Declares that the agent runs only the skill in `metadata.skillId`. Each skill is then authorized separately. */
  obeysSkillId?: boolean | undefined;
  /** With `obeysSkillId`, a lower effect class or additional scopes for individual skills. */
  skills?: Record<string, { effect?: EffectClass | undefined; scopes?: readonly string[] | undefined }> | undefined;
  /** Overrides the card's media types. */
  inputModes?: readonly string[] | undefined;
  outputModes?: readonly string[] | undefined;
  /** Milliseconds that the agent may work on one message. Defaults to `deadlines.running`. */
  timeout?: number | undefined;
  /** Only a `read` agent may turn this off. */
  deduplicate?: boolean | undefined;
  /** Allows callers that have no credential. */
  anonymous?: boolean | undefined;
  conversation?: ConversationOptions | undefined;
}

/** Tasks are stored under `name`. Without `obeysSkillId`, the agent has a single skill whose id is also `name`. */
export function relayAgent(name: string, card: AgentCard, settings: RelaySettings, open: OpenRemote): Agent {
  const { effect, scopes = [], obeysSkillId, timeout, deduplicate, anonymous } = settings;
  const relay = (_: unknown, task: ResumableTask) => {
    const run = HandlerTask.runOf(task);
    return new Relay(run, open(run)).start(task.message);
  };
  const description = card.description || card.name || name;
  const buildSkill = (shown: readonly AgentSkill[]): Skill => ({
    description,
    effect,
    scopes,
    resumable: true,
    inputModes: settings.inputModes ?? listModes(shown, "inputModes", card.defaultInputModes),
    outputModes: settings.outputModes ?? listModes(shown, "outputModes", card.defaultOutputModes),
    timeout,
    deduplicate,
    anonymous,
    run: relay,
  });
  const buildSeparateSkill = (shown: AgentSkill): [string, Skill] => {
    const { id, ...described } = describe(shown);
    const own = settings.skills?.[id];
    const access = { effect: own?.effect ?? effect, scopes: [...scopes, ...(own?.scopes ?? [])] };
    return [id, { ...buildSkill([shown]), ...described, ...access }];
  };
  checkSkills(card, settings);
  const id = name.replace(/[^\w.:-]+/g, "-").slice(0, 128);
  const hosted = agent({
    name,
    description,
    // A relay's stored state does not depend on the remote agent's version, so tasks resume on any version.
    version: "1",
    skills: obeysSkillId ? Object.fromEntries(card.skills.map(buildSeparateSkill)) : { [id]: buildSkill(card.skills) },
    conversation: settings.conversation,
    provider: card.provider,
    documentationUrl: card.documentationUrl,
    iconUrl: card.iconUrl,
    extensions: card.capabilities.extensions?.filter(({ uri }) => uri !== LEGATE_EXTENSION),
  });
  const listed = card.skills.length > 0 ? card.skills.map(describe) : [{ id, name, description, tags: [id] }];
  return {
    ...hosted,
    version: card.version || "1",
    upstream: { name: card.name || name, skills: obeysSkillId ? undefined : listed },
  };
}

function describe({ id, name, description, tags, examples }: AgentSkill) {
  const labels = { name: name || id, description: description || name || id };
  return { id, ...labels, tags: tags.filter(Boolean), examples: examples?.filter(Boolean) };
}

function checkSkills(card: AgentCard, { effect, obeysSkillId, skills = {} }: RelaySettings): void {
  const ids = card.skills.map(({ id }) => id);
  for (const [id, own] of Object.entries(skills)) {
    if (!obeysSkillId)
      throw new AuthoringError("skills needs obeysSkillId: true. Otherwise the agent picks its own skill");
    if (!ids.includes(id)) throw new AuthoringError(`The card has no skill "${id}". It has: ${ids.join(", ")}`);
    if (EFFECT_CLASSES.indexOf(own.effect ?? effect) > EFFECT_CLASSES.indexOf(effect))
      throw new AuthoringError(`The skill "${id}" cannot have a higher effect than its agent's, which is ${effect}`);
  }
}

/** Older cards list part kinds instead of media types. */
const KINDS: Record<string, string> = { text: "text/*", data: "application/json", json: "application/json" };

/** Always allows text and JSON, since few cards list them accurately. A card that lists nothing allows any type. */
function listModes(skills: readonly AgentSkill[], side: "inputModes" | "outputModes", defaults: string[]): string[] {
  const listed =
    skills.length > 0 ? skills.flatMap((skill) => (skill[side]?.length ? skill[side] : defaults)) : defaults;
  if (listed.length === 0) return ["*/*"];
  const types = listed.map((mode) =>
    mode.includes("/") ? mode : Object.hasOwn(KINDS, mode) ? (KINDS[mode] as string) : "*/*",
  );
  return [...new Set([...types, "text/plain", "application/json"])];
}
