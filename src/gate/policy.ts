import type { HostedSkill } from "../agent/agent.js";
import type { EffectClass } from "../agent/effect.js";
import type { Principal } from "../store/audit-record.js";

/** Something that a caller wants done. */
export interface Question {
  principal: Principal;
  /** An operation's action, or `legate.effect`. */
  action: string;
  skill: HostedSkill | undefined;
  /** The class of what would be done. */
  effect: EffectClass;
  args: unknown;
  /** Whether a yes lets the outside world change: true of an effect, and of starting a skill that is one. */
  acts: boolean;
  task?: string | undefined;
}

/** What must happen first. With none of these, the answer is yes. */
export interface Verdict {
  /** Why not. */
  denied?: string | undefined;
  /** Someone other than the caller must approve. */
  review?: boolean | undefined;
  /** The owner must show a token with these scopes. */
  scopes?: readonly string[] | undefined;
}

export type Policy = (question: Question) => Verdict | Promise<Verdict>;

/** With no rules, whatever changes another system or destroys something needs review. */
export const defaultPolicy = ({ acts, effect }: Question): Verdict => ({
  review: acts && (effect === "external_write" || effect === "destructive"),
});
