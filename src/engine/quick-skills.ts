import type { HostedSkill } from "../agent/agent.js";
import type { Admitted } from "../gate/gate.js";

/** A handler is quick if it returns within this time, and makes no call on `task`. */
export const QUICK_MS = 25;
/** How many runs in a row must be quick. After a restart, a message that crashed the process is thus stored first. */
const STREAK = 32;

/**
 * Finds the skills whose tasks can be stored in one commit, by running the handler first. That is safe for a `read` skill
 * whose caller waits: if the process dies, nobody was told of the task, and nothing was changed. It is kept to handlers
 * that have been quick, so that a task which lasts long enough to be listed or canceled is in the store.
 */
export class QuickSkills {
  private readonly streaks = new Map<HostedSkill, number>();

  /** Whether the request could run before it is stored, if its skill is quick. */
  static covers({ skill, verdict }: Admitted): boolean {
    return skill.effect === "read" && skill.replayable && !verdict.review && !verdict.scopes;
  }

  has(skill: HostedSkill): boolean {
    return (this.streaks.get(skill) ?? 0) >= STREAK;
  }

  record(skill: HostedSkill, wasQuick: boolean): void {
    this.streaks.set(skill, wasQuick ? Math.min((this.streaks.get(skill) ?? 0) + 1, STREAK) : 0);
  }
}
