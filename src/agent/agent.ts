import type { AgentExtension, AgentSkill } from "../protocol/card.js";
import type { Message } from "../protocol/types.js";
import type { Caller } from "./caller.js";
import { checkDefinition } from "./check.js";
import type { Skill } from "./skill.js";

export interface ConversationOptions {
  /**
   * When true, a message with a `contextId` and no `taskId` is taken as the answer to the caller's task that is asking
   * a question in that context. Use it for chat clients that do not send task ids.
   */
  answersByContext?: boolean | undefined;
  /**
   * What becomes of a new task while an earlier one of its conversation is unfinished and not paused. With `concurrent`,
   * the default, it runs at once. With `queue`, it waits for its turn. With `reject`, the message is refused.
   */
  whenBusy?: "concurrent" | "queue" | "reject" | undefined;
}

export interface AgentDefinition<Id extends string = string> {
  /** Tasks are stored under this name, so renaming an agent hides its earlier tasks. */
  name: string;
  description: string;
  /** Such as "1.2.0". A task resumes only on code with the major version that started it. */
  version: string;
  /** The skills by id. A caller chooses one with `metadata.skillId`. */
  skills: Record<Id, Skill>;
  /** Returns the id of the skill for a message that names none, or `undefined` to use `defaultSkill`. */
  route?(message: Message, caller: Caller): string | undefined | Promise<string | undefined>;
  defaultSkill?: NoInfer<Id>;
  conversation?: ConversationOptions | undefined;
  provider?: { organization: string; url: string };
  documentationUrl?: string;
  iconUrl?: string;
  /** The A2A extensions listed on the card. A request that omits a `required` one is rejected. */
  extensions?: readonly AgentExtension[];
}

/** A skill with its id, and with its defaults filled in. */
export interface HostedSkill extends Skill {
  id: string;
  scopes: readonly string[];
  private: boolean;
  inputModes: readonly string[];
  outputModes: readonly string[];
  /** Whether the handler may be replayed from the top. If not, the whole skill counts as one effect. */
  replayable: boolean;
}

/** What `agent()` returns. Export it as the default of the agent's file, or pass it to `serve`. */
export interface Agent extends AgentDefinition {
  skills: Readonly<Record<string, HostedSkill>>;
  major: number;
  /** Earlier versions that are served alongside this one, only to finish the tasks that they started. */
  previous?: readonly Agent[];
  /** Set when this agent relays its work to an upstream agent, whose name the card then shows. */
  upstream?: {
    name: string;
    /** The upstream's skills, if it routes messages itself. The card lists these, and `skillId` is ignored. */
    skills?: readonly Pick<AgentSkill, "id" | "name" | "description" | "tags" | "examples">[];
  };
}

const DEFAULT_MODES = ["text/plain", "application/json"];

/** Defines an agent. Throws an `AuthoringError` that says what to change if the definition is invalid. */
export function agent<Id extends string>(definition: AgentDefinition<Id>): Agent {
  checkDefinition(definition);
  // No prototype, because a caller's `skillId` is looked up in this object.
  const skills: Record<string, HostedSkill> = Object.create(null);
  for (const [id, skill] of Object.entries<Skill>(definition.skills)) {
    skills[id] = {
      ...skill,
      id,
      scopes: skill.scopes ?? [],
      private: skill.private ?? skill.effect === "destructive",
      inputModes: skill.inputModes ?? DEFAULT_MODES,
      outputModes: skill.outputModes ?? DEFAULT_MODES,
      replayable: skill.effect === "read" || skill.resumable === true,
    };
  }
  return { ...definition, skills, major: Number.parseInt(definition.version, 10) };
}
